package verify

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tagfix/tagfix/internal/tags/table"
	"github.com/tagfix/tagfix/internal/terraform/eval"
	"github.com/tagfix/tagfix/internal/terraform/flow"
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

// checkNeverCreated judges the validations of the modules that an instance calls but never creates.
// Terraform runs them while it validates, unless the value comes from a root module's variable, which is unknown then.
func (c *comparison) checkNeverCreated(p pair) {
	for _, call := range p.before.Module.Calls {
		same := p.after.Module.Call(call.Ref.Name)
		if call.Child == nil || same == nil || len(c.affected[call.Child]) == 0 || !table.NeverCreated(call.Decl, p.before) {
			continue
		}
		was, now := p.before.Children(call), p.after.Children(same)
		for _, a := range c.affected[call.Child] {
			if a.block == nil || a.block.Ref.Root != "var" || a.either().Name != "condition" || min(len(was), len(now)) == 0 {
				continue
			}
			origins := c.reach.AtEntry(p.after, c.after.Flow.Origins(flow.ArgumentSite(same.Decl, a.block.Ref.Name)))
			if !slices.ContainsFunc(origins, func(o flow.Origin) bool { return o.Ref.Root == "var" }) {
				c.checkArgument(pair{was[0], now[0]}, a.argument)
			}
		}
	}
}
