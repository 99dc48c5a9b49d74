package rules

import (
	"slices"
	"strings"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/tags/diag"
	"github.com/tagfix/tagfix/internal/tags/settings"
	"github.com/tagfix/tagfix/internal/tags/table"
)

// The key-in-use rule marks what selects by a key which is to change. With --rename-key Backup=backup:
//
//	selection_tag {
//	  key = "Backup"
//	}
//
// Such a place may be in any group, so the driver finds them all with Selectors, and reports those that held something back.

// A Selection is a selector with the warning that it gets if it holds an operation back.
type Selection struct {
	settings.Selector
	Warning *diag.Diagnostic
}

// Selectors returns those of a group that no comment has released.
func Selectors(tab *table.Table, kinds []catalog.Selector) (all []Selection) {
	for _, m := range tab.Modules {
		if m.Installed || m.Broken() {
			continue
		}
		for _, s := range selectorsIn(tab, m, kinds) {
			d := diag.AtPlace(s.Place).OnKey(s.Key)
			does := "selects by"
			if s.Ignores {
				does = "ignores changes to"
			}
			d.Says(diag.KeyInUse, "it %s the tag %q, which is to change; see to it, then add # tagfix:ignore key-in-use, "+
				"or use --disable key-in-use", does, s.Key)
			if !tab.Exempt(d.Position, diag.KeyInUse) {
				all = append(all, Selection{s.Selector, d})
			}
		}
	}
	return all
}

// inUse holds back the operation on a tag that something in the project selects by. whole says that its key goes.
func (p *Pass) inUse(tag *writtenTag, whole bool) *diag.Blocker {
	if p.Settings.Selectors == nil || !p.Settings.Enabled(diag.KeyInUse) {
		return nil
	}
	goesElsewhere := slices.ContainsFunc(tag.uses, func(u table.Use) bool {
		return u.Kind == table.AsPlannedTags || u.Kind == table.AsOutput || (u.SetsTags() && len(u.Rows()) == 0)
	})
	key := tag.newKey()
	minds := func(n int) bool {
		s := p.Settings.Selectors()[n]
		return tag.operations.Minds(s, key, whole) && (goesElsewhere || tag.maySelect(s))
	}
	if !slices.ContainsFunc(p.selectorsOf(key), minds) {
		return nil
	}

	// One selector is enough to hold the tag back. All are listed only for the last tag of each key.
	p.holding[tag.Key] = func() []int { return ordered.Filter(p.selectorsOf(key), minds) }
	return &diag.Blocker{Rule: diag.HeldBack, Reason: "something selects by it; see the key-in-use warnings", Lasting: true}
}

// Holding returns, by key, the indexes of the selectors that hold its operation back.
func (p *Pass) Holding() map[string][]int {
	byKey := map[string][]int{}
	for key, list := range p.holding {
		byKey[key] = list()
	}
	return byKey
}

// selectorsOf returns the indexes of the selectors that may be about a key.
func (p *Pass) selectorsOf(key string) []int {
	return p.selectors.Of(key, func() (indexes []int) {
		for n, s := range p.Settings.Selectors() {
			if s.Prefix || strings.EqualFold(s.Key, key) {
				indexes = append(indexes, n)
			}
		}
		return indexes
	})
}

// maySelect reports whether a selector can pick one of the rows that get the tag.
func (tag *writtenTag) maySelect(s settings.Selector) bool {
	return slices.ContainsFunc(tag.targets, func(row table.Row) bool {
		within := row.In
		for within != nil && within.Module.Dir != s.Dir {
			within = within.Parent
		}
		if s.Dir != "" {
			return within != nil && (s.Address == "" || (within == row.In && s.Address == row.Address()))
		}

		// An aws_ec2_tag may tag an object of any type.
		return row.Site.Name == "" || row.MayTag(s.Type)
	})
}
