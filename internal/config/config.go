// Package config finds, reads and writes .tagfix.hcl, and reads the required
// tags of .tflint.hcl.
package config

import (
	"regexp"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tagfix/tagfix/analyze"
	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/spell"
)

// FileName is the name of the config file, which also marks the root of a project.
const FileName = ".tagfix.hcl"

// A Config holds the settings of one project. The zero value is the defaults.
type Config struct {
	analyze.Options
	Baseline string // the name of a saved json report
}

// RuleNames returns the names by which keys and flags choose rules.
func RuleNames() []string {
	var names []string
	for _, rule := range analyze.Rules() {
		names = append(names, string(rule))
	}
	return names
}

// Load reads the config file at path, and joins the names of files in it to its
// directory. The error joins one *syntax.Error for each mistake.
func Load(path string) (Config, error) {
	src, err := read(path)
	if err != nil {
		return Config{}, err
	}
	d, body, err := parse(path, src)
	if err != nil {
		return Config{}, err
	}
	var c Config
	hoist := true
	d.body(body, attributes{
		"source":              d.references(&c.Sources),
		"label_source":        d.references(&c.LabelSources),
		"tags":                d.tags(&c.Tags),
		"hoist":               d.flag(&hoist),
		"create_default_tags": d.flag(&c.CreateDefaultTags),
		"source_wins":         d.flag(&c.SourceWins),
		"follow":              d.list(&c.Follow),
		"allow_replace":       d.flag(&c.AllowReplace),
		"partition":           d.text(&c.Partition),
		"iso_untaggable":      d.list(&c.ISOUntaggable),
		"iso_taggable":        d.list(&c.ISOTaggable),
		"ignore_keys":         d.ignoreKeys(&c.IgnoreKeys),
		"ignore_all_tags":     d.flag(&c.IgnoreAllTags),
		"ignore_in_provider":  d.flag(&c.IgnoreInProvider),
		"narrow":              d.flag(&c.Narrow),
		"only":                choices(d, &c.Only, "rule", RuleNames()),
		"disable":             choices(d, &c.Disable, "rule", RuleNames()),
		"skip":                d.list(&c.Skip),
		"exclude":             d.list(&c.Exclude),
		"policies":            d.files(&c.Policies),
		"var_files":           d.files(&c.VarFiles),
		"schemas":             d.files(&c.Schemas),
		"baseline":            d.file(&c.Baseline),
	}, blocks{
		"require":    func(b *hclsyntax.Block) { c.Require = append(c.Require, d.requirement(b)) },
		"ignore_key": func(b *hclsyntax.Block) { c.IgnoreKeys = append(c.IgnoreKeys, d.ignoreKey(b)) },
		"module":     func(b *hclsyntax.Block) { c.ModuleInputs = append(c.ModuleInputs, d.module(b)...) },
	})
	c.NoHoist = !hoist
	if c.Narrow && c.IgnoreAllTags {
		d.fail(body.Attributes["narrow"].NameRange, "narrow undoes what ignore_all_tags writes; keep one of them")
	}
	if err := d.err(); err != nil {
		return Config{}, err
	}
	return c, nil
}

func (d *decoder) requirement(b *hclsyntax.Block) analyze.Requirement {
	r := analyze.Requirement{Key: b.Labels[0]}
	d.body(b.Body, attributes{
		"one_of":  d.allowedValues(&r.OneOf),
		"pattern": d.pattern(&r.Pattern),
		"types":   d.list(&r.Types),
		"except":  d.list(&r.Except),
	}, nil)
	return r
}

func (d *decoder) ignoreKey(b *hclsyntax.Block) analyze.IgnoreKey {
	k := analyze.IgnoreKey{Key: b.Labels[0]}
	d.body(b.Body, attributes{
		"providers": choices(d, &k.Providers, "provider", catalog.MainProviders()),
		"types":     d.list(&k.Types),
	}, nil)
	return k
}

func (d *decoder) module(b *hclsyntax.Block) []analyze.ModuleInput {
	var tags, labels string
	d.body(b.Body, attributes{"tags": d.input(&tags), "labels": d.input(&labels)}, nil)
	if len(b.Body.Attributes)+len(b.Body.Blocks) == 0 {
		d.fail(b.TypeRange, `name the module's input, as in tags = "common_tags" or labels = "labels"`)
	}
	var modules []analyze.ModuleInput
	if tags != "" {
		modules = append(modules, analyze.ModuleInput{Source: b.Labels[0], Input: tags})
	}
	if labels != "" {
		modules = append(modules, analyze.ModuleInput{Source: b.Labels[0], Input: labels, Labels: true})
	}
	return modules
}

func (d *decoder) ignoreKeys(dst *[]analyze.IgnoreKey) setter {
	return func(a *hclsyntax.Attribute) {
		var keys []string
		d.list(&keys)(a)
		for _, key := range keys {
			*dst = append(*dst, analyze.IgnoreKey{Key: key})
		}
	}
}

func choices[T ~string](d *decoder, dst *[]T, kind string, names []string) setter {
	return func(a *hclsyntax.Attribute) {
		for _, item := range items(a) {
			s, ok := d.string(a, item, wantList)
			if ok && !slices.Contains(names, s) {
				d.fail(item.Range(), "unknown %s %q; %s", kind, s, spell.Hint(s, names))
			}
			*dst = append(*dst, T(s))
		}
	}
}

func (d *decoder) pattern(dst **regexp.Regexp) setter {
	return func(a *hclsyntax.Attribute) {
		s, ok := d.string(a, a.Expr, wantString)
		if !ok {
			return
		}
		var err error
		if *dst, err = regexp.Compile(s); err != nil {
			d.fail(a.Expr.Range(), "pattern is not a regular expression: %v", err)
		}
	}
}

func (d *decoder) input(dst *string) setter {
	return func(a *hclsyntax.Attribute) {
		s, ok := d.string(a, a.Expr, `the name of the module's input, such as "common_tags"`)
		if ok && !hclsyntax.ValidIdentifier(s) {
			d.fail(a.Expr.Range(), "%q is not the name of an input", s)
		}
		*dst = s
	}
}
