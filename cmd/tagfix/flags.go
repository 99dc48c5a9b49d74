package main

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/tagfix/tagfix/analyze"
	"github.com/tagfix/tagfix/internal/config"
	"github.com/tagfix/tagfix/internal/report"
	"github.com/tagfix/tagfix/internal/spell"
	"github.com/tagfix/tagfix/internal/usage"
)

// flags is a command line that has been checked.
type flags struct {
	usage.Values
	paths    []string
	tags     map[string]string
	required []config.Requirement

	groups []usage.Group
	set    *pflag.FlagSet
}

func ruleNames() []string {
	return convertAll(analyze.Rules(), func(r analyze.Rule) string { return string(r) })
}

func parseFlags(args []string) (*flags, error) {
	f := &flags{
		Values: usage.Values{Format: "text", Color: "auto"},
		set:    pflag.NewFlagSet("tagfix", pflag.ContinueOnError),
	}
	f.set.SetOutput(io.Discard)
	f.groups = usage.Groups(&f.Values, ruleNames())
	for _, g := range f.groups {
		for _, flag := range g.Flags {
			flag.Register(f.set)
		}
	}
	if err := f.set.Parse(args); err != nil {
		return nil, f.suggestFlag(err, args)
	}
	if f.Help || f.Version {
		return f, nil
	}
	if f.paths = f.set.Args(); len(f.paths) == 0 {
		f.paths = []string{"./..."}
	}
	f.Only, f.Disable = splitCommas(f.Only...), splitCommas(f.Disable...)
	for _, step := range []func() error{f.checkValues, f.parseTags, f.parseRequired, f.checkConflicts} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	f.Check = f.Check || f.Format != "text"
	f.Diff = f.Diff || !f.Write && !f.List && !f.Check
	return f, nil
}

func (f *flags) readsStdin() bool { return slices.Contains(f.paths, "-") }

func (f *flags) reportOptions() report.Options {
	return report.Options{Verbose: f.Verbose, Quiet: f.Quiet, Strict: f.Strict}
}

func (f *flags) suggestFlag(err error, args []string) error {
	unknown, ok := errors.AsType[*pflag.NotExistError](err)
	if !ok {
		return err
	}
	typed := "--" + unknown.GetSpecifiedName()
	if rest := unknown.GetSpecifiedShortnames(); rest != "" {
		// Terraform's long flags take one dash, so "-var-file" is a likely slip.
		typed = "-" + rest
		if i := slices.IndexFunc(args, func(arg string) bool {
			return strings.HasPrefix(arg, "-") && !strings.HasPrefix(arg, "--") && strings.HasSuffix(arg, rest)
		}); i >= 0 {
			typed, _, _ = strings.Cut(args[i], "=")
		}
	}
	var names []string
	f.set.VisitAll(func(flag *pflag.Flag) { names = append(names, flag.Name) })
	if near := spell.Nearest(strings.TrimLeft(typed, "-"), names); near != "" {
		return fmt.Errorf("unknown flag %s; did you mean --%s?", typed, near)
	}
	return fmt.Errorf("unknown flag %s", typed)
}

func (f *flags) checkValues() error {
	for _, g := range f.groups {
		for _, flag := range g.Flags {
			if flag.Arg == "" || !f.set.Changed(flag.Name) {
				continue
			}
			given := f.set.Lookup(flag.Name).Value
			values := []string{given.String()}
			if list, ok := given.(pflag.SliceValue); ok {
				values = list.GetSlice()
			}
			for _, value := range values {
				// An unset shell variable must not pass for a choice.
				if strings.TrimSpace(value) == "" {
					return fmt.Errorf("--%s has a blank value; it takes %s", flag.Name, flag.Arg)
				}
				if flag.Choices != nil && !slices.Contains(flag.Choices, value) {
					return fmt.Errorf("--%s: unknown value %q; %s", flag.Name, value, spell.Hint(value, flag.Choices))
				}
			}
		}
	}
	if slices.Contains(f.paths, "") {
		return errors.New("a path is empty; use . for this module, or ./... for everything below")
	}
	return nil
}

func (f *flags) parseTags() error {
	f.tags = map[string]string{}
	for _, arg := range f.Tags {
		key, value, ok := strings.Cut(arg, "=")
		if !ok || strings.TrimSpace(key) == "" {
			return fmt.Errorf("--tag %q is not KEY=VALUE, such as Owner=platform", arg)
		}
		if earlier, ok := f.tags[key]; ok && earlier != value {
			return fmt.Errorf("--tag gives %q two values; keep one", key)
		}
		f.tags[key] = value
	}
	return nil
}

func (f *flags) parseRequired() error {
	for _, arg := range f.Require {
		key, values, limited := strings.Cut(arg, "=")
		r := config.Requirement{Key: key}
		if limited {
			r.OneOf = splitCommas(values)
		}
		if strings.TrimSpace(key) == "" || slices.Contains(r.OneOf, "") {
			return fmt.Errorf("--require %q is not KEY or KEY=A,B, such as Stage=prod,test", arg)
		}
		// This is nearly always a list of keys, which would be reported missing on every resource.
		if strings.Contains(key, ",") {
			return fmt.Errorf("--require %q takes one key; repeat the flag, or name a key that holds a comma in %s", arg, config.FileName)
		}
		if i := slices.IndexFunc(f.required, func(earlier config.Requirement) bool { return earlier.Key == key }); i < 0 {
			f.required = append(f.required, r)
		} else if !slices.Equal(f.required[i].OneOf, r.OneOf) {
			return fmt.Errorf("--require names %q twice; list its values once, as KEY=A,B", key)
		}
	}
	return nil
}

func splitCommas(lists ...string) []string {
	var items []string
	for _, list := range lists {
		for item := range strings.SplitSeq(list, ",") {
			items = append(items, strings.TrimSpace(item))
		}
	}
	return items
}
