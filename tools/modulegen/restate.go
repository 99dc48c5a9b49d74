package modulegen

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tagfix/tagfix/internal/terraform/module"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// restate changes the parsed expressions of a module, and of those that it calls, where package flow
// would read them too widely or not at all. They are not fit to be evaluated afterwards.
func restate(m *module.Module) {
	syntax.EachAttr(&syntax.Block{Body: syntax.Body{Blocks: m.Files[0].Blocks}}, func(a *syntax.Attr) {
		if len(a.Refs()) == 0 {
			return // not worth parsing
		}
		for _, e := range nodesIn[hclsyntax.Expression](a.Expr()) {
			exposeRead(m, e)
			if loop, ok := e.(*hclsyntax.ForExpr); ok {
				narrowLoop(m, loop)
			}
		}
	})
	for _, c := range m.Calls {
		if c.Child != nil {
			restate(c.Child)
		}
	}
}

// narrowLoop spells out what a loop over a written list picks:
//
//	{ for k in ["name", "stage"] : k => local.input[k] }
//	{ for k in ["name", "stage"] : k => [local.input["name"], local.input["stage"]][k] }
//
// To package flow the first may read local.input.tags too. Cloud Posse's label module
// builds its id that way, so the tags would seem to feed the name of every resource.
func narrowLoop(m *module.Module, loop *hclsyntax.ForExpr) {
	list := loop.CollExpr
	if ref := named(list); ref.Root == "local" && m.Local(ref.Name) != nil {
		list = m.Local(ref.Name).Expr()
	}
	names, written := list.(*hclsyntax.TupleConsExpr)
	mayBeShadowed := len(nodesIn[*hclsyntax.ForExpr](loop.ValExpr)) > 0
	if !written || mayBeShadowed {
		return
	}
	for _, index := range nodesIn[*hclsyntax.IndexExpr](loop.ValExpr) {
		if hcl.ExprAsKeyword(index.Key) == loop.ValVar {
			picks := &hclsyntax.TupleConsExpr{}
			for _, name := range names.Exprs {
				picks.Exprs = append(picks.Exprs, &hclsyntax.IndexExpr{Collection: index.Collection, Key: name})
			}
			index.Collection = picks
		}
	}
}

// exposeRead restates two kinds of expression in which package flow sees no use of the tags:
//
//	length({ for k, v in var.tags : k => v })  // a copy that is taken apart where it is made
//	aws_vpc.a[*].tags                          // a splat of a resource that has no count
func exposeRead(m *module.Module, e hclsyntax.Expression) {
	if takesApart(e) {
		for _, loop := range nodesIn[*hclsyntax.ForExpr](e) {
			loop.KeyVar = "" // without its keys it is no copy, but something computed
		}
	}
	if splat, ok := e.(*hclsyntax.SplatExpr); ok {
		if r := m.Resource(named(splat.Source)); r != nil && r.Attr("count") == nil {
			splat.Source = &hclsyntax.TupleConsExpr{Exprs: []hclsyntax.Expression{splat.Source}}
		}
	}
}

// takesApart reports whether e reads the keys or elements of an operand.
func takesApart(e hclsyntax.Expression) bool {
	switch e := e.(type) {
	case *hclsyntax.RelativeTraversalExpr, *hclsyntax.IndexExpr, *hclsyntax.SplatExpr, *hclsyntax.BinaryOpExpr:
		return true
	case *hclsyntax.FunctionCallExpr:
		return e.ExpandFinal || slices.Contains([]string{"can", "element", "keys", "length", "lookup", "one", "values"}, e.Name)
	}
	return false
}

func nodesIn[T hclsyntax.Node](e hclsyntax.Expression) (found []T) {
	_ = hclsyntax.VisitAll(e, func(node hclsyntax.Node) hcl.Diagnostics {
		if match, ok := node.(T); ok {
			found = append(found, match)
		}
		return nil
	})
	return found
}

// named returns what e refers to, if e is a reference with no further steps.
func named(e hclsyntax.Expression) syntax.Ref {
	traversal, _ := hcl.AbsTraversalForExpr(e)
	if ref, rest, _ := syntax.SplitRef(traversal); len(rest) == 0 {
		return ref
	}
	return syntax.Ref{}
}
