package table

import (
	"slices"

	"github.com/tagfix/tagfix/internal/terraform/eval"
	"github.com/tagfix/tagfix/internal/terraform/module"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// onWay reports whether the row's block, or a call on the way to it, passes a test in the instance that holds it.
func (row Row) onWay(test func(*eval.Instance, *module.Decl) bool) bool {
	found := test(row.In, row.Decl)
	for in := row.In; in.Parent != nil && !found; in = in.Parent {
		found = test(in.Parent, in.Call.Decl)
	}
	return found
}

// Named reports whether the paths name the row's block, or a call that leads to it, and exclude none of those.
func (row Row) Named() bool {
	isNamed := func(in *eval.Instance, d *module.Decl) bool {
		return in.Module.Selected && row.table.File(d.File()).Selected
	}
	isExcluded := func(_ *eval.Instance, d *module.Decl) bool { return row.table.File(d.File()).Excluded }
	return row.onWay(isNamed) && !row.onWay(isExcluded)
}

// HoldsTags reports whether the row is created, and is a block's main place or another that is written.
func (row Row) HoldsTags() bool {
	isWritten := row.Site.Attr != nil || (row.Follower == otherPlace && row.Site.Name == "")
	return (row.Follower == "" || isWritten) && !row.Tagless() && !row.Absent()
}

// ShownAddress is TurnAddress, less the keys of for_each if one of them is a value from the environment.
func (row Row) ShownAddress(set TagSet) string {
	isWithheld := func(in *eval.Instance, d *module.Decl) bool {
		each := in.Eval(d.Attr("for_each"))
		return each.Withheld() || slices.ContainsFunc(each.Items, (*eval.Value).Withheld)
	}
	if row.onWay(isWithheld) {
		return syntax.WithoutIndexes(row.TurnAddress(set))
	}
	return row.TurnAddress(set)
}
