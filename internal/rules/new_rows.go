package rules

import (
	"slices"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/fix/baseline"
	"github.com/tagfix/tagfix/internal/fix/edit"
	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/tags/diag"
	"github.com/tagfix/tagfix/internal/tags/reach"
	"github.com/tagfix/tagfix/internal/tags/settings"
	"github.com/tagfix/tagfix/internal/tags/table"
	"github.com/tagfix/tagfix/internal/terraform/module"
)

// A run on a commit, a branch or against a baseline answers only for the rows that are new, or worse than they were.

// Debts returns what a table has against each of its rows, whatever a plan would do about it.
func Debts(before *reach.Reach) []baseline.Entry {
	debts := []baseline.Entry{{Rule: baseline.Exists, Module: "."}, {Rule: diag.MissingTags.Name, Module: "."}}
	for _, row := range before.Table.Rows {
		debts[0].Affects = append(debts[0].Affects, row.Affected())
		if !row.Skipped && !before.Reaches(row) {
			debts[1].Affects = append(debts[1].Affects, row.Affected())
		}
	}
	type subject struct {
		rule *diag.Rule
		key  string
	}
	all := keyDebts(before.Table, before.Table, func(table.Row) bool { return true })
	subjects, bySubject := ordered.Group(all, func(d keyDebt) subject { return subject{d.rule, d.key} })
	for _, s := range subjects {
		rows := ordered.Map(bySubject[s], func(d keyDebt) diag.Affected { return d.row.Affected() })
		debts = append(debts, baseline.Entry{Rule: s.rule.Name, Module: ".", Key: s.key, Affects: ordered.Distinct(rows)})
	}
	return debts
}

// withoutBroken takes out the rows of the entry modules that cannot be read in full, since a moved block may say there that they are old.
func withoutBroken(tab *table.Table, debts []baseline.Entry) []baseline.Entry {
	for _, m := range ordered.Filter(tab.Modules, (*module.Module).Broken) {
		for i := range debts {
			debts[i].Affects = ordered.Without(debts[i].Affects, func(a diag.Affected) bool { return a.Entry == m.Name })
		}
	}
	return debts
}

// A keyDebt is a key of a row that is not as the settings ask.
type keyDebt struct {
	row  table.Row
	rule *diag.Rule
	key  string
}

// keyDebts returns those of some rows of a table. A value that no edit has touched keeps its place in the table before the edits.
func keyDebts(tab, before *table.Table, wanted func(table.Row) bool) (debts []keyDebt) {
	s := tab.Settings
	isExempt := func(at diag.Position, rule *diag.Rule) bool {
		if tab.File(at.File) != nil {
			return tab.Exempt(at, rule)
		}
		return before.File(at.File) != nil && before.Exempt(at, rule)
	}
	add := func(row table.Row, rule *diag.Rule, key string) {
		if row.Wants(rule) && !row.Absent() {
			debts = append(debts, keyDebt{row, rule, key})
		}
	}
	rows := ordered.Filter(tab.EnvironmentRows(), wanted)
	for _, rule := range tab.Required() {
		for q := range requirements(rows, rule) {
			if standing := q.standing(); standing == Absent && !rule.Optional {
				add(q.row, diag.MissingKey, rule.Key)
			} else if standing == Invalid {
				add(q.row, diag.InvalidValue, rule.Key)
			}
		}
	}
	if !s.HasValues() && !s.HasOperations() {
		return debts
	}

	for _, row := range slices.Concat(rows, ordered.Filter(tab.OtherRows(), wanted)) {
		operations := s.OperationsIn(row.In.Entry().Name, row.Family)
		for _, set := range row.TagSets() {
			for _, v := range reach.Wanted(s, row.In.Entry()) {
				if key := row.Family.Key(v.Key); row.IsTarget() && !row.Skipped && !set.Final.Has(key) {
					add(row, diag.MissingKey, key)
				}
			}
			for _, e := range set.Final.Entries {
				rule := operations.Outdates(e.Key, e.Value)
				if rule != nil && (e.At.Attr == nil || !isExempt(diag.PositionAt(e.At), rule)) {
					add(row, rule, e.Key)
				}
			}
		}
	}
	return debts
}

