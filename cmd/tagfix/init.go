package main

import (
	"fmt"
	"path/filepath"

	"github.com/tagfix/tagfix/analyze"
	"github.com/tagfix/tagfix/internal/config"
	"github.com/tagfix/tagfix/internal/report"
)

// initProject writes the config at the project's root: anywhere lower, it would cut modules off from their callers.
func (c *command) initProject() (int, error) {
	p, err := c.onlyProject()
	if err != nil {
		return exitTrouble, err
	}
	name := c.relative(filepath.Join(p.root, config.FileName))
	if config.Exists(p.root) {
		return exitTrouble, fmt.Errorf("%s already exists; edit it, or remove it and run --init again", name)
	}
	p.targets = []target{c.everythingBelow(p.root)}
	s, err := c.settings(p)
	if err != nil {
		return exitTrouble, err
	}
	found, err := analyze.Survey(c.options(p, s))
	if err != nil {
		return exitTrouble, err
	}
	starter := config.Starter{
		Sources: found.Sources, LabelSources: found.LabelSources,
		Resources: found.Resources, Following: found.Following,
		IgnoredKeys: found.IgnoredKeys, CommonKeys: found.CommonKeys,
		TFLint: s.Require, // --init takes no --require, and there is no config
	}
	if err := starter.Create(name); err != nil {
		return exitTrouble, err
	}
	c.progress.Stop()
	c.printErrors(found.Errors)
	c.remark(fmt.Sprintf(`wrote %s from a survey of %s; read it, then run "tagfix" to see the diff`, name, report.Plural(found.Resources, "taggable resource")))
	if len(found.Errors) > 0 {
		return exitTrouble, nil
	}
	return exitClean, nil
}
