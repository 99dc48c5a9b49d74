package analyze

import (
	"slices"
	"strings"

	"github.com/tagfix/tagfix/internal/project"
	"github.com/tagfix/tagfix/internal/syntax"
)

// knockOns warns where a tag change makes some value unknown in the plan, and that may replace another resource.
func (g *group) knockOns() {
	if !g.enabled(KnockOnReplacement) {
		return
	}
	gaining := map[*project.Decl]bool{}
	g.eachPlaced(func(p placed) {
		if list := p.Lifecycle("ignore_changes"); g.gains(p) && (list == nil || p.Call != nil || !readIgnoreList(p.target).coversAll()) {
			gaining[p.Decl] = true
			for in := p.in; in.Parent != nil; in = in.Parent {
				gaining[in.Call.Decl] = true
			}
		}
	})
	find := &riskFinder{group: g, risks: map[moduleRef][]risk{}, following: map[*syntax.Attr]bool{}}
	for _, m := range g.modules {
		for _, r := range m.Resources {
			if gaining[r.Decl] {
				g.warnKnockOn(r.Decl, slices.Concat(find.deferredBy(r.Decl), find.volatileRisks(r)))
			}
		}
		for _, c := range m.Calls {
			if t := g.targetOf[c.Decl]; gaining[c.Decl] && t != nil && t.remote.KnockOn != "" {
				g.addHold(at(c.Decl).says(KnockOnReplacement, "%s; check the plan with --verify-plan", t.remote.KnockOn).affecting(g.addresses(m, c.Address())...))
			}
			if gaining[c.Decl] {
				g.warnKnockOn(c.Decl, find.deferredBy(c.Decl))
			}
		}
	}
}

func (g *group) warnKnockOn(d *project.Decl, risks []risk) {
	if len(risks) == 0 {
		return
	}
	first := risks[0]
	chain := slices.Concat([]string{d.Address()}, first.chain, []string{first.argument + " of " + first.resource.Address()})
	r := at(d).says(KnockOnReplacement, "a tag change here leaves a value unknown until apply, which may replace %s (%s); check the plan with --verify-plan",
		first.resource.Address(), strings.Join(chain, " -> "))
	for _, at := range risks {
		r.affecting(g.addresses(at.resource.Module, at.resource.Address())...)
	}
	g.addHold(r)
}
