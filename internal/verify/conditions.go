package verify

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tagfix/tagfix/internal/eval"
)

const cannotTell = "the %s reads the keys, and tagfix cannot tell whether the new ones pass; add them by hand"

// checkCondition fails a validation, precondition or postcondition that turns false.
// One that cannot be evaluated counts as false if it reads known keys that change.
func (c *comparison) checkCondition(p pair, a argument, t turn) {
	after := t.after.Eval(a.after)
	holds, known := after.Bool()
	if known && holds {
		return
	}
	before := t.before.Eval(a.before)
	if held, knownBefore := before.Bool(); before.Fails || (knownBefore && !held) {
		return // this is no way to run the module
	}
	switch {
	case known || after.Fails:
		c.failArgument(p, a, "the new keys would fail the %s; widen it")
	case a.before != nil && readsChangedKeys(t, a, a.after.Expr()):
		c.failArgument(p, a, cannotTell)
	}
}

// readsChangedKeys looks for a reference whose known keys change, outside any part whose value is known to stay.
// The text of the condition is the same before and after, so one tree serves both.
func readsChangedKeys(t turn, a argument, e hclsyntax.Expression) bool {
	before, after := t.before.EvalPart(a.after, e), t.after.EvalPart(a.after, e)
	changed := eval.Comparison{KnownOnly: true}.Differ(before, after)
	if _, isReference := e.(*hclsyntax.ScopeTraversalExpr); isReference || changed || (before.Known() && after.Known()) {
		return changed
	}
	return slices.ContainsFunc(operands(e), func(part hclsyntax.Expression) bool { return readsChangedKeys(t, a, part) })
}

// operands returns the expressions directly within e.
func operands(e hclsyntax.Expression) []hclsyntax.Expression {
	w := &operandWalker{}
	_ = hclsyntax.Walk(e, w)
	return w.found
}

type operandWalker struct {
	open  int // expressions that have been entered and not left
	found []hclsyntax.Expression
}

func (w *operandWalker) Enter(n hclsyntax.Node) hcl.Diagnostics {
	if scope, ok := n.(hclsyntax.ChildScope); ok { // the body of a for expression, which Walk does not look into
		n = scope.Expr
	}
	if e, ok := n.(hclsyntax.Expression); ok && w.open == 1 {
		w.found = append(w.found, e)
	}
	w.open++
	return nil
}

func (w *operandWalker) Exit(hclsyntax.Node) hcl.Diagnostics {
	w.open--
	return nil
}
