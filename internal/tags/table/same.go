package table

import (
	"slices"

	"github.com/tagfix/tagfix/internal/terraform/eval"
)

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
	row = Row{tab.SameTarget(other.Target), tab.sameInstance(other.In)}
	return row, row.Target != nil && row.In != nil
}

func (tab *Table) sameInstance(other *eval.Instance) *eval.Instance {
	if other.Parent == nil {
		return tab.Tree.Top(tab.Module(other.Module.Dir))
	}
	parent := tab.sameInstance(other.Parent)
	if parent == nil {
		return nil
	}
	children := parent.Children(parent.Module.Call(other.Call.Ref.Name))
	if n := slices.Index(other.Parent.Children(other.Call), other); 0 <= n && n < len(children) {
		return children[n]
	}
	return nil
}
