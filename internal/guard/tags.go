package guard

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/diag"
	"github.com/tagfix/tagfix/internal/eval"
	"github.com/tagfix/tagfix/internal/model"
)

// A route is how a change comes to a target.
type route struct {
	byDefault    bool // through the provider
	overOwn      bool // it wins over the target's own keys
	overDefaults bool // it wins over the provider's other defaults
	rekeyed      bool // through a for expression, which may change the keys
}

// CheckTarget returns why keys must not be merged in front of a target's own tags, or nil.
func (g Guard) CheckTarget(i model.Instance, added *eval.Value) *diag.Blocker {
	return g.tags(i, Keys{Added: added}, route{})
}

// tags returns why the cloud or the provider would refuse a target's new tags, or why they would displace one.
func (g Guard) tags(i model.Instance, keys Keys, by route) *diag.Blocker {
	switch {
	case keys.Added.Sensitive && i.Remote.Explicit:
		return diag.HeldBack.Blocks("the shared tags are sensitive, and the module has a for_each over them, which Terraform refuses; " +
			"pass it tags that are not")
	case !by.byDefault && i.RefusesRepeatedDefaults() && g.plan.After().ReachesByDefault(i):
		return diag.HeldBack.Blocks("it also gets the shared tags from %s, and %s cannot handle a tag in both; upgrade the provider",
			i.Cloud().Defaults.Block, oldProvider(i))
	}
	for _, set := range i.TagSets() {
		if b := g.tagSet(i, set, keys, by); b != nil {
			return b
		}
	}
	for _, e := range keys.Altered {
		if b := illegalValue(i, e); b != nil {
			return b
		}
	}
	return nil
}

func oldProvider(i model.Instance) string {
	return fmt.Sprintf("%s before %d.0", i.Cloud().Type, i.Cloud().Defaults.RepeatableFrom)
}

func (g Guard) tagSet(i model.Instance, set model.TagSet, keys Keys, by route) *diag.Blocker {
	kept, limit := 0, i.Kind.Limits.Count
	for _, e := range set.Final.Entries {
		if !catalog.Reserved(e.Key) && !slices.Contains(keys.Removed, e.Key) {
			kept++
		}
	}
	if addsUnknown := len(keys.Added.Entries) == 0 && keys.Added.Open; addsUnknown && limit > 0 && kept >= limit {
		return diag.HeldBack.Blocks("it already has %d %s, and the limit is %d; remove some", kept, i.Family, limit)
	}
	count := kept
	for _, e := range keys.Added.Entries {
		_, has := set.Final.Entry(e.Key)
		if catalog.Reserved(e.Key) && (has || g.willBeRemoved(e)) {
			continue
		}
		if !has {
			count++
		}
		if b := g.newKey(i, set, e, keys, by); b != nil {
			return b
		}
	}
	if limit > 0 && count > max(limit, kept) {
		return diag.HeldBack.Blocks("it would have %d %s, and the limit is %d; remove some", count, i.Family, limit)
	}
	return nil
}

func (g Guard) newKey(i model.Instance, set model.TagSet, e eval.Entry, keys Keys, by route) *diag.Blocker {
	own, isOwn := set.Written.Entry(e.Key)
	fallback, isDefault := set.Defaults.Entry(e.Key)
	displaces := func(old eval.Entry) bool { return !g.code.Settings.SourceWins && !old.Value.Same(e.Value) }
	inBoth := (by.byDefault && isOwn) || (!by.byDefault && !isOwn && isDefault)
	switch {
	case i.Cloud().Reserves(e.Key):
		return diag.HeldBack.Blocks("the shared tags hold %q, a key that AWS reserves; remove it", e.Key)
	case isOwn && by.overOwn && displaces(own):
		return diag.HeldBack.Blocks("the shared value of %q would replace its own; put the shared tags first in its merge", e.Key)
	case inBoth && i.RefusesRepeatedDefaults():
		return diag.HeldBack.Blocks("%q would be both in its tags and in %s, which %s cannot handle; upgrade the provider, or remove one",
			e.Key, i.Cloud().Defaults.Block, oldProvider(i))
	case set.Written.Has(e.Key), by.rekeyed:
		return nil // its own key is sure to win, or the key that arrives is another
	case isDefault && (!by.byDefault || by.overDefaults) && displaces(fallback):
		return diag.HeldBack.Blocks("the shared value of %q would replace the one in the provider's defaults; "+
			"make them agree, or remove one", e.Key)
	case i.Call != nil && e.Key == "Name" && !by.byDefault:
		return diag.HeldBack.Blocks(`the shared "Name" may replace the names that the module gives its resources; take it out of the shared tags`)
	}
	if r := i.RejectsKey(e.Key); r.Problem != "" {
		return diag.HeldBack.Blocks("the shared key %q %s; rename it, or take it out of the shared tags", e.Key, r.Problem)
	}
	if b := cmp.Or(g.neverSettles(i, e, by), setByOther(i, e)); b != nil {
		return b
	}
	if b := illegalValue(i, e); b != nil || !i.Kind.Limits.FoldCase {
		return b
	}
	for _, other := range slices.Concat(set.Final.Entries, keys.Added.Entries) {
		if other.Key != e.Key && strings.EqualFold(other.Key, e.Key) && !slices.Contains(keys.Removed, other.Key) {
			return diag.HeldBack.Blocks("the keys %q and %q would differ only in case, which its cloud refuses; use --rename-key %s",
				other.Key, e.Key, diag.ShellWord(other.Key+"="+e.Key))
		}
	}
	return nil
}

func illegalValue(i model.Instance, e eval.Entry) *diag.Blocker {
	possible, _ := e.Value.Possible()
	for _, value := range possible {
		if r := i.RejectsValue(value); r.Problem != "" {
			return diag.HeldBack.Blocks("the shared value of %q %s; change it", e.Key, r.Problem)
		}
	}
	return nil
}

// neverSettles holds back a value that changes on every run, unless the resource sets it once and then ignores it.
func (g Guard) neverSettles(i model.Instance, e eval.Entry, by route) *diag.Blocker {
	if !g.code.ChangesEveryRun(e) {
		return nil
	}
	list := i.IgnoreList()
	if _, listed := list.Keys[e.Key]; (listed || list.CoversAll() || i.IsToIgnore(e.Key)) && !by.byDefault {
		return nil
	}
	return diag.HeldBack.Blocks("the shared value of %q changes on every run, so the diff would never settle; "+
		"take it out of the shared tags, or ignore that key here first", e.Key)
}

func setByOther(i model.Instance, e eval.Entry) *diag.Blocker {
	for _, other := range i.CoOwners {
		if theirs, found := other.Tags(i.In).Entry(e.Key); found && !theirs.Value.Same(e.Value) {
			return diag.HeldBack.Blocks("%s gives it %q too, and the two would undo each other; remove one", other.Address(), e.Key)
		}
	}
	return nil
}

// willBeRemoved reports whether the reserved-key rule will take a key out of the place where it is written.
func (g Guard) willBeRemoved(e eval.Entry) bool {
	k, literal := model.LiteralKeyAt(e.At)
	if !literal || k.Key != e.Key || !g.code.Settings.Enabled(diag.ReservedKey) {
		return false
	}
	uses := g.code.UsesOfKey(g.code.Flow, k, catalog.AWS)
	writable := g.plan.Unwritable(diag.ReservedKey, diag.PositionAt(e.At)) == nil
	return writable && uses.Other == "" && uses.AllWant(diag.ReservedKey)
}
