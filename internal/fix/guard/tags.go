package guard

import (
	"cmp"
	"slices"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/tags/diag"
	"github.com/tagfix/tagfix/internal/tags/table"
	"github.com/tagfix/tagfix/internal/terraform/eval"
)

// A route is how a change comes to a target.
type route struct {
	byDefault    bool // through the provider
	overOwn      bool // it wins over the target's own keys
	overDefaults bool // it wins over the provider's other defaults
	rekeyed      bool // through a for expression, which may change the keys
}

// CheckTarget returns why keys must not be merged in front of a target's own tags, or nil.
func (g Guard) CheckTarget(row table.Row, added *eval.Value) *diag.Blocker {
	return g.tags(row, Keys{Added: added}, route{})
}

// tags returns why the cloud or the provider would refuse a target's new tags, or why they would displace one.
func (g Guard) tags(row table.Row, keys Keys, by route) *diag.Blocker {
	switch {
	case keys.Added.Sensitive && row.Remote.Explicit:
		return diag.HeldBack.Blocks("the shared tags are sensitive, and the module has a for_each over them, which Terraform refuses; " +
			"pass it tags that are not")
	case !by.byDefault && row.RefusesRepeatedDefaults() && g.plan.After().ReachesByDefault(row):
		return diag.HeldBack.Blocks("it also gets the shared tags from %s, and %s cannot handle a tag in both; upgrade the provider",
			row.Cloud().Defaults.Block, row.OldProvider())
	}
	if keys.none() {
		return nil
	}
	for _, set := range row.TagSets() {
		// A cloud objects only to what is new, so the loss of a key can do harm only by way of an empty value.
		if keys.onlyRemove() && !slices.ContainsFunc(set.Final.Entries, table.IsEmpty) {
			continue
		}
		for _, e := range keys.Added.Entries {
			if b := g.displacement(row, set, e, by); b != nil {
				return b
			}
		}
		change := table.Change{Before: set, After: g.forecast(set, keys, by), Forecast: true}
		if b := cmp.Or(row.Objection(change), row.LosesIgnored(change, row)); b != nil {
			return b
		}
	}
	return nil
}

// forecast returns what a set of tags would be after a change to one of the maps in it.
func (g Guard) forecast(set table.TagSet, keys Keys, by route) table.TagSet {
	// Behind a for expression the keys may be others, so they are left to the check of the result.
	added := keys.Added.Without(func(key string) bool {
		e, _ := keys.Added.Entry(key)
		return by.rekeyed || (catalog.Reserved(key) && g.willBeRemoved(e))
	})
	removed := func(key string) bool { return slices.Contains(keys.Removed, key) }
	changed := &set.Written
	if by.byDefault {
		changed = &set.Defaults
	}
	*changed = eval.Merge(added, (*changed).Tags().Without(removed), eval.MapOf(slices.Clone(keys.Altered)))
	set.Final = eval.Merge(set.Defaults, set.Written.Tags()).Without(removed)
	return set
}

// displacement returns why a new key would take the place of a value that the target has now, or nil.
func (g Guard) displacement(row table.Row, set table.TagSet, e eval.Entry, by route) *diag.Blocker {
	own, isOwn := set.Written.Entry(e.Key)
	fallback, isDefault := set.Defaults.Entry(e.Key)
	displaces := func(old eval.Entry) bool {
		return !g.table.Settings.SourceWins && !old.Value.Same(e.Value) && !table.SameValue(old, e)
	}
	switch {
	case catalog.Reserved(e.Key):
		return nil
	case isOwn && by.overOwn && displaces(own):
		return diag.HeldBack.Blocks("the shared value of %q would replace its own; put the shared tags first in its merge", e.Key)
	case set.Written.Has(e.Key), by.rekeyed:
		return nil // its own key is sure to win, or the key that arrives is another
	case isDefault && (!by.byDefault || by.overDefaults) && displaces(fallback):
		return diag.HeldBack.Blocks("the shared value of %q would replace the one in the provider's defaults; "+
			"make them agree, or remove one", e.Key)
	case row.Call != nil && e.Key == "Name" && !by.byDefault:
		return diag.HeldBack.Blocks(`the shared "Name" may replace the names that the module gives its resources; take it out of the shared tags`)
	}
	return nil
}

// willBeRemoved reports whether the reserved-key rule will take a key out of the place where it is written.
func (g Guard) willBeRemoved(e eval.Entry) bool {
	k, literal := table.LiteralKeyAt(e.At)
	if !literal || k.Key != e.Key || !g.table.Settings.Enabled(diag.ReservedKey) {
		return false
	}
	uses := g.table.UsesOfKey(g.table.Flow, k, catalog.AWS)
	writable := g.plan.Refusal(diag.AtPlace(e.At).OnKey(e.Key).Says(diag.ReservedKey, "")) == nil
	return writable && uses.Other == "" && uses.AllWant(diag.ReservedKey)
}
