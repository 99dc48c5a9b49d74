package rules

import (
	"iter"
	"slices"

	"github.com/tagfix/tagfix/internal/formats/require"
	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/shell"
	"github.com/tagfix/tagfix/internal/tags/table"
	"github.com/tagfix/tagfix/internal/terraform/eval"
)

// Presence orders what can be known of a required key, the worst last.
type Presence int

const (
	Present    Presence = iota
	Ignored             // it is present, but ignore_changes keeps it from what is deployed
	Unverified          // it is present, and a rule limits its value, which is not known
	Invalid             // it is present, with a value that is not allowed
	Uncertain
	Absent
	Presences // how many there are
)

// A requirement is a required key on one set of a row's tags.
type requirement struct {
	row  table.Row
	set  table.TagSet
	rule require.Rule
}

// heldTo reports whether a rule judges a row.
func heldTo(row table.Row, rule require.Rule) bool {
	asResource := row.IsResource() && rule.Covers(row.Resource.Type)
	asCall := row.Call != nil && len(rule.Types) == 0 && rule.IsFor(row.Kind.Cloud)
	if !asResource && !asCall {
		return false
	}
	exempt := row.Unwanted || row.ExemptFromTFLint(rule.TFLintRule) || row.Tagless()
	return !exempt && rule.HoldsIn(row.In.Entry().Name)
}

// requirements yields each set of tags in some rows that a rule judges.
func requirements(rows []table.Row, rule require.Rule) iter.Seq[requirement] {
	return func(yield func(requirement) bool) {
		for _, row := range rows {
			if !heldTo(row, rule) {
				continue
			}
			sets := row.TagSets()
			if row.Kind.Namespaces(rule.Key) {
				sets = row.NamespacedSets()
			}
			for _, set := range sets {
				if !yield(requirement{row, set, rule}) {
					return
				}
			}
		}
	}
}

// key is the required key as the row's cloud spells it.
func (q requirement) key() string { return q.rule.KeyFor(q.row.Kind) }

// scope returns what limits a command in some advice to the row's entry module, if the rule does not hold everywhere.
func (q requirement) scope() string {
	if q.rule.HoldsEverywhere() {
		return ""
	}
	return " " + shell.Path(q.row.In.Entry().Path)
}

// presence returns what is known of the key.
func (q requirement) presence() Presence {
	state, _ := q.in(q.set.Final)

	// A resource that is never created lacks nothing. This is asked last, since count often depends on much else.
	if state == Absent && q.row.Absent() {
		return Uncertain
	}
	return state
}

// standing is presence, which also tells a key that complies from one that is only there.
func (q requirement) standing() Presence {
	if state := q.presence(); state != Present {
		return state
	}
	_, e := q.in(q.set.Final)
	values, all := e.Value.Possible()
	allowed := ordered.Filter(values, func(v *eval.Value) bool {
		problem, _ := q.rule.CheckValue(q.row.Kind, v.Text())
		return problem == ""
	})
	isLimited := len(q.rule.OneOf) > 0 || q.rule.Pattern != nil
	switch {
	case all && len(allowed) == 0:
		return Invalid
	case isLimited && (!all || len(allowed) < len(values)):
		return Unverified
	case q.row.IgnoreList().Blankets(e.Key) || ignores(q.row, e.Key):
		return Ignored
	}
	return Present
}

// in returns what is known of the key in some tags, and its entry.
func (q requirement) in(tags *eval.Value) (Presence, eval.Entry) {
	if len(q.row.CoOwners) > 0 {
		tags = eval.Merge(tags, q.row.OthersTags())
	}
	e, found := tags.Entry(q.key())
	if !found && require.FoldsCase(q.row.Kind) {
		key, _ := q.rule.Find(q.row.Kind, tags.Keys())
		e, found = tags.Entry(key)
	}

	switch {
	case found && !e.Maybe:
		return Present, e
	case found || tags.Open || q.row.MayAddKey(q.key()):
		return Uncertain, e
	}
	return Absent, e
}

// A Judgement is what is known of one required key in one set of a resource's tags.
type Judgement struct {
	Row      table.Row
	Tags     *eval.Value
	Key      string
	Presence Presence
}

// Judge holds the resources of the named paths against each required key, in every environment.
func Judge(tab *table.Table) (all []Judgement) {
	for _, rule := range tab.Required() {
		for q := range requirements(tab.EnvironmentRows(), rule) {
			if rule.Optional || !q.row.Counts() {
				continue
			}
			// What a resource would have where it is not created counts only if it is created nowhere.
			state := q.standing()
			if state != Present && q.row.Absent() && isCreated(tab, q.row.Target) {
				continue
			}
			all = append(all, Judgement{q.row, q.set.Final, rule.Key, state})
		}
	}
	return all
}

func isCreated(tab *table.Table, t *table.Target) bool {
	return slices.ContainsFunc(tab.RunInstances(t.Module), func(in *eval.Instance) bool { return !in.Absent(t.Decl) })
}
