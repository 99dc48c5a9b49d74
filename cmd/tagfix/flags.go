package main

import (
	"slices"

	"github.com/tagfix/tagfix/internal/config"
	"github.com/tagfix/tagfix/internal/report"
	"github.com/tagfix/tagfix/internal/usage"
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
	f.Check = f.Check || f.Format != "text"
	if !f.Write && !f.List && !f.Check {
		f.Diff = true
	}
	return f, nil
}

func (f *flags) readsStdin() bool { return slices.Contains(f.Paths, "-") }

func (f *flags) reportOptions() report.Options {
	return report.Options{Verbose: f.Verbose, Quiet: f.Quiet, Strict: f.Strict}
}
