package main

import (
	"errors"
	"fmt"
	"slices"

	"github.com/tagfix/tagfix/internal/cli/config"
	"github.com/tagfix/tagfix/internal/cli/report"
	"github.com/tagfix/tagfix/internal/cli/usage"
	"github.com/tagfix/tagfix/internal/ordered"
)

// flags is a command line that has been checked. Its Settings are those of the
// flags alone; command.settings has those that hold for a project.
type flags struct {
	usage.Values
	args []string
}

func parseFlags(args []string) (*flags, error) {
	values, err := usage.Parse(args, config.Config{})
	if err != nil {
		return nil, err
	}
	f := &flags{Values: *values, args: args}
	if f.Help || f.Version {
		return f, nil
	}
	if err := f.checkConflicts(); err != nil {
		return nil, err
	}
	f.Check = f.Check || f.Summary || f.Format != "text"
	if !f.Write && !f.List && !f.Check && !f.Impact {
		f.Diff = true
	}
	return f, nil
}

// onChange reports whether git says what is new.
func (f *flags) onChange() bool { return f.Settings.Staged || f.Settings.Since != "" }

// forPeople reports whether the format is a page or a comment.
func (f *flags) forPeople() bool { return f.Format == "html" || f.Format == "markdown" }

func (f *flags) readsStdin() bool { return slices.Contains(f.Paths, "-") }

// operationsOnly reports whether the flags ask for a change to the tags that are written, and for nothing more.
func (f *flags) operationsOnly() bool {
	anyGiven := func(names ...string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return slices.Contains(f.Given, name) })
	}
	operates := anyGiven(operationFlags()...)
	adds := anyGiven("tag", "tag-expr")
	if anyGiven("at") {
		return (operates || adds) && !anyGiven("only")
	}
	return operates && !adds && !anyGiven("only")
}

func operationFlags() []string {
	return []string{"rename-key", "set-value", "set-expr", "replace-value", "remove-key", "add-map", "drop-map", "dedupe"}
}

func (f *flags) reportOptions() report.Options {
	return report.Options{Verbose: f.Verbose, Quiet: f.Quiet, Strict: f.Strict}
}

// checkConflicts refuses flags that contradict each other, or that would be silently ignored.
func (f *flags) checkConflicts() error {
	// "--format text" only spells out the default.
	given := ordered.Without(f.Given, func(name string) bool { return name == "format" && f.Format == "text" })
	const oneResult, inTurn = "each wants standard output", "run them one after the other"
	const asItStands = "it shows the code as it stands"
	for _, c := range []struct {
		flag   string
		others []string
		why    string
	}{
		{"diff", []string{"list", "check", "format"}, oneResult},
		{"list", []string{"check", "format"}, oneResult},
		{"impact", []string{"diff", "list", "check"}, oneResult},
		{"summary", []string{"diff", "list", "impact"}, oneResult},
		{"staged", []string{"since"}, "each says what to compare with"},
		{"write-baseline", []string{"staged", "since"}, "a baseline holds all findings"},
		{"write-baseline", []string{"write", "diff", "list", "check", "impact", "summary", "format", "explain", "verify-plan"}, inTurn},
		{"verbose", []string{"quiet"}, "choose one"},
		{"narrow", []string{"ignore-all-tags"}, "one undoes the other"},
		{"explain", []string{"write", "diff", "list", "check", "impact", "summary", "baseline", "staged", "since", "verify-plan"}, inTurn},
		{"inventory", []string{"write", "diff", "list", "check", "impact", "summary", "write-baseline", "explain", "verify-plan"}, inTurn},
		{"inventory", []string{"baseline", "staged", "since", "strict", "fail-on-unknown"}, "an inventory has no findings"},
		{"inventory", append(operationFlags(), "tag", "tag-expr"), asItStands},
		{"verify-plan", []string{"write", "diff", "list", "impact", "summary", "baseline", "staged", "since"}, inTurn},
	} {
		for _, other := range c.others {
			if slices.Contains(given, c.flag) && slices.Contains(given, other) {
				return fmt.Errorf("--%s and --%s cannot be combined: %s", c.flag, other, c.why)
			}
		}
	}
	for _, name := range given {
		if f.Init && !slices.Contains([]string{"init", "exclude", "skip", "verbose", "quiet", "color"}, name) {
			return fmt.Errorf("--init and --%s cannot be combined: run --init first, then edit the file that it writes", name)
		}
	}
	for _, rule := range f.Settings.Only {
		if slices.Contains(f.Settings.Disable, rule) {
			return fmt.Errorf("--only and --disable both name %s", rule)
		}
	}
	for _, job := range []string{"explain", "impact", "summary"} {
		if slices.Contains(given, job) && f.Format != "text" && f.Format != "json" {
			return fmt.Errorf("--%s prints text or json, not %s", job, f.Format)
		}
	}
	if f.Inventory && !slices.Contains([]string{"text", "csv", "json", "html"}, f.Format) {
		return fmt.Errorf("--inventory prints text, csv, json or html, not %s", f.Format)
	}
	if f.Format == "csv" && !f.Inventory {
		return errors.New("only an inventory can be printed as csv; add --inventory")
	}
	if f.readsStdin() {
		return f.checkStdinConflicts()
	}
	return nil
}

func (f *flags) checkStdinConflicts() error {
	switch {
	case len(f.Paths) > 1:
		return errors.New("- (standard input) cannot be combined with other paths")
	case f.Init || f.VerifyPlan != "":
		return errors.New("- (standard input) cannot be combined with --init or --verify-plan")
	case f.onChange() || f.WriteBaseline:
		return errors.New("- (standard input) cannot be combined with --staged, --since or --write-baseline")
	case f.Write && (f.Diff || f.List || f.Check || f.Impact || f.Summary || f.Format != "text"):
		return errors.New("-w prints the rewritten standard input, so it cannot also print a diff, names or a report")
	}
	return nil
}
