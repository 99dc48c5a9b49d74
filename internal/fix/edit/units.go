package edit

import (
	"slices"
	"strings"

	"github.com/tagfix/tagfix/internal/tags/diag"
	"github.com/tagfix/tagfix/internal/terraform/module"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// Terragrunt units share their module's files, and the files that they include. Each plans its edits by itself.
// An edit that one of them needs is made for all, unless another has a reason against it.

// ofUnits reports whether a file is part of some unit.
func (p *Plan) ofUnits(f *syntax.File) bool {
	file := p.code.File(f)
	return file != nil && slices.ContainsFunc(file.Modules, func(m *module.Module) bool { return m.Unit != nil })
}

// withdrawVetoed withdraws the edits to units' files that one of them holds back, words otherwise, or cannot judge.
func (p *Plan) withdrawVetoed() {
	type cause struct {
		file         *syntax.File
		address, key string
	}
	causeOf := func(d *diag.Diagnostic) cause { return cause{d.Position.InHost().File, d.Address, d.Key} }
	vetoes, worded := map[cause]*diag.Diagnostic{}, map[id]string{}
	holds := []*diag.Rule{diag.HeldBack, diag.ForcesReplacement, diag.DisruptiveUpdate, diag.PartitionUnsupported}
	for _, proposal := range p.proposals {
		if d := proposal.diagnostic; slices.Contains(holds, d.Rule) && !proposal.fix.edits() && d.Refuses {
			vetoes[causeOf(d)] = d
		}
	}
	for _, proposal := range p.Fixes() {
		d, fix := proposal.diagnostic, proposal.fix
		if !p.ofUnits(d.File) {
			continue
		}
		wording := fix.Change.Merge
		for _, e := range fix.Edits {
			wording += e.Text
		}
		owners := p.code.File(d.File).Modules
		broken := slices.IndexFunc(owners, (*module.Module).Broken)
		earlier, wordedBefore := worded[proposal.id.wholePlace()]
		switch veto := vetoes[causeOf(d)]; {
		case broken >= 0:
			p.Withdraw(proposal, diag.NotRewritten.Blocks("%s uses this file too, and cannot be read; put that right", owners[broken].Path))
		case veto != nil && veto.Module != d.Module:
			_, reason, _ := strings.Cut(veto.Message, ": ")
			p.Withdraw(proposal, veto.Rule.Blocks("in %s, %s", veto.Module.Path, reason))
		case wordedBefore && earlier != wording && d.Key == "":
			p.Withdraw(proposal, diag.NotRewritten.Blocks("the units that use this file do not need the same edit; make it by hand"))
		}
		worded[proposal.id.wholePlace()] = wording
	}
}

// beyondNamedUnits returns a directory that has to be named too before a file of units is edited, or "".
// Naming one unit is no leave to change the others.
func (p *Plan) beyondNamedUnits(f *syntax.File) string {
	file := p.code.File(f)
	if !p.ofUnits(f) || file.Named || !slices.ContainsFunc(file.Modules, func(m *module.Module) bool { return !m.Selected }) {
		return ""
	}
	return file.Path
}
