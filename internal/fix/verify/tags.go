package verify

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/fix/edit"
	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/tags/diag"
	"github.com/tagfix/tagfix/internal/tags/reach"
	"github.com/tagfix/tagfix/internal/tags/table"
	"github.com/tagfix/tagfix/internal/terraform/eval"
	"github.com/tagfix/tagfix/internal/terraform/module"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// Impact is what edits do to the final tags of resources.
type Impact struct {
	Changes []TagChange
	// Unknown holds the targets that get a source of which not all keys are known.
	Unknown map[*table.Target]bool
	// Empty holds the sources that reach more targets, and have no key.
	Empty map[string]bool
}

// A TagChange is what happens to one key on one instance, in one of the ways to run its entry module.
type TagChange struct {
	Target        *table.Target
	Entry         *module.Module
	Address, Key  string
	Before, After *eval.Value // nil on the side where the key is not set

	secretKey bool
	was, now  *eval.Value // all its tags
}

// defaultsChange reports whether the edits affect the defaults of a target's provider.
func (c *comparison) defaultsChange(p pair, t *table.Target) bool {
	provider, holder := p.after.Provider(t.DefaultsFrom)
	if was, _ := p.before.Provider(t.DefaultsFrom); provider != nil && provider.Defaults() == nil {
		return was != nil && was.Defaults() != nil
	}
	return provider != nil && c.valueChanges(definition{holder, provider.Defaults()})
}

// checkTags compares a target's final tags, and records the difference.
func (c *comparison) checkTags(p pair, t *table.Target) {
	same := c.after.TargetsOf(p.after.Module.Counterpart(t.Decl))
	n := slices.Index(c.before.TargetsOf(t.Decl), t)
	if n >= len(same) {
		return
	}
	was, now := t.At(p.before), same[n].At(p.after)
	changes := c.tagChanges(p, was, now)
	var keys []string
	for _, change := range changes {
		keys = append(keys, change.Key)
		if b := c.unasked(was, change); b != nil && !table.NeverCreated(t.Decl, p.before) {
			c.fail(p, t.Address()+" "+change.Key, b, func() []block { return c.tagCauses(now) })
		} else if c.counts(p, t) && change.secretKey {
			c.impact.Unknown[t] = true
		} else if c.counts(p, t) {
			c.impact.Changes = append(c.impact.Changes, change)
		}
	}
	if len(keys) > 0 {
		c.checkHiddenTags(p, now, t, keys)
	}
	if b := objection(was, now); b != nil && !table.NeverCreated(t.Decl, p.before) {
		c.fail(p, address(was, ""), b.About(address(was, "")), func() []block { return c.tagCauses(now) })
	}
}

// objection returns why the cloud would refuse the tags that a target ends up with, or replace it for them, or nil.
func objection(was, now table.Instance) *diag.Blocker {
	before := was.TagSets()
	if len(before) == 0 {
		return nil
	}
	for turn, set := range now.TagSets() {
		old := before[min(turn, len(before)-1)]
		var b *diag.Blocker
		switch {
		case set.Written.Fails:
			continue // the argument is judged for that
		case gainsKeys(old.Written, set.Written):
			b = was.Hazard()
		case gainsKeys(old.Final, set.Final):
			b = was.Replacement()
		}
		if b = cmp.Or(b, now.Objection(table.Change{Before: old, After: set})); b != nil {
			return b
		}
	}
	return nil
}

// gainsKeys reports whether a map gets a key that it did not have, or keys that are not known.
func gainsKeys(before, after *eval.Value) bool {
	before, after = before.Tags(), after.Tags()
	isNew := func(e eval.Entry) bool { return valueOf(before, e.Key) == nil }
	return (after.Open && !before.Open) || slices.ContainsFunc(after.Entries, isNew)
}

