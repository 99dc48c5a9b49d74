package rules

import (
	"iter"

	"github.com/tagfix/tagfix/internal/formats/require"
	"github.com/tagfix/tagfix/internal/tags/table"
	"github.com/tagfix/tagfix/internal/terraform/eval"
)

// Presence orders what can be known of a key, the worst last.
type Presence int

const (
	Present Presence = iota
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

// presence returns what is known of the key.
func (q requirement) presence() Presence {
	state, _ := q.in(q.set.Final)

	// A resource that is never created lacks nothing. This is asked last, since count often depends on much else.
	if state == Absent && q.row.Absent() {
		return Uncertain
	}
	return state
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

	mayAddKeys := q.row.Call != nil // a remote module may have keys of its own
	switch {
	case found && !e.Maybe:
		return Present, e
	case found || tags.Open || mayAddKeys:
		return Uncertain, e
	}
	return Absent, e
}

// KeyCounts count the resources of the named paths by what is known of the required keys.
type KeyCounts struct {
	ByKey map[string][Presences]int
	All   [Presences]int // by the worst that is known of any key
}

// CountKeys counts the resources of a table. One that has several rows, or several rules for one key, counts once, by the worst.
func CountKeys(tab *table.Table) KeyCounts {
	type keyOn struct {
		key    string
		target *table.Target
	}
	ofKey := map[keyOn]Presence{}
	ofAll := map[*table.Target]Presence{}
	for _, rule := range tab.Settings.Require {
		for q := range requirements(tab.Rows, rule) {
			if t := q.row.Target; !rule.Optional && t.Counts() {
				state := q.presence()
				ofKey[keyOn{rule.Key, t}] = max(ofKey[keyOn{rule.Key, t}], state)
				ofAll[t] = max(ofAll[t], state)
			}
		}
	}

	counts := KeyCounts{ByKey: map[string][Presences]int{}}
	for on, state := range ofKey {
		byState := counts.ByKey[on.key]
		byState[state]++
		counts.ByKey[on.key] = byState
	}
	for _, state := range ofAll {
		counts.All[state]++
	}
	return counts
}
