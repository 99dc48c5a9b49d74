package edit

import (
	"cmp"
	"slices"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/tags/diag"
	"github.com/tagfix/tagfix/internal/terraform/splice"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// An id names a proposal. It is the same in each plan of a run, which is how a withdrawn edit stays out of the next plan.
type id struct {
	rule *diag.Rule
	at   diag.Position
	key  string
}

func idOf(d *diag.Diagnostic) id { return id{d.Rule, d.InHost(), d.Key} }

// wholePlace is the id that stands for all of the rule's edits at that position, whatever their key.
func (i id) wholePlace() id { return id{rule: i.rule, at: i.at} }

// declarationIn is the id of the edit that declares a family's variable in a file. No proposal has it.
func declarationIn(f *syntax.File, family catalog.Family) id {
	return id{at: diag.Position{File: f}, key: family.String()}
}

// verdicts are what one plan hands on to the next.
type verdicts struct {
	withdrawn map[id]*diag.Blocker
	released  map[id]bool
	scope     Scope
}

// Unwritable returns why a rule must not edit at one of the positions, or nil.
func (p *Plan) Unwritable(rule *diag.Rule, positions ...diag.Position) *diag.Blocker {
	for _, at := range positions {
		f := p.table.File(at.File)
		withdrawn := p.verdicts.withdrawn[id{rule: rule, at: at.InHost()}]
		switch {
		case f.ReadOnly() != nil:
			return diag.ReadOnly(f.ReadOnly())
		case f.Frozen() != "":
			return diag.NotRewritten.Blocks("the edit belongs in %s, and %s; make it by hand", f.Path, f.Frozen())
		case p.table.Exempt(at, rule):
			return diag.NotRewritten.Blocks("the edit belongs in %s, where a tagfix:ignore comment forbids it; make it by hand", f.Path)
		case withdrawn != nil:
			return withdrawn
		}
	}
	return nil
}

// Refusal returns why [Plan.Propose] would refuse a fix for a diagnostic, or nil. A rule asks if other edits are to rest on that fix.
func (p *Plan) Refusal(d *diag.Diagnostic) *diag.Blocker {
	if d.File == nil {
		return p.Withdrawn(d)
	}
	if d.Module.DeclaresTwice(d.Address) {
		return diag.NotRewritten.Blocks("it is declared twice, which Terraform refuses; rename or remove one, and run tagfix again")
	}
	return cmp.Or(p.Unwritable(d.Rule, d.Position), p.Withdrawn(d))
}

// Withdrawn returns why the fix for a diagnostic was withdrawn from an earlier plan, or nil.
func (p *Plan) Withdrawn(d *diag.Diagnostic) *diag.Blocker { return p.verdicts.withdrawn[idOf(d)] }

// HasWithdrawn reports whether any edit was withdrawn from this plan or an earlier one.
func (p *Plan) HasWithdrawn() bool { return len(p.verdicts.withdrawn) > 0 }

// writesReadOnly returns why a fix must not be made, for all that it would write besides the place of its diagnostic.
func (p *Plan) writesReadOnly(fix Fix) *diag.Blocker {
	edits := slices.Concat(fix.Edits, fix.First)
	if fix.Attr != nil {
		edits = append(edits, splice.Patch{File: fix.Attr.File})
	}
	for _, e := range edits {
		if f := p.table.File(e.File); f != nil && f.ReadOnly() != nil {
			return diag.ReadOnly(f.ReadOnly())
		}
	}
	for _, s := range fix.Sources {
		if s.Missing && s.Module.ReadOnly != nil {
			return diag.ReadOnly(s.Module.ReadOnly)
		}
	}
	return nil
}

// Withdraw rules out a proposal's edit, for this reason.
func (p *Plan) Withdraw(proposal *Proposal, b *diag.Blocker) { p.withdraw(proposal.id, b) }

func (p *Plan) withdraw(i id, b *diag.Blocker) {
	if p.verdicts.withdrawn[i] != nil {
		return
	}
	lasting := *b
	lasting.Lasting = true
	p.verdicts.withdrawn[i] = &lasting
	p.stale = true

	// A release may have rested on this edit, so all have to be earned again.
	p.verdicts.released = nil
}

// Stale reports whether something was withdrawn from the plan. Other edits may rest on it, so plan again with Retry.
func (p *Plan) Stale() bool { return p.stale }
