package analyze

import (
	"cmp"
	"maps"
	"slices"

	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/project"
)

// Conventions are the habits that a project already has.
type Conventions struct {
	Sources, LabelSources []string // in order of preference
	Resources             int      // taggable resources
	Following             int      // those that Sources[0] already reaches
	IgnoredKeys           []string // keys in ignore_changes, and in policies defined in the project
	CommonKeys            []string // keys that nearly all resources carry
	Errors                []FileError
}

// Survey finds the conventions of the paths in o, from which a configuration can be written.
func Survey(o Options) (Conventions, error) {
	r, err := start(o)
	if err != nil {
		return Conventions{}, err
	}
	surveys, errors := eachGroup(r, (*group).survey)
	c := Conventions{Errors: errors}
	var all habits
	carrying, ignoring, known := map[string]int{}, map[string]int{}, 0
	for _, s := range surveys {
		all.add(s.habits)
		known += s.known
		addCounts(carrying, s.carrying)
		addCounts(ignoring, s.ignoring)
		c.IgnoredKeys = append(c.IgnoredKeys, s.managed...)
	}
	c.Sources, c.LabelSources = all.sources(tagFamily), all.sources(labelFamily)
	c.Resources, c.Following = all.resources[tagFamily]+all.resources[labelFamily], all.following[tagFamily][c.Sources[0]]
	for _, key := range slices.Sorted(maps.Keys(carrying)) {
		if 10*carrying[key] >= 9*known && known >= fewest {
			c.CommonKeys = append(c.CommonKeys, key)
		}
	}
	c.IgnoredKeys = slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(c.IgnoredKeys, maps.Keys(ignoring)))))
	return c, nil
}

// fewest is how many resources it takes to make a habit.
const fewest = 2

// habits count resources by the named value in their entry module that most of its resources take tags from.
type habits struct {
	resources [families]int
	following [families]map[string]int
}

func (h *habits) add(other habits) {
	for f := range families {
		if h.following[f] == nil {
			h.following[f] = map[string]int{}
		}
		h.resources[f] += other.resources[f]
		addCounts(h.following[f], other.following[f])
	}
}

func addCounts(total, more map[string]int) {
	for key, n := range more {
		total[key] += n
	}
}

// commonest sorts the keys of counts, the largest count first. Of equals, the name that is most general wins.
func commonest(counts map[string]int, f family) []string {
	usual := func(name string) bool { return name == "var."+f.String() }
	return slices.SortedFunc(maps.Keys(counts), func(a, b string) int {
		if counts[a] == counts[b] && usual(a) != usual(b) {
			return map[bool]int{true: -1, false: 1}[usual(a)]
		}
		return cmp.Or(cmp.Compare(counts[b], counts[a]), cmp.Compare(len(a), len(b)), cmp.Compare(a, b))
	})
}

// sources returns the names that a twentieth of the resources or more follow, and last the usual variable.
func (h habits) sources(f family) []string {
	names := slices.DeleteFunc(commonest(h.following[f], f), func(name string) bool {
		return h.following[f][name] < fewest || 20*h.following[f][name] < h.resources[f]
	})
	return ordered.Distinct(append(names, "var."+f.String()))
}

// unusedConvention returns the source that most resources follow, if it is not among those in use.
func (h habits) unusedConvention(inUse []reference) string {
	best := h.sources(tagFamily)[0]
	if 2*h.following[tagFamily][best] <= h.resources[tagFamily] || slices.ContainsFunc(inUse, func(r reference) bool { return r.text == best }) {
		return ""
	}
	return best
}

func (g *group) habits() habits {
	type entryName struct {
		moduleFamily
		name string
	}
	var h habits
	h.add(habits{})
	followers := map[entryName][]*target{}
	counts := map[moduleFamily]map[string]int{}
	counted := map[*target]bool{}
	g.eachPlaced(func(p placed) {
		if !g.counts(p.target) || counted[p.target] {
			return
		}
		counted[p.target] = true
		h.resources[p.family]++
		key := moduleFamily{p.in.Entry(), p.family}
		if counts[key] == nil {
			counts[key] = map[string]int{}
		}
		for _, o := range g.atEntry(p) {
			name := entryName{key, o.Ref.Root + "." + o.Ref.Name}
			if list := followers[name]; (o.Ref.Root == "var" || o.Ref.Root == "local") && o.Path == "" && (len(list) == 0 || list[len(list)-1] != p.target) {
				followers[name] = append(list, p.target)
				counts[key][name.name]++
			}
		}
	})
	for key, byName := range counts {
		if names := commonest(byName, key.family); len(names) > 0 {
			h.following[key.family][names[0]] += byName[names[0]]
		}
	}
	return h
}

type survey struct {
	habits             habits
	known              int // resources of which some key, or the lack of any, is known
	carrying, ignoring map[string]int
	managed            []string
}

func (g *group) survey() survey {
	s := survey{habits: g.habits(), carrying: map[string]int{}, ignoring: map[string]int{}}
	for _, m := range g.modules {
		g.surveyModule(m, &s)
	}
	return s
}

func (g *group) surveyModule(m *project.Module, s *survey) {
	if keys, first := g.definedPolicies(m); first != nil && m.Selected {
		s.managed = append(s.managed, keys.Managed...)
	}
	for _, t := range g.targets[m] {
		placements := g.placements(t)
		if !g.counts(t) || len(placements) == 0 {
			continue
		}
		list, sets := readIgnoreList(t), g.tagSets(placements[0])
		if len(sets) == 0 {
			continue
		}
		tags := sets[0].final
		for _, key := range slices.Concat(slices.Collect(maps.Keys(list.keys)), slices.Collect(maps.Keys(list.dotted)), g.ignoredBy(placements[0]).keys) {
			// A key that the resource sets itself is not policy's.
			if _, set := tags.Entry(key); !set {
				s.ignoring[key]++
			}
		}
		if len(tags.Entries) > 0 || !tags.Open {
			s.known++
		}
		for _, e := range tags.Entries {
			if !e.Maybe && !reserved(e.Key) {
				s.carrying[e.Key]++
			}
		}
	}
}
