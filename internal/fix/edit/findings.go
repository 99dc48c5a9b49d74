package edit

import (
	"slices"
	"strings"

	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/shell"
	"github.com/tagfix/tagfix/internal/tags/diag"
	"github.com/tagfix/tagfix/internal/terraform/module"
	"github.com/tagfix/tagfix/internal/terraform/splice"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// A Finding is one cause, with the edits that fix it.
type Finding struct {
	diag.Diagnostic
	Edits   []Edit
	Fixable bool   // it is gone once the edits of all findings are made
	Cause   string // the reason of the read-only file or directory that it stands for, if it does

	needs    []string // what that lacks
	awaits   *module.Module
	fixes    int  // how many of its proposals have edits
	byOthers bool // other findings carry the edits that fix it
}

// An Edit is part of a finding's fix.
type Edit struct {
	splice.Edit
	Prerequisite bool // it must be written before the finding's others
	Joined       bool // it is valid only together with one in another file
}

// Findings joins the proposals that have one cause, and keeps those that the named paths concern.
func (p *Plan) Findings() (shown []*Finding) {
	complete := true // every planned edit is in some finding
	for _, f := range p.joined() {
		if !p.markReadOnly(f) {
			continue
		}
		visible := p.inView(f)
		if others := p.outOfScope(f); visible && len(others) > 0 {
			command := strings.Join(ordered.Distinct(append([]string{shell.Word(f.Module.Path)}, others...)), " ")
			f.Says(diag.NotRewritten, "%s; the edit is valid only together with one in another module: run tagfix -w %s", f.Message, command)
			f.Edits, complete, visible = nil, false, p.code.Settings.Enabled(diag.NotRewritten)
		}
		if visible {
			shown = append(shown, f)
		} else if len(f.Edits) > 0 {
			complete = false
		}
	}
	shown = joinReadOnly(shown)
	for _, f := range shown {
		if f.Cause != "" {
			f.Message = readOnlyMessage(f.needs, f.Cause)
		}
		f.Affects = diag.Sorted(f.Affects)
		f.Fixable = len(f.Edits) > 0 || (f.byOthers && complete)
	}
	return shown
}

// Unfix takes a finding's edits away, and says why.
func (f *Finding) Unfix(reason string) {
	f.Edits, f.Fixable, f.Message = nil, false, f.Message+"; not fixed: "+reason
}

// Written returns the edits of some findings, and whether those are all that the plan has.
func (p *Plan) Written(findings []*Finding) (edits []splice.Edit, all bool) {
	fixes := 0
	for _, f := range findings {
		if f.Fixable {
			fixes += f.fixes
		}
		for _, e := range f.Edits {
			edits = append(edits, e.Edit)
		}
	}
	return edits, fixes == len(p.Fixes())
}

// PartlyLoaded returns the directories of the modules that some findings need edited, and of whose callers some were not loaded.
func (p *Plan) PartlyLoaded(findings []*Finding) (dirs []string) {
	for _, f := range findings {
		modules := []*module.Module{f.awaits}
		for _, e := range f.Edits {
			modules = append(modules, p.Owners(e.File)...)
		}
		for _, m := range modules {
			if m != nil && m.Partial {
				dirs = append(dirs, m.Dir)
			}
		}
	}
	return ordered.Distinct(dirs)
}

// Owners returns the modules of a file, which need not exist yet.
func (p *Plan) Owners(f *syntax.File) []*module.Module {
	if m := p.newFiles[f]; m != nil {
		return []*module.Module{m}
	}
	return p.code.File(f).Modules
}

func (p *Plan) joined() []*Finding {
	type cause struct {
		id
		address, message string
		inputLine        int
	}
	// All findings on one map carry all its edits, which for very many would be quadratic.
	const mostCarriers = 50
	var findings []*Finding
	first, carriers := map[cause]*Finding{}, map[argument]int{}
	for _, proposal := range p.proposals {
		d, fix := proposal.diagnostic, proposal.fix
		f := &Finding{Diagnostic: *d, byOthers: fix.ByOthers, awaits: fix.Awaits}
		if fix.edits() {
			f.fixes = 1
		}
		changed := argumentOf(d.Module, fix.Attr)
		if fix.Attr != nil && d.Rule != diag.MissingTags {
			carriers[changed]++
			f.byOthers = carriers[changed] > mostCarriers
		}
		if len(proposal.joined) > mostCarriers {
			f.byOthers = proposal != proposal.joined[0]
		}
		if !f.byOthers {
			f.Edits = p.edits(proposal)
		}
		c := cause{proposal.id, d.Address, d.Message, d.InputLine}
		if first[c] == nil {
			first[c], findings = f, append(findings, f)
		} else {
			first[c].join(f)
		}
	}
	return findings
}

func (f *Finding) join(other *Finding) {
	f.Affecting(other.Affects...).Through(other.Via...)
	f.byOthers, f.Secret = f.byOthers && other.byOthers, f.Secret || other.Secret
	f.Edits, f.fixes = ordered.Distinct(append(f.Edits, other.Edits...)), f.fixes+other.fixes
	if f.Module != other.Module && other.Module.Selected && !f.Module.Selected {
		f.Module = other.Module
	}
}

func (p *Plan) inView(f *Finding) bool {
	named := func(file *syntax.File) bool { return p.code.File(file).Selected }
	if f.File != nil && f.Module.Unit != nil && !f.Module.Selected {
		return false // though it shares the file with a unit that is named
	}
	if f.File == nil || named(f.File) {
		return true
	}
	return !p.code.File(f.File).Excluded && slices.ContainsFunc(f.Via, named)
}

// outOfScope returns the modules, as words for a shell, that a finding would edit though no path names them.
func (p *Plan) outOfScope(f *Finding) []string {
	var others []string
	if f.awaits != nil {
		others = append(others, shell.Word(f.awaits.Path))
	}
	for _, e := range f.Edits {
		owners := p.Owners(e.File)
		if beyond := p.beyondNamedUnits(e.File); beyond != "" {
			others = append(others, shell.Word(beyond))
		} else if len(owners) > 0 && !slices.ContainsFunc(owners, func(m *module.Module) bool { return m.Selected }) {
			others = append(others, shell.Word(owners[0].Path))
		}
	}
	return others
}
