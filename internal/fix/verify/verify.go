// Package verify checks a plan by its result. It makes the edits in memory, builds the table again, and compares
// before and after in every module instance, for each variable file that can apply:
//
//  1. Each resource's final tags differ only as asked, and its cloud takes them (tags.go).
//  2. No validation, precondition or postcondition turns false (conditions.go, hidden.go).
//  3. No other argument changes its known value, or stops being known (arguments.go, units.go).
//  4. Every reference resolves (references.go), there is no new cycle (cycles.go),
//     and nothing arrives where Terraform refuses it (refusals.go).
package verify

import (
	"github.com/tagfix/tagfix/internal/fix/edit"
	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/tags/diag"
	"github.com/tagfix/tagfix/internal/terraform/module"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// Check returns what the edits of some issues lead to, or nil if they fail.
// It then withdraws at least one edit from the plan, so that planning again comes to an end.
func Check(plan *edit.Plan, issues []*edit.Issue) *Result {
	written, all := plan.Written(issues)
	if len(written) == 0 {
		return Unedited(plan)
	}

	// The whole plan is judged first, so that a run on some files withdraws what a run on all of them would.
	whole := written
	if !all {
		whole = plan.EditsOf(plan.Fixes())
	}
	c := compare(plan, whole)
	if len(c.failures) > 0 {
		blame(plan, c.failures)
	} else if !all {
		// The part that is written will stand without the rest, so it has to pass by itself too.
		c = compare(plan, written)
	}
	if len(c.failures) == 0 {
		c.noteUnseenOperations(issues)
		return c.result
	}

	// Where no single edit is to blame, all that may have a part in a failure go.
	if !plan.Stale() {
		for _, f := range c.failures {
			for _, p := range suspects(plan, f) {
				plan.Withdraw(p, f.blocker)
			}
		}
	}
	return nil
}

// A failure is something that the edits would break.
type failure struct {
	id      failureID
	blocker *diag.Blocker
	blocks  []block    // whose edits may be the cause
	foundIn syntax.Ref // the block that was being judged, if any
}

// A failureID is the same in comparisons that differ by an edit which is not the cause.
type failureID struct{ entry, instance, subject string }

// A block is a declaration or local, as diagnostics address it.
type block struct{ dir, address string }

func blockOf(m *module.Module, a *syntax.Attr) block { return block{m.Dir, diag.AtAttr(m, a).Address} }

// suspects returns the proposals that may have caused a failure, or all if it can be traced to none.
func suspects(plan *edit.Plan, f failure) []*edit.Proposal {
	found := ordered.Collect(f.blocks, func(b block) []*edit.Proposal { return plan.FixesOf(b.dir, b.address) })
	if len(found) == 0 {
		return plan.Fixes()
	}
	return ordered.Distinct(found)
}
