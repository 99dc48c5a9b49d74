package written

import (
	"regexp"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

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

// inputTags returns the keys in a unit's Terragrunt files that come into its variables and its providers' defaults.
func inputTags(tab *table.Table, m *module.Module) (all []Tag) {
	const deepest = 4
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
			if depth < deepest {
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
			add(in.Eval(a), flow.DefaultsSite(provider), "", deepest)
		}
	}
	return all
}

// TerragruntRead returns an argument in a unit's Terragrunt files that seems to take a key from some map, or nil.
func TerragruntRead(m *module.Module, key string) *syntax.Attr {
	reads := terragruntReads(m, key)
	if len(reads) == 0 {
		return nil
	}
	return reads[0]
}

// terragruntReads has an element for each time that a name is selected or looked up in a unit's Terragrunt files.
func terragruntReads(m *module.Module, name string) (reads []*syntax.Attr) {
	if m.Unit == nil {
		return nil
	}
	quoted := regexp.QuoteMeta(name)
	read := regexp.MustCompile(`[\w)\]]\.` + quoted + `(?:[^\w-]|$)|\["` + quoted + `"\]|lookup\(.*,\s*"` + quoted + `"`)
	count := func(a *syntax.Attr) {
		reads = append(reads, slices.Repeat([]*syntax.Attr{a}, len(read.FindAll(a.Text(), -1)))...)
	}
	for _, c := range m.Unit.Configs {
		c.EachAttr(count)
	}
	return reads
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

// otherUseOfInput is OtherUse for a literal in a Terragrunt file.
func otherUseOfInput(tab *table.Table, v Value, keys []string) string {
	m := v.Place.Module
	a := v.Place.Attr
	if a.Name != "inputs" {
		if reads := terragruntReads(m, a.Name); len(reads) > 1 || a.Parent == nil || a.Expr() != v.Expr {
			return "in more ways than tagfix can follow"
		}
	}
	for _, input := range tab.Instances(m)[0].Inputs().Entries {
		if variable := m.Variable(input.Key); variable != nil && input.Value.At == v.Place {
			if where := otherUse(tab, flow.NamedSite(m, variable.Ref), "", keys); where != "" {
				return where
			}
		}
	}
	return ""
}
