package main

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tagfix/tagfix/internal/project"
)

// narrowLoops spells out what the loops over a written list pick, in a module's locals and outputs:
//
//	{ for k in ["name", "stage"] : k => local.input[k] }
//	{ for k in ["name", "stage"] : k => [local.input["name"], local.input["stage"]][k] }
//
// To package flow the first may read local.input.tags too. Cloud Posse's label module
// builds its id that way, so the tags would seem to feed the name of every resource.
func narrowLoops(m *project.Module) {
	for _, block := range slices.Concat(m.Files[0].Nested("locals"), m.Files[0].Nested("output")) {
		for _, a := range block.Attrs {
			for _, loop := range nodesIn[*hclsyntax.ForExpr](a.Expr()) {
				narrow(m, loop)
			}
		}
	}
}

func narrow(m *project.Module, loop *hclsyntax.ForExpr) {
	list := loop.CollExpr
	traversal, _ := hcl.AbsTraversalForExpr(list)
	if ref, rest, _ := project.SplitRef(traversal); ref.Root == "local" && len(rest) == 0 && m.Locals[ref.Name] != nil {
		list = m.Locals[ref.Name].Expr()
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

func nodesIn[T hclsyntax.Node](e hclsyntax.Expression) (found []T) {
	_ = hclsyntax.VisitAll(e, func(node hclsyntax.Node) hcl.Diagnostics {
		if match, ok := node.(T); ok {
			found = append(found, match)
		}
		return nil
	})
	return found
}
