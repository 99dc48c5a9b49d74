package edit

import (
	"bytes"
	"slices"

	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/tags/diag"
	"github.com/tagfix/tagfix/internal/terraform/module"
)

// An edit may be held back for something that another edit of the same run takes away:
// a read of its key, or the tag that fills the last free place. A second run would then make it.
// So such an edit is released, and made in the first. It still has to pass the check.

// MayRelease returns the modules in which the plan holds something back that its own edits may make way for.
func (p *Plan) MayRelease() (modules []*module.Module) {
	if !slices.ContainsFunc(p.proposals, func(proposal *Proposal) bool { return proposal.fix.takesAway() }) {
		return nil
	}
	for _, proposal := range p.proposals {
		d := proposal.diagnostic
		if d.Blocker != nil && !d.Blocker.Lasting && d.Rule != diag.NotRewritten && d.Module != nil {
			modules = append(modules, d.Module)
		}
	}
	return ordered.Distinct(modules)
}

// Release lifts the hold on the fixes for some diagnostics, which a run on the result would make.
// It reports whether that is news, so that it is worth planning again.
func (p *Plan) Release(diagnostics []*diag.Diagnostic) (changed bool) {
	planned := map[id]bool{}
	for _, proposal := range p.Fixes() {
		planned[proposal.id] = true
	}
	if p.verdicts.released == nil {
		p.verdicts.released = map[id]bool{}
	}
	for _, d := range diagnostics {
		if !planned[idOf(d)] && !p.Released(d) && p.Refusal(d) == nil {
			p.verdicts.released[idOf(d)] = true
			changed = true
		}
	}
	return changed
}

// Released reports whether the fix for a diagnostic is to be proposed without asking the guard.
func (p *Plan) Released(d *diag.Diagnostic) bool { return p.verdicts.released[idOf(d)] }

// orderReleased has each released edit written after those that may have made way for it.
func (p *Plan) orderReleased() {
	if len(p.verdicts.released) == 0 {
		return
	}
	var released, others []*Proposal
	for _, proposal := range p.Fixes() {
		if p.verdicts.released[proposal.id] {
			released = append(released, proposal)
		} else if proposal.fix.takesAway() {
			others = append(others, proposal)
		}
	}
	for _, proposal := range released {
		for _, other := range others {
			if other.makesWayFor(proposal) && !slices.Contains(other.fix.After, proposal) {
				proposal.fix.After = ordered.Distinct(append(proposal.fix.After, other))
			}
		}
	}
}

// makesWayFor reports whether p may take away a read of the other's key, or a tag of one of its resources.
func (p *Proposal) makesWayFor(other *Proposal) bool {
	a := p.fix.Attr
	key := other.diagnostic.Key
	if a != nil && key != "" && bytes.Contains(a.Text(), []byte(key)) && len(a.Refs()) > 0 {
		return true
	}
	return slices.ContainsFunc(p.diagnostic.Affects, func(row diag.Affected) bool { return slices.Contains(other.diagnostic.Affects, row) })
}
