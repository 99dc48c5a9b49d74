package analyze

import (
	"slices"

	"github.com/tagfix/tagfix/internal/flow"
	"github.com/tagfix/tagfix/internal/project"
)

// A demand is a target that gets the source only if the callers of some module pass it.
type demand struct {
	target  *target
	address string        // from that module
	origins []flow.Origin // what flows into the target, in that module's terms
}

// A planner decides one family's edits in one module.
type planner struct {
	*group
	source   *source
	below    map[moduleFamily][]demand // of the modules already planned
	settled  map[*project.Decl]bool
	demands  []demand
	demanded map[demandKey]int
}

// missingTags plans the edits that bring the source to every target. Shared
// edits go first, callers before the modules that they call, since each may
// spare edits below it. The rest go the other way, since a call needs an edit
// only if something below it is still waiting.
func (g *group) missingTags() {
	before := len(g.reports)
	for _, m := range g.modules {
		for f := range families {
			if !m.Broken() && g.tagsBelow(m, f) && g.source(m, f).problem == nil {
				g.hoist(g.source(m, f))
			}
		}
	}
	below := map[moduleFamily][]demand{}
	for _, m := range slices.Backward(g.modules) {
		for f := range families {
			if !m.Broken() {
				p := &planner{group: g, source: g.source(m, f), below: below, settled: map[*project.Decl]bool{}, demanded: map[demandKey]int{}}
				below[moduleFamily{m, f}] = p.plan()
			}
		}
	}
	if g.enabled(MissingTags) {
		return
	}
	// The plan was made only for the warnings that were asked for by name.
	if len(g.Only) == 0 {
		g.reports = g.reports[:before]
	}
	if !slices.Contains(g.Only, IgnoredTags) && !slices.Contains(g.Only, KnockOnReplacement) {
		g.flow.Reset()
		g.reachedNow = nil
		clear(g.edited)
		clear(g.heldFor)
	}
	clear(g.mapEdits)
	clear(g.planned)
	for _, s := range g.sourceOf {
		s.used = false
	}
}

func (p *planner) plan() []demand {
	m := p.source.module
	for _, r := range m.Resources {
		p.settle(r.Decl)
	}
	for _, c := range m.Calls {
		p.settle(c.Decl)
	}
	if p.source.input == "" {
		return nil
	}
	return p.demands
}

// settle plans one block, after any whose tags it copies: their edit may be all that it needs.
func (p *planner) settle(d *project.Decl) {
	if p.settled[d] {
		return
	}
	p.settled[d] = true
	if d.Call != nil && d.Call.Child != nil {
		p.feed(d.Call)
	}
	for _, t := range p.targetsOf(d) {
		if t.family == p.source.family && !t.skipped {
			p.settleAll(p.origins(t))
			p.tag(t)
		}
	}
}

func (p *planner) settleAll(origins []flow.Origin) {
	m := p.source.module
	for _, o := range origins {
		if r := m.Resource(o.Ref); r != nil {
			p.settle(r.Decl)
		} else if c := m.Call(o.Ref.Name); o.Ref.Root == "module" && c != nil {
			p.settle(c.Decl)
		}
	}
}

func (p *planner) tag(t *target) {
	s := p.source
	origins := p.origins(t)
	if p.reached(s.module, s.family, origins) {
		p.credit(t, origins)
		return
	}
	if s.problem != nil {
		p.holdSource(p.addresses(s.module, t.Address()), t.Decl)
		return
	}
	if !s.among(origins) {
		fix, h := p.tagFix(t)
		if h != nil {
			p.heldFor[t] = true
			p.withhold(t.Decl, h, p.addresses(s.module, t.Address()))
			return
		}
		r := atWinner(t.Decl, t.site.Attr).says(MissingTags, "%s does not reach its %s", s.text, t.describe())
		r.fix = fix
		p.commit(r.affecting(p.addresses(s.module, t.Address())...), t.site, s)
		p.edited[t] = true
		origins = p.origins(t)
	}
	p.demands = append(p.demands, demand{t, t.Address(), origins})
}

// withhold warns that a block is not given the source, and names what is left waiting.
func (p *planner) withhold(d *project.Decl, h *hold, waiting []string) {
	p.addHold(at(d).says(h.rule, "not given %s: %s", p.source.text, h.reason).affecting(waiting...))
}

// credit names a target in the finding of any resource or call whose edit also reaches it.
func (p *planner) credit(t *target, origins []flow.Origin) {
	for _, o := range origins {
		if r := p.planned[moduleRef{t.Module, o.Ref}]; r != nil && o.Ref.Root != "local" && o.Ref.Root != "provider" {
			r.affecting(p.addresses(t.Module, t.Address())...)
		}
	}
}

// addHold keeps a warning, but not one on an excluded or installed file, which no one asked to have edited.
func (g *group) addHold(r *report) {
	if !g.file(r.file).Excluded && !r.module.Installed {
		g.add(r)
	}
}

// commit keeps a report whose fix merges a source in at a site.
func (g *group) commit(r *report, site flow.Site, s *source) {
	r.fix.sources = append(r.fix.sources, s)
	for _, used := range r.fix.sources {
		used.used = true
	}
	g.flow.Plan(site, s.Origin)
	g.reachedNow = nil
	g.planned[moduleRef{site.Module, site.Owner}] = r
	g.add(r)
}

// holdSource reports, at the source, what it leaves without tags.
func (p *planner) holdSource(waiting []string, user *project.Decl) {
	s := p.source
	r := p.atSource(s)
	r.via = append(r.via, user.Base().File)
	p.addHold(r.says(s.problem.rule, "%s", s.problem.reason).affecting(waiting...))
}
