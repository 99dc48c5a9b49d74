package edit

import (
	"github.com/tagfix/tagfix/internal/tags/diag"
	"github.com/tagfix/tagfix/internal/tags/reach"
	"github.com/tagfix/tagfix/internal/tags/table"
	"github.com/tagfix/tagfix/internal/terraform/flow"
	"github.com/tagfix/tagfix/internal/terraform/module"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// These methods of a plan record where it brings the source, so that later edits can build on that.

// Merge proposes a fix that merges a source in at a site, for the sake of some targets of its module.
// After takes it into account even if its rule is off, so that warnings can say what it would do.
func (p *Plan) Merge(d *diag.Diagnostic, fix Fix, site flow.Site, s *reach.Source, targets ...*table.Target) {
	p.after.Merge(site, s)
	for _, t := range targets {
		p.tagged[t] = true
	}
	fix.Sources = append(fix.Sources, s)
	proposal := p.Propose(d, fix)
	if proposal == nil {
		return
	}

	p.merges[owner{site.Module, site.Owner}] = proposal
	for _, used := range fix.Sources {
		// A stand-in has the module and family of a source, but another name.
		if own := p.after.Source(used.Module, used.Family); used.Text == own.Text {
			p.used[used.ModuleFamily] = true
		}
	}
}

// MergeAt returns the proposal that merges the source into a local, resource, call or provider, or nil.
func (p *Plan) MergeAt(m *module.Module, ref syntax.Ref) *Proposal { return p.merges[owner{m, ref}] }

// MergedInto returns the source that the plan merges into an argument ahead of its own keys, or "".
func (p *Plan) MergedInto(m *module.Module, a *syntax.Attr) string { return p.maps.of(m, a).Merge }

// Uses reports whether some edit uses a module's source.
func (p *Plan) Uses(source table.ModuleFamily) bool { return p.used[source] }

// AdoptWrapper has a called module's edits use its own local from now on, if its input flows into that.
func (p *Plan) AdoptWrapper(s *reach.Source) *reach.Source { return p.after.AdoptWrapper(s) }

// AdoptDefaults has a module's edits take the defaults that a provider is about to get for the shared tags.
func (p *Plan) AdoptDefaults(s *reach.Source, provider *module.Provider) *reach.Source {
	return p.after.AdoptDefaults(s, provider)
}

// HoldBack records that a target is left without the source.
func (p *Plan) HoldBack(t *table.Target) { p.heldBack[t] = true }

// HeldBack reports whether it was.
func (p *Plan) HeldBack(t *table.Target) bool { return p.heldBack[t] }

// SetValues records what is planned for a source's values.
func (p *Plan) SetValues(source table.ModuleFamily, v Values) { p.values[source] = v }

// Values returns that.
func (p *Plan) Values(source table.ModuleFamily) Values { return p.values[source] }

// Gains reports whether the edits bring the source, or a new value in it, to a row.
func (p *Plan) Gains(row table.Row) bool {
	if p.tagged[row.Target] {
		return true
	}
	values := p.values[row.Entry()]
	hasNewValues := len(values.Declared)+len(values.Proposals) > 0
	return (hasNewValues || !p.before.Reaches(row)) && p.after.Reaches(row)
}
