package written

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/tags/table"
	"github.com/tagfix/tagfix/internal/terraform/eval"
	"github.com/tagfix/tagfix/internal/terraform/flow"
	"github.com/tagfix/tagfix/internal/terraform/module"
	"github.com/tagfix/tagfix/internal/terraform/refs"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// otherUseOfInput is OtherUse for a literal in a Terragrunt file. It asks every unit that has the file.
func otherUseOfInput(tab *table.Table, v Value, keys []string) string {
	top := syntax.Top(v.Place.Attr)
	for _, m := range tab.File(v.Place.Attr.File).Modules {
		c := m.ConfigOf(v.Place.Attr.File)
		if c == nil || len(tab.Instances(m)) == 0 {
			continue
		}
		isShared := top == nil || top.Type == "locals"
		if ofOtherUnit := c.Block != nil && c.Block != top; ofOtherUnit && !isShared {
			continue
		}
		search := literalSearch{table: tab, in: tab.Instances(m)[0], place: v.Place, keys: keys}
		search.place.Module = m
		if where := search.inUnit(); where != "" {
			return where
		}
	}
	return ""
}

// A literalSearch looks for the uses of a literal in one unit. A value that is only passed on keeps the literal's place.
type literalSearch struct {
	table *table.Table
	in    *eval.Instance
	place eval.Place
	keys  []string
}

func (s literalSearch) inUnit() string {
	// What a generator does with a value shows in the code that it makes.
	m := s.in.Module
	attrs := slices.DeleteFunc(m.Unit.Attrs(), func(a *syntax.Attr) bool { return a.Name == "contents" })
	if a := ordered.First(append(attrs, m.Mentions(module.HoleRef())...), s.computesWith); a != nil {
		return "in " + table.Describe(m, a)
	}
	for _, input := range s.in.Inputs().Entries {
		if where := s.inInput(input.Key, "", input.Value); where != "" {
			return where
		}
	}
	return ""
}

// computesWith reports whether an argument does more with the literal than make it a local, or a value in an object.
func (s literalSearch) computesWith(a *syntax.Attr) (computes bool) {
	passesOn := map[hclsyntax.Expression]bool{a.Expr(): a.Parent == nil || a.Parent.Type == "locals"}
	passedUpTo := 0
	syntax.Visit(a.Expr(), func(e hclsyntax.Expression) {
		if object, isObject := e.(*hclsyntax.ObjectConsExpr); isObject {
			for _, item := range object.Items {
				passesOn[item.ValueExpr] = true
			}
			return
		}
		_, isSelection := refs.Select(e)
		span := syntax.SpanOf(e)
		switch {
		case span.Start < passedUpTo || (!isSelection && !passesOn[e]):
		case s.in.Scope().EvalPart(a, e).At != s.place:
		case passesOn[e]:
			passedUpTo = span.End
		default:
			computes = true
		}
	})
	return computes
}

// inInput searches the part of an input that a path leads to.
func (s literalSearch) inInput(name string, path flow.Path, v *eval.Value) string {
	m := s.in.Module
	switch {
	case v.At != s.place:
	case m.Variable(name) != nil:
		return otherUse(s.table, flow.NamedSite(m, syntax.Var(name)), path, s.keys)
	case m.Unit.Source != "" && !slices.Contains(s.keys, path.Last()):
		return "in the input " + name + " of " + m.Path
	}
	for _, e := range v.Entries {
		if len(path.Steps()) == deepestInput {
			break
		}
		if where := s.inInput(name, path+flow.PathOf(e.Key), e.Value); where != "" {
			return where
		}
	}
	return ""
}
