package main

import (
	"fmt"

	"github.com/tagfix/tagfix/analyze"
	"github.com/tagfix/tagfix/internal/report"
)

func (c *command) verifyPlan() (int, error) {
	o, err := c.onlyProjectOptions()
	if err != nil {
		return exitTrouble, err
	}
	tagOnly, findings, err := analyze.VerifyPlan(o, c.flags.VerifyPlan)
	if err != nil {
		return exitTrouble, err
	}
	c.progress.Stop()
	if err := report.Write(c.stdout, c.flags.Format, c.newReport(findings), c.stdout.options); err != nil {
		return exitTrouble, err
	}
	problems := 0
	for _, f := range findings {
		if c.stdout.options.Fails(f) {
			problems++
		}
	}
	changes := report.Plural(tagOnly, "tag-only change")
	code, verdict := exitClean, "the plan changes nothing but tags: "+changes
	if problems > 0 {
		code, verdict = exitFindings, fmt.Sprintf("the plan has %s, and %s", report.Plural(problems, "problem"), changes)
	} else if c.flags.Format == "text" && !c.flags.Quiet {
		// With no problem to print, the verdict is the result.
		fmt.Fprintln(c.stdout, verdict)
		return code, nil
	}
	if err := c.flushResult(); err != nil {
		return exitTrouble, err
	}
	c.remark(verdict)
	return code, nil
}
