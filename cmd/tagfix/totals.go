package main

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/tagfix/tagfix/analyze"
	"github.com/tagfix/tagfix/internal/cli/report"
	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/rewrite"
)

// totals is the outcomes of all projects as one.
type totals struct {
	remaining, fixed []analyze.Finding
	found            []analyze.Finding // before any was fixed
	requests         []report.Request
	changes          []rewrite.Change // by path
	errors           []analyze.FileError
	notices          []string
	summary          report.Summary
	modules          []analyze.ModuleCoverage
	keys             []analyze.KeyCoverage
	allKeys          analyze.KeyCoverage
	byValue          analyze.Breakdown
	inventory        report.Inventory
	reasons          map[string][]string
	impact           analyze.Impact
	unwritten, known int
	choices          []analyze.Choice
	hints            []string // about a smaller way
	otherwise        report.Otherwise
}

func (c *command) total(outcomes []*outcome, err error) *totals {
	t := &totals{reasons: map[string][]string{}, byValue: analyze.Breakdown{}}
	for _, o := range outcomes {
		t.remaining = append(t.remaining, o.remaining...)
		t.found = append(t.found, o.result.Findings...)
		t.requests = ordered.Distinct(append(t.requests, o.requests...))
		t.fixed = append(t.fixed, o.fixed...)
		t.changes = append(t.changes, o.changes...)
		t.errors = append(t.errors, o.result.Errors...)
		t.notices = append(t.notices, o.result.Notices...)
		t.unwritten += o.unwritten
		t.known += o.result.Known
		t.summary.Unchecked += o.result.Unchecked
		t.summary.UnreadCalls += o.result.UnreadCalls
		t.allKeys.Add(o.result.AllKeys)
		t.byValue.Add(o.result.ByValue)
		t.inventory.Required = append(t.inventory.Required, o.required...)
		maps.Copy(t.reasons, o.reasons)
		t.summary.Files += o.result.Files
		place := func(module string) string { // among several projects, a module's name is not enough
			if len(outcomes) > 1 {
				return path.Join(c.relative(o.root), module)
			}
			return module
		}
		t.addImpact(o.result.Impact, place)
		t.addAuto(o)
		for _, choice := range o.result.Choices {
			choice.Module = place(choice.Module)
			t.choices = append(t.choices, choice)
		}
		for _, m := range o.result.Modules {
			m.Module = place(m.Module)
			t.modules = append(t.modules, m)
			t.summary.Resources += m.Resources
			t.summary.Reached += m.Reached
		}
		for _, row := range o.result.Rows {
			row.Module = place(row.Module)
			t.inventory.Rows = append(t.inventory.Rows, row)
		}
		for _, k := range o.result.Keys {
			t.addKey(k)
		}
	}
	t.errors = ordered.Distinct(append(t.errors, fileErrors(err)...))
	t.notices = ordered.Distinct(t.notices)
	t.summary.ChangedFiles = len(t.changes)
	t.summary.Count(t.remaining)
	analyze.Sort(t.remaining)
	slices.SortStableFunc(t.changes, func(a, b rewrite.Change) int { return strings.Compare(a.File.Path, b.File.Path) })
	return t
}

// addAuto records how a project would fare with --source auto, if it was not told where its tags are.
func (t *totals) addAuto(o *outcome) {
	resources := 0
	reached := 0
	for _, m := range o.result.Modules {
		resources += m.Resources
		reached += m.Reached
	}
	more := o.result.ReachedByAuto - reached
	if more <= 0 || !o.defaultSource {
		return
	}
	t.otherwise.Resources += more
	t.otherwise.Source = cmp.Or(t.otherwise.Source, o.result.Convention)
	if o.unconfigured && len(o.changes) > 0 {
		t.hints = append(t.hints, fmt.Sprintf(`this project already has tags%s: this run finds %s to tag, and --source auto finds %d; `+
			`run "tagfix --init" to follow them`, in(o.result.Convention), report.Plural(resources-reached, "resource"), resources-reached-more))
	}
}

func in(source string) string {
	if source == "" {
		return ""
	}
	return " in " + source
}

func (t *totals) addImpact(more analyze.Impact, place func(module string) string) {
	for _, change := range more.Changes {
		change.Module = place(change.Module)
		change.Block = place(change.Block)
		t.impact.Changes = append(t.impact.Changes, change)
	}
	t.impact.Unknown += more.Unknown
	t.impact.EmptySources = ordered.Distinct(append(t.impact.EmptySources, more.EmptySources...))
	t.impact.Unplaced = ordered.Distinct(append(t.impact.Unplaced, more.Unplaced...))
}

// unplaced returns the keys that were asked for and arrive nowhere, though there was something to tag.
func (t *totals) unplaced(f *flags) []string {
	return ordered.Without(t.impact.Unplaced, func(key string) bool {
		inAnotherProject := slices.ContainsFunc(t.impact.Changes, func(c analyze.TagChange) bool { return c.Key == key })
		nothingToTag := t.summary.Resources == 0 && len(t.remaining) == 0
		// A run on shared modules, or with some rules only, need not place the keys of the config.
		isFlag := slices.Contains(slices.Concat(ordered.Keys(f.Settings.Tags), ordered.Keys(f.Settings.TagExpressions)), key)
		isLimited := len(f.Paths) > 0 || len(f.Settings.Only) > 0
		return inAnotherProject || nothingToTag || (isLimited && !isFlag)
	})

}

func (t *totals) addKey(k analyze.KeyCoverage) {
	i := slices.IndexFunc(t.keys, func(seen analyze.KeyCoverage) bool { return seen.Key == k.Key })
	if i < 0 {
		t.keys = append(t.keys, k)
		return
	}
	t.keys[i].Add(k)
}

func (t *totals) exitCode(f *flags) int {
	switch {
	case len(t.errors) > 0:
		return exitTrouble
	case !f.Write && len(t.changes) > 0, slices.ContainsFunc(t.remaining, f.reportOptions().Fails):
		return exitFindings
	}
	return exitClean
}
