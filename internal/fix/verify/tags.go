package verify

import (
	"cmp"
	"slices"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/tags/diag"
	"github.com/tagfix/tagfix/internal/tags/table"
	"github.com/tagfix/tagfix/internal/terraform/eval"
)

// checkTags compares the tags of one place in one module instance, and records the difference.
func (c *comparison) checkTags(p pair, t *table.Target) {
	was := t.At(p.before)
	now := was
	sets := ordered.Map(was.TagSets(), func(set table.TagSet) table.Change { return table.Change{Before: set, After: set.Emptied()} })
	if same := c.after.SameTarget(t); same != nil {
		now = same.At(p.after)
		sets = pairSets(was, now)
	} else if p.after.Module.Counterpart(t.Decl) != nil {
		return // only a block that is gone has lost its tags
	}

	// Judge each key that changes.
	var keys []string
	var last TagChange
	for _, change := range c.tagChanges(p, was, sets) {
		isRepeat := change.Key == last.Key && change.Address == last.Address && !change.differsFrom(last)
		last = change
		keys = append(keys, change.Key)
		b := c.unasked(was, change)
		switch {
		case b != nil:
			c.failTags(p, t, change.Key, b)
		case !c.counts(p, t), isRepeat:
		case change.secretKey:
			c.result.Impact.Unknown[t] = true
		default:
			c.result.Impact.Changes = append(c.result.Impact.Changes, change)
		}
	}

	// Then judge each set as a whole.
	ownChange := false
	for _, set := range sets {
		ownChange = ownChange || !eval.Identical(set.Before.Written.Tags(), set.After.Written.Tags())
		if b := cmp.Or(objection(was, now, set), c.unseenHarm(p, was, set), c.turnsNull(t, set)); b != nil {
			c.failTags(p, t, "", b.About(was.TurnAddress(table.TagSet{})))
		}
		if set.Before.Final.Open != set.After.Final.Open && c.counts(p, t) {
			c.result.Impact.Unknown[t] = true
		}
	}
	if ownChange || len(keys) > 0 {
		c.result.retagged[was.Affected()] = true
		c.checkHiddenTags(p, t, keys, ownChange)
	}
}

// pairSets pairs the sets of a row's tags by their turns. A set whose argument fails is left out, since it is judged for that.
func pairSets(was, now table.Row) (pairs []table.Change) {
	before := was.TagSets()
	after := now.TagSets()
	add := func(old, set table.TagSet) {
		if !set.Written.Fails {
			pairs = append(pairs, table.Change{Before: old, After: set})
		}
	}

	// One set may stand for all turns on one side, since an edit can be what makes them differ.
	standsForAll := func(sets []table.TagSet) bool { return len(sets) == 1 && sets[0].Turn == "" }
	if standsForAll(before) || standsForAll(after) {
		for _, old := range before {
			for _, set := range after {
				add(old, set)
			}
		}
		return pairs
	}

	// A turn that only one side has is empty on the other.
	turns, unpaired := ordered.Group(before, func(set table.TagSet) string { return set.Turn })
	for _, set := range after {
		if same := unpaired[set.Turn]; len(same) > 0 {
			add(same[0], set)
			unpaired[set.Turn] = same[1:]
		} else {
			add(set.Emptied(), set)
		}
	}
	for _, turn := range turns {
		for _, old := range unpaired[turn] {
			add(old, old.Emptied())
		}
	}
	return pairs
}

// objection returns why the cloud would refuse the tags that a row ends up with, or replace it for them, or nil.
func objection(was, now table.Row, set table.Change) (b *diag.Blocker) {
	switch {
	case gainsKeys(set.Before.Written, set.After.Written):
		b = was.Hazard()
	case gainsKeys(set.Before.Final, set.After.Final):
		b = was.Replacement()
	}
	return cmp.Or(b, now.Objection(set), was.LosesIgnored(set, now))
}

// gainsKeys reports whether a map gets a key that it did not have, or keys that are not known.
func gainsKeys(before, after *eval.Value) bool {
	before = before.Tags()
	after = after.Tags()
	isNew := func(e eval.Entry) bool { return before.Get(e.Key) == nil }
	return (after.Open && !before.Open) || slices.ContainsFunc(after.Entries, isNew)
}

