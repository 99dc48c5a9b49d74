package verify

import (
	"slices"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/fix/edit"
	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/tags/diag"
	"github.com/tagfix/tagfix/internal/tags/reach"
	"github.com/tagfix/tagfix/internal/tags/table"
	"github.com/tagfix/tagfix/internal/terraform/eval"
	"github.com/tagfix/tagfix/internal/terraform/module"
)

// Impact is what edits do to the final tags of resources.
type Impact struct {
	Changes []TagChange
	// Unknown holds the targets that get a source of which not all keys are known.
	Unknown map[*table.Target]bool
	// Empty holds the sources that reach more targets, and have no key.
	Empty map[string]bool
}

// A TagChange is what happens to one key of one row, in one of the ways to run its entry module.
type TagChange struct {
	Target        *table.Target
	Entry         *module.Module
	Address, Key  string
	Before, After *eval.Value // nil on the side where the key is not set

	secretKey bool
	was, now  *eval.Value // all its tags
}

// superseded reports whether a module instance is one whose entry module's variables are left unknown, though its environments know them.
func (c *comparison) superseded(p pair) bool {
	return p.after.Environment() == nil && len(p.after.Entry().Environments) > 0
}

// counts reports whether a change to a target belongs in the impact.
func (c *comparison) counts(p pair, t *table.Target) bool {
	return !c.superseded(p) && !p.before.Absent(t.Decl)
}

// noteSource records where a target gets a source that holds no key yet, or keys that are not known.
func (c *comparison) noteSource(p pair, t *table.Target) {
	impact := &c.result.Impact
	if c.plan.Values(t.At(p.before).Entry()).Unseen[t] && c.counts(p, t) {
		impact.Unknown[t] = true
		return
	}
	if isTrial := c.triedIn != nil; isTrial || !c.changes.connects() {
		return
	}

	sourceOf := func(in *eval.Instance) *reach.Source {
		return c.plan.After().Source(c.before.Module(in.Module.Dir), t.Family)
	}

	// An example cannot give a source to an entry module that has no input for it.
	hasOwnSource := func(in *eval.Instance) bool { return in.Module.Entry() && sourceOf(in).Input == "" }
	top := p.after
	for top.Parent != nil && !hasOwnSource(top) {
		top = top.Parent
	}

	// This is the dear question, so it is asked last.
	getsSource := func() bool {
		now := c.after.Target(p.after.Module.Counterpart(t.Decl))
		return now != nil && !c.plan.Before().Reaches(t.At(p.before)) && c.counts(p, t) && c.reach.Reaches(now.At(p.after))
	}
	source := sourceOf(top)
	tags := source.Value(top).Tags()
	switch {
	case tags.Open && !impact.Unknown[t] && getsSource():
		impact.Unknown[t] = true
	case !tags.Open && len(tags.Entries) == 0 && !impact.Empty[source.Name()] && getsSource():
		impact.Empty[source.Name()] = true
	}
}

// noteUnseenOperations records the targets for which an operation edits a key, though what is known of their tags stays the same.
func (c *comparison) noteUnseenOperations(issues []*edit.Issue) {
	edited := map[diag.Affected]bool{}
	for _, issue := range ordered.Filter(issues, func(issue *edit.Issue) bool { return issue.Fixable && issue.Rule.IsOperation() }) {
		for _, row := range issue.Affects {
			edited[row] = true
		}
	}
	if len(edited) == 0 {
		return
	}
	isOpen := func(set table.TagSet) bool { return set.Final.Open }
	for _, row := range c.before.Rows {
		seemsUnchanged := edited[row.Affected()] && !c.result.Retagged(row)
		if seemsUnchanged && !row.Absent() && slices.ContainsFunc(row.TagSets(), isOpen) {
			c.result.Impact.Unknown[row.Target] = true
		}
	}
}

// Placed returns those of the keys that were asked for which some row has, or gets by a plan's edits.
func (r *Result) Placed(plan *edit.Plan) map[string]bool {
	placed := map[string]bool{}
	for _, key := range r.Before.Settings.AskedKeys() {
		gets := func(c TagChange) bool { return c.Key == key || c.Key == catalog.Labels.Key(key) }
		has := func(row table.Row) bool {
			inSet := func(set table.TagSet) bool { return set.Final.Get(row.Family.Key(key)) != nil }
			return plan.Values(row.Entry()).Present[row.Family.Key(key)] || slices.ContainsFunc(row.TagSets(), inSet)
		}
		if slices.ContainsFunc(r.Impact.Changes, gets) || slices.ContainsFunc(r.Before.Rows, has) {
			placed[key] = true
		}
	}
	return placed
}