// tagChanges returns what happens to each key of a target. It names the turns of a for_each only where they differ.
func (c *comparison) tagChanges(p pair, was, now table.Instance) (changes []TagChange) {
	before, after := was.TagSets(), now.TagSets()
	var keys []string
	byKey := map[string][]TagChange{}
	for turn, set := range after {
		if len(before) == 0 || set.Written.Fails { // the argument is judged for that
			break
		}
		old := before[min(turn, len(before)-1)].Final // the edit may be what makes them differ by turn
		for _, key := range ordered.Distinct(append(old.Keys(), set.Final.Keys()...)) {
			change := TagChange{Target: was.Target, Entry: p.before.Entry(), Key: key, was: old, now: set.Final}
			change.Before, change.After = valueOf(old, key), valueOf(set.Final, key)
			switch {
			case change.happens(old, set.Final, c.superseded(p)), c.revalued(was.Family, change):
			case set.Final.Has(key) && !old.Has(key):
				change.Before = nil // it was there only under a condition
			default:
				continue
			}
			change.Address, change.secretKey = address(was, set.Index), secretKey(set.Final, key)
			keys, byKey[key] = append(keys, key), append(byKey[key], change)
		}
	}
	for _, key := range ordered.Distinct(keys) {
		turns := byKey[key]
		if len(turns) == len(after) && !slices.ContainsFunc(turns, turns[0].differsFrom) {
			turns = turns[:1]
			turns[0].Address = address(was, "")
		}
		changes = append(changes, turns...)
	}
	return changes
}

func (c TagChange) differsFrom(other TagChange) bool {
	return !eval.Identical(c.Before, other.Before) || !eval.Identical(c.After, other.After)
}

// secretKey reports whether a key comes out of a sensitive value, rather than being written in the code.
func secretKey(tags *eval.Value, key string) bool {
	e, found := tags.Entry(key)
	if !found || !e.Value.Sensitive {
		return false
	}
	k, _ := table.LiteralKeyAt(e.At)
	return k.Key != key
}

func valueOf(tags *eval.Value, key string) *eval.Value {
	e, _ := tags.Entry(key)
	return e.Value
}

func address(i table.Instance, index string) string {
	address := i.In.KeyedAddress() + i.Address() + index
	if i.Follower != "" {
		address += "." + strings.Join(i.Kind.Path, ".")
	}
	return address
}

// happens reports whether the key is known to come, go or get another value.
// That an unknown map may now override it is not knowing so.
// Nor is that it may now come from one, if there are other runs to judge that by.
func (c TagChange) happens(before, after *eval.Value, otherRuns bool) bool {
	switch {
	case c.Before == nil:
		return true
	case c.After == nil:
		return !after.Open || (before.Has(c.Key) && !otherRuns)
	}
	was, all := c.Before.Possible()
	now, _ := c.After.Possible()
	lost := func(old *eval.Value) bool {
		text, _ := old.String()
		return !slices.ContainsFunc(now, eval.Text(text).Same)
	}
	return all && slices.ContainsFunc(was, lost)
}

// unasked returns why a change must not happen, or nil. It goes by the settings, so no edit can vouch for itself.
func (c *comparison) unasked(i table.Instance, change TagChange) *diag.Blocker {
	s := c.before.Settings
	switch replaces := i.Replacement(); {
	case c.byOperation(change) && replaces == nil:
		return nil
	case c.byOperation(change):
		return replaces.About(change.Address)
	case change.Before == nil && c.before.Settings.Operations[i.Family].Removes(change.Key) && !c.gains(i):
		return diag.HeldBack.Blocks("%s would get %q from another map; remove it there too", change.Address, change.Key)
	case change.Before == nil && c.halfRenamed(i, change):
		return diag.HeldBack.Blocks("%s would get %q beside its old key, or where it had neither; rename it by hand", change.Address, change.Key)
	case change.After == nil && c.before.Settings.Operations[i.Family].Renamed(change.Key) != change.Key:
		return diag.HeldBack.Blocks("%s would lose the value of %q, since it has the new key too or filters it out; see to that first",
			change.Address, change.Key)
	case change.After == nil && catalog.Reserved(change.Key):
		return nil // the cloud never had it from here
	case change.After == nil:
		return diag.HeldBack.Blocks("%s would lose its tag %q; merge the two by hand", change.Address, change.Key)
	case change.Before != nil && !s.SourceWins && !c.overwritesForbidden(i, change):
		return diag.HeldBack.Blocks("the value of %q on %s would change; make the two agree, or merge them by hand", change.Key, change.Address)
	case replaces != nil:
		return replaces.About(change.Address)
	}
	return nil
}

