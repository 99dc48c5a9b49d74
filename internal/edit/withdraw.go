package edit

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/diag"
	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/project"
	"github.com/tagfix/tagfix/internal/splice"
	"github.com/tagfix/tagfix/internal/syntax"
)

// A subject is one rule's edit at one place, the value of one key in one argument,
// or the declaration of one family's variable in one file.
type subject struct {
	rule *diag.Rule
	diag.Position
	key    string
	family catalog.Family
}

func declarationIn(f *syntax.File, family catalog.Family) subject {
	return subject{Position: diag.Position{File: f}, family: family}
}

// Unwritable returns why a rule must not edit at one of the positions, or nil.
// Every check asks this of its diagnostic's position, which is how a withdrawn edit stays out of the next plan.
func (p *Plan) Unwritable(rule *diag.Rule, positions ...diag.Position) *diag.Blocker {
	for _, at := range positions {
		switch f := p.code.File(at.File); {
		case f.ReadOnly() != nil:
			return p.ReadOnly(f.ReadOnly())
		case f.Frozen() != "":
			return diag.NotRewritten.Blocks("the edit belongs in %s, and %s; make it by hand", f.Path, f.Frozen())
		case p.code.Exempt(at, rule):
			return diag.NotRewritten.Blocks("the edit belongs in %s, where a tagfix:ignore comment forbids it; make it by hand", f.Path)
		case p.withdrawn[subject{rule: rule, Position: at.InHost()}] != nil:
			return p.withdrawn[subject{rule: rule, Position: at.InHost()}]
		}
	}
	return nil
}

// WithdrawnKey returns why a key must not be given a value in an argument, or nil.
func (p *Plan) WithdrawnKey(a *syntax.Attr, key string) *diag.Blocker {
	return p.withdrawn[subject{Position: diag.PositionOf(a).InHost(), key: key}]
}

// Withdraw rules out a proposal's edit, for this reason.
func (p *Plan) Withdraw(proposal *Proposal, b *diag.Blocker) {
	s := proposal.subject()
	if proposal.setsValue() {
		s = subject{Position: diag.PositionOf(proposal.fix.Attr).InHost(), key: proposal.diagnostic.Key}
	}
	p.withdraw(s, b)
}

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

func (p *Plan) withdraw(s subject, b *diag.Blocker) {
	if p.withdrawn[s] == nil {
		p.withdrawn[s], p.stale = b, true
	}
}

func (p *Proposal) subject() subject {
	return subject{rule: p.diagnostic.Rule, Position: p.diagnostic.InHost()}
}

// WithdrawDisagreements withdraws the edits to a linked file that not all of its modules make alike.
func (p *Plan) WithdrawDisagreements() {
	if !slices.ContainsFunc(p.code.Modules, (*project.Module).SharesFiles) {
		return
	}
	p.withdrawVetoed()
	type wish struct {
		subject
		edit splice.Edit
	}
	wishedBy := map[wish][]*project.Module{}
	for _, proposal := range p.proposals {
		for _, e := range slices.Concat(proposal.fix.First, p.ownEdits(proposal)) {
			w := wish{proposal.subject(), e}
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
			p.withdraw(w.subject, diag.NotRewritten.Blocks("%s is linked into several modules, which do not all need the same edit; "+
				"give this one its own copy, or edit it by hand", w.File.Path))
		}
	}
}
