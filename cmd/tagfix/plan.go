package main

import (
	"fmt"
	"strings"

	"github.com/tagfix/tagfix/analyze"
	"github.com/tagfix/tagfix/internal/cli/report"
)

func (c *command) verifyPlan() (int, error) {
	o, err := c.onlyProjectOptions()
	if err != nil {
		return exitTrouble, err
	}
	plan, err := analyze.CheckPlan(o, c.flags.VerifyPlan)
	if err != nil {
		return exitTrouble, err
	}
	c.progress.Stop()
	if err := report.Write(c.stdout, c.flags.Format, c.newReport(plan.Findings), c.stdout.options); err != nil {
		return exitTrouble, err
	}
	for _, h := range plan.Harmless {
		c.remark(h.Address + " shows a harmless change, as imports do: " + h.Reason)
	}
	problems := 0
	for _, f := range plan.Findings {
		if c.stdout.options.Fails(f) {
			problems++
		}
	}
	code := exitClean
	verdict := planVerdict(plan, problems)
	if problems > 0 {
		code = exitFindings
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

func planVerdict(plan analyze.PlanResult, problems int) string {
	changes := report.Plural(plan.TagOnly, "tag-only change")
	found := "the plan has " + report.Plural(problems, "problem")
	switch {
	case plan.KeysOnly:
		return found + " with required keys; its other changes were not judged"
	case problems == 0:
		return "the plan changes nothing but tags: " + changes + stackVerdict(plan.Stack)
	case plan.Stack != nil:
		return found + ", and " + changes + "; do not delete the stack yet"
	}
	return found + ", and " + changes
}

func stackVerdict(stack *analyze.StackGate) string {
	switch {
	case stack == nil:
		return ""
	case len(stack.Undeployed) > 0:
		return "; every resource is imported and retained, so once the plan is applied the stack can be deleted, provided that " +
			report.Escape(strings.Join(stack.Undeployed, " and ")) + " is what is deployed (the output of get-template proves that)"
	}
	return "; every resource is imported and retained, so once the plan is applied the stack can be deleted"
}
