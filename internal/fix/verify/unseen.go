package verify

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/tags/diag"
	"github.com/tagfix/tagfix/internal/tags/settings"
	"github.com/tagfix/tagfix/internal/tags/table"
	"github.com/tagfix/tagfix/internal/terraform/eval"
	"github.com/tagfix/tagfix/internal/terraform/module"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// What cannot be compared is not edited. These find the edits that are likely to break something which evaluation does not see.

// unseenHarm returns why a set of tags may lose a value though no known one changes, or nil.
func (c *comparison) unseenHarm(p pair, row table.Row, set table.Change) *diag.Blocker {
	before := set.Before
	after := set.After
	if c.superseded(p) {
		return nil
	}
	if before.Written.CutShort && before.Final.Open && c.readsChange(p, row.Decl) && !onlyGainsWeakKeys(before.Final, after.Final) {
		return diag.HeldBack.Blocks("its tags are past tagfix's limits on evaluation, so the result cannot be checked; make the edit by hand")
	}

	// Tags of its own win over its provider's defaults, whatever keys they turn out to have.
	becomesOpen := after.Written.Tags().Open && !before.Written.Tags().Open
	for _, e := range before.Defaults.Entries {
		isExposed := after.Written.Get(e.Key) == nil && !e.Value.Open
		if becomesOpen && isExposed && !c.before.Settings.SourceWins {
			return diag.HeldBack.Blocks("keys that are not known may replace the value of %q in the provider's defaults; "+
				"merge them into those instead", e.Key)
		}
	}
	return nil
}

// readsChange reports whether a block reads a value that changes.
func (c *comparison) readsChange(p pair, d *module.Decl) bool {
	return slices.ContainsFunc(c.changes.affected[d.Module], func(a *argument) bool { return a.block == d && c.readsChanged(p, a) })
}

// onlyGainsWeakKeys reports whether a map changes, and only by new keys that lose to those which are not known.
func onlyGainsWeakKeys(before, after *eval.Value) bool {
	isWeak := func(key string) bool { return before.Get(key) == nil && after.Get(key).Open }
	return len(after.Entries) > len(before.Entries) && eval.Identical(before, after.Without(isWeak))
}

// checkType fails a new name in the type of a variable that is given its attributes from outside the code.
func (c *comparison) checkType(p pair, a *argument) {
	m := p.before.Module
	was, _ := eval.VariableType(a.block)
	now, _ := eval.VariableType(p.after.Module.Counterpart(a.block))
	differs := was != cty.NilType && now != cty.NilType && !was.Equals(now)
	renames := differs && len(c.operations(p.before, catalog.Tags).Rename) > 0
	setByCallers := p.before.Parent == nil && !m.Root && len(m.VarFiles) == 0
	if renames && (setByCallers || !c.superseded(p)) && p.before.HidesAttributes(a.block) {
		c.failArgument(p, a, "%s is filled in from outside this code, with the old key; rename it there and here by hand")
	}
}

// checkKeysKnown fails a for_each over tags that would get a key which Terraform learns only at apply.
func (c *comparison) checkKeysKnown(p pair, a *argument) {
	isManaged := func(_ *eval.Instance, r *module.Resource) bool { return !r.Data }
	isDeferred := func(in *eval.Instance, forEach *syntax.Attr) bool {
		if keys := in.Scope().Once(forEach); !keys.Open && keys.Kind != eval.Unknown {
			return false
		}
		late := in.Deferring(isManaged).Same(in)
		return late != nil && late.Eval(forEach).KeysDeferred()
	}
	if isDeferred(p.after, a.after) && !isDeferred(p.before, a.before) {
		c.failArgument(p, a, "%s would get a key that is not known until apply, which fails the plan; keep that key out of the shared tags")
	}
}

// checkSpareTags compares the tags below an entry module again, as if a run gave its variables other values than their defaults.
// A tag that --dedupe takes away has to arrive then too.
func (c *comparison) checkSpareTags(top pair) {
	entry := top.before.Module
	asked := c.before.Settings.ValuesIn(entry.Name)
	for _, p := range c.enter(entry, top.before.Overridden(), top.after.Overridden()) {
		for _, t := range c.before.Targets(p.before.Module) {
			was := t.At(p.before)
			if !c.result.Retagged(was) {
				continue
			}
			for _, change := range c.tagChanges(p, was, pairSets(was, c.after.SameTarget(t).At(p.after))) {
				isAsked := slices.ContainsFunc(asked, func(v settings.Value) bool { return t.Family.Key(v.Key) == change.Key })
				if change.Before != nil && !isAsked && !c.operations(p.before, t.Family).Concerns(change.Key) {
					c.failTags(p, t, change.Key, diag.HeldBack.Blocks("%s would get %q only from a variable's default, which a run may replace; "+
						"remove it by hand if that is meant", change.Address, change.Key))
				}
			}
		}
	}
}
