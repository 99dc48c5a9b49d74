package propagate

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/tags/diag"
	"github.com/tagfix/tagfix/internal/tags/reach"
	"github.com/tagfix/tagfix/internal/tags/table"
	"github.com/tagfix/tagfix/internal/terraform/flow"
	"github.com/tagfix/tagfix/internal/terraform/module"
)

// MergeSources plans the edits that bring the source to every target.
//
// Shared edits go first, callers before the modules that they call, since each may spare edits below it.
// The rest go the other way, since a call needs an edit only if something below it is still waiting.
func (p *Planner) MergeSources() {
	for _, m := range p.table.Modules {
		p.warnOfNoProvider(m)
		for f := range catalog.Families {
			if m.Broken() || m.ReadOnly != nil || (!p.table.TagsBelow(m, f) && !p.settings.CreateDefaultTags) {
				continue
			}
			if s := p.reach.Source(m, f); s.Problem == nil && p.declaredLocally(s) == nil {
				p.hoist(s)
			} else if p.settings.CreateDefaultTags {
				p.warnOfUnusable(s)
			}
		}
	}

	waitingIn := map[table.ModuleFamily][]waiting{}
	for _, m := range slices.Backward(p.table.Modules) {
		for f := range catalog.Families {
			if !m.Broken() {
				mp := &modulePlanner{
					common: p.common, planner: p, source: p.reach.Source(m, f), waitingIn: waitingIn, done: map[*module.Decl]bool{}, chains: map[chain]int{},
				}
				waitingIn[mp.source.ModuleFamily] = mp.run()
			}
		}
	}
}

// A waiting target gets the source only if the callers of some module pass it.
type waiting struct {
	target  *table.Target
	address string        // from that module
	origins []flow.Origin // what flows into the target, in that module's terms
	depth   int           // of the calls from there
}

// A modulePlanner decides one family's edits in one module.
type modulePlanner struct {
	common
	planner   *Planner
	source    *reach.Source
	waitingIn map[table.ModuleFamily][]waiting // the modules that are planned already
	done      map[*module.Decl]bool
	waiting   []waiting
	chains    map[chain]int
}

// run returns what is left waiting for the module's callers.
func (p *modulePlanner) run() []waiting {
	for _, d := range p.source.Module.Blocks() {
		p.block(d)
	}
	if p.source.Input == "" {
		return nil
	}
	return p.waiting
}

// block plans the edits of one resource or call, once.
func (p *modulePlanner) block(d *module.Decl) {
	if p.done[d] {
		return
	}
	p.done[d] = true
	if d.Call != nil && d.Call.Child != nil && !p.table.SkippedCall(d.Call) {
		p.call(d.Call)
	}
	for _, t := range p.table.TargetsOf(d) {
		if t.Family == p.source.Family && !t.Skipped {
			p.copiedBlocks(t.Origins(p.reach.Flow))
			p.target(t)
		}
	}
}

// copiedBlocks plans the blocks whose tags another copies. They go first, since their edit may be all that it needs.
func (p *modulePlanner) copiedBlocks(origins []flow.Origin) {
	m := p.source.Module
	for _, o := range origins {
		if r := m.Resource(o.Ref); r != nil {
			p.block(r.Decl)
		} else if c := m.Call(o.Ref.Name); o.Ref.Root == "module" && c != nil {
			p.block(c.Decl)
		}
	}
}

// target gives a target the source if it lacks it. In a called module, it then waits for the callers to pass that on.
func (p *modulePlanner) target(t *table.Target) {
	s := p.source
	origins := t.Origins(p.reach.Flow)
	switch {
	case p.reach.Everywhere(s.Module, s.Family, origins):
		p.credit(t, origins)
		return
	case p.buildsSource(t):
		return
	case s.Problem != nil && p.planner.sourceFor(t.Decl, t).source == s:
		p.blameSource(t.Decl, t.Addresses())
		return
	case s.Problem != nil || !s.Among(origins) || p.planner.readsDefaults(t):

		if !p.give(t) {
			p.plan.HoldBack(t)
			return
		}
		origins = t.Origins(p.reach.Flow)
	}
	p.waiting = append(p.waiting, waiting{target: t, address: t.Address(), origins: origins})
}

// buildsSource reports whether a target is the call of a module whose output the shared tags are.
func (p *modulePlanner) buildsSource(t *table.Target) bool {
	fromCall := func(o flow.Origin) bool { return o.Ref == t.Ref }
	return p.source.Follows && t.Call != nil && slices.ContainsFunc(p.reach.Flow.Expand(t.Module, p.source.Origin), fromCall)
}

// give plans a target's own edit, or warns why it gets none.
func (p *modulePlanner) give(t *table.Target) (given bool) {
	with := p.planner.sourceFor(t.Decl, t)
	s := with.source
	fix, b := p.planner.targetFix(t, s)
	b = p.readOnly(t.Decl, s, cmp.Or(b, with.blocker))
	if b != nil {
		p.withhold(t.Decl, s, b, t.Addresses())
		return false
	}
	fix.First = with.declaration
	d := diag.AtBlockOf(t.Decl, t.Site.Attr).Says(diag.MissingTags, "%s does not reach its %s", s.Name(), describe(t))
	p.plan.Merge(d.Affecting(t.Addresses()...), fix, t.Site, s, t)
	return true
}

func describe(t *table.Target) string {
	switch {
	case t.Call != nil:
		return t.Argument() + " input"
	case t.Kind.Form == catalog.TagBlocks:
		return "tag blocks"
	}
	return strings.Join(t.Kind.Path, ".")
}

// credit names a target in the finding of any resource or call whose edit also reaches it. A hoist names its own.
func (p *modulePlanner) credit(t *table.Target, origins []flow.Origin) {
	for _, o := range origins {
		if merge := p.plan.MergeAt(t.Module, o.Ref); merge != nil && o.Ref.Root != "local" && o.Ref.Root != "provider" {
			merge.Credit(t.Addresses())
		}
	}
}

// withhold warns that a block is not given the source, and names what is left without it.
func (p *modulePlanner) withhold(d *module.Decl, s *reach.Source, b *diag.Blocker, left []diag.Affected) {
	p.plan.Warn(diag.At(d).Refusing(b, "not given %s", s.Name()).Affecting(left...))
}

// blameSource warns, at a source that must not be used, of what a block leaves without tags.
func (p *modulePlanner) blameSource(d *module.Decl, left []diag.Affected) {
	problem := p.source.Problem
	if b := diag.ReadOnly(cmp.Or(p.table.File(d.File()).ReadOnly(), problem.ReadOnly)); b != nil {
		p.withhold(d, p.source, b, left)
		return
	}
	p.plan.Warn(p.source.At().Says(problem.Rule, "%s", problem.Reason).Through(d.File()).Affecting(left...))
}
