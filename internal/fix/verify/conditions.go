package verify

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tagfix/tagfix/internal/terraform/eval"
	"github.com/tagfix/tagfix/internal/terraform/flow"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

const cannotTell = "the %s reads the keys, and tagfix cannot tell whether the new ones pass; add them by hand"

// checkCondition fails a validation, precondition or postcondition that turns false.
// One that cannot be evaluated counts as false if it reads known keys that change.
func (c *comparison) checkCondition(p pair, a *argument, t turn) {
	after := t.after.Eval(a.after)
	holds, known := after.Bool()
	if known && holds {
		return
	}

	// If it failed before the edits too, nobody runs the module this way.
	before := t.before.Eval(a.before)
	if held, knownBefore := before.Bool(); before.Fails || (knownBefore && !held) {
		return
	}

	if known || after.Fails {
		c.failArgument(p, a, "the new keys would fail the %s; widen it")
	} else if a.before != nil && (before.CutShort || readsChangedKeys(t, a.after) || losesEquality(t, a.after)) {
		c.failArgument(p, a, cannotTell)
	}
}

// readsChangedKeys looks for a reference whose known keys change, outside any part whose value is known to stay.
// The text of the condition is the same before and after, so one tree serves both.
func readsChangedKeys(t turn, condition *syntax.Attr) (reads bool) {
	settled := 0 // where the last part ends that needs no closer look
	syntax.Visit(condition.Expr(), func(e hclsyntax.Expression) {
		end := syntax.SpanOf(e).End
		if reads || end <= settled {
			return
		}
		before := t.before.EvalPart(condition, e)
		after := t.after.EvalPart(condition, e)
		reads = eval.Comparison{KnownOnly: true}.Differ(before, after)
		if before.Known() && after.Known() {
			settled = end
		}
	})
	return reads
}

// losesEquality looks for an == that held, and that comes to depend on keys which are not known. Any such key would break it:
//
//	condition = length(self.tags) == 1
func losesEquality(t turn, condition *syntax.Attr) (loses bool) {
	syntax.Visit(condition.Expr(), func(e hclsyntax.Expression) {
		test, isTest := e.(*hclsyntax.BinaryOpExpr)
		if !isTest || test.Op != hclsyntax.OpEqual {
			return
		}
		held, _ := t.before.EvalPart(condition, e).Bool()
		_, isKnown := t.after.EvalPart(condition, e).Bool()
		_, isCall := syntax.Bare(test.LHS).(*hclsyntax.FunctionCallExpr)

		// A count of zero is that of some bad keys, which new ones need not be.
		countsBadKeys := t.before.EvalPart(condition, test.RHS).Text() == "0"
		if held && !isKnown && isCall && !countsBadKeys {
			loses = true
		}
	})
	return loses
}

// checkNeverCreated judges the validations of the modules that an instance calls but never creates.
// Terraform runs them while it validates, unless the value comes from a root module's variable, which is unknown then.
func (c *comparison) checkNeverCreated(p pair) {
	isVariable := func(o flow.Origin) bool { return o.Ref.Root == "var" }
	for _, call := range p.before.Module.Calls {
		if len(c.changes.affected[call.Child]) == 0 || !p.before.NeverCreated(call.Decl) {
			continue
		}
		children := p.children(call)
		for _, a := range c.changes.affected[call.Child] {
			isValidation := a.block != nil && a.block.Ref.Root == "var" && a.either().Name == "condition"
			if !isValidation || len(children) == 0 {
				continue
			}
			passed := flow.ArgumentSite(children[0].after.Call.Decl, a.block.Ref.Name)
			if !slices.ContainsFunc(c.reach.AtEntry(p.after, c.after.Flow.Origins(passed)), isVariable) {
				c.checkArgument(children[0], a)
			}
		}
	}
}
