package main

import (
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/tagfix/tagfix/analyze"
	"github.com/tagfix/tagfix/internal/config"
)

// configFile returns the name of the project's config, or "" if it has none.
func (c *command) configFile(p project) string {
	if c.flags.Config == "" && config.Exists(p.root) {
		return c.relative(filepath.Join(p.root, config.FileName))
	}
	return c.flags.Config
}

// settings returns the project's config with the flags laid over it.
func (c *command) settings(p project) (s config.Config, err error) {
	if file := c.configFile(p); file != "" {
		if s, err = config.Load(file, ruleNames()); err != nil {
			return s, err
		}
	}
	c.flags.override(&s)
	if c.flags.Exclude != nil {
		s.Exclude = nil
		for _, glob := range c.flags.Exclude {
			s.Exclude = append(s.Exclude, rebaseGlob(glob, c.dir, p.root)...)
		}
	}
	if len(s.Require) == 0 {
		if file := config.FindTFLint(p.commonDir(), p.root); file != "" {
			s.Require, err = config.LoadTFLint(c.relative(file))
		}
	}
	return s, err
}

func (f *flags) override(s *config.Config) {
	// A flag also beats the config's opposite of it.
	s.Narrow = s.Narrow && !f.IgnoreAllTags
	s.IgnoreAllTags = s.IgnoreAllTags && !f.Narrow
	s.Disable = slices.DeleteFunc(s.Disable, func(rule string) bool { return slices.Contains(f.Only, rule) })

	replace(f, "source", &s.Sources, f.Sources)
	replace(f, "label-source", &s.LabelSources, f.LabelSources)
	replace(f, "no-hoist", &s.NoHoist, f.NoHoist)
	replace(f, "allow-replace", &s.AllowReplace, f.AllowReplace)
	replace(f, "ignore-key", &s.IgnoreKeys, convertAll(f.IgnoreKeys, func(key string) config.IgnoreKey { return config.IgnoreKey{Key: key} }))
	replace(f, "policy", &s.Policies, f.Policies)
	replace(f, "ignore-all-tags", &s.IgnoreAllTags, f.IgnoreAllTags)
	replace(f, "narrow", &s.Narrow, f.Narrow)
	replace(f, "only", &s.Only, f.Only)
	replace(f, "disable", &s.Disable, f.Disable)
	if !f.Verbose { // notes would not be shown, and there can be thousands
		s.Disable = append(slices.Clip(s.Disable), string(analyze.Unknown))
	}
	replace(f, "skip", &s.Skip, f.Skip)
	replace(f, "baseline", &s.Baseline, f.Baseline)
	replace(f, "var-file", &s.VarFiles, f.VarFiles)
	replace(f, "partition", &s.Partition, f.Partition)
	replace(f, "schema", &s.Schemas, f.Schemas)

	if s.Tags == nil {
		s.Tags = map[string]string{}
	}
	maps.Copy(s.Tags, f.tags)
	for _, r := range f.required {
		s.Require = slices.DeleteFunc(s.Require, func(old config.Requirement) bool { return old.Key == r.Key })
		s.Require = append(s.Require, r)
	}
}

func replace[T any](f *flags, name string, setting *T, value T) {
	if f.set.Changed(name) {
		*setting = value
	}
}

func (c *command) options(p project, s config.Config) analyze.Options {
	rule := func(name string) analyze.Rule { return analyze.Rule(name) }
	o := analyze.Options{
		Dir:     c.dir,
		Root:    p.root,
		Paths:   convertAll(p.targets, func(t target) string { return t.path }),
		Text:    c.text,
		Exclude: s.Exclude,
		Skip:    s.Skip,
		Only:    convertAll(s.Only, rule),
		Disable: convertAll(s.Disable, rule),

		Sources:           s.Sources,
		LabelSources:      s.LabelSources,
		Tags:              s.Tags,
		ModuleInputs:      convertAll(s.Modules, func(m config.Module) analyze.ModuleInput { return analyze.ModuleInput(m) }),
		NoHoist:           s.NoHoist,
		CreateDefaultTags: s.CreateDefaultTags,
		SourceWins:        s.SourceWins,
		Follow:            s.Follow,
		AllowReplace:      s.AllowReplace,
		Partition:         s.Partition,
		ISOUntaggable:     s.ISOUntaggable,
		ISOTaggable:       s.ISOTaggable,
		Schemas:           s.Schemas,

		IgnoreKeys:       convertAll(s.IgnoreKeys, func(k config.IgnoreKey) analyze.IgnoreKey { return analyze.IgnoreKey(k) }),
		IgnoreAllTags:    s.IgnoreAllTags,
		IgnoreInProvider: s.IgnoreInProvider,
		Narrow:           s.Narrow,
		Policies:         s.Policies,

		Require:        convertAll(s.Require, func(r config.Requirement) analyze.Requirement { return analyze.Requirement(r) }),
		VarFiles:       s.VarFiles,
		Environ:        os.Environ(),
		CloudFormation: c.flags.CloudFormation,

		Progress: func(done, total int) { c.progress.Set("reading modules", done, total) },
	}
	if c.flags.Config == "" {
		o.Subproject = config.FileName
	}
	return o
}

func (c *command) onlyProjectOptions() (analyze.Options, error) {
	p, err := c.onlyProject()
	if err != nil {
		return analyze.Options{}, err
	}
	s, err := c.settings(p)
	if err != nil {
		return analyze.Options{}, err
	}
	return c.options(p, s), nil
}
