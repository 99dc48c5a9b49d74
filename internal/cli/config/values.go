package config

import (
	"path/filepath"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tagfix/tagfix/internal/filename"
	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// Values are literals and are never evaluated, so no config can take long to read.

const (
	wantString = "a string in quotes"
	wantList   = "a string in quotes, or a list of them"
)

// quoted returns the value of a string that has no interpolation.
func quoted(expr hclsyntax.Expression) (string, bool) {
	if _, inQuotes := expr.(*hclsyntax.TemplateExpr); !inQuotes {
		return "", false
	}
	return syntax.String(expr)
}

// scalar returns a tag value: a string, or a number or bool as it was written.
func (d *decoder) scalar(expr hclsyntax.Expression) (string, bool) {
	if literal, ok := expr.(*hclsyntax.LiteralValueExpr); ok && !literal.Val.IsNull() {
		return d.written(expr), true
	}
	return quoted(expr)
}

func (d *decoder) written(expr hclsyntax.Expression) string {
	return string(expr.Range().SliceBytes(d.source.Src))
}

// items returns the elements of a list, or the one value that stands for a list.
func items(a *hclsyntax.Attribute) []hclsyntax.Expression {
	if list, ok := a.Expr.(*hclsyntax.TupleConsExpr); ok {
		return list.Exprs
	}
	return []hclsyntax.Expression{a.Expr}
}

func (d *decoder) string(a *hclsyntax.Attribute, expr hclsyntax.Expression, want string) (string, bool) {
	s, ok := quoted(expr)
	switch {
	case !ok:
		d.fail(expr.Range(), "%s must be %s", a.Name, want)
	case strings.TrimSpace(s) == "":
		d.fail(expr.Range(), "%s has a blank value; fill it in or remove it", a.Name)
		ok = false
	}
	return s, ok
}

func (d *decoder) flag(a *hclsyntax.Attribute) bool {
	s, _ := d.scalar(a.Expr)
	if s != "true" && s != "false" {
		d.fail(a.Expr.Range(), "%s must be true or false", a.Name)
	}
	return s == "true"
}

func (d *decoder) text(a *hclsyntax.Attribute) string {
	s, _ := d.string(a, a.Expr, wantString)
	return s
}

func (d *decoder) list(a *hclsyntax.Attribute) (list []string) {
	for _, item := range items(a) {
		if s, ok := d.string(a, item, wantList); ok {
			list = append(list, s)
		}
	}
	return list
}

func (d *decoder) references(a *hclsyntax.Attribute) (references []string) {
	for _, item := range items(a) {
		if _, bare := item.(*hclsyntax.ScopeTraversalExpr); bare {
			references = append(references, d.written(item))
		} else if s, ok := d.string(a, item, "a reference such as local.tags, or a list of them"); ok {
			references = append(references, s)
		}
	}
	return references
}

func (d *decoder) allowedValues(a *hclsyntax.Attribute) (values []string) {
	if len(items(a)) == 0 {
		d.fail(a.Expr.Range(), "%s allows no value; remove it to allow any", a.Name)
	}
	for _, item := range items(a) {
		s, ok := d.scalar(item)
		if !ok {
			d.fail(item.Range(), "%s must be %s", a.Name, wantList)
		}
		values = append(values, s)
	}
	return values
}

func (d *decoder) file(a *hclsyntax.Attribute) string { return d.beside(d.text(a)) }

func (d *decoder) files(a *hclsyntax.Attribute) []string { return ordered.Map(d.list(a), d.beside) }

func (d *decoder) beside(name string) string { return filename.From(filepath.Dir(d.path), name) }

// key returns a map key, or "" if it is not a literal.
func (d *decoder) key(expr hclsyntax.Expression) string {
	wrapper, ok := expr.(*hclsyntax.ObjectConsKeyExpr)
	if !ok || wrapper.ForceNonLiteral {
		return ""
	}
	if name := hcl.ExprAsKeyword(wrapper.Wrapped); name != "" {
		return name
	}
	key, _ := d.scalar(wrapper.Wrapped)
	return key
}
