package analyze

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tagfix/tagfix/internal/flow"
	"github.com/tagfix/tagfix/internal/project"
)

// chooseInput finds a called module's tags input: the variable that flows whole into most of its tags.
func (g *group) chooseInput(s *source) {
	m := s.module
	takers := g.takers(m, s.family)
	reaches := map[string][]taker{}
	for _, t := range takers {
		var names []string
		for _, o := range t.origins {
			// What is only made into labels, as by lower(k), is not fit to be written as labels.
			converted := s.family == labelFamily && o.Traits&flow.Mapped != 0 && generality(o.Ref.Name, labelFamily) == 0
			if o.Ref.Root == "var" && o.Path == "" && !converted && !slices.Contains(names, o.Ref.Name) {
				names = append(names, o.Ref.Name)
				reaches[o.Ref.Name] = append(reaches[o.Ref.Name], t)
			}
		}
	}
	rank := func(name string) int {
		if slices.Contains(g.sources[s.family], variableReference(name)) {
			return 4
		}
		return generality(name, s.family)
	}
	general := func(name string) int { return min(rank(name)/2, 1) } // 1 for tags or common_tags, 0 for extra_tags
	var candidates []string
	for _, v := range m.Variables {
		name := v.Ref.Name
		ownedByTags := s.family == labelFamily && len(reaches[name]) > 0 && len(g.takers(m, tagFamily)) > 0 && g.source(m, tagFamily).input == name
		// No key can spread in a module that is not edited.
		frozen := m.Files[0].Outside || m.Files[0].Excluded
		if len(reaches[name]) > 0 && !ownedByTags && g.inputProblem(v) == "" && (rank(name) > 0 || frozen || servesAll(name, reaches[name], len(takers))) {
			candidates = append(candidates, name)
		}
	}
	if len(candidates) == 0 {
		g.useVariable(s)
		g.refuseForeignInput(s)
	} else {
		slices.SortStableFunc(candidates, func(a, b string) int {
			return cmp.Or(cmp.Compare(general(b), general(a)), cmp.Compare(len(reaches[b]), len(reaches[a])), cmp.Compare(rank(b), rank(a)))
		})
		s.input, s.reference = candidates[0], variableReference(candidates[0])
	}
	g.respell(s)
}

// ownSpelling returns the preferred source that a called module declares, if that is not a variable.
func (g *group) ownSpelling(s *source) (reference, bool) {
	i := slices.IndexFunc(g.sources[s.family], func(r reference) bool { return declares(s.module, r) })
	if i < 0 || s.entry {
		return reference{}, false
	}
	return g.sources[s.family][i], !g.sources[s.family][i].isVariable()
}

// respell has a called module's edits use its own local instead of its input, once the input flows into that.
func (g *group) respell(s *source) {
	if own, has := g.ownSpelling(s); has && s.among(g.flow.Expand(s.module, own.Origin)) {
		s.reference, s.nulls = own, nil
		for _, in := range g.tree.Instances(s.module) {
			delete(g.futures, rooted{in, s.family})
		}
	}
}

// among reports whether origins hold the source, or in a called module the input that brings it.
func (s *source) among(origins []flow.Origin) bool {
	return flow.Holds(origins, s.Origin) || !s.entry && flow.Holds(origins, variableReference(s.input).Origin)
}

// refuseForeignInput keeps a variable that only happens to have the usual name from being put on resources.
func (g *group) refuseForeignInput(s *source) {
	if s.missing || s.problem != nil {
		return
	}
	for _, u := range g.flow.Uses(flow.NamedSite(s.module, s.Ref), "") {
		if kind, _ := g.classify(u); kind == otherUse {
			s.problem = &hold{HeldBack, fmt.Sprintf("%s is not used as %s here, but %s; give the module another input for them", s.text, s.family, g.describeUse(u))}
			return
		}
	}
}

// A taker is a resource or call of a module that takes tags, with what flows into them now.
type taker struct {
	decl    *project.Decl
	origins []flow.Origin
}

func (g *group) takers(m *project.Module, f family) []taker {
	var takers []taker
	for _, t := range g.targets[m] {
		if t.family == f && t.follower == "" {
			takers = append(takers, taker{t.Decl, g.origins(t)})
		}
	}
	for _, c := range m.Calls {
		if c.Child != nil && g.tagsBelow(c.Child, f) {
			takers = append(takers, taker{c.Decl, g.flow.Origins(flow.ArgumentSite(c.Decl, g.source(c.Child, f).input))})
		}
	}
	return takers
}

// tagsBelow reports whether a module, or one that it calls, has a target of the family.
func (g *group) tagsBelow(m *project.Module, f family) bool {
	key := moduleFamily{m, f}
	has, known := g.hasTargets[key]
	if !known {
		has = slices.ContainsFunc(g.targets[m], func(t *target) bool { return t.family == f }) ||
			slices.ContainsFunc(m.Calls, func(c *project.Call) bool { return c.Child != nil && g.tagsBelow(c.Child, f) })
		g.hasTargets[key] = has
	}
	return has
}

// servesAll tells a variable for the whole module from one such as bucket_tags or public_tags,
// whose keys must not spread: it reaches everything, or most things, of several kinds, that it is not named after.
func servesAll(name string, reached []taker, all int) bool {
	if len(reached) == all {
		return true
	}
	named := slices.ContainsFunc(strings.Split(name, "_"), func(word string) bool {
		return word != "tags" && word != "labels" && len(word) > 1 &&
			!slices.ContainsFunc(reached, func(t taker) bool { return !strings.Contains(t.decl.Address(), word) })
	})
	kind := func(t taker) string {
		if t.decl.Call != nil {
			return t.decl.Call.Source
		}
		return t.decl.Resource.Type
	}
	varied := slices.ContainsFunc(reached, func(t taker) bool { return kind(t) != kind(reached[0]) })
	return !named && varied && 2*len(reached) > all
}
