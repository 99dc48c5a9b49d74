// Package guard says whether a change to a map is safe for everything that uses the map.
// It speaks for what comparing the result cannot show: the rules of clouds, and keys that are not known yet.
package guard

import (
	"slices"
	"strings"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/fix/edit"
	"github.com/tagfix/tagfix/internal/tags/diag"
	"github.com/tagfix/tagfix/internal/tags/table"
	"github.com/tagfix/tagfix/internal/terraform/eval"
	"github.com/tagfix/tagfix/internal/terraform/flow"
	"github.com/tagfix/tagfix/internal/terraform/module"
)

// A Change adds, alters or removes keys of the map at a site.
type Change struct {
	Site   flow.Site
	Family catalog.Family
	// In says what happens in one instance of the site's module.
	In func(*eval.Instance) Keys
}

// Keys is what happens to the keys of one map.
type Keys struct {
	Now     *eval.Value // the map as it is
	Added   *eval.Value // they lose to keys that are there; an empty map if there are none
	Altered []eval.Entry
	Removed []string
}

// none reports whether the map is known to stay as it is.
func (k Keys) none() bool { return k.onlyRemove() && len(k.Removed) == 0 }

// onlyRemove reports whether no key is added or altered.
func (k Keys) onlyRemove() bool { return !k.Added.Open && len(k.Added.Entries)+len(k.Altered) == 0 }

// touches reports whether a key that is there is altered or removed.
func (k Keys) touches(key string) bool {
	return slices.Contains(k.Removed, key) || slices.ContainsFunc(k.Altered, func(e eval.Entry) bool { return e.Key == key })
}

// mayAdd reports whether a key may be new.
func (k Keys) mayAdd(key string) bool {
	_, added := k.Added.Entry(key)
	return added || (k.Added.Open && !k.Now.Has(key))
}

// A Guard judges changes on top of a plan.
type Guard struct {
	table *table.Table
	plan  *edit.Plan
}

// New returns the guard of a plan.
func New(plan *edit.Plan) Guard { return Guard{plan.Before().Table, plan} }

// A walk follows one change to all that it affects.
type walk struct {
	guard  Guard
	change Change
	seen   map[*module.Provider]bool
}

func (g Guard) walk(c Change) walk { return walk{g, c, map[*module.Provider]bool{}} }

// Check returns why a change must not be made, or nil.
func (g Guard) Check(c Change) *diag.Blocker { return g.walk(c).from(c.Site) }

// CheckUse is Check for one use of the map.
func (g Guard) CheckUse(c Change, u table.Use) *diag.Blocker { return g.walk(c).use(u) }

// CheckReaders is Check for all but the target whose tags the site is, which CheckTarget judges.
func (g Guard) CheckReaders(c Change) *diag.Blocker {
	w := g.walk(c)
	for u := range g.table.Uses(c.Site, "") {
		if isSite := u.Attr != nil && u.Attr == c.Site.Attr && u.Module == c.Site.Module; isSite {
			continue
		}
		if b := w.use(u); b != nil {
			return b
		}
	}
	return nil
}

// CheckDefaults is Check for a provider's defaults, which need not be written yet.
func (g Guard) CheckDefaults(c Change, provider *module.Provider) *diag.Blocker {
	return g.walk(c).defaults(provider, g.table.Instances(provider.Module), route{})
}

func (w walk) from(site flow.Site) *diag.Blocker {
	for u := range w.guard.table.Uses(site, "") {
		if b := w.use(u); b != nil {
			return b
		}
	}
	return nil
}

