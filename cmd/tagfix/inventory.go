package main

import (
	"cmp"
	"fmt"

	"github.com/tagfix/tagfix/internal/cli/report"
)

// printInventory exits with 0 whatever the tags are, unless some of the code could not be read.
func (c *command) printInventory(outcomes []*outcome, failure error) (int, error) {
	c.progress.Stop()
	if len(outcomes) == 0 {
		return exitTrouble, failure
	}
	t := c.total(outcomes, failure)
	err := cmp.Or(report.WriteInventory(c.stdout, c.flags.Format, c.wholeReport(t), c.stdout.options), c.flushResult())
	if err != nil && !closedPipe(err) {
		return exitTrouble, err
	}

	c.printErrors(t.errors)
	c.printNotices(t)
	line := report.Plural(len(t.inventory.Rows), "resource") + ", each counted in every call and environment"
	if n := t.inventory.Incomplete(); n > 0 {
		line += fmt.Sprintf("; %d may have more keys than the code shows", n)
	}
	if len(t.errors) > 0 {
		line += "; incomplete after " + report.Plural(len(t.errors), "failure")
	}
	c.remark(line)
	return t.exitCode(c.flags), nil
}
