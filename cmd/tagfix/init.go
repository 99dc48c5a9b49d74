package main

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"strings"

	"github.com/tagfix/tagfix/analyze"
	"github.com/tagfix/tagfix/internal/cli/config"
	"github.com/tagfix/tagfix/internal/cli/report"
	"github.com/tagfix/tagfix/internal/terraform/module"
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
	found, err := analyze.Survey(s.Options)
	if err != nil {
		return exitTrouble, err
	}

	// --init takes no --require and there is no config, so any requirement is tflint's.
	starter := config.Starter{Conventions: found, TFLint: s.Require}
	s.Exclude = append(s.Exclude, starter.Excluded()...)
	today, err := analyze.Inventory(s.Options)
	if err != nil {
		return exitTrouble, err
	}

	// The config will be committed, and a variable file may not be.
	for _, row := range today.Rows {
		for n, tag := range row.Tags {
			if !module.IsConfiguration(path.Base(tag.File)) {
				row.Tags[n].Sensitive = true
			}
		}
	}
	var inventory strings.Builder
	err = report.WriteInventory(&inventory, "text", &report.Report{Inventory: report.Inventory{Rows: today.Rows}}, report.Options{})
	starter.Inventory = inventory.String()
	err = cmp.Or(err, starter.Create(name))
	if err != nil {
		return exitTrouble, err
	}
	c.progress.Stop()
	c.printErrors(found.Errors)
	surveyed := report.Plural(found.Resources, "taggable resource")
	c.remark(fmt.Sprintf(`wrote %s from a survey of %s; read it, then run "tagfix" to see the diff`, name, surveyed))
	if len(found.Errors) > 0 {
		return exitTrouble, nil
	}
	return exitClean, nil
}
