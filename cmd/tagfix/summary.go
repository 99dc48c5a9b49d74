package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tagfix/tagfix/analyze"
	"github.com/tagfix/tagfix/internal/cli/report"
)

// longestLine is the most characters in a closing line.
const longestLine = 160

// closingLines end standard error. A simple run has one. Otherwise each fact has its own, and the last says what happens
// to the files and what is left.
func (t *totals) closingLines(f *flags) []string {
	asked, others := t.effects(f)
	required, counts := t.standing(f)
	facts := slices.Concat(asked, others, required, counts)
	files := t.filePhrases(f)
	left := t.leftPhrases(f)

	whole := strings.Join(slices.Concat(files, facts, left), "; ")
	fits := len("tagfix: "+whole) <= longestLine
	isSimple := len(asked) <= 1 && len(required) == 0
	last := strings.Join(slices.Concat(files, left), "; ")
	switch {
	case fits && (isSimple || f.onChange()):
		return []string{whole}
	case f.onChange() && len(facts) > 0: // a hook's output is to be short
		return []string{strings.Join(facts, "; "), last}
	}
	return append(facts, last)
}

// filePhrases say what happens to the files.
func (t *totals) filePhrases(f *flags) (parts []string) {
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
	return parts
}

// effects say what became of each request, and what else the edits do to tags.
func (t *totals) effects(f *flags) (asked, others []string) {
	if t.unwritten > 0 || t.summary.Files == 0 {
		return nil, nil
	}
	impact := t.impact
	impact.Unplaced = t.unplaced(f)

	// A hook names no key of the config by itself, so that its output stays short.
	requests := t.requests
	if f.onChange() && len(requests) > 1 && len(impact.Unplaced) == 0 {
		requests = nil
	}

	// A run that leaves old findings alone, or could not read all, cannot say that there was nothing to do.
	sawAll := !f.onChange() && t.known == 0 && len(t.errors) == 0 && t.summary.Resources > 0
	var mayBeIdle []report.Request
	if sawAll {
		mayBeIdle = report.Requests(f.Settings.Options) // that the config finds nothing to do is no news
	}
	asked, rest := report.Outcomes(requests, impact, t.found, t.summary.Resources, mayBeIdle)
	others = report.ChangePhrases(rest, t.summary.Resources)
	if caveat := report.Caveat(impact); caveat != "" && len(t.changes) > 0 {
		others = append(others, caveat)
	}
	return asked, others
}

// standing gives the counts of the code as it was read: those of the required keys, and the others.
func (t *totals) standing(f *flags) (required, counts []string) {
	if f.operationsOnly() {
		return nil, nil
	}
	outOfDate := f.Write && len(t.changes) > 0
	if outOfDate && f.onChange() {
		return nil, nil // a hook's output is to be short
	}
	if t.summary.Resources == 0 || outOfDate {
		return nil, t.summary.Unseen()
	}
	when := ""
	if len(t.changes) > 0 {
		when = " before the edits"
	}
	if len(t.keys) > 0 {
		required = append(required, report.Compliance(t.allKeys)+when)
	}
	for _, k := range t.keys {
		if !f.onChange() { // a hook's findings name the keys
			required = append(required, report.KeyPhrase(k)+when)
		}
	}
	reach := fmt.Sprintf("shared tags reach %d of %s%s", t.summary.Reached, report.Plural(t.summary.Resources, "resource"), when)
	return required, append([]string{reach}, t.summary.Unseen()...)
}

// leftPhrases say what is left to do.
func (t *totals) leftPhrases(f *flags) (parts []string) {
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
	return parts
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

// leftOver counts the errors and warnings that were printed. Beside a diff, those that it fixes are not.
func (t *totals) leftOver(f *flags) string {
	printed := t.remaining
	if f.Format == "text" && !f.Verbose && !f.Summary {
		printed = report.OnePerCause(printed)
	}
	errors := report.CountSeverity(printed, analyze.Error)
	warnings := report.CountSeverity(printed, analyze.Warning)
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
