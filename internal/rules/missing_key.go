package rules

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/tagfix/tagfix/internal/fix/edit"
	"github.com/tagfix/tagfix/internal/formats/require"
	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/shell"
	"github.com/tagfix/tagfix/internal/tags/diag"
	"github.com/tagfix/tagfix/internal/tags/table"
	"github.com/tagfix/tagfix/internal/terraform/eval"
)

// missingKey reports a required key that a resource is sure not to have, in the map where it most likely belongs.
// With --require Owner:
//
//	locals {
//	  tags = { App = "shop" }
//	}
var missingKey = &Check{
	Requires: []*Check{missingTags, tagValues},
	Propose:  showAddedKeys,
	Report: func(r *Review) {
		for _, rule := range r.After.Required() {
			if !rule.Optional && !r.Settings.OperationsOnly {
				checkRequired(r, rule)
			}
		}
	},
}

// showAddedKeys brings the edit that adds a required key into view for each resource that lacks it.
// So a run on that resource's file makes the edit, though it stands in another.
func showAddedKeys(p *Pass) {
	for _, rule := range p.Table.Required() {
		isAdded := func(row table.Row) bool {
			return len(p.Plan.Values(row.Entry()).Proposals[rule.KeyFor(row.Kind)]) > 0 && row.Wants(diag.MissingKey)
		}
		if rule.Optional {
			continue
		}
		for q := range requirements(ordered.Filter(p.Table.Rows, isAdded), rule) {
			now := q.presence()
			expected, _ := q.in(p.Planner.Forecast.Tags(q.row, q.set))
			for _, proposal := range p.Plan.Values(q.row.Entry()).Proposals[q.key()] {
				if now == Absent && expected != Absent {
					proposal.Credit([]diag.Affected{q.row.Affected()}, q.row.File())
				}
			}
		}
	}
}

func checkRequired(r *Review, rule require.Rule) {
	var unmet []requirement
	uncertain := map[diag.Affected]bool{}
	votes := map[eval.Place]int{} // for each map that goes into tags: does the key belong there?
	for q := range requirements(r.After.EnvironmentRows(), rule) {
		state := q.presence()
		switch {
		case state == Absent && q.row.Wants(diag.MissingKey):
			unmet = append(unmet, q)
		case state == Uncertain:
			uncertain[q.row.Affected()] = true
			reportUncertain(r, q)
		}
		for _, part := range q.set.Final.Parts {
			votes[part] += [Presences]int{Present: -1, Absent: +1}[state]

			// A key in a map that old rows lack it by would change those too.
			if state == Absent && !r.Pass.Plan.MayChange(q.row, q.key()) {
				votes[part] = math.MinInt32
			}
		}
	}
	for _, q := range unmet {
		reportMissing(r, q, votes)
	}
	if r.After != r.Before && len(uncertain) > 0 {
		reportUnreached(r, rule, uncertain)
	}
}

// reportUncertain notes a key that may be there. Any remote module may add one, which is worth saying only where that fails the run.
func reportUncertain(r *Review, q requirement) {
	fails := r.Settings.FailOnUnknown && q.row.Wants(diag.MissingKey)
	if q.row.Wants(diag.Unknown) && (q.row.Resource != nil || fails) {
		r.Report(q.row, diag.At(q.row.Decl).OnKey(q.rule.Key).
			Says(diag.Unknown, "whether it has the key %q cannot be known here; --verify-plan settles it", q.key()).Failing(fails))
	}
}

// reportUnreached speaks for the resources that lack a key now, and that the edits give a source which may hold it.
func reportUnreached(r *Review, rule require.Rule, uncertainAfter map[diag.Affected]bool) {
	mayGetKey := func(row table.Row) bool {
		isAdded := r.Pass.Plan.Values(row.Entry()).Proposals[rule.KeyFor(row.Kind)] != nil
		return uncertainAfter[row.Affected()] && !isAdded && row.Wants(diag.MissingKey)
	}
	for q := range requirements(ordered.Filter(r.Before.EnvironmentRows(), mayGetKey), rule) {
		if q.presence() == Absent {
			d := q.row.Blame().OnKey(rule.Key).Affecting(q.row.Affected()).Says(diag.MissingKey,
				"the required key %q is missing; the shared %s may hold it, once they reach this resource", q.key(), q.row.Family)
			r.Findings.Propose(d, edit.Fix{ByOthers: true})
		}
	}
}

func reportMissing(r *Review, q requirement, votes map[eval.Place]int) {
	if reportsSpelling(r.Settings, q) {
		return // the key in the wrong case has its own finding
	}
	key := q.key()
	tags := q.set.Final
	near := q.rule.NearMiss(q.row.Kind, tags.Keys())

	d := q.row.Blame()
	var advice string
	switch {
	case q.row.Kind.Namespaces(key):
		advice = "; add it to " + strings.Join(q.row.Kind.PathOf(key), ".")
	case near != "" && !tags.Sensitive:
		e, _ := tags.Entry(near)
		d = q.row.Blame(e.At)
		advice = fmt.Sprintf("; is %q meant to be it? Then use --rename-key %s", near, shell.Word(near+"="+key)+q.scope())
	case r.heldBack(q.row):
		advice = fmt.Sprintf(", and the shared %s are held back from it; weigh that warning, then add the key by hand or exempt it", q.row.Family)

	case q.row.Replacement() != nil:
		advice = ", and " + q.row.Replacement().String()
	default:
		d = likelyHome(q, votes)
		advice = "; add it here, or with --tag"
		if r.Pass.Plan.Scope() != nil {
			advice = "; add it here"
		}
	}
	r.Report(q.row, d.Says(diag.MissingKey, "the required key %q is missing%s", key, advice).OnKey(q.rule.Key))
}

// likelyHome starts a diagnostic at the most widely shared of a row's maps.
// One whose users mostly set the key for themselves is not among them.
func likelyHome(q requirement, votes map[eval.Place]int) *diag.Diagnostic {
	homes := ordered.Without(q.set.Final.Parts, func(p eval.Place) bool { return votes[p] <= 0 })
	slices.SortStableFunc(homes, func(a, b eval.Place) int { return votes[b] - votes[a] })
	d := q.row.Blame(homes...)

	// A called module's default stands for the call that relies on it.
	for in := q.row.In; in.Parent != nil; in = in.Parent {
		if in.Module.Dir == d.Module.Dir && strings.HasPrefix(d.Address, "var.") && !in.Parent.Module.Installed {
			return diag.At(in.Call.Decl).Through(d.Via...)
		}
	}
	return d
}
