package edit

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/memo"
	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/tags/diag"
	"github.com/tagfix/tagfix/internal/tags/reach"
	"github.com/tagfix/tagfix/internal/terraform/module"
	"github.com/tagfix/tagfix/internal/terraform/splice"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// A file may be part of several modules: by a link, or because Terragrunt units share it. Each module plans its edits by itself.

// WithdrawDisagreements withdraws the edits to such a file on which its modules do not agree.
func (p *Plan) WithdrawDisagreements() {
	if slices.ContainsFunc(p.table.Modules, (*module.Module).SharesFiles) {
		p.withdrawVetoed()
		p.withdrawUnshared()
	}
}

// withdrawUnshared withdraws the edits to a linked file that not all of its modules make alike.
func (p *Plan) withdrawUnshared() {
	type wish struct {
		id   id
		edit splice.Patch
	}
	wishedBy := map[wish][]*module.Module{}
	// A new key is added for all unless one holds it back, and defaults for all that have something to tag.
	// Any other edit may need a declaration in each module.
	concerned := map[id][]*module.Module{}
	isMissing := func(s *reach.Source) bool { return s.Missing }
	hasTags := func(m *module.Module) bool {
		return p.table.TagsBelow(m, catalog.Tags) || p.table.TagsBelow(m, catalog.Labels)
	}
	for _, proposal := range p.Fixes() {
		d := proposal.diagnostic
		if d.Module != nil && d.Module.Unit != nil {
			continue
		}
		place := proposal.id.wholePlace()
		if d.Rule == diag.MissingKey && d.Key != "" {
			concerned[place] = ordered.Distinct(append(concerned[place], d.Module))
		} else if strings.HasPrefix(d.Address, "provider.") && !slices.ContainsFunc(proposal.fix.Sources, isMissing) {
			concerned[place] = ordered.Filter(p.table.File(d.File).Modules, hasTags)
		}
		for _, e := range slices.Concat(proposal.fix.First, p.maps.word(proposal)) {
			w := wish{proposal.id.wholePlace(), e}
			wishedBy[w] = append(wishedBy[w], proposal.diagnostic.Module)
		}
		for _, s := range proposal.fix.Sources {
			if s.Missing {
				e := p.Declarations.of(s)
				w := wish{declarationIn(e.File, s.Family), e}
				wishedBy[w] = append(wishedBy[w], s.Module)
			}
		}
	}
	for w, modules := range wishedBy {
		f := p.table.File(w.edit.File)
		if f == nil || ofUnits(f) {
			continue
		}

		if len(ordered.Distinct(modules)) < cmp.Or(len(concerned[w.id]), len(f.Modules)) {
			p.withdraw(w.id, diag.NotRewritten.Blocks("%s is linked into several modules, which do not all need the same edit; "+
				"give this one its own copy, or edit it by hand", w.id.at.File.Path))
		}
	}
}

// ofUnits reports whether a file, which may be nil, is part of some unit.
func ofUnits(f *module.File) bool {
	return f != nil && slices.ContainsFunc(f.Modules, func(m *module.Module) bool { return m.Unit != nil })
}

// withdrawVetoed withdraws the edits to units' files that one of them holds back, words otherwise, or cannot judge.
// Any other edit that one unit needs is made for all.
func (p *Plan) withdrawVetoed() {
	type subject struct {
		file         *syntax.File
		address, key string
	}
	subjectOf := func(d *diag.Diagnostic) subject { return subject{d.InHost().File, d.Address, d.Key} }
	holds := []*diag.Rule{diag.HeldBack, diag.ForcesReplacement, diag.DisruptiveUpdate, diag.PartitionUnsupported}
	vetoes := map[subject]*diag.Diagnostic{}
	for _, proposal := range p.proposals {
		if d := proposal.diagnostic; d.Blocker != nil && slices.Contains(holds, d.Rule) {
			vetoes[subjectOf(d)] = d
		}
	}

	worded := map[id]string{}
	var brokenUser memo.Map[*module.File, *module.Module]
	for _, proposal := range p.Fixes() {
		d := proposal.diagnostic
		f := p.table.File(d.File)
		if f == nil || (!ofUnits(f) && (d.Key == "" || len(f.Modules) < 2)) {
			continue
		}
		wording := proposal.fix.Change.Merge
		for _, e := range proposal.fix.Edits {
			wording += e.Text
		}
		for _, s := range proposal.fix.Sources {
			wording += fmt.Sprint(p.Values(s.ModuleFamily).Declared)
		}
		earlier, wordedBefore := worded[proposal.id]
		worded[proposal.id] = wording

		broken := brokenUser.Of(f, func() *module.Module { return ordered.First(f.Modules, (*module.Module).Broken) })
		veto := vetoes[subjectOf(d)]
		switch {
		case broken != nil:
			p.Withdraw(proposal, diag.NotRewritten.Blocks("%s uses this file too, and cannot be read; put that right", broken.Path))
		case veto != nil && veto.Module != d.Module:
			p.Withdraw(proposal, veto.Blocker.After("in %s, ", veto.Module.Path))
		case wordedBefore && earlier != wording && d.Key == "":
			p.Withdraw(proposal, diag.NotRewritten.Blocks("the units that use this file do not need the same edit; make it by hand"))
		}
	}
}

// servesUnnamedUnits reports whether a file has to be named itself before it is edited.
// Naming one unit is no leave to change the others.
func servesUnnamedUnits(f *module.File) bool {
	return ofUnits(f) && !f.Named && slices.ContainsFunc(f.Modules, func(m *module.Module) bool { return !m.Selected })
}
