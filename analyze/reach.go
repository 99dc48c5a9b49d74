package analyze

import (
	"slices"
	"strings"

	"github.com/tagfix/tagfix/internal/eval"
	"github.com/tagfix/tagfix/internal/flow"
	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/project"
)

type reachQuestion struct {
	moduleFamily
	origins string
}

type reachMemo struct {
	generation int
	answers    map[reachQuestion]bool
}

// reached reports whether origins in m hold the source along every chain of calls that leads to m.
func (g *group) reached(m *project.Module, f family, origins []flow.Origin) bool {
	if m.Entry() {
		s := g.source(m, f)
		if !flow.Holds(origins, s.Origin) || s.problem != nil {
			return false
		}
		if s.input == "" {
			return true
		}
	}
	if g.reach.answers == nil || g.reach.generation != g.flow.Generation() {
		g.reach = reachMemo{g.flow.Generation(), map[reachQuestion]bool{}}
	}
	question := reachQuestion{moduleFamily{m, f}, fingerprint(origins)}
	answer, known := g.reach.answers[question]
	if !known {
		answer = !slices.ContainsFunc(m.Callers, func(c *project.Call) bool {
			return !g.skippedCall(c) && !g.reached(c.Module, f, g.flow.Lift(c, origins))
		})
		g.reach.answers[question] = answer
	}
	return answer
}

// fingerprint names the origins that mean something to a caller.
func fingerprint(origins []flow.Origin) string {
	var names []string
	for _, o := range origins {
		if o.Ref.Root == "var" || o.Ref.Root == "provider" {
			names = append(names, o.Ref.Root+"."+o.Ref.Name+string(o.Path))
		}
	}
	slices.Sort(names)
	return strings.Join(slices.Compact(names), " ")
}

// atEntry returns what flows whole into a target, in terms of the entry module of one instance.
func (g *group) atEntry(p placed) []flow.Origin {
	origins := g.origins(p.target)
	for in := p.in; in.Parent != nil; in = in.Parent {
		origins = g.flow.Lift(in.Call, origins)
	}
	return origins
}

// reachedIn reports whether the source reaches a target along one chain of calls.
func (g *group) reachedIn(p placed) bool {
	reached, known := g.reachedNow[p]
	if !known {
		if reached = g.reachedBy(p, g.origins(p.target)); g.reachedNow == nil {
			g.reachedNow = map[placed]bool{}
		}
		g.reachedNow[p] = reached
	}
	return reached
}

// reachedByDefault is reachedIn by way of the provider's defaults alone.
func (g *group) reachedByDefault(p placed) bool {
	return p.provider != "" && g.reachedBy(p, g.flow.Expand(p.Module, flow.Provider(p.provider)))
}

func (g *group) reachedBy(p placed, origins []flow.Origin) bool {
	for in := p.in; ; in = in.Parent {
		if in.Module.Entry() {
			if s := g.source(in.Module, p.family); in.Parent == nil || s.input == "" {
				return s.problem == nil && flow.Holds(origins, s.Origin)
			}
		}
		origins = g.flow.Lift(in.Call, origins)
	}
}

// gains reports whether the planned edits bring new tags to a target.
func (g *group) gains(p placed) bool {
	if g.edited[p.target] {
		return true
	}
	seed := g.seeds[moduleFamily{p.in.Entry(), p.family}]
	return (!g.reachedFirst[p] || seed != nil && seed.changes) && g.reachedIn(p)
}

// A subtree is the instances that one call makes, at any depth.
type subtree struct {
	all      []*eval.Instance
	byModule map[*project.Module][]*eval.Instance
}

func (g *group) instancesBelow(c *project.Call) subtree {
	below, done := g.below[c]
	if !done {
		var children []*eval.Instance
		for _, in := range g.tree.Instances(c.Module) {
			children = append(children, in.Children(c)...)
		}
		below = subtree{eval.Below(ordered.Distinct(children)), map[*project.Module][]*eval.Instance{}}
		for _, in := range below.all {
			below.byModule[in.Module] = append(below.byModule[in.Module], in)
		}
		g.below[c] = below
	}
	return below
}
