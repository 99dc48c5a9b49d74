package rules

import (
	"slices"

	"github.com/tagfix/tagfix/internal/fix/baseline"
	"github.com/tagfix/tagfix/internal/fix/edit"
	"github.com/tagfix/tagfix/internal/fix/verify"
	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/tags/diag"
	"github.com/tagfix/tagfix/internal/tags/reach"
	"github.com/tagfix/tagfix/internal/terraform/module"
)

// An Outcome is a plan that has passed the check, with its issues and the table that their edits lead to.
type Outcome struct {
	Pass    *Pass
	Result  *verify.Result
	Issues  []*edit.Issue
	Notices []string
	Known   int // how many findings a baseline has kept out
}

// Run proposes edits until they pass the check, and reports on the result.
func Run(before *reach.Reach) Outcome { return settle(suite(), edit.NewPlan(before, nil), nil) }

// Draft proposes edits without checking them, and reports on the code as it stands. Its edits must not be written.
func Draft(before *reach.Reach) Outcome {
	p := propose(suite(), edit.NewPlan(before, nil), nil)
	return report(suite(), p, p.Plan.Issues(), verify.Unedited(p.Plan), nil)
}

// Sift returns what a baseline lacks of an outcome. Those findings are planned anew, so that no shared edit fixes the others.
// ofRevision says that the baseline has the [Debts] of an older table.
func (all Outcome) Sift(known *baseline.Baseline, ofRevision bool) Outcome {
	before := all.Pass.Plan.Before()
	var debts []baseline.Entry
	if ofRevision {
		debts = withoutBroken(before.Table, Debts(before))
	}
	sieve := known.Sieve(before.Table, all.Issues, debts)
	if !sieve.Any() {
		return Outcome{Pass: all.Pass, Result: verify.Unedited(all.Pass.Plan), Notices: all.Notices, Known: sieve.Known}
	}
	fresh := settle(suite(), edit.NewPlan(before, sieve), sieve)
	fresh.Issues = judgeNewRows(fresh)
	fresh.Known = sieve.Known
	return fresh
}

// settle plans again for as long as the check withdraws an edit, or the result shows that one was held back for nothing.
// sieve may be nil.
func settle(checks []*Check, plan *edit.Plan, sieve *baseline.Sieve) Outcome {
	for {
		p := propose(checks, plan, sieve)
		issues := sieve.New(p.Plan.Issues())
		result := verify.Check(p.Plan, issues)
		if result != nil && !release(checks, p.Plan, result) {
			return report(checks, p, issues, result, sieve)
		}
		plan = p.Plan.Retry()
	}
}

// propose runs the checks that make edits, until none is for what is old, and the modules that share a file agree on its edits.
func propose(checks []*Check, plan *edit.Plan, sieve *baseline.Sieve) *Pass {
	for {
		p := newPass(plan)
		p.run(checks...)
		sieve.Withdraw(plan)
		plan.WithdrawDisagreements()
		if !plan.Stale() {
			return p
		}
		plan = plan.Retry()
	}
}

// release looks at what a second run would do. It lifts the holds on those edits, and reports whether there were any.
func release(checks []*Check, plan *edit.Plan, result *verify.Result) bool {
	held := plan.MayRelease()
	if result.After == result.Before || len(held) == 0 {
		return false
	}

	// The search for written tags is dear, so it keeps to the root modules in which something is held back.
	entries := ordered.Distinct(ordered.Collect(held, func(m *module.Module) []*module.Module { return entriesOf(result.Before, m, nil) }))
	searched := map[string]bool{}
	for _, m := range ordered.Collect(entries, (*module.Module).WithCalled) {
		searched[m.Dir] = true
	}
	limit := &Check{Propose: func(p *Pass) { p.searched = searched }}
	second := propose(append([]*Check{limit}, checks...), edit.NewPlan(reach.New(result.After.Afresh()), plan.Scope()), nil)

	var due []*diag.Diagnostic
	for _, proposal := range second.Plan.Fixes() {
		if d, found := result.Original(new(proposal.At())); found {
			due = append(due, d)
		}
	}
	return plan.Release(due)
}

// report runs the checks that only report, and adds their issues to those of the edits.
func report(checks []*Check, p *Pass, issues []*edit.Issue, result *verify.Result, sieve *baseline.Sieve) Outcome {
	r := newReview(p, result)
	r.issues = issues
	r.complete = sieve == nil && (result.After != result.Before || !slices.ContainsFunc(issues, isFixable))
	for _, c := range checks {
		if c.Report != nil {
			c.Report(r)
		}
	}
	return Outcome{
		Pass: p, Result: result,
		Issues:  append(issues, sieve.New(r.Findings.Issues())...),
		Notices: append(p.Plan.Notices(), r.Findings.Notices()...),
	}
}

func isFixable(issue *edit.Issue) bool { return issue.Fixable }