func (w walk) use(u table.Use) *diag.Blocker {
	if (u.Kind == table.Otherwise || u.Kind == table.AsTrigger) && u.InResourceNeverCreated() {
		return nil // nothing there can break
	}
	switch u.Kind {
	case table.AsDefaults:
		return w.defaults(u.Owner().Provider, u.Instances(), route{overDefaults: u.Beats != "", rekeyed: u.Traits&flow.Mapped != 0})
	case table.AsTags, table.AsOtherTags, table.AsForeignTags:
		return w.target(u)

	case table.OverDefault:
		return w.lostDefault(u)
	case table.AsTrigger:
		return w.trigger(u)

	case table.OneKey:
		return w.keyRead(u)
	case table.Otherwise:
		return w.otherUse(u)
	}
	return nil
}

// each judges the keys of each instance of the site's module that can lead to in.
func (w walk) each(in *eval.Instance, judge func(Keys) *diag.Blocker) *diag.Blocker {
	for above := in; above != nil; above = above.Parent {
		if above.Module == w.change.Site.Module {
			return judge(w.change.In(above))
		}
	}
	// The map came up through an output.
	for _, origin := range w.guard.table.Instances(w.change.Site.Module) {
		if b := judge(w.change.In(origin)); b != nil {
			return b
		}
	}
	return nil
}

// anywhere reports whether the keys pass a test in some instance of the site's module.
func (w walk) anywhere(test func(Keys) bool) bool {
	return slices.ContainsFunc(w.guard.table.Instances(w.change.Site.Module), func(in *eval.Instance) bool { return test(w.change.In(in)) })
}

func (w walk) target(u table.Use) *diag.Blocker {
	if u.Target == nil {
		return nil
	}
	for _, in := range u.Instances() {
		row := u.Target.At(in)

		b := row.Hazard()
		if b != nil && in.NeverCreated(row.Decl) {
			continue
		}
		if holdsTags := u.Kind == table.AsTags || row.Follower != ""; b == nil && holdsTags {
			b = w.each(in, func(keys Keys) *diag.Blocker { return w.tagsThrough(u, row, keys) })
		}
		if b != nil {
			return b.About(row.FullAddress())
		}
	}
	return nil
}

func (w walk) tagsThrough(u table.Use, row table.Row, keys Keys) *diag.Blocker {
	rekeyed := u.Traits&flow.Mapped != 0
	if a, b := CaseTwins(keys.Added, keys.Now); rekeyed && a != "" {
		return diag.HeldBack.Blocks("a for expression on the way may make one key of %q and %q, which is an error; rename one", a, b)
	}
	// A dynamic tag block does not merge with the static ones: it repeats their keys.
	repeats := row.Kind.Form == catalog.TagBlocks && u.Traits&flow.Filtered == 0
	return w.guard.tags(row, keys, route{overOwn: u.Beats != "" || repeats, rekeyed: rekeyed})
}

// CaseTwins returns a key of each map that differ only in case, or "".
func CaseTwins(a, b *eval.Value) (string, string) {
	for _, x := range a.Entries {
		for _, y := range b.Entries {
			if x.Key != y.Key && strings.EqualFold(x.Key, y.Key) {
				return x.Key, y.Key
			}
		}
	}
	return "", ""
}

// defaults judges all that a provider configuration serves below some instances of its module.
func (w walk) defaults(provider *module.Provider, holders []*eval.Instance, by route) *diag.Blocker {
	if w.seen[provider] {
		return nil
	}
	w.seen[provider] = true
	by.byDefault = true
	for _, row := range w.guard.table.Served(provider, holders) {
		b := row.Replacement()
		if b == nil {
			b = w.each(row.In, func(keys Keys) *diag.Blocker {
				return w.guard.tags(row, keys, by)
			})
		}
		if b != nil {
			return b.About(row.FullAddress())
		}

		// The defaults also show in tags_all, which something may read.
		for _, name := range row.Family.Merged() {
			if row.Resource == nil || row.Attr(name) != nil {
				continue
			}
			if b := w.from(flow.ArgumentSite(row.Decl, name)); b != nil {
				return b
			}
		}
	}
	for _, site := range table.DefaultsReaders(provider, holders) {
		if b := w.from(site); b != nil {
			return b
		}
	}
	return nil
}
