package written

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tagfix/tagfix/internal/tags/table"
	"github.com/tagfix/tagfix/internal/terraform/flow"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// A Read is an expression that takes one key of a map:
//
//	local.tags.Stage    local.tags["Stage"]    lookup(local.tags, "Stage", "none")
type Read struct {
	Whole, Map hclsyntax.Expression
	Key        syntax.Span // the step with its dot or brackets, or else the string
	Step       bool
}

// Reads returns those that a use of one key stands for.
func Reads(u table.Use) []Read {
	return slices.DeleteFunc(readsOf(u.Attr, u.Key), func(read Read) bool { return !flow.Carries(read.Map, u.Via) })
}

// readsOf returns those of one key in an argument, from whichever map.
func readsOf(a *syntax.Attr, wanted string) (reads []Read) {
	add := func(whole, m hclsyntax.Expression, key hcl.Range, step bool) {
		reads = append(reads, Read{whole, m, syntax.Span{Start: key.Start.Byte, End: key.End.Byte}, step})
	}
	byString := func(whole, m, key hclsyntax.Expression) {
		if name, _ := syntax.String(key); name == wanted {
			add(whole, m, key.Range(), false)
		}
	}

	// upTo makes the expression for the map, from the steps before the key.
	bySteps := func(whole hclsyntax.Expression, steps hcl.Traversal, upTo func(hcl.Traversal) hclsyntax.Expression) {
		for n, step := range steps {
			if name, _ := syntax.StepName(step); name == wanted && upTo(steps[:n]) != nil {
				add(whole, upTo(steps[:n]), step.SourceRange(), true)
			}
		}
	}

	syntax.Visit(a.Expr(), func(node hclsyntax.Expression) {
		switch e := node.(type) {
		case *hclsyntax.ScopeTraversalExpr:
			bySteps(e, e.Traversal, func(steps hcl.Traversal) hclsyntax.Expression {
				if len(steps) == 0 {
					return nil
				}
				return &hclsyntax.ScopeTraversalExpr{Traversal: steps, SrcRange: e.SrcRange}
			})
		case *hclsyntax.RelativeTraversalExpr:
			bySteps(e, e.Traversal, func(steps hcl.Traversal) hclsyntax.Expression {
				return &hclsyntax.RelativeTraversalExpr{Source: e.Source, Traversal: steps, SrcRange: e.SrcRange}
			})
		case *hclsyntax.IndexExpr:
			byString(e, e.Collection, e.Key)
		case *hclsyntax.FunctionCallExpr:
			if e.Name == "lookup" && len(e.Args) >= 2 {
				byString(e, e.Args[0], e.Args[1])
			}
		}
	})
	return reads
}
