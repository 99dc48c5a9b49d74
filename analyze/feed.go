package analyze

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/tagfix/tagfix/internal/eval"
	"github.com/tagfix/tagfix/internal/flow"
	"github.com/tagfix/tagfix/internal/project"
	"github.com/tagfix/tagfix/internal/splice"
)

// feed passes the source to a called module, if something in it is waiting for that.
func (p *planner) feed(c *project.Call) {
	s := p.source
	if p.skippedCall(c) {
		return
	}
	below := p.below[moduleFamily{c.Child, s.family}]
	if len(below) == 0 {
		p.explainUnfed(c)
		return
	}
	input := p.group.source(c.Child, s.family)
	site := flow.ArgumentSite(c.Decl, input.input)
	p.settleAll(p.flow.Origins(site))

	var waiting []string
	for _, d := range p.lift(c, below) {
		if !s.among(d.origins) || s.problem != nil {
			waiting = append(waiting, p.addresses(s.module, d.address)...)
		}
	}
	switch {
	case len(waiting) == 0:
	case s.problem != nil:
		p.holdSource(waiting, c.Decl)
		return
	default:
		if fix, h := p.feedFix(c, site, input); h != nil {
			p.withhold(c.Decl, h, waiting)
		} else {
			r := atWinner(c.Decl, site.Attr).says(MissingTags, "%s is not passed to the module", s.text).affecting(waiting...)
			if r.fix = fix; c.Child.Partial && !p.usedAsTags(site) {
				// Whether the module can be made to use it depends on callers that were not loaded.
				r.awaits = c.Child
			}
			p.commit(r, site, s)
		}
	}
	for _, d := range p.lift(c, below) {
		if s.among(d.origins) {
			p.demand(d)
		}
	}
}

// usedAsTags reports whether a module argument, as the code stands, would reach a target that lacks the source.
func (g *group) usedAsTags(site flow.Site) bool {
	return slices.ContainsFunc(g.flow.Uses(site, ""), func(u flow.Use) bool {
		kind, t := g.classify(u)
		return kind == defaultsUse || kind == targetUse && !t.skipped &&
			slices.ContainsFunc(g.instancesOf(u), func(in *eval.Instance) bool { return !g.reachedFirst[placed{t, in}] })
	})
}

// lift restates a called module's demands in the caller, less those that are met.
func (p *planner) lift(c *project.Call, below []demand) []demand {
	var lifted []demand
	for _, d := range below {
		d.origins, d.address = p.flow.Lift(c, d.origins), c.Address()+"."+d.address
		if !p.reached(c.Module, p.source.family, d.origins) {
			lifted = append(lifted, d)
		}
	}
	return lifted
}

// demand passes a demand on. One target may come by countless chains of calls, of which a few are kept.
func (p *planner) demand(d demand) {
	const chains = 8
	key := demandKey{d.target, fingerprint(d.origins)}
	if p.demanded[key]++; p.demanded[key] <= chains {
		p.demands = append(p.demands, d)
	}
}

type demandKey struct {
	target  *target
	origins string
}

// explainUnfed speaks for a module that is not reported on by itself, and that passing the source would not help.
func (p *planner) explainUnfed(c *project.Call) {
	child, s := c.Child, p.source
	var h *hold
	switch {
	case child.Broken() && !child.Selected && s.family == tagFamily && !child.Files[0].Excluded:
		h = &hold{HeldBack, fmt.Sprintf("%s cannot be read; run tagfix on it to see why", child.Errors[0].Path)}
	case child.Broken() || c.Module.Installed || !p.wanted(c, s.family):
		return
	case child.Installed:
		h = &hold{UnknownModule, fmt.Sprintf("it has no input that brings %s to the resources that lack them", s.family)}
	case child.Files[0].Outside:
		h = &hold{NotRewritten, fmt.Sprintf("the module lies outside the project, and does not use a %s input yet; run tagfix -w %s first", s.family, shellWord(child.Path))}
	default:
		return
	}
	p.withhold(c.Decl, h, p.addresses(s.module, c.Address()))
}

