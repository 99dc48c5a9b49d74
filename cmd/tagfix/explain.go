package main

import (
	"github.com/tagfix/tagfix/analyze"
	"github.com/tagfix/tagfix/internal/cli/report"
)

func (c *command) explain() (int, error) {
	o, err := c.onlyProjectOptions()
	if err != nil {
		return exitTrouble, err
	}
	found, err := analyze.Explain(o, c.flags.Explain)
	if err != nil {
		return exitTrouble, err
	}
	c.progress.Stop()
	if c.flags.Format == "json" {
		return exitClean, report.WriteExplanationsJSON(c.stdout, found)
	}
	return exitClean, report.WriteExplanations(c.stdout, found, c.stdout.options)
}
