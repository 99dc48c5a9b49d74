package main

import (
	"fmt"
	"strings"

	"github.com/tagfix/tagfix/analyze"
	"github.com/tagfix/tagfix/internal/cli/report"
)

// summaryLine ends standard error.
func (t *totals) summaryLine(f *flags) string {
	var parts []string

	// First, what happens to the files.
	changed := report.Plural(len(t.changes), "file")
	switch {
	case f.Write && (len(t.changes) > 0 || t.unwritten > 0):
		parts = append(parts, "changed "+changed+t.created())
	case len(t.changes) > 0:
		parts = append(parts, changed+" would change (run again with -w to apply)")
	case len(t.errors) > 0:
		parts = append(parts, "nothing changed")
	case t.summary.Files > 0:
		parts = append(parts, "nothing to change in "+report.Plural(t.summary.Files, "file"))
	case f.onChange():
		parts = append(parts, "the change touches no module")
	default:
		parts = append(parts, "no Terraform files to look at")
	}
	if t.unwritten > 0 {
		parts = append(parts, report.Plural(t.unwritten, "file")+" not written")
	}

	// Then what that does to tags.
	if len(t.changes) > 0 && t.unwritten == 0 {
		parts = append(parts, report.ImpactPhrases(t.impact, t.summary.Resources)...)
	}
	if keys := t.unplaced(); len(keys) > 0 {
		parts = append(parts, fmt.Sprintf("adds %s to 0 of %s", strings.Join(keys, ", "), report.Plural(t.summary.Resources, "resource")))
	}
	// Coverage is counted before any edit, so it is out of date once files are written.
	if t.summary.Resources > 0 && !f.operationsOnly() && (!f.Write || len(t.changes) == 0) {
		resources := report.Plural(t.summary.Resources, "resource")
		parts = append(parts, fmt.Sprintf("shared tags reach %d of %s", t.summary.Reached, resources))
		parts = append(parts, t.keyPhrases()...)
	}
	if t.summary.Unchecked > 0 && !f.operationsOnly() {
		parts = append(parts, report.Plural(t.summary.Unchecked, "resource")+" not checked, for lack of a schema")
	}

	// Last, what is left.
	if left := t.leftOver(f); left != "" {
		parts = append(parts, left+" to look at")
	}
	if t.known > 0 && f.onChange() {
		parts = append(parts, report.Plural(t.known, "older finding")+" left alone")
	} else if t.known > 0 {
		parts = append(parts, report.Plural(t.known, "finding")+" in the baseline")
	}
	if len(t.errors) > 0 {
		parts = append(parts, "incomplete after "+report.Plural(len(t.errors), "failure"))
	}
	return strings.Join(parts, "; ")
}

// created points out new files, which "git commit -a" would leave behind.
func (t *totals) created() string {
	var names []string
	for _, change := range t.changes {
		if change.File.New {
			names = append(names, change.File.Path)
		}
	}
	switch {
	case len(names) == 0:
		return ""
	case len(names) > 3:
		return fmt.Sprintf(" (%d are new)", len(names))
	}
	return " (new: " + strings.Join(names, ", ") + ")"
}

// keyPhrases gives the coverage of each required key, and of all together.
func (t *totals) keyPhrases() (phrases []string) {
	counts := func(k analyze.KeyCoverage, words string) string {
		phrase := fmt.Sprintf("%d of %d have %s", k.Present, k.Present+k.Missing+k.Unknown, words)
		if k.Unknown > 0 {
			phrase += fmt.Sprintf(" (%d unknown)", k.Unknown)
		}
		return phrase
	}
	for _, k := range t.keys {
		phrases = append(phrases, counts(k, k.Key))
	}
	if len(t.keys) > 0 {
		phrases = append(phrases, counts(t.allKeys, "all required keys"))
	}
	return phrases
}

// leftOver counts the errors and warnings that were printed. Beside a diff, those that it fixes are not.
func (t *totals) leftOver(f *flags) string {
	errors := report.CountSeverity(t.remaining, analyze.Error)
	warnings := report.CountSeverity(t.remaining, analyze.Warning)
	var parts []string
	for _, count := range []report.Tally{errors, warnings} {
		fixes := ""
		switch {
		case f.Write || count.Fixable == 0:
		case f.Check:
			fixes = fmt.Sprintf(" (-w fixes %d)", count.Fixable)
		default:
			count.All -= count.Fixable
		}
		if count.All > 0 {
			parts = append(parts, report.Plural(count.All, count.Name)+fixes)
		}
	}
	return strings.Join(parts, " and ")
}