// waitingBelow yields the targets below a call that lack the source and could take it.
func (g *group) waitingBelow(c *project.Call, f family) iter.Seq[placed] {
	return func(yield func(placed) bool) {
		for _, in := range g.instancesBelow(c).all {
			for _, t := range g.targets[in.Module] {
				p := placed{t, in}
				if t.family == f && !t.skipped && t.refusal == nil && !g.belowSkipped(in) && g.hazard(p) == nil && !g.reachedIn(p) && !yield(p) {
					return
				}
			}
		}
	}
}

func (g *group) wanted(c *project.Call, f family) bool {
	for range g.waitingBelow(c, f) {
		return true
	}
	return false
}

func (p *planner) feedFix(c *project.Call, site flow.Site, input *source) (fix, *hold) {
	s := p.source
	if h := p.siteHold(c.Decl, site, c.Base(), s); h != nil {
		return fix{}, h
	}
	value, h := p.withDefault(site, input)
	if h != nil {
		return fix{}, h
	}
	f := fix{sources: []*source{input}}
	if site.Attr == nil {
		f.edits = splice.AddArgument(c.Base(), site.Name, value)
	} else {
		f.maps = p.mergeInto(site, value)
	}
	return f, nil
}

// withDefault returns what to pass: the source, with the input's default if passing it would drop that.
func (p *planner) withDefault(site flow.Site, input *source) (string, *hold) {
	value := p.source.text
	variable := input.module.Variable(input.input)
	if input.missing {
		return p.neverNull(p.source, site), nil
	}
	fallback := p.tree.Instances(input.module)[0].Scope().Eval(variable.Attr("default"))
	refusesNull := variable.RefusesNull()
	switch plain := len(fallback.Entries) == 0 && fallback.Kind != eval.Unknown; {
	case plain && variable.Attr("default") != nil && (refusesNull || fallback.Kind == eval.Null):
		return value, nil
	case plain || site.Attr != nil && (!refusesNull || !p.mayBeNull(site)):
		return p.neverNull(p.source, site), nil
	}
	var pairs []splice.Pair
	for _, e := range slices.SortedStableFunc(slices.Values(fallback.Entries), byOffset) {
		if text, known := e.Value.String(); known {
			pairs = append(pairs, splice.Pair{Key: e.Key, Value: text})
		}
	}
	if len(pairs) < len(fallback.Entries) || len(pairs) == 0 || project.IsTrue(variable.Attr("sensitive")) || site.Attr != nil && !project.IsNull(site.Attr.Expr()) {
		return "", &hold{HeldBack, fmt.Sprintf("passing %s would drop its default, which tagfix cannot repeat here; merge the two by hand", input.input)}
	}
	pairs = slices.DeleteFunc(pairs, func(pair splice.Pair) bool { return reserved(pair.Key) && p.enabled(ReservedKey) })
	literal := splice.InlineObject(pairs)
	switch {
	case len(pairs) == 0:
		return value, nil
	case len(literal) > 60 && site.Attr == nil:
		literal = splice.Object(pairs)
	}
	parts := []string{value, literal}
	if p.SourceWins {
		slices.Reverse(parts)
	}
	return "merge(" + strings.Join(parts, ", ") + ")", nil
}

// neverNull returns the source as an argument for a module that expects a map, and may iterate over it.
func (g *group) neverNull(s *source, site flow.Site) string {
	if nullable, _ := g.nullability(s); nullable && (site.Attr == nil || project.IsEmpty(site.Attr.Expr())) {
		return "coalesce(" + s.text + ", {})"
	}
	return s.text
}

func byOffset(a, b eval.Entry) int { return a.At.Offset - b.At.Offset }

func (g *group) mayBeNull(site flow.Site) bool {
	return slices.ContainsFunc(g.tree.Instances(site.Module), func(in *eval.Instance) bool {
		v := in.Scope().Eval(site.Attr)
		return v.Kind != eval.Map || v.MaybeNull || v.Open && len(v.Entries) == 0
	})
}
