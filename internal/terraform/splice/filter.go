package splice

import (
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// A Filter keeps a key out of a map that an argument refers to.
type Filter struct {
	Map  hclsyntax.Expression
	Loop *hclsyntax.ForExpr // the for expression over Map, if it already has a test that can be added to
	Key  string
	// MayBeNull says so of Map. A for expression fails on null, where merge does not.
	MayBeNull bool
}

// FilterOf returns the filter for a map within an argument.
func FilterOf(a *syntax.Attr, m hclsyntax.Expression, key string) Filter {
	f := Filter{Map: m, Key: key}
	syntax.Visit(a.Expr(), func(node hclsyntax.Expression) {
		if loop, ok := node.(*hclsyntax.ForExpr); ok && loop.CollExpr == m && loop.KeyVar != "" && bindsTightly(loop.CondExpr) {
			f.Loop = loop
		}
	})
	return f
}

// bindsTightly reports whether "&& ..." can follow a test without changing what it means.
func bindsTightly(test hclsyntax.Expression) bool {
	switch test := test.(type) {
	case nil, *hclsyntax.ConditionalExpr:
		return false
	case *hclsyntax.BinaryOpExpr:
		return test.Op != hclsyntax.OpLogicalOr
	}
	return true
}

// filters words some filters, with one test for all the keys at each place.
// What opens a new for expression is apart, since it has to follow all else that is inserted before the map.
func (t text) filters(all []Filter) (openers, edits []Patch) {
	places, at := ordered.Group(all, func(f Filter) Filter { return Filter{Map: f.Map, Loop: f.Loop, MayBeNull: f.MayBeNull} })
	for _, f := range places {
		keys := ordered.Distinct(ordered.Map(at[f], func(f Filter) string { return Quote(f.Key) }))
		if f.Loop != nil {
			edits = append(edits, t.insert(syntax.SpanOf(f.Loop.CondExpr).End, " && "+NoneOf(f.Loop.KeyVar, keys)))
			continue
		}
		span := syntax.SpanOf(f.Map)
		before := "{ for k, v in "
		after := " : k => v if " + NoneOf("k", keys) + " }"
		if f.MayBeNull {
			before += "coalesce("
			after = ", {})" + after
		}
		openers = append(openers, t.insert(span.Start, before))
		edits = append(edits, t.insert(span.End, after))
	}
	return openers, edits
}

// NoneOf returns the test that a variable equals none of some expressions.
func NoneOf(variable string, expressions []string) string {
	if len(expressions) == 1 {
		return variable + " != " + expressions[0]
	}
	return "!contains([" + strings.Join(expressions, ", ") + "], " + variable + ")"
}
