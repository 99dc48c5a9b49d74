// Package verify checks a plan by its result. It makes the edits in memory, loads the code again, and compares
// before and after in every module instance, for each variable file that can apply:
//
//  1. Each resource's final tags differ only as asked (tags.go).
//  2. No validation, precondition or postcondition turns false (conditions.go).
//  3. No other argument changes its known value, or stops being known (arguments.go).
//  4. Every reference resolves, there is no new cycle, and nothing arrives where Terraform refuses it (references.go).
package verify

import (
	"slices"

	"github.com/tagfix/tagfix/internal/diag"
	"github.com/tagfix/tagfix/internal/edit"
	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/project"
	"github.com/tagfix/tagfix/internal/syntax"
)

// Check withdraws from a plan the edits that fail. If none does, it returns what the edits of the findings do to tags.
// Where those are only a part of the plan, the part is checked too, since it will stand without the rest.
func Check(plan *edit.Plan, findings []*edit.Finding) Impact {
	written, all := plan.Written(findings)
	if len(written) == 0 {
		return Impact{}
	}
	if !all {
		if blame(plan, compare(plan, plan.EditsOf(plan.Fixes())).failures); plan.Stale() {
			return Impact{}
		}
	}
	c := compare(plan, written)
	if all {
		blame(plan, c.failures)
		return c.impact
	}
	for _, f := range c.failures {
		for _, p := range suspects(plan, f) {
			plan.Withdraw(p, f.blocker)
		}
	}
	return c.impact
}

// A failure is something that the edits would break.
type failure struct {
	id      failureID
	blocker *diag.Blocker
	blocks  []block // whose edits may be the cause
}

// A failureID is the same in comparisons that differ by an edit which is not the cause.
type failureID struct{ entry, instance, subject string }

// A block is a declaration or local, as diagnostics address it.
type block struct{ dir, address string }

func blockOf(m *project.Module, a *syntax.Attr) block { return block{m.Dir, diag.AtAttr(m, a).Address} }

// suspects returns the proposals that may have caused a failure, or all if it can be traced to none.
func suspects(plan *edit.Plan, f failure) []*edit.Proposal {
	var found []*edit.Proposal
	for _, b := range f.blocks {
		found = append(found, plan.FixesOf(b.dir, b.address)...)
	}
	if len(found) == 0 {
		return plan.Fixes()
	}
	return ordered.Distinct(found)
}

// blame withdraws as few proposals as it can, so that none of the failures is left.
//
// All suspects are set aside, and let in again one by one, the most valuable first. One that brings a failure
// back is withdrawn. Suspects of different failures are tried in the same comparison.
func blame(plan *edit.Plan, failures []failure) {
	const mostTrials = 24
	waiting := make([][]*edit.Proposal, len(failures))
	out := map[*edit.Proposal]bool{}
	for n, f := range failures {
		waiting[n] = slices.SortedFunc(slices.Values(suspects(plan, f)), edit.ByValue)
		for _, p := range waiting[n] {
			out[p] = true
		}
	}
	for trial := 0; slices.ContainsFunc(waiting, func(list []*edit.Proposal) bool { return len(list) > 0 }); trial++ {
		tried := nextToTry(waiting)
		back := func(failureID) bool { return true }
		if onlySuspects := trial == 0 && !slices.ContainsFunc(waiting, several); !onlySuspects && trial < mostTrials {
			included := slices.DeleteFunc(plan.Fixes(), func(p *edit.Proposal) bool { return out[p] && !tried[p] })
			back = compare(plan, plan.EditsOf(included)).failed
		}
		for p := range tried {
			out[p] = false
		}
		for n, f := range failures {
			if len(waiting[n]) == 0 || !tried[waiting[n][0]] {
				continue
			}
			if back(f.id) {
				out[waiting[n][0]] = true
				plan.Withdraw(waiting[n][0], f.blocker)
			}
			waiting[n] = waiting[n][1:]
		}
	}
}

func several(suspects []*edit.Proposal) bool { return len(suspects) > 1 }

// nextToTry returns the suspects that are first in every list that holds them.
func nextToTry(waiting [][]*edit.Proposal) map[*edit.Proposal]bool {
	next := map[*edit.Proposal]bool{}
	for _, list := range waiting {
		if len(list) > 0 {
			next[list[0]] = true
		}
	}
	for _, list := range waiting {
		for _, later := range list[min(1, len(list)):] {
			delete(next, later)
		}
	}
	return next
}
