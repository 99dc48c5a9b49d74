package written

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/tags/table"
	"github.com/tagfix/tagfix/internal/terraform/eval"
	"github.com/tagfix/tagfix/internal/terraform/flow"
	"github.com/tagfix/tagfix/internal/terraform/module"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// An InputLiteral is an object in a Terragrunt file that a map in a unit is made from.
type InputLiteral struct {
	Attr   *syntax.Attr
	Object *hclsyntax.ObjectConsExpr
}

// InputLiterals returns those of a value, the one that loses to all others first.
// They are found from the value, since package flow does not follow names from one Terragrunt file to another.
func InputLiterals(m *module.Module, v *eval.Value) (all []InputLiteral) {
	for _, part := range v.Parts {
		if object, ok := terragruntExpr(m, part).(*hclsyntax.ObjectConsExpr); ok {
			all = append(all, InputLiteral{part.Attr, object})
		}
	}
	return all
}

// terragruntExpr returns the object, or else the outermost expression, that starts at a place in a Terragrunt file, or nil.
func terragruntExpr(m *module.Module, p eval.Place) (found hclsyntax.Expression) {
	if p.Attr == nil || m.ConfigOf(p.Attr.File) == nil {
		return nil
	}
	syntax.Visit(p.Attr.Expr(), func(e hclsyntax.Expression) {
		_, isObject := e.(*hclsyntax.ObjectConsExpr)
		if e.Range().Start.Byte == p.Offset && (found == nil || isObject) {
			found = e
		}
	})
	return found
}

// deepestInput is how many maps deep tags are looked for in an input.
const deepestInput = 4

// inputTags returns the keys in a unit's Terragrunt files that come into its variables and its providers' defaults.
func inputTags(tab *table.Table, m *module.Module) (all []Tag) {
	var add func(v *eval.Value, site flow.Site, path flow.Path, depth int)
	add = func(v *eval.Value, site flow.Site, path flow.Path, depth int) {
		for _, literal := range InputLiterals(m, v) {
			tag := Tag{Place: eval.Place{Module: m, Attr: literal.Attr}, ValueAttr: literal.Attr, Site: site}
			for i, item := range literal.Object.Items {
				tag := tag.item(literal.Object, i, path)
				tag.Value = item.ValueExpr
				all = append(all, tag)
			}
		}
		for _, e := range v.Entries {
			if depth < deepestInput {
				add(e.Value, site, path+flow.PathOf(e.Key), depth+1)
			}
		}
	}
	in := tab.Instances(m)[0]
	for _, input := range in.Inputs().Entries {
		if v := m.Variable(input.Key); v != nil {
			add(input.Value, flow.NamedSite(m, v.Ref), "", 0)
		}
	}
	for _, provider := range m.Providers {
		if a := provider.Defaults(); a != nil && slices.Contains(a.Refs(), module.HoleRef()) {
			add(in.Eval(a), flow.DefaultsSite(provider), "", deepestInput)
		}
	}
	return all
}

// TerragruntRead returns an argument in a unit's Terragrunt files that reads a tag which is written in one of them, or nil.
func TerragruntRead(tab *table.Table, tag Tag) *syntax.Attr {
	m := tag.Place.Module
	if m.ConfigOf(tag.Place.Attr.File) == nil {
		return nil
	}
	return ordered.First(m.Unit.Attrs(), func(a *syntax.Attr) bool {
		return slices.ContainsFunc(readsOf(a, tag.Key), func(read Read) bool {
			e, _ := tab.Instances(m)[0].Scope().EvalPart(a, read.Map).Entry(tag.Key)
			return e.At == tag.Place
		})
	})
}

// terragruntValue returns the literal in a Terragrunt file that an expression of a unit works out to.
func terragruntValue(tab *table.Table, tag Tag) (Value, bool) {
	m := tag.Place.Module
	v := tab.Instances(m)[0].Scope().EvalPart(tag.ValueAttr, tag.Value)
	value, known := v.String()
	if e := terragruntExpr(m, v.At); known && e != nil {
		text, isText := scalarText(e)
		return Value{Place: v.At, Expr: e, Text: text}, isText && text == value
	}
	return Value{}, false
}