// placesOfNewRows returns where each new row can be given tags without a change to an old one:
// in the outermost new call that passes it the shared tags, or else in its own block.
func (p *Pass) placesOfNewRows() []table.Place {
	isNew := func(row table.Row) bool { return p.Plan.Scope().IsNew(row.Affected()) }
	var places []table.Place
	for _, row := range ordered.Filter(p.Table.Rows, isNew) {
		place := table.Place{Decl: row.Decl, Target: row.Target}
		for in := row.In; in.Parent != nil && p.Planner.Forecast.Reaches(row); in = in.Parent {
			source := p.Plan.After().Source(in.Module, row.Family)
			if hasInput := in.Module.Variable(source.Input) != nil || p.Plan.Uses(source.ModuleFamily); !hasInput {
				break
			}
			call := table.Place{Decl: in.Call.Decl}
			if ordered.All(ordered.Filter(p.Table.RowsOf(call), table.Row.IsTarget), isNew) {
				place = call
			}
		}
		if !row.Skipped && (place.Target == nil || ordered.All(row.Rows(), isNew)) {
			places = append(places, place)
		}
	}
	return ordered.Distinct(places)
}

// judgeNewRows returns the issues of a run with a scope, once it is known how its rows end.
// That an edit for a key was held back is no news if they have the key anyway. If they break an operation, it is an error.
func judgeNewRows(o Outcome) []*edit.Issue {
	plan := o.Pass.Plan
	left := keyDebts(o.Result.After, o.Result.Before, func(row table.Row) bool { return plan.MayChange(row, "") })
	left = ordered.Filter(left, func(d keyDebt) bool { return plan.MayChange(d.row, d.key) })
	isOn := func(issue *edit.Issue, d keyDebt) bool {
		isOnRow := len(issue.Affects) == 0 || slices.Contains(issue.Affects, d.row.Affected())
		return isOnRow && catalog.Labels.Key(issue.Key) == catalog.Labels.Key(d.key)
	}
	issues := ordered.Without(o.Issues, func(issue *edit.Issue) bool {
		isHold := issue.Blocker != nil && issue.Key != "" && !issue.Fixable
		return isHold && !slices.ContainsFunc(left, func(d keyDebt) bool { return isOn(issue, d) })
	})

	if o.Result.Before.Settings.Staged {
		issues = ordered.Without(issues, func(issue *edit.Issue) bool {
			return isDebtOfOldBlocks(o, issue, ordered.Filter(left, func(d keyDebt) bool { return isOn(issue, d) }))
		})
	}

	unexplained := edit.NewPlan(plan.Before(), nil)
	for _, d := range left {
		was, found := o.Result.Before.SameRow(d.row)
		if !d.rule.IsOperation() || !found {
			continue
		}
		hold := ordered.First(issues, func(issue *edit.Issue) bool { return !issue.Fixable && issue.Blocker != nil && isOn(issue, d) })
		if hold != nil {
			hold.Rule = d.rule
			hold.Severity = diag.Error
			continue
		}
		unexplained.Report(was.Blame().OnKey(d.key).Affecting(was.Affected()).
			Says(d.rule, "%q is to change, and comes from code that older resources share; "+
				"change it there in a run of its own, or exempt the new code", d.key))
	}
	return append(issues, unexplained.Issues()...)
}

// isDebtOfOldBlocks reports whether an issue is that a key is missing in new instances of old blocks, and no retry of the commit could pass.
// That is so if the shared tags do not reach them, or if the key has a value that only old code could be given, such as a unit's included file.
func isDebtOfOldBlocks(o Outcome, issue *edit.Issue, debts []keyDebt) bool {
	plan := o.Pass.Plan
	if issue.Rule != diag.MissingKey || issue.Fixable || len(issue.Affects) == 0 || len(debts) == 0 {
		return false
	}
	return ordered.All(debts, func(d keyDebt) bool {
		row, found := o.Result.Before.SameRow(d.row)
		if !found {
			return false
		}
		isOldInstance := func(other table.Row) bool { return other.Base() == row.Base() && !plan.MayChange(other, "") }
		isItsKey := func(v settings.Value) bool { return row.Family.Key(v.Key) == row.Family.Key(d.key) }
		hasValue := slices.ContainsFunc(reach.Wanted(o.Result.Before.Settings, row.In.Entry()), isItsKey)
		isRemoteUnit := row.Module.Unit != nil && row.Module.Unit.Source != ""
		if hasValue && isRemoteUnit {
			return true // it has no block of its own to write in
		}
		return (hasValue || !plan.After().Reaches(row)) && slices.ContainsFunc(o.Result.Before.Rows, isOldInstance)
	})
}
