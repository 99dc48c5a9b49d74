package rules

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/tagfix/tagfix/internal/fix/edit"
	"github.com/tagfix/tagfix/internal/formats/require"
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
	Name:     "missing key",
	Rules:    []*diag.Rule{diag.MissingKey},
	Requires: []*Check{missingTags, tagValues, renamedKey}, // their edits may bring the key
	Run: func(p *Pass) {
		// Several rules may ask for one key, and a resource counts once.
		ofKey := map[string]map[*table.Target]Presence{}
		for _, rule := range p.Settings.Require {
			if ofKey[rule.Key] == nil {
				ofKey[rule.Key] = map[*table.Target]Presence{}
			}
			if !rule.Optional {
				checkRequired(p, rule, ofKey[rule.Key])
			}
		}
		p.Keys = map[string][Presences]int{}
		ofAll := map[*table.Target]Presence{}
		for key, worst := range ofKey {
			var counts [Presences]int
			for t, state := range worst {
				if t.Counts() {
					counts[state]++
					ofAll[t] = max(ofAll[t], state)
				}
			}
			p.Keys[key] = counts
		}
		for _, state := range ofAll {
			p.AllKeys[state]++
		}
	},
}

// Presence orders what can be known of a key, the worst last.
type Presence int

const (
	Present Presence = iota
	Uncertain
	Absent
	Presences // how many there are
)

// A requirement is a required key on one set of a target's tags.
type requirement struct {
	table.Instance
	set  table.TagSet
	rule require.Rule
}

// heldTo reports whether a rule judges a target.
func heldTo(i table.Instance, rule require.Rule) bool {
	asResource := i.IsResource() && rule.Covers(i.Resource.Type)
	asCall := i.Call != nil && len(rule.Types) == 0 && rule.IsFor(i.Kind.Cloud)
	return (asResource || asCall) && rule.HoldsIn(i.In.Entry().Name) && !i.Unwanted && !i.ExemptFromTFLint(rule.TFLintRule) && !i.Tagless()
}

// requirements yields each set of tags that a rule judges.
func (p *Pass) requirements(rule require.Rule) iter.Seq[requirement] {
	return func(yield func(requirement) bool) {
		for _, i := range p.Code.Instances {
			if !heldTo(i, rule) {
				continue
			}
			sets := i.TagSets()
			if i.Kind.Namespaces(rule.Key) {
				sets = i.NamespacedSets()
			}
			for _, set := range sets {
				if !yield(requirement{i, set, rule}) {
					return
				}
			}
		}
	}
}

// in returns what is known of the key in some tags, and its entry.
func (q requirement) in(tags *eval.Value) (Presence, eval.Entry) {
	if len(q.CoOwners) > 0 {
		tags = eval.Merge(tags, q.OthersTags())
	}
	e, found := tags.Entry(q.rule.KeyFor(q.Kind))
	if !found && require.FoldsCase(q.Kind) {
		key, _ := q.rule.Find(q.Kind, tags.Keys())
		e, found = tags.Entry(key)
	}
	switch {
	case found && !e.Maybe:
		return Present, e
	case found || tags.Open || q.Call != nil: // a module may add keys of its own
		return Uncertain, e
	}
	return Absent, e
}

// planned returns its tags once the edits are made. None is made to namespaced keys.
func (p *Pass) planned(q requirement) *eval.Value {
	if q.Kind.Namespaces(q.rule.Key) {
		return q.set.Final
	}
	return p.afterOperations(p.Planner.TagsAfter(q.Instance, q.set))
}

// checkRequired also records the worst that is known of a key on each target.
func checkRequired(p *Pass, rule require.Rule, worst map[*table.Target]Presence) {
	var unmet []requirement
	votes := map[eval.Place]int{} // for each map that goes into tags: does the key belong there?
	for q := range p.requirements(rule) {
		state, _ := q.in(q.set.Final)
		switch {
		case state == Absent && q.In.Absent(q.Decl): // asked only now, since count often depends on much else
			state = Uncertain
		case state == Absent && q.Wants(diag.MissingKey):
			unmet = append(unmet, q)
		case state == Uncertain && q.Wants(diag.Unknown):
			reportUncertain(p, q)
		}
		worst[q.Target] = max(worst[q.Target], state)
		for _, part := range q.set.Final.Parts {
			votes[part] += [Presences]int{Present: -1, Absent: +1}[state]
		}
	}
	for _, q := range unmet {
		reportMissing(p, q, votes)
	}
}

// reportUncertain notes a key that may be there. Any remote module may add one, which is worth saying only where that fails the run.
func reportUncertain(p *Pass, q requirement) {
	fails := p.Settings.FailOnUnknown && q.Wants(diag.MissingKey)
	if q.Resource != nil || fails {
		p.Report(diag.At(q.Decl).OnKey(q.rule.Key).Affecting(q.Affected()).
			Says(diag.Unknown, "whether it has the key %q cannot be known here; --verify-plan settles it", q.rule.KeyFor(q.Kind)).Failing(fails))
	}
}

func reportMissing(p *Pass, q requirement, votes map[eval.Place]int) {
	key, tags := q.rule.KeyFor(q.Kind), q.set.Final
	if renamed, _ := q.in(p.afterOperations(tags)); renamed == Present || p.reportsSpelling(q) {
		return // the old key has its own finding
	}
	after, _ := q.in(p.planned(q))
	if adding := p.Values(q.Entry()).Proposals[key]; after != Absent && adding != nil {
		for _, proposal := range adding {
			p.Credit(proposal, []diag.Affected{q.Affected()}, q.Base().File)
		}
		return
	}
	if after == Present && p.Settings.Enabled(diag.MissingTags) {
		return // its cause is that the source does not reach it, which has its own finding
	}
	d, advice := q.Cause(), ""
	switch near := q.rule.NearMiss(q.Kind, tags.Keys()); {
	case q.Kind.Namespaces(key):
		advice = "; add it to " + strings.Join(q.Kind.PathOf(key), ".")
	case near != "" && !tags.Sensitive:
		e, _ := tags.Entry(near)
		d, advice = q.Cause(e.At), fmt.Sprintf("; is %q meant to be it? Then use --rename-key %s", near, shell.Word(near+"="+key))
	case after != Absent:
		advice = fmt.Sprintf("; the shared %s may hold it, once they reach this resource", q.Family)
	case p.HeldBack(q.Target):
		advice = fmt.Sprintf(", and the shared %s are held back from it; weigh that warning, then add the key by hand or exempt it", q.Family)
	default:
		d, advice = likelyHome(q, votes), "; add it here, or with --tag"
	}
	d.Says(diag.MissingKey, "the required key %q is missing%s", key, advice).OnKey(q.rule.Key).Affecting(q.Affected())
	p.Propose(d, edit.Fix{ByOthers: after != Absent})
}

// likelyHome starts a diagnostic at the most widely shared of a target's maps.
// One whose users mostly set the key for themselves is not among them.
func likelyHome(q requirement, votes map[eval.Place]int) *diag.Diagnostic {
	homes := slices.DeleteFunc(slices.Clone(q.set.Final.Parts), func(p eval.Place) bool { return votes[p] <= 0 })
	slices.SortStableFunc(homes, func(a, b eval.Place) int { return votes[b] - votes[a] })
	d := q.Cause(homes...)
	// A called module's default stands for the call that relies on it.
	for in := q.In; in.Parent != nil; in = in.Parent {
		if in.Module == d.Module && strings.HasPrefix(d.Address, "var.") && !in.Parent.Module.Installed {
			return diag.At(in.Call.Decl).Through(d.Via...)
		}
	}
	return d
}
