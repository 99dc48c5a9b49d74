package edit

import (
	"cmp"
	"slices"

	"github.com/tagfix/tagfix/internal/terraform/splice"
)

// mapChanges joins the changes that several proposals make to one argument.
type mapChanges map[argument]*splice.MapChange

func (m mapChanges) include(p *Proposal) {
	if key := argumentOf(p.diagnostic.Module, p.fix.Attr); key.attr != nil {
		m[key] = cmp.Or(m[key], &splice.MapChange{})
		m[key].Include(p.fix.Change)
	}
}

// pasted returns those of a proposal's edits that change no map.
func (m mapChanges) pasted(p *Proposal) []splice.Edit {
	if p.fix.Copied == nil {
		return p.fix.Edits
	}
	change := cmp.Or(m[argumentOf(p.diagnostic.Module, p.fix.Copied)], &splice.MapChange{})
	return p.fix.Paste(splice.Copy(p.fix.Copied, *change))
}

// edits words a proposal's fix, with all that must be written before it.
func (p *Plan) edits(proposal *Proposal) []Edit {
	var edits []Edit
	for _, earlier := range proposal.fix.After {
		for _, e := range p.edits(earlier) {
			edits = append(edits, Edit{e.Edit, true, e.Joined})
		}
	}
	for _, e := range p.firstEdits(proposal) {
		edits = append(edits, Edit{Edit: e, Prerequisite: true})
	}
	own := []*Proposal{proposal}
	if proposal.joined != nil {
		own = proposal.joined
	}
	severalFiles := slices.ContainsFunc(own, func(one *Proposal) bool { return one.diagnostic.File != proposal.diagnostic.File })
	for _, one := range own {
		for _, e := range p.ownEdits(one) {
			edits = append(edits, Edit{Edit: e, Joined: severalFiles})
		}
	}
	return edits
}

func (p *Plan) firstEdits(proposal *Proposal) []splice.Edit {
	edits := slices.Clone(proposal.fix.First)
	for _, s := range proposal.fix.Sources {
		if s.Missing {
			edits = append(edits, p.declaration(s))
		}
	}
	return edits
}

func (p *Plan) ownEdits(proposal *Proposal) []splice.Edit {
	fix := proposal.fix
	if fix.Attr == nil {
		return p.maps.pasted(proposal)
	}
	return slices.Concat(fix.Edits, splice.ChangeMap(fix.Attr, *p.maps[argumentOf(proposal.diagnostic.Module, fix.Attr)]))
}

// EditsOf words some of the plan's proposals as if there were no others.
func (p *Plan) EditsOf(proposals []*Proposal) (edits []splice.Edit) {
	changes := mapChanges{}
	for _, proposal := range proposals {
		changes.include(proposal)
	}
	for _, proposal := range proposals {
		edits = append(append(edits, p.firstEdits(proposal)...), changes.pasted(proposal)...)
	}
	for key, change := range changes {
		edits = append(edits, splice.ChangeMap(key.attr, *change)...)
	}
	return edits
}
