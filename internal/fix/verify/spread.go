package verify

import (
	"slices"

	"github.com/tagfix/tagfix/internal/tags/table"
	"github.com/tagfix/tagfix/internal/terraform/eval"
	"github.com/tagfix/tagfix/internal/terraform/refs"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// Most arguments that depend on an edit keep their value in a given module instance.
// These find out how far a change really spreads, which spares evaluating all that lies beyond.

// A question asks whether an argument, or else a name, has another value in one module instance.
type question struct {
	in       pair
	argument *argument
	ref      syntax.Ref
}

// answer works a question out once. Within a cycle, the answer is yes.
func (c *comparison) answer(q question, changes func() bool) bool {
	if _, known := c.changed[q]; !known {
		c.changed[q] = true
		c.changed[q] = changes()
	}
	return c.changed[q]
}

// mayChange reports whether an argument is edited, or reads a value that does change.
func (c *comparison) mayChange(p pair, a *argument) bool {
	return a.edited || a.readsFile || c.readsChanged(p, a)
}

func (c *comparison) readsChanged(p pair, a *argument) bool {
	return slices.ContainsFunc(a.reads, func(ref syntax.Ref) bool {
		if ref.Root != "var" && ref.Root != "local" {
			return c.anyDefinition(p, a, ref, c.valueChanges)
		}
		return c.answer(question{in: p, ref: ref}, func() bool {
			return c.anyDefinition(p, a, ref, c.mayChange) && mayDiffer(p.before.Named(ref), p.after.Named(ref))
		})
	})
}

// mayDiffer does not take two values for the same where a limit has hidden a part of one.
func mayDiffer(before, after *eval.Value) bool {
	return before.CutShort || after.CutShort || !eval.Identical(before, after)
}

// valueChanges answers for an output, a resource's argument, a provider's defaults or a for_each.
func (c *comparison) valueChanges(p pair, a *argument) bool {
	return c.answer(question{in: p, argument: a}, func() bool {
		if !c.mayChange(p, a) {
			return false
		}
		byTurn := refs.ReadsEach(a.before) || refs.ReadsEach(a.after)
		return byTurn || mayDiffer(p.before.Scope().Once(a.before), p.after.Scope().Once(a.after))
	})
}

// anyDefinition reports whether one of the affected arguments that give a name its value, before or after, passes a test.
func (c *comparison) anyDefinition(p pair, reader *argument, ref syntax.Ref, test func(pair, *argument) bool) bool {
	// They are the same in each instance of the module.
	sides := c.definitions.Of(question{argument: reader, ref: ref}, func() [2][]refs.Definition {
		return [2][]refs.Definition{refs.Definitions(p.before.Module, reader.before, ref), refs.Definitions(p.after.Module, reader.after, ref)}
	})
	all := append(p.before.Defining(sides[0]), p.after.Defining(sides[1])...)
	return slices.ContainsFunc(all, func(d eval.Argument) bool { return c.isAffected(d, test) })
}

// isAffected reports whether the edits affect an argument of either side, and it passes a test.
func (c *comparison) isAffected(written eval.Argument, test func(pair, *argument) bool) bool {
	p, paired := c.pairs[written.In]
	a := c.changes.byAttr[moduleAttr{c.before.Module(written.In.Module.Dir), written.Attr}]
	return a != nil && (!paired || test(p, a))
}

// defaultsChange reports whether the edits affect the defaults of a target's provider.
func (c *comparison) defaultsChange(p pair, t *table.Target) bool {
	if !c.changes.inProviders || t.DefaultsFrom == "" {
		return false
	}
	return c.answer(question{in: p, ref: syntax.Ref{Root: "provider", Name: t.DefaultsFrom}}, func() bool {
		return !eval.Identical(p.before.Defaults(t.DefaultsFrom), p.after.Defaults(t.DefaultsFrom))
	})
}