// tagChanges returns what happens to each key of a row. It names the turns of a for_each only where they differ.
func (c *comparison) tagChanges(p pair, was table.Row, sets []table.Change) (changes []TagChange) {
	var all []TagChange
	for _, set := range sets {
		old := set.Before.Final
		now := set.After.Final
		named := set.After
		named.Index = cmp.Or(set.After.Index, set.Before.Index)
		address := was.TurnAddress(named)
		for _, key := range ordered.Distinct(append(old.Keys(), now.Keys()...)) {
			change := TagChange{
				Target: was.Target, Entry: p.before.Entry(), Address: address, Key: key,
				Before: old.Get(key), After: now.Get(key), was: old, now: now,
			}
			switch {
			case change.happens(c.superseded(p)), c.revalued(was.Family, change):
			case now.Has(key) && !old.Has(key):
				change.Before = nil // it was there only under a condition
			default:
				continue
			}
			change.secretKey = secretKey(now, key)
			all = append(all, change)
		}
	}

	keys, byKey := ordered.Group(all, func(c TagChange) string { return c.Key })
	for _, key := range keys {
		turns := byKey[key]
		if len(turns) == len(sets) && sets[0].After.Within == "" && !slices.ContainsFunc(turns, turns[0].differsFrom) {
			// Each is still judged, since the same change may be right beside one turn's other tags and wrong beside another's.
			for n := range turns {
				turns[n].Address = was.TurnAddress(table.TagSet{})
			}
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

// happens reports whether the key is known to come, go or get another value.
// otherRuns says that there are runs which know more of the variables than this one.
func (c TagChange) happens(otherRuns bool) bool {
	if c.Before == nil {
		return true
	}

	// A key that is no longer listed may still come from a map that is not known. Other runs can tell, if there are any.
	if c.After == nil {
		return !c.now.Open || (c.was.Has(c.Key) && !otherRuns)
	}

	// This looks like a change and is not: in merge({ A = "x" }, var.unknown), A may still be "x".
	was, all := c.Before.Possible()
	now, _ := c.After.Possible()
	lost := func(old *eval.Value) bool {
		return !slices.ContainsFunc(now, eval.Text(old.Text()).Same)
	}
	return all && slices.ContainsFunc(was, lost)
}

// unasked returns why a change must not happen, or nil. It goes by the settings, so no edit can vouch for itself.
func (c *comparison) unasked(row table.Row, change TagChange) *diag.Blocker {
	s := c.before.Settings
	operations := c.operations(row.In, row.Family)
	added := change.Before == nil
	lost := change.After == nil
	isOnlyRevalued := s.OperationsOnly && len(s.At) > 0 && operations.Revalues(change.Key) && len(operations.OldNames(change.Key)) == 0
	switch {
	case !row.Picked():
		return diag.HeldBack.Blocks("the tags of %s would change too, and --at does not name it; name it, or keep the two apart", change.Address)
	case !c.plan.MayChange(row, change.Key):
		return c.plan.ChangesOld(diag.HeldBack, diag.Affected{Entry: change.Entry.Name, Address: change.Address})
	case c.byOperation(change), c.byMap(row, change):
	case added && operations.Removes(change.Key) && !c.gains(row):
		return diag.HeldBack.Blocks("%s would get %q from another map; remove it there too", change.Address, change.Key)
	case added && isOnlyRevalued:
		return diag.HeldBack.Blocks("%s would get %q, which it does not have now; name only the resources that do", change.Address, change.Key)
	case added && c.halfRenamed(row, change):
		return diag.HeldBack.Blocks("%s would get %q beside its old key, or where it had neither; rename it by hand", change.Address, change.Key)
	case lost && operations.Renamed(change.Key) != change.Key:
		return diag.HeldBack.Blocks("%s would lose the value of %q, since it has the new key too or filters it out; see to that first",
			change.Address, change.Key)
	case lost && catalog.Reserved(change.Key):
		return nil // the cloud never had it from here, so nothing is replaced either
	case lost:
		return diag.HeldBack.Blocks("%s would lose its tag %q; merge the two by hand", change.Address, change.Key)
	case !added && !s.SourceWins && !c.overwritesForbidden(row, change):
		return diag.HeldBack.Blocks("the value of %q on %s would change; make the two agree, or merge them by hand", change.Key, change.Address)
	}

	// Even a change that was asked for must not replace the resource.
	if b := row.Replacement(); b != nil {
		return b.About(change.Address)
	}
	return nil
}

func (c *comparison) overwritesForbidden(row table.Row, change TagChange) bool {
	return c.before.Settings.Forbids(change.Entry.Name, row.Family, change.Key, change.Before.Text()) != ""
}

// turnsNull returns why a resource must not lose its last tag, or nil. Its attribute is then null, even where the argument is {}.
func (c *comparison) turnsNull(t *table.Target, set table.Change) *diag.Blocker {
	left := set.After.Written.Tags()
	isEmptied := len(left.Entries) == 0 && !left.Open && len(set.Before.Written.Entries) > 0
	if !isEmptied {
		return nil
	}
	for u := range c.before.Uses(t.Site, "") {
		if u.Via.Ref == t.Ref && u.Kind != table.AsOutput && u.Kind != table.InPassing {
			return diag.HeldBack.Blocks("with no tag left its tags would be null, and they are read %s; change both by hand", u.Where())
		}
	}
	return nil
}
