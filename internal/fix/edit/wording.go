package edit

import (
	"slices"

	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/terraform/module"
	"github.com/tagfix/tagfix/internal/terraform/splice"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// An argument is one that holds a map, written or not.
type argument struct {
	module *module.Module
	attr   *syntax.Attr
	new    splice.NewArgument
}

// argumentOf takes an argument that units share for one, so that each gets the changes of all.
func argumentOf(m *module.Module, fix Fix) argument {
	if m != nil && m.Unit != nil {
		m = nil
	}
	return argument{m, fix.Attr, fix.New}
}

func (a argument) word(change splice.MapChange) []splice.Patch {
	if a.attr == nil {
		return splice.AddMap(a.new, change)
	}
	return splice.ChangeMap(a.attr, change)
}

// A mapChange joins the changes that several proposals make to one argument.
type mapChange struct {
	splice.MapChange
	proposals []*Proposal
	worded    []splice.Patch // nil until it is needed
}

type mapChanges map[argument]*mapChange

func (m mapChanges) include(p *Proposal) {
	if !p.fix.changesMap() {
		return
	}
	key := argumentOf(p.diagnostic.Module, p.fix)
	if m[key] == nil {
		m[key] = &mapChange{}
	}
	m[key].Include(p.fix.Change)
	m[key].worded = nil
	m[key].proposals = append(m[key].proposals, p)
}

// of returns all that is to be done to a written argument, which may be nothing.
func (m mapChanges) of(in *module.Module, a *syntax.Attr) splice.MapChange {
	if change := m[argumentOf(in, Fix{Attr: a})]; change != nil {
		return change.MapChange
	}
	return splice.MapChange{}
}

// pasted returns those of a proposal's edits that change no map.
func (m mapChanges) pasted(p *Proposal) []splice.Patch {
	if p.fix.Copied == nil {
		return p.fix.Edits
	}
	return p.fix.Paste(splice.Copy(p.fix.Copied, m.of(p.diagnostic.Module, p.fix.Copied)))
}

// word returns a proposal's own edits. Where it changes a map, they hold all the changes to that map.
func (m mapChanges) word(p *Proposal) []splice.Patch {
	if !p.fix.changesMap() {
		return m.pasted(p)
	}
	key := argumentOf(p.diagnostic.Module, p.fix)
	change := m[key]
	if change.worded == nil {
		change.worded = key.word(change.MapChange)
	}
	return slices.Concat(p.fix.Edits, change.worded)
}

// steps words a proposal's fix, with all that must be written before it.
func (p *Plan) steps(proposal *Proposal) []Step {
	var steps []Step
	for _, earlier := range proposal.fix.After {
		for _, step := range p.steps(earlier) {
			step.Prerequisite = true
			steps = append(steps, step)
		}
	}

	// The one edit to a map may bring in a source that another proposal asked for, which then has to be declared.
	first := p.firstEdits(proposal)
	if change := p.maps[argumentOf(proposal.diagnostic.Module, proposal.fix)]; change != nil && change.Merge != "" {
		for _, other := range change.proposals {
			if other.fix.Change.Merge != "" && other.diagnostic.Module == proposal.diagnostic.Module {
				first = ordered.Distinct(append(first, p.firstEdits(other)...))
			}
		}
	}
	for _, e := range first {
		steps = append(steps, Step{Patch: e, Prerequisite: true})
	}

	if len(steps) == 0 {
		return p.ownSteps(proposal)
	}
	return append(steps, p.ownSteps(proposal)...)
}

// ownSteps words a proposal's edits, with those that it is joined to. All of those proposals share the list.
func (p *Plan) ownSteps(proposal *Proposal) (steps []Step) {
	own := []*Proposal{proposal}
	if proposal.joined != nil {
		own = proposal.joined
	}
	if known, found := p.worded[own[0]]; found {
		return known
	}
	severalFiles := slices.ContainsFunc(own, func(one *Proposal) bool { return one.diagnostic.File != proposal.diagnostic.File })
	for _, one := range own {
		for _, e := range p.maps.word(one) {
			steps = append(steps, Step{Patch: e, Joined: severalFiles})
		}
	}
	p.worded[own[0]] = steps
	return steps
}

func (p *Plan) firstEdits(proposal *Proposal) []splice.Patch {
	edits := slices.Clone(proposal.fix.First)
	for _, s := range proposal.fix.Sources {
		if s.Missing {
			edits = append(edits, p.Declarations.of(s))
		}
	}
	return edits
}

// EditsOf words some of the plan's proposals as if there were no others.
func (p *Plan) EditsOf(proposals []*Proposal) (edits []splice.Patch) {
	changes := mapChanges{}
	for _, proposal := range proposals {
		changes.include(proposal)
	}
	for _, proposal := range proposals {
		edits = append(edits, p.firstEdits(proposal)...)
		edits = append(edits, changes.pasted(proposal)...)
	}
	for key, change := range changes {
		edits = append(edits, key.word(change.MapChange)...)
	}
	return edits
}
