package rules

import (
	"slices"

	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/tags/diag"
	"github.com/tagfix/tagfix/internal/tags/settings"
	"github.com/tagfix/tagfix/internal/tags/table"
	"github.com/tagfix/tagfix/internal/terraform/eval"
	"github.com/tagfix/tagfix/internal/terraform/flow"
	"github.com/tagfix/tagfix/internal/terraform/module"
	"github.com/tagfix/tagfix/internal/terraform/refs"
)

// ofDroppedMap looks for the rows that a map of a module still reaches.
func (m misses) ofDroppedMap(in *module.Module, dropped settings.Value) {
	r := m.review
	old, isNamed := flow.Named(dropped.Attr.Expr())

	// The new map may be built on the old one.
	holdsOld := func(added settings.Value) bool {
		origin, isNamed := flow.Named(added.Attr.Expr())
		return isNamed && flow.Holds(r.After.Flow.Expand(in, origin), old)
	}
	isHere := isNamed && in.Selected && !in.Broken() && refs.Declares(in, old.Ref)
	if !isHere || slices.ContainsFunc(r.Settings.Maps.Add, holdsOld) {
		return
	}
	for _, row := range rowsWith(r.After, in, old, dropped) {
		if row.Picked() && row.Wants(diag.OutdatedMap) && !m.named[row.Affected()] {
			d := row.Blame().Says(NotApplied, "%s still reaches its %s, though it is not merged in here; take it out by hand", dropped.Text, row.Family)
			m.warn(row, "", eval.Place{}, d)
		}
	}
}

// rowsWith returns those that get a map of a module as tags.
func rowsWith(tab *table.Table, m *module.Module, origin flow.Origin, v settings.Value) (rows []table.Row) {
	isLost := false
	for u := range tab.Uses(flow.NamedSite(m, origin.Ref), origin.Path) {
		isLost = isLost || u.Kind == table.Otherwise
		if u.SetsTags() {
			rows = append(rows, u.Rows()...)
		}
	}
	if !isLost {
		return rows
	}

	// Where it cannot be followed, as through a template, a row that has all its tags is taken to have the map.
	for _, row := range slices.Concat(tab.EnvironmentRows(), tab.OtherRows()) {
		in := row.In.Above(m)
		if in == nil {
			continue
		}
		entries := in.Eval(v.Attr).Tags().Entries
		hasAll := func(set table.TagSet) bool {
			return ordered.All(entries, func(e eval.Entry) bool { return set.Final.Has(e.Key) && set.Final.Get(e.Key).Same(e.Value) })
		}
		if len(entries) > 0 && slices.ContainsFunc(row.TagSets(), hasAll) {
			rows = append(rows, row)
		}
	}
	return rows
}
