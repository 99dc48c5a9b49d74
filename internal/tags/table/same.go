package table

import "slices"

// These find, in the table before some edits, what stands in the table after them, and the other way round.

// SameTarget returns this table's target for one of the other, or nil.
func (tab *Table) SameTarget(other *Target) *Target {
	if other.table == tab {
		return other
	}
	same := tab.TargetsOf(tab.Module(other.Module.Dir).Counterpart(other.Decl))
	if n := slices.Index(other.table.TargetsOf(other.Decl), other); n < len(same) {
		return same[n]
	}
	return nil
}

// SameRow returns this table's row for one of the other.
func (tab *Table) SameRow(other Row) (row Row, found bool) {
	row = Row{tab.SameTarget(other.Target), tab.Tree.Same(other.In)}
	return row, row.Target != nil && row.In != nil
}
