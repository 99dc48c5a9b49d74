// Package survey finds the conventions that a project already has.
package survey

import (
	"cmp"
	"maps"
	"slices"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/tags/policies"
	"github.com/tagfix/tagfix/internal/tags/reach"
	"github.com/tagfix/tagfix/internal/tags/settings"
	"github.com/tagfix/tagfix/internal/tags/table"
)

// fewest is how many resources it takes to make a convention.
const fewest = 2

// A Survey counts the resources of the named paths by what they do. The zero value is empty.
type Survey struct {
	Resources [catalog.Families]int
	// Following counts them under the source that auto finds for their entry module, if that reaches them.
	Following [catalog.Families]Counts

	known    int // resources of which some key, or the lack of any, is known
	carrying Counts
	ignored  []string

	deploys        bool     // a module that is no example or test has a provider or a backend
	demonstrations []string // the directories of examples and tests
}

// Counts are numbers of resources, by a name.
type Counts map[string]int

func (c *Counts) add(name string, n int) {
	if *c == nil {
		*c = Counts{}
	}
	(*c)[name] += n
}

// Add adds the survey of another group.
func (s *Survey) Add(other Survey) {
	for f := range catalog.Families {
		s.Resources[f] += other.Resources[f]
		for name, n := range other.Following[f] {
			s.Following[f].add(name, n)
		}
	}
	for key, n := range other.carrying {
		s.carrying.add(key, n)
	}
	s.known += other.known
	s.ignored = append(s.ignored, other.ignored...)
	s.deploys = s.deploys || other.deploys
	s.demonstrations = append(s.demonstrations, other.demonstrations...)
}

// CountSources counts where the resources of a group take their tags from, by the choices of auto.
func CountSources(auto *reach.Reach) (s Survey) {
	for _, row := range firstInstances(auto.Table) {
		s.Resources[row.Family]++
		if !auto.Reaches(row) {
			continue
		}
		source := auto.Source(row.In.Entry(), row.Family)
		choice := source.ChoiceFor(row.Kind.Cloud)
		switch {
		case choice.Provider != nil, auto.ReachesByDefault(row):
			s.Following[row.Family].add(settings.Defaults, 1)
		default:
			s.Following[row.Family].add(cmp.Or(choice.Text, source.Text), 1)
		}
	}
	return s
}

// FindDemonstrations looks for the examples and tests of a group, and for what else is deployed.
func (s *Survey) FindDemonstrations(tab *table.Table) {
	for _, m := range tab.Modules {
		if dir := m.Demonstration(); dir != "" {
			s.demonstrations = append(s.demonstrations, dir)
		} else if !m.Installed && m.Root {
			s.deploys = true
		}
	}
}

// Demonstrations returns the directories of examples and tests, if the project is a published module: one that deploys nothing else.
func (s Survey) Demonstrations() []string {
	if s.deploys {
		return nil
	}
	return ordered.Set(s.demonstrations)
}

// firstInstances returns each resource of the named paths once. It passes over what an example makes of an entry module.
func firstInstances(tab *table.Table) []table.Row {
	rows := ordered.Filter(tab.Rows, func(row table.Row) bool {
		byExample := row.In.Parent != nil && row.Module.Entry()
		return !byExample && row.Counts()
	})
	return slices.CompactFunc(rows, func(a, b table.Row) bool { return a.Target == b.Target })
}

// CountKeys counts the keys that the resources of a group carry, and finds those that are ignored.
func (s *Survey) CountKeys(tab *table.Table) {
	for _, m := range tab.Modules {
		if m.Selected {
			keys, _ := policies.Azure(tab, m)
			s.ignored = append(s.ignored, policies.KeysToIgnore(tab, keys)...)
		}
	}
	for _, row := range firstInstances(tab) {
		if len(row.TagSets()) == 0 || row.Module.Demonstration() != "" {
			continue
		}
		tags := row.TagSets()[0].Final
		list := row.IgnoreList()
		for _, key := range slices.AppendSeq(slices.AppendSeq(row.IgnoredByProvider().Keys, maps.Keys(list.Keys)), maps.Keys(list.Dotted)) {
			// A key that the resource sets itself is not policy's.
			if _, set := tags.Entry(key); !set {
				s.ignored = append(s.ignored, key)
			}
		}
		if len(tags.Entries) > 0 || !tags.Open {
			s.known++
		}
		for _, e := range tags.Entries {
			if !e.Maybe && !catalog.Reserved(e.Key) {
				s.carrying.add(e.Key, 1)
			}
		}
	}
}

// commonest sorts the names, the largest count first. Of equals, the usual variable wins, and then the shortest name.
func (c Counts) commonest(f catalog.Family) []string {
	oddness := func(name string) int {
		if name == settings.Variable(f.String()).Text {
			return 0
		}
		return len(name)
	}
	return slices.SortedFunc(maps.Keys(c), func(a, b string) int { return cmp.Or(c[b]-c[a], oddness(a)-oddness(b), cmp.Compare(a, b)) })
}

// Sources returns the names that a twentieth of the resources or more follow, and last the usual variable.
func (s Survey) Sources(f catalog.Family) []string {
	rare := func(name string) bool {
		return s.Following[f][name] < fewest || 20*s.Following[f][name] < s.Resources[f]
	}
	return ordered.Distinct(append(slices.DeleteFunc(s.Following[f].commonest(f), rare), settings.Variable(f.String()).Text))
}

// UnusedSource returns the source of tags that most resources follow, if it is not among those in use.
func (s Survey) UnusedSource(inUse []settings.Reference) string {
	best := s.Sources(catalog.Tags)[0]
	mostFollow := 2*s.Following[catalog.Tags][best] > s.Resources[catalog.Tags]
	if !mostFollow || slices.ContainsFunc(inUse, func(r settings.Reference) bool { return r.Text == best || r.Text == settings.Auto }) {
		return ""
	}
	return best
}

// CommonKeys returns the keys that nine in ten resources carry.
func (s Survey) CommonKeys() []string {
	return slices.DeleteFunc(ordered.Keys(s.carrying), func(key string) bool {
		return s.known < fewest || 10*s.carrying[key] < 9*s.known
	})
}

// IgnoredKeys returns the keys in ignore_changes, and in the policies that the project defines.
func (s Survey) IgnoredKeys() []string {
	return ordered.Set(s.ignored)
}
