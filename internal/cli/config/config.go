// Package config finds, reads and writes .tagfix.hcl, and reads the required
// tags of .tflint.hcl.
package config

import (
	"regexp"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tagfix/tagfix/analyze"
	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/ordered"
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
	return ordered.Map(analyze.Rules(), func(rule analyze.Rule) string { return string(rule) })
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
		"source":              into(&c.Sources, d.references),
		"label_source":        into(&c.LabelSources, d.references),
		"tags":                d.tags(&c.Tags, &c.TagExpressions, 0),
		"rename_keys":         into(&c.RenameKeys, d.renames),
		"set_values":          d.tags(&c.SetValues, &c.SetExpressions, 0),
		"replace_values":      into(&c.ReplaceValues, d.replacements),
		"remove_keys":         into(&c.RemoveKeys, d.list),
		"dedupe":              into(&c.Dedupe, d.flag),
		"hoist":               into(&hoist, d.flag),
		"create_default_tags": into(&c.CreateDefaultTags, d.flag),
		"source_wins":         into(&c.SourceWins, d.flag),
		"follow":              into(&c.Follow, d.list),
		"allow":               into(&c.Allow, d.list),
		"allow_replace":       into(&c.AllowReplace, d.flag),
		"partition":           into(&c.Partition, d.text),
		"iso_untaggable":      into(&c.ISOUntaggable, d.list),
		"iso_taggable":        into(&c.ISOTaggable, d.list),
		"ignore_keys":         into(&c.IgnoreKeys, d.ignoreKeys),
		"ignore_all_tags":     into(&c.IgnoreAllTags, d.flag),
		"ignore_in_provider":  into(&c.IgnoreInProvider, d.flag),
		"narrow":              into(&c.Narrow, d.flag),
		"only":                choices(d, &c.Only, "rule", RuleNames()),
		"disable":             choices(d, &c.Disable, "rule", RuleNames()),
		"skip":                into(&c.Skip, d.list),
		"exclude":             into(&c.Exclude, d.list),
		"edit_generated":      into(&c.EditGenerated, d.flag),
		"policies":            into(&c.Policies, d.files),
		"policy_scope":        into(&c.PolicyScopes, d.list),
		"policy_audit":        into(&c.PolicyAudit, d.flag),
		"var_files":           into(&c.VarFiles, d.files),
		"schemas":             into(&c.Schemas, d.files),
		"baseline":            into(&c.Baseline, d.file),
	}, blocks{
		"require":     func(b *hclsyntax.Block) { c.Require = append(c.Require, d.requirement(b)) },
		"path":        func(b *hclsyntax.Block) { c.ByPath = append(c.ByPath, d.pathBlock(b)) },
		"environment": func(b *hclsyntax.Block) { c.Environments = d.environment(c.Environments, b) },
		"ignore_key":  func(b *hclsyntax.Block) { c.IgnoreKeys = append(c.IgnoreKeys, d.ignoreKey(b)) },
		"module":      func(b *hclsyntax.Block) { c.ModuleInputs = append(c.ModuleInputs, d.module(b)...) },
		"resource":    func(b *hclsyntax.Block) { c.ResourceTags = append(c.ResourceTags, d.resource(b)) },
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
		"one_of":   into(&r.OneOf, d.allowedValues),
		"pattern":  into(&r.Pattern, d.pattern),
		"types":    into(&r.Types, d.list),
		"optional": into(&r.Optional, d.flag),
		"except":   into(&r.Except, d.list),
	}, nil)
	return r
}

// environment adds one to those before it.
func (d *decoder) environment(earlier []analyze.Environment, b *hclsyntax.Block) []analyze.Environment {
	e := analyze.Environment{Name: b.Labels[0]}
	d.body(b.Body, attributes{"var_files": into(&e.VarFiles, d.list), "workspace": into(&e.Workspace, d.text)}, nil)
	if slices.ContainsFunc(earlier, func(other analyze.Environment) bool { return other.Name == e.Name }) {
		d.fail(b.LabelRanges[0], "there are two environments named %q; rename one", e.Name)
	}
	return append(earlier, e)
}

func (d *decoder) ignoreKey(b *hclsyntax.Block) analyze.IgnoreKey {
	k := analyze.IgnoreKey{Key: b.Labels[0]}
	d.body(b.Body, attributes{
		"providers": choices(d, &k.Providers, "provider", catalog.MainProviders()),
		"types":     into(&k.Types, d.list),
	}, nil)
	return k
}

func (d *decoder) module(b *hclsyntax.Block) []analyze.ModuleInput {
	var tags, labels string
	d.body(b.Body, attributes{"tags": into(&tags, d.input), "labels": into(&labels, d.input)}, nil)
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

func (d *decoder) resource(b *hclsyntax.Block) analyze.ResourceTags {
	r := analyze.ResourceTags{Type: b.Labels[0]}
	d.body(b.Body, attributes{"tags": into(&r.Attribute, d.text)}, nil)
	if len(b.Body.Attributes)+len(b.Body.Blocks) == 0 {
		d.fail(b.TypeRange, `name the argument that takes the tags, as in tags = "labels"`)
	} else if err := catalog.New().Declare(r.Type, r.Attribute); err != nil && r.Attribute != "" {
		d.fail(b.TypeRange, "%v", err)
	}
	return r
}

func (d *decoder) ignoreKeys(a *hclsyntax.Attribute) (keys []analyze.IgnoreKey) {
	for _, key := range d.list(a) {
		keys = append(keys, analyze.IgnoreKey{Key: key})
	}
	return keys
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

func (d *decoder) pattern(a *hclsyntax.Attribute) *regexp.Regexp {
	pattern, err := regexp.Compile(d.text(a))
	if err != nil {
		d.fail(a.Expr.Range(), "pattern is not a regular expression: %v", err)
	}
	return pattern
}

func (d *decoder) input(a *hclsyntax.Attribute) string {
	s, ok := d.string(a, a.Expr, `the name of the module's input, such as "common_tags"`)
	if ok && !hclsyntax.ValidIdentifier(s) {
		d.fail(a.Expr.Range(), "%q is not the name of an input", s)
	}
	return s
}
