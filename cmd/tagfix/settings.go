package main

import (
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/tagfix/tagfix/analyze"
	"github.com/tagfix/tagfix/internal/cli/config"
	"github.com/tagfix/tagfix/internal/cli/usage"
	"github.com/tagfix/tagfix/internal/glob"
	"github.com/tagfix/tagfix/internal/ordered"
)

// configFile returns the name of the project's config, or "" if it has none.
func (c *command) configFile(p project) string {
	if c.flags.Config == "" && config.Exists(p.root) {
		return c.relative(filepath.Join(p.root, config.FileName))
	}
	return c.flags.Config
}

// settings returns the project's config with the flags laid over it, ready for package analyze.
func (c *command) settings(p project) (s config.Config, err error) {
	if file := c.configFile(p); file != "" {
		s, err = config.Load(file)
		if err != nil {
			return s, err
		}
	}
	s, err = c.flags.layOver(s)
	if err != nil {
		return s, err
	}
	// A config may hold these for the runs that pass --policy.
	if given := c.flags.Settings; len(s.Policies) == 0 && (given.PolicyAudit || len(given.PolicyScopes) > 0) {
		return s, errors.New("--policy-scope and --policy-audit choose among Azure policies, and none are named; add --policy")
	}
	// On the command line these start from the working directory, but in the config from the root.
	if globs := c.flags.Settings.Exclude; globs != nil {
		s.Exclude = ordered.Map(globs, c.absoluteGlob)
	}

	// With no requirement of its own, the project has tflint's.
	if len(s.Require) == 0 {
		if file := config.FindTFLint(p.commonDir(), p.root); file != "" {
			s.Require, err = config.LoadTFLint(c.relative(file))
		}
	}
	if !c.flags.Verbose { // notes would not be shown, and there can be thousands
		s.Disable = append(s.Disable, analyze.Unknown)
	}
	s.ByValue = c.flags.forPeople()
	s.OperationsOnly = c.flags.operationsOnly()
	s.Options = c.flags.withoutOtherChanges(s.Options)
	if c.flags.Config == "" {
		s.Subproject = config.FileName
	}

	s.Dir = c.dir
	s.Root = p.root
	s.Text = c.text
	s.Environ = os.Environ()
	s.Paths = ordered.Map(p.targets, func(t target) string { return t.path })
	s.Progress = func(done, total int) { c.progress.Set("reading modules", done, total) }
	return s, err
}

// layOver parses the command line again, this time onto s, so that each flag that is given beats its config key.
func (f *flags) layOver(s config.Config) (config.Config, error) {
	// A flag also beats the config's opposite of it.
	s.Narrow = s.Narrow && !f.Settings.IgnoreAllTags
	s.IgnoreAllTags = s.IgnoreAllTags && !f.Settings.Narrow
	s.Disable = slices.DeleteFunc(s.Disable, func(rule analyze.Rule) bool { return slices.Contains(f.Settings.Only, rule) })

	values, err := usage.Parse(f.args, s)
	if err != nil {
		return s, err
	}
	// A later path block beats an earlier one, so the flags' operations come last as well.
	if given := f.Settings; len(s.ByPath) > 0 {
		values.Settings.ByPath = append(s.ByPath, analyze.PathOptions{
			RenameKeys: given.RenameKeys, SetValues: given.SetValues, SetExpressions: given.SetExpressions,
			ReplaceValues: given.ReplaceValues, RemoveKeys: given.RemoveKeys,
		})
	}
	return values.Settings, nil
}

// withoutOtherChanges drops the changes that the config asks for, where the flags say exactly what is to be edited.
func (f *flags) withoutOtherChanges(o analyze.Options) analyze.Options {
	given := f.Settings
	changesNamedBlocks := o.OperationsOnly && len(o.At) > 0
	if !given.DefaultTagsOnly && !changesNamedBlocks {
		return o
	}
	o.RenameKeys = given.RenameKeys
	o.SetValues = given.SetValues
	o.SetExpressions = given.SetExpressions
	o.ReplaceValues = given.ReplaceValues
	o.RemoveKeys = given.RemoveKeys
	o.Dedupe = given.Dedupe
	if changesNamedBlocks {
		o.Tags = given.Tags
		o.TagExpressions = given.TagExpressions
	}
	for n, path := range o.ByPath {
		o.ByPath[n] = analyze.PathOptions{Glob: path.Glob, Require: path.Require, Environments: path.Environments}
		if !changesNamedBlocks {
			o.ByPath[n].Tags = path.Tags
			o.ByPath[n].TagExpressions = path.TagExpressions
		}
	}
	return o
}

func (c *command) onlyProjectOptions() (analyze.Options, error) {
	p, err := c.onlyProject()
	if err != nil {
		return analyze.Options{}, err
	}
	s, err := c.settings(p)
	return s.Options, err
}

// absoluteGlob ties a glob of paths to the working directory, unless it matches at any depth.
func (c *command) absoluteGlob(pattern string) string {
	if filepath.IsAbs(pattern) || glob.AtAnyDepth(pattern) {
		return pattern
	}
	return glob.Escape(filepath.ToSlash(c.dir)) + "/" + pattern
}