func (c *comparison) overwritesForbidden(i table.Instance, change TagChange) bool {
	old, _ := change.Before.String()
	return c.before.Settings.Forbids(change.Entry.Name, i.Family, change.Key, old) != ""
}

func (c *comparison) tagCauses(i table.Instance) []block {
	var attrs []*syntax.Attr
	for _, b := range i.Blocks {
		syntax.EachAttr(b, func(a *syntax.Attr) { attrs = append(attrs, a) })
	}
	blocks := append(c.causes(i.In, attrs...), block{i.Module.Dir, i.Address()})
	if provider, holder := i.In.Provider(i.DefaultsFrom); provider != nil {
		blocks = append(blocks, c.causes(holder, provider.Defaults())...)
	}
	return blocks
}

// superseded reports whether a module instance is one whose entry module's variables are left unknown,
// though there are runs that know them.
func (c *comparison) superseded(p pair) bool {
	_, assumed := p.after.Assumed()
	entry, runs := p.after.Entry(), c.after.Tree.Runs()
	return !assumed && len(runs) > 0 && runs[0].Top(entry) != nil
}

// counts reports whether a change to a target belongs in the impact.
func (c *comparison) counts(p pair, t *table.Target) bool {
	return !c.superseded(p) && !p.before.Absent(t.Decl)
}

// noteSource records where a target gets a source that holds no key yet, or keys that are not known.
func (c *comparison) noteSource(p pair, t *table.Target) {
	sourceOf := func(in *eval.Instance) *reach.Source {
		return c.plan.After().Source(c.before.Module(in.Module.Dir), t.Family)
	}
	// An example cannot give a source to an entry module that has no input for it.
	hasOwnSource := func(in *eval.Instance) bool { return in.Module.Entry() && sourceOf(in).Input == "" }
	top := p.after
	for top.Parent != nil && !hasOwnSource(top) {
		top = top.Parent
	}
	source := sourceOf(top).Name()
	gets := func() bool {
		now := c.after.Target(p.after.Module.Counterpart(t.Decl))
		return now != nil && !c.plan.Before().Reaches(t.At(p.before)) && c.counts(p, t) && c.reach.Reaches(now.At(p.after))
	}
	switch tags := sourceOf(top).Value(top).Tags(); {
	case c.plan.Values(table.ModuleFamily{Module: p.before.Entry(), Family: t.Family}).Unseen[t] && c.counts(p, t):
		c.impact.Unknown[t] = true
	case tags.Open && !c.impact.Unknown[t] && gets():
		c.impact.Unknown[t] = true
	case !tags.Open && len(tags.Entries) == 0 && !c.impact.Empty[source] && gets():
		c.impact.Empty[source] = true
	}
}

// Placed returns those of the keys that were asked for which some target has, or gets by the edits.
func (i Impact) Placed(plan *edit.Plan) map[string]bool {
	code, placed := plan.Before().Code, map[string]bool{}
	for _, key := range code.Settings.AskedKeys() {
		gets := func(c TagChange) bool { return c.Key == key || c.Key == catalog.Labels.Key(key) }
		has := func(i table.Instance) bool {
			inSet := func(set table.TagSet) bool { return valueOf(set.Final, i.Family.Key(key)) != nil }
			return plan.Values(i.Entry()).Present[i.Family.Key(key)] || slices.ContainsFunc(i.TagSets(), inSet)
		}
		if slices.ContainsFunc(i.Changes, gets) || slices.ContainsFunc(code.Instances, has) {
			placed[key] = true
		}
	}
	return placed
}
