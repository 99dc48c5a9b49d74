package table

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/glob"
	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/tags/diag"
	"github.com/tagfix/tagfix/internal/terraform/eval"
	"github.com/tagfix/tagfix/internal/terraform/module"
	"github.com/tagfix/tagfix/internal/terraform/refs"
)

// fact returns the first of its facts with an effect whose conditions hold, or nil.
func (row Row) fact(effect catalog.Effect) *catalog.Fact {
	for _, f := range row.facts {
		if f.Effect == effect && row.meets(f) {
			return f
		}
	}
	return nil
}

func (row Row) meets(f *catalog.Fact) bool {
	return ordered.All(f.When, func(c string) bool { return Condition(c).Holds(row.Decl, row.In) })
}

// A Rejection is why a cloud or a single service would not take a key or value. The zero value takes it.
type Rejection struct {
	Problem string // a phrase such as "is longer than 63 characters", which does not repeat a value
	Certain bool
}

// RejectsKey judges a key.
func (row Row) RejectsKey(key string) Rejection {
	return row.rejection(row.Kind.Limits.CheckKey(key), key, catalog.Keys, catalog.NotKeys)
}

// RejectsValue judges a value, if it is known.
func (row Row) RejectsValue(v *eval.Value) Rejection {
	text, known := v.String()
	if !known {
		return Rejection{}
	}
	return row.rejection(row.Kind.Limits.CheckValue(text), text, catalog.Values)
}

func (row Row) rejection(byCloud, text string, effects ...catalog.Effect) (r Rejection) {
	if byCloud != "" {
		return Rejection{byCloud, true}
	}
	for _, f := range row.facts {
		if slices.Contains(effects, f.Effect) && !r.Certain && row.table.rejects(f, text) && row.meets(f) {
			r = Rejection{f.Says, f.Certain}
		}
	}
	return r
}

// Stamped returns the keys that its cloud sets on it, and the prefixes of those whose rest is not known.
func (t *Target) Stamped() (keys, prefixes []string) {
	for _, f := range t.facts {
		for _, key := range f.Details {
			if prefix, isPrefix := strings.CutSuffix(key, "*"); f.Effect == catalog.Stamps && isPrefix {
				prefixes = append(prefixes, prefix)
			} else if f.Effect == catalog.Stamps {
				keys = append(keys, key)
			}
		}
	}
	return keys, prefixes
}

// Allowed reports whether the user lets a resource be replaced or disrupted.
func (tab *Table) Allowed(d *module.Decl, in *eval.Instance) bool {
	allow := tab.Settings.Allow
	if len(allow) == 0 || tab.Settings.AllowReplace {
		return tab.Settings.AllowReplace
	}
	return named(allow, d) || glob.Address(allow, in.Address+d.Address())
}

// LosesDefaults returns why a resource must not get tags of its own that it may now lack, since they would
// take the place of its provider's defaults; or nil.
func (row Row) LosesDefaults() *diag.Blocker {
	if !row.Kind.Defaults || !row.Cloud().Defaults.GiveWay || row.Resource == nil {
		return nil
	}
	provider, _ := row.In.Provider(row.Resource.ProviderName())
	mayUseDefaults := func(set TagSet) bool { return len(set.Defaults.Entries) > 0 || set.Defaults.Open }
	if provider == nil || provider.Defaults() == nil || !slices.ContainsFunc(row.TagSets(), mayUseDefaults) {
		return nil
	}
	return diag.HeldBack.Blocks("tags of its own would take the place of the provider's %s; merge the shared tags into those, by hand",
		row.Cloud().Defaults.Argument)
}

type factText struct {
	fact *catalog.Fact
	text string
}

// rejects matches each text once. The same tags are on most resources.
func (tab *Table) rejects(f *catalog.Fact, text string) bool {
	return tab.rejected.Of(factText{f, text}, func() bool { return f.Rejects(text) })
}

// TagLimit returns the most tags that it takes, or 0.
func (row Row) TagLimit() int {
	if f := row.fact(catalog.Count); f != nil {
		limit, _ := strconv.Atoi(f.Details[0])
		return limit
	}
	return row.Kind.Limits.Count
}

// NeedsArgument reports whether a resource must keep its argument for tags, even if that is empty.
// Without it the attribute is null for whatever reads it, or the deployed tags stay.
func NeedsArgument(d *module.Decl, name string) bool {
	if d == nil || d.Resource == nil || !catalog.HoldsTags(name) {
		return false
	}
	readers := refs.Name{Module: d.Module, Ref: d.Ref, Attribute: name}.Readers()
	return len(readers) > 0 || catalog.KeepsTagsWithoutArgument(d.Resource.Type)
}
