package verify

import (
	"maps"
	"slices"

	"github.com/tagfix/tagfix/internal/fix/edit"
	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/terraform/module"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// mostGuilty bounds the work. Once so many of a failure's suspects are withdrawn for one reason, the rest go untried.
// It does not count the innocent, which a second run no longer has, so that run stops at the same suspect.
const mostGuilty = 24

// An inquiry is the search for the causes of one failure.
type inquiry struct {
	failure
	waiting []*edit.Proposal // the suspects that are not judged yet, in the order in which they are let in
	batch   int              // how many of them to try at once
	guilty  int
}

func (q *inquiry) nextBatch() []*edit.Proposal { return q.waiting[:min(q.batch, len(q.waiting))] }

// verdicts holds the inquiry in which each suspect was found guilty.
type verdicts map[*edit.Proposal]*inquiry

// blame withdraws as few proposals as it can, so that none of the failures is left.
//
// All suspects are set aside, and let in again: the unlikely, then the most valuable first. One that brings a failure back is withdrawn.
// They come in batches that grow while nothing fails, and suspects of different failures share a comparison.
func blame(plan *edit.Plan, failures []failure) {
	open := inquiries(plan, failures)
	out := map[*edit.Proposal]bool{}
	for _, q := range open {
		for _, p := range q.waiting {
			out[p] = true
		}
	}
	if !slices.ContainsFunc(open, func(q *inquiry) bool { return len(q.waiting) > 1 }) {
		for _, q := range open {
			q.withdrawRest(plan) // a lone suspect needs no trial
		}
		return
	}
	for len(open) > 0 {
		tried := nextToTry(open)
		included := slices.DeleteFunc(plan.Fixes(), func(p *edit.Proposal) bool { return out[p] && !tried[p] })
		cleared, guilty := judge(open, tried, trial(plan, included, open))
		for p := range cleared {
			out[p] = false
		}
		for p, q := range guilty {
			plan.Withdraw(p, q.blocker)
		}
		for _, q := range open {
			q.advance(cleared, guilty)
			if q.guilty >= mostGuilty {
				q.withdrawRest(plan)
			}
		}
		open = slices.DeleteFunc(open, func(q *inquiry) bool { return len(q.waiting) == 0 })
	}
}

// inquiries opens one for each failure. The suspects that are unlikely go first, and in one batch.
// All inquiries keep theirs in one order, so that some batch can always be tried.
func inquiries(plan *edit.Plan, failures []failure) (open []*inquiry) {
	for _, f := range failures {
		open = append(open, &inquiry{failure: f, waiting: slices.SortedFunc(slices.Values(suspects(plan, f)), edit.ByValue)})
	}
	likely := likelyCauses(open)
	isLikely := func(p *edit.Proposal) bool { return likely[p] }
	for _, q := range open {
		unlikely := ordered.Without(q.waiting, isLikely)
		q.waiting = append(unlikely, ordered.Filter(q.waiting, isLikely)...)
		q.batch = max(1, len(unlikely))
	}
	return open
}

// likelyCauses guesses at the guilty. One bad edit tends to bring many failures, and the one with the fewest suspects lies closest to it.
func likelyCauses(open []*inquiry) map[*edit.Proposal]bool {
	likely := map[*edit.Proposal]bool{}
	byFewest := func(a, b *inquiry) int { return len(a.waiting) - len(b.waiting) }
	for _, q := range slices.SortedStableFunc(slices.Values(open), byFewest) {
		if slices.ContainsFunc(q.waiting, func(p *edit.Proposal) bool { return likely[p] }) {
			continue
		}
		for _, p := range q.waiting {
			likely[p] = true
		}
	}
	return likely
}

// trial returns the failures that some edits bring. It looks only where those of the open inquiries were found,
// since the plan that comes of it is compared in full anyway.
func trial(plan *edit.Plan, proposals []*edit.Proposal, open []*inquiry) map[failureID]bool {
	c := newComparison(plan)
	c.triedIn = map[string][]spot{}
	for _, q := range open {
		c.triedIn[q.id.entry] = append(c.triedIn[q.id.entry], spot{q.id.instance, q.foundIn})
	}

	// An edit matters only in the modules that those entry modules call.
	below := map[*module.Module]bool{}
	for dir := range c.triedIn {
		for _, m := range c.before.Module(dir).WithCalled() {
			below[m] = true
		}
	}
	c.run(plan.EditsOf(ordered.Filter(proposals, func(p *edit.Proposal) bool { return below[p.At().Module] })))
	return c.seen
}

// A spot is a block in one module instance, or with the zero reference all of the instance.
type spot struct {
	instance string
	block    syntax.Ref
}

// turnTo starts on a block, which may be nil, and reports whether it is to be judged. Outside a trial each is.
func (c *comparison) turnTo(p pair, d *module.Decl) bool {
	c.current = syntax.Ref{}
	if d != nil {
		c.current = d.Ref
	}
	isHere := func(s spot) bool {
		return s == spot{p.before.Address, c.current} || s == spot{instance: p.before.Address}
	}
	return c.triedIn == nil || slices.ContainsFunc(c.triedIn[p.before.Entry().Dir], isHere)
}

// nextToTry returns the suspects that are in the next batch of every inquiry that holds them.
func nextToTry(open []*inquiry) map[*edit.Proposal]bool {
	next := map[*edit.Proposal]bool{}
	for _, q := range open {
		for _, p := range q.nextBatch() {
			next[p] = true
		}
	}
	for _, q := range open {
		for _, later := range q.waiting[len(q.nextBatch()):] {
			delete(next, later)
		}
	}
	return next
}

// judge reads the result of a trial. Where several suspects bring a failure back together, they wait for a smaller batch.
func judge(open []*inquiry, tried map[*edit.Proposal]bool, failed map[failureID]bool) (cleared map[*edit.Proposal]bool, guilty verdicts) {
	cleared = maps.Clone(tried)
	guilty = verdicts{}
	for _, q := range open {
		if !failed[q.id] {
			continue
		}
		own := ordered.Filter(q.waiting, func(p *edit.Proposal) bool { return tried[p] })
		for _, p := range own {
			delete(cleared, p)
		}
		if len(own) == 1 && guilty[own[0]] == nil {
			guilty[own[0]] = q
		}
		q.batch = max(1, len(own)/2)
	}
	return cleared, guilty
}

// advance drops the suspects that have been judged.
func (q *inquiry) advance(cleared map[*edit.Proposal]bool, guilty verdicts) {
	if ordered.All(q.nextBatch(), func(p *edit.Proposal) bool { return cleared[p] }) {
		q.batch *= 2
	}
	q.waiting = slices.DeleteFunc(q.waiting, func(p *edit.Proposal) bool {
		by := guilty[p]
		if by != nil && *by.blocker == *q.blocker {
			q.guilty++
		}
		return cleared[p] || by != nil
	})
}

func (q *inquiry) withdrawRest(plan *edit.Plan) {
	for _, p := range q.waiting {
		plan.Withdraw(p, q.blocker)
	}
	q.waiting = nil
}
