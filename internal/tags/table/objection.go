package table

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/shell"
	"github.com/tagfix/tagfix/internal/tags/diag"
	"github.com/tagfix/tagfix/internal/tags/settings"
	"github.com/tagfix/tagfix/internal/terraform/eval"
)

// A Change is what happens to one set of a target's tags.
type Change struct {
	Before, After TagSet
	// Forecast says that After is only expected. The ignore_changes that the settings ask for then count as written.
	Forecast bool
}

// Objection returns why the cloud or the provider would refuse a change to the target's tags, or nil.
// It minds only what is new: tags that were wrong before are for the rules to report.
//
// The guard asks this of a forecast, to choose an edit. The check asks it of the result, whichever rule made the edit.
func (row Row) Objection(c Change) *diag.Blocker {
	for _, e := range c.After.Final.Entries {
		if b := row.objectionToTag(c, e); b != nil {
			return b
		}
	}

	limit := row.TagLimit()
	count := countTags(c.After.Final)
	if limit > 0 && count > max(limit, countTags(c.Before.Final)) {
		return diag.HeldBack.Blocks("it would have %d %s, and the limit is %d; remove some", count, row.Family, limit)
	}

	// A map of unknown keys is likely to bring one.
	becomesOpen := c.After.Final.Open && !c.Before.Final.Open
	if limit > 0 && count >= limit && becomesOpen {
		return diag.HeldBack.Blocks("it already has %d %s, and the limit is %d; remove some", count, row.Family, limit)
	}
	return nil
}

// countTags leaves out the keys that AWS reserves, which do not count towards its limit.
func countTags(tags *eval.Value) int {
	return len(tags.Without(catalog.Reserved).Entries)
}

func (row Row) objectionToTag(c Change, e eval.Entry) *diag.Blocker {
	if c.After.repeatsDefault(e.Key) && !c.Before.repeatsDefault(e.Key) && row.RefusesRepeatedDefaults() {
		return diag.HeldBack.Blocks("%q would be both in its tags and in %s, which %s cannot handle; upgrade the provider, or remove one",
			e.Key, row.Cloud().Defaults.Block, row.OldProvider())
	}
	if now := c.After.Defaults.Get(e.Key); now != nil && now.ChangesEveryRun() && c.Before.Defaults.Get(e.Key) == nil {
		return diag.HeldBack.Blocks("the value of %q changes on every run, which fails the apply in the provider's defaults; "+
			"take it out of the shared tags", e.Key)
	}

	old, had := c.Before.Final.Entry(e.Key)
	switch {
	case !had:
		return cmp.Or(row.objectionToKey(c, e), row.objectionToValue(e), row.caseClash(c.After.Final, e.Key))
	case hasNewChoice(old.Value, e.Value):
		return row.objectionToValue(e)
	}
	return nil
}

// hasNewChoice reports whether a value may be something that it could not be before.
func hasNewChoice(before, after *eval.Value) bool {
	if before == after {
		return false
	}
	was, _ := before.Possible()
	now, _ := after.Possible()
	return slices.ContainsFunc(now, func(v *eval.Value) bool { return !slices.ContainsFunc(was, v.Same) })
}

func (s TagSet) repeatsDefault(key string) bool {
	_, isOwn := s.Written.Entry(key)
	_, isDefault := s.Defaults.Entry(key)
	return isOwn && isDefault
}

// OldProvider names the releases of its provider that cannot handle a key both on a resource and in the defaults.
func (row Row) OldProvider() string {
	return fmt.Sprintf("%s before %d.0", row.Cloud().Type, row.Cloud().Defaults.RepeatableFrom)
}

func (row Row) objectionToKey(c Change, e eval.Entry) *diag.Blocker {
	if row.Cloud().Reserves(e.Key) {
		return diag.HeldBack.Blocks("the shared tags hold %q, a key that AWS reserves; remove it", e.Key)
	}
	if row.IgnoredByProvider().Has(e.Key) {
		return diag.HeldBack.Blocks("%q is in the provider's %s, so the diff would never settle; remove it there", e.Key, row.Cloud().IgnoreBlock)
	}
	if r := row.RejectsKey(e.Key); r.Problem != "" {
		return diag.HeldBack.Blocks("the shared key %q %s; rename it, or take it out of the shared tags", e.Key, r.Problem)
	}
	if e.Value.ChangesEveryRun() && !row.setsOnce(c, e.Key) {
		return diag.HeldBack.Blocks("the shared value of %q changes on every run, so the diff would never settle; "+
			"take it out of the shared tags, or ignore that key here first", e.Key)
	}
	return nil
}

// setsOnce reports whether a resource sets a key itself, and ignores it from then on. That does not work for a provider's defaults.
func (row Row) setsOnce(c Change, key string) bool {
	_, isOwn := c.After.Written.Entry(key)
	list := row.IgnoreList()
	_, listed := list.Keys[key]
	return isOwn && (listed || list.CoversAll() || (c.Forecast && row.IsToIgnore(key)))
}

func (row Row) objectionToValue(e eval.Entry) *diag.Blocker {
	for _, other := range row.CoOwners {
		if theirs, found := other.Tags(row.In).Entry(e.Key); found && !theirs.Value.Same(e.Value) {
			return diag.HeldBack.Blocks("%s gives it %q too, and the two would undo each other; remove one", other.Address(), e.Key)
		}
	}
	possible, _ := e.Value.Possible()
	for _, value := range possible {
		if r := row.RejectsValue(value); r.Problem != "" {
			return diag.HeldBack.Blocks("the shared value of %q %s; change it", e.Key, r.Problem)
		}
	}
	return nil
}

// caseClash objects to a new key beside its twin in another letter case, where the cloud takes the two for one.
func (row Row) caseClash(tags *eval.Value, key string) *diag.Blocker {
	if !row.Kind.Limits.FoldCase {
		return nil
	}
	for _, other := range tags.Entries {
		if other.Key != key && strings.EqualFold(other.Key, key) {
			return diag.HeldBack.Blocks("the keys %q and %q would differ only in case, which its cloud refuses; use --rename-key %s",
				other.Key, key, shell.Word(other.Key+"="+key))
		}
	}
	return nil
}

// IsEmpty reports whether a tag's value is known to be "".
func IsEmpty(e eval.Entry) bool { return e.Value.Kind == eval.Scalar && e.Value.Text() == "" }

// LosesIgnored objects to any change to tags that hold an empty value, since it deletes those that ignore_changes names.
// It is asked of the row as it stands: a key that is not ignored yet would be deleted anyway.
// A key is safe if the provider of the row after the change ignores it.
func (row Row) LosesIgnored(c Change, after Row) *diag.Blocker {
	empty, found := ordered.Find(c.After.Final.Entries, IsEmpty)
	if !found || !row.Cloud().EmptyValueDropsIgnored || !row.IsResource() || eval.Identical(c.Before.Final, c.After.Final) {
		return nil
	}

	list := row.IgnoreList()
	for _, key := range ordered.Keys(list.Keys) {
		isAsked := func(k settings.IgnoreKey) bool { return k.Key == key && row.Manages(k) }
		isForecast := c.Forecast && row.table.Settings.IgnoreInProvider && slices.ContainsFunc(row.table.Settings.IgnoreKeys, isAsked)
		if !list.CoversAll() && !c.After.Final.Has(key) && !after.IgnoredByProvider().Has(key) && !isForecast {
			return diag.HeldBack.Blocks("the value of %q is empty, so a tag change would delete the ignored tag %q; "+
				"give it a value, or use the provider's ignore_tags", empty.Key, key)
		}
	}
	return nil
}
