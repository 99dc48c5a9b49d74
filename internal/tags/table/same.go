package table

import (
	"slices"

	"github.com/tagfix/tagfix/internal/terraform/flow"
)

// These find, in the table before some edits, what stands in the table after them, and the other way round.

// SameTarget returns this table's target or other place for one of the other table, or nil.
func (tab *Table) SameTarget(other *Target) *Target {
	if other.table == tab {
		return other
	}
	d := tab.Module(other.Module.Dir).Counterpart(other.Decl)
	if d == nil {
		return nil
	}
	if n := slices.Index(other.table.TargetsOf(other.Decl), other); n >= 0 {
		return nth(tab.TargetsOf(d), n)
	}
	if other.Call == nil {
		return nth(tab.OtherPlaces(d), slices.Index(other.table.OtherPlaces(other.Decl), other))
	}

	// An input goes by its name, since an edit may remove it.
	same := *other
	same.table = tab
	same.Decl = d
	same.Site = flow.ArgumentSite(d, other.Site.Name)
	return &same
}

func nth(places []*Target, n int) *Target {
	if n < 0 || n >= len(places) {
		return nil
	}
	return places[n]
}

// SameRow returns this table's row for one of the other.
func (tab *Table) SameRow(other Row) (row Row, found bool) {
	row = Row{tab.SameTarget(other.Target), tab.Tree.Same(other.In)}
	return row, row.Target != nil && row.In != nil
}
