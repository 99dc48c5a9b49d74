package config

import (
	"iter"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tagfix/tagfix/analyze"
	"github.com/tagfix/tagfix/internal/glob"
	"github.com/tagfix/tagfix/internal/tags/settings"
)

// tags reads the values for shared tags: those that are plain text, and the expressions as they are written.
func (d *decoder) tags(plain, expressions *map[string]string, wildcards int) setter {
	return func(a *hclsyntax.Attribute) {
		*plain = map[string]string{}
		for key, expr := range d.entries(a.Name, a.Expr, `{ Owner = "platform" }`) {
			if value, ok := d.scalar(expr); ok {
				(*plain)[key] = value
				continue
			}
			if _, err := settings.ParseValue(d.written(expr), wildcards); err != nil {
				d.fail(expr.Range(), "the value of %q must be %s, or an expression: %v", key, wantString, err)
			}
			if *expressions == nil {
				*expressions = map[string]string{}
			}
			(*expressions)[key] = d.written(expr)
		}
	}
}

// entries yields the keys of a map, each once, with their expressions.
func (d *decoder) entries(name string, expr hclsyntax.Expression, example string) iter.Seq2[string, hclsyntax.Expression] {
	return func(yield func(string, hclsyntax.Expression) bool) {
		object, ok := expr.(*hclsyntax.ObjectConsExpr)
		if !ok {
			d.fail(expr.Range(), "%s must be a map, such as %s", name, example)
			return
		}
		seen := map[string]bool{}
		for _, item := range object.Items {
			key := d.key(item.KeyExpr)
			switch {
			case strings.TrimSpace(key) == "":
				d.fail(item.KeyExpr.Range(), "a tag's key must be a name, or a string in quotes that is not blank")
			case seen[key]:
				d.fail(item.KeyExpr.Range(), "%q is set twice; remove one", key)
			default:
				seen[key] = true
				if !yield(key, item.ValueExpr) {
					return
				}
			}
		}
	}
}

func (d *decoder) textMap(name string, expr hclsyntax.Expression, example string) map[string]string {
	texts := map[string]string{}
	for key, value := range d.entries(name, expr, example) {
		var ok bool
		texts[key], ok = d.scalar(value)
		if !ok {
			d.fail(value.Range(), "the value of %q must be %s", key, wantString)
		}
	}
	return texts
}

func (d *decoder) renames(a *hclsyntax.Attribute) map[string]string {
	return d.textMap(a.Name, a.Expr, `{ env = "Environment" }`)
}

func (d *decoder) replacements(a *hclsyntax.Attribute) map[string]map[string]string {
	byKey := map[string]map[string]string{}
	for key, values := range d.entries(a.Name, a.Expr, `{ Stage = { prd = "prod" } }`) {
		byKey[key] = d.textMap(strconv.Quote(key), values, `{ prd = "prod" }`)
	}
	return byKey
}

func (d *decoder) pathBlock(b *hclsyntax.Block) analyze.PathOptions {
	o := analyze.PathOptions{Glob: b.Labels[0]}
	if glob.MalformedDir(o.Glob) {
		d.fail(b.LabelRanges[0], "%q is not a glob of directories in the project; write one such as \"teams/*\"", o.Glob)
	}
	d.body(b.Body, attributes{
		"tags":           d.tags(&o.Tags, &o.TagExpressions, glob.Wildcards(o.Glob)),
		"rename_keys":    into(&o.RenameKeys, d.renames),
		"set_values":     d.tags(&o.SetValues, &o.SetExpressions, glob.Wildcards(o.Glob)),
		"replace_values": into(&o.ReplaceValues, d.replacements),
		"remove_keys":    into(&o.RemoveKeys, d.list),
	}, blocks{
		"require":     func(b *hclsyntax.Block) { o.Require = append(o.Require, d.requirement(b)) },
		"environment": func(b *hclsyntax.Block) { o.Environments = d.environment(o.Environments, b) },
	})
	return o
}
