package edit

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/tags/diag"
	"github.com/tagfix/tagfix/internal/terraform/module"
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

// Unwritable returns why a rule must not edit at one of the positions, or nil.
func (p *Plan) Unwritable(rule *diag.Rule, positions ...diag.Position) *diag.Blocker {
	for _, at := range positions {
		f := p.code.File(at.File)
		withdrawn := p.withdrawn[id{rule: rule, at: at.InHost()}]
		switch {
		case f.ReadOnly() != nil:
			return p.ReadOnly(f.ReadOnly())
		case f.Frozen() != "":
			return diag.NotRewritten.Blocks("the edit belongs in %s, and %s; make it by hand", f.Path, f.Frozen())
		case p.code.Exempt(at, rule):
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
	return cmp.Or(p.Unwritable(d.Rule, d.Position), p.Withdrawn(d))
}

// Withdrawn returns why the fix for a diagnostic was withdrawn from an earlier plan, or nil.
func (p *Plan) Withdrawn(d *diag.Diagnostic) *diag.Blocker { return p.withdrawn[idOf(d)] }

// Withdraw rules out a proposal's edit, for this reason.
func (p *Plan) Withdraw(proposal *Proposal, b *diag.Blocker) { p.withdraw(proposal.id, b) }

// setsValue reports whether it puts one of the wanted values into a source.
func (p *Proposal) setsValue() bool {
	return len(p.fix.Change.Add)+len(p.fix.Change.Insert) > 0 || (p.diagnostic.Rule == diag.InvalidValue && len(p.fix.Change.Replace) > 0)
}

// ByValue orders proposals by how much is lost in withdrawing them, the most first. A value in the source serves
// all resources, and a call all below it. A hoist costs nothing, since each resource then gets an edit of its own.
func ByValue(a, b *Proposal) int {
	rank := func(p *Proposal) int {
		switch root, _, _ := strings.Cut(p.diagnostic.Address, "."); {
		case p.setsValue():
			return 0
		case root == "module":
			return 1
		case root == "local" || root == "provider":
			return 3
		}
		return 2
	}
	// Calls are planned from the bottom up.
	if rank(a) == 1 && rank(b) == 1 {
		return b.number - a.number
	}
	return cmp.Or(rank(a)-rank(b), a.number-b.number)
}

// Stale reports whether something was withdrawn from the plan. Other edits may rest on it, so plan again with Retry.
func (p *Plan) Stale() bool { return p.stale }

func (p *Plan) withdraw(s id, b *diag.Blocker) {
	if p.withdrawn[s] == nil {
		p.withdrawn[s], p.stale = b, true
	}
}

// WithdrawDisagreements withdraws the edits to a linked file that not all of its modules make alike.
func (p *Plan) WithdrawDisagreements() {
	if !slices.ContainsFunc(p.code.Modules, (*module.Module).SharesFiles) {
		return
	}
	p.withdrawVetoed()
	type wish struct {
		id
		edit splice.Edit
	}
	wishedBy := map[wish][]*module.Module{}
	for _, proposal := range p.proposals {
		for _, e := range slices.Concat(proposal.fix.First, p.ownEdits(proposal)) {
			w := wish{proposal.id.wholePlace(), e}
			wishedBy[w] = append(wishedBy[w], proposal.diagnostic.Module)
		}
		for _, s := range proposal.fix.Sources {
			if s.Missing {
				w := wish{declarationIn(p.declaration(s).File, s.Family), p.declaration(s)}
				wishedBy[w] = append(wishedBy[w], s.Module)
			}
		}
	}
	for w, modules := range wishedBy {
		if f := p.code.File(w.edit.File); f != nil && !p.ofUnits(f.File) && len(ordered.Distinct(modules)) < len(f.Modules) {
			p.withdraw(w.id, diag.NotRewritten.Blocks("%s is linked into several modules, which do not all need the same edit; "+
				"give this one its own copy, or edit it by hand", w.at.File.Path))
		}
	}
}
