package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tagfix/tagfix/analyze"
	"github.com/tagfix/tagfix/internal/cli/report"
	"github.com/tagfix/tagfix/internal/filename"
	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/parallel"
	"github.com/tagfix/tagfix/internal/terraform/git"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
	"github.com/tagfix/tagfix/rewrite"
)

// print sends the result to standard output and the rest to standard error.
func (c *command) print(outcomes []*outcome, failure error) (int, error) {
	c.progress.Stop()
	t := c.total(outcomes, failure)

	// With -w, standard input comes back on standard output.
	if c.flags.Write && c.flags.readsStdin() {
		if _, err := c.stdout.Write(c.rewrittenStdin(t)); err != nil {
			return exitTrouble, err
		}
	}
	if len(outcomes) == 0 {
		// An empty report would pass for a clean one.
		return exitTrouble, failure
	}

	for _, hint := range t.hints {
		c.remark(hint)
	}
	for _, choice := range t.choices {
		if c.flags.Verbose {
			c.remark(fmt.Sprintf("the source in %s is %s, since %s", choice.Module, choice.Source, choice.Reason))
		}
	}
	_ = c.stderr.Flush() // these come before the diff

	err := c.printResult(t)
	if flushErr := c.flushResult(); flushErr != nil {
		err = flushErr
	}
	if closedPipe(err) {
		return t.exitCode(c.flags), nil
	}
	t.errors = append(t.errors, fileErrors(err)...)

	// Someone who pressed Ctrl-C does not want a list of everything that is left.
	if !c.flags.Check && !errors.Is(failure, errInterrupted) {
		findings := slices.DeleteFunc(slices.Concat(t.remaining, t.fixed), func(f analyze.Finding) bool {
			return f.Fixable && !c.flags.Write && !c.flags.Verbose
		})
		analyze.Sort(findings)
		_ = report.Write(c.stderr, "text", &report.Report{Findings: findings}, c.stderr.options)
	}

	c.printErrors(t.errors)
	c.printReasons(t)
	c.printNotices(t)
	if keys := t.unplaced(c.flags); len(keys) > 0 { // even with -q, since the run did not do what it was asked to
		c.closeWith(fmt.Sprintf("no resource is sure to get the key %s; any warnings say why, and --explain ADDRESS shows the tags of one",
			strings.Join(ordered.Map(keys, strconv.Quote), " or ")))
	}
	if c.flags.Quiet {
		return t.exitCode(c.flags), nil
	}
	for _, line := range t.closingLines(c.flags) {
		c.closeWith(line)
	}
	return t.exitCode(c.flags), nil
}

func (c *command) printResult(t *totals) error {
	switch {
	case c.flags.Check:
		r := c.wholeReport(t)
		if c.flags.Summary {
			return report.WriteCounts(c.stdout, c.flags.Format, r, c.stdout.options)
		}
		if c.flags.Impact || c.flags.forPeople() {
			r.Impact = &t.impact
		}
		if c.flags.forPeople() {
			r.Changes = renderDiffs(t.changes, true)
		}
		return report.Write(c.stdout, c.flags.Format, r, c.stdout.options)
	case c.flags.Impact:
		return report.WriteImpact(c.stdout, t.impact, c.stdout.options)
	case c.flags.List:
		for _, change := range t.changes {
			name := change.File.Path
			if c.stdout.options.Terminal {
				name = report.Escape(name)
			}
			fmt.Fprintln(c.stdout, name)
		}
	case c.flags.Diff:
		for _, change := range renderDiffs(t.changes, false) {
			if err := report.WriteDiff(c.stdout, change.Diff, c.stdout.options); err != nil {
				return err
			}
		}
	}
	return nil
}

// wholeReport has the findings, counts and errors of all projects.
func (c *command) wholeReport(t *totals) *report.Report {
	r := c.newReport(t.remaining)
	r.Summary = t.summary
	r.Modules = t.modules
	r.Keys = t.keys
	r.AllKeys = t.allKeys
	r.ByValue = t.byValue
	r.Otherwise = t.otherwise
	r.Inventory = t.inventory
	for _, e := range t.errors {
		e.File = cmp.Or(e.File, ".")
		r.Errors = append(r.Errors, e)
	}
	return r
}

// newReport starts a report that knows where, and on what, it was made.
func (c *command) newReport(findings []analyze.Finding) *report.Report {
	r := &report.Report{Version: currentVersion(), Findings: findings, Project: filepath.Base(c.dir), Date: time.Now()}
	r.Summary.Count(findings)
	if repository := git.Find(c.dir); repository != nil {
		r.Dir = filename.Relative(repository.Top, c.dir)
		r.Project = path.Join(filepath.Base(repository.Top), r.Dir)
		if c.flags.Format == "html" {
			r.Commit = repository.Commit("HEAD")
		}
	}
	return r
}

// renderDiffs returns patches, except that a report shows no more of a variable file than what changes.
func renderDiffs(changes []rewrite.Change, forReport bool) []report.Change {
	diffs := make([]report.Change, len(changes))
	parallel.Each(len(changes), func(i int) {
		file := changes[i].File
		diffs[i] = report.Change{File: file.Path, Sensitive: file.Sensitive}
		if forReport && file.Variables {
			diffs[i].Diff = diffOf(changes[i]).Masked(file.Path)
		} else {
			diffs[i].Diff = diffOf(changes[i]).Unified(file.Path, file.New)
		}
	})
	return diffs
}

// flushResult comes before standard error is written, so that the summary ends a terminal's output.
func (c *command) flushResult() error {
	err := c.stdout.Flush()
	if err == nil {
		return nil
	}
	c.stdout.Reset(io.Discard) // forgets the error, which is reported once, and drops all later output
	return fmt.Errorf("cannot print the result: %w", err)
}

func (c *command) printErrors(errs []analyze.FileError) {
	for _, e := range errs {
		if e.File == "" {
			c.say(e.Message)
		} else {
			_ = report.WriteErrors(c.stderr, []analyze.FileError{e}, c.stderr.options)
		}
	}
}

// remark prints a line that -q silences.
func (c *command) remark(line string) {
	if !c.flags.Quiet {
		c.say(line)
	}
}

func (c *command) printNotices(t *totals) {
	for _, notice := range t.notices {
		if !c.flags.Quiet {
			c.closeWith(notice)
		}
	}
}

// closeWith prints one of the lines that end a run. They are for people, so they are wrapped in a log too.
func (c *command) closeWith(line string) {
	c.sayWithin(min(cmp.Or(c.stderr.options.Width, longestLine), longestLine), line)
}

func (c *command) say(line string) { c.sayWithin(c.stderr.options.Width, line) }

func (c *command) sayWithin(width int, line string) {
	fmt.Fprintln(c.stderr, report.Wrap("tagfix: "+report.Escape(line), width, 0, len("tagfix: ")))
}

// fileErrors lists each error that err joins, once. File is empty for one that names no file.
func fileErrors(err error) []analyze.FileError {
	if err == nil {
		return nil
	}
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		return ordered.Distinct(ordered.Collect(joined.Unwrap(), fileErrors))
	}
	if e, ok := errors.AsType[analyze.FileError](err); ok {
		return []analyze.FileError{e}
	}
	if e, ok := errors.AsType[*syntax.Error](err); ok {
		return []analyze.FileError{{
			File: filepath.ToSlash(e.Path), Line: e.Line, Column: e.Column, SourceLine: e.SourceLine, Message: e.Message,
		}}
	}
	return []analyze.FileError{{Message: err.Error()}}
}
