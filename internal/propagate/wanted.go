package propagate

import (
	"maps"
	"slices"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/diag"
	"github.com/tagfix/tagfix/internal/eval"
	"github.com/tagfix/tagfix/internal/project"
	"github.com/tagfix/tagfix/internal/reach"
	"github.com/tagfix/tagfix/internal/splice"
)

// valuesRule is the rule under which values are added: the first of these that is on.
func (p *Planner) valuesRule() *diag.Rule {
	rules := []*diag.Rule{diag.MissingKey, diag.MissingTags, diag.StackTags, diag.InvalidValue}
	return rules[max(0, slices.IndexFunc(rules, p.settings.Enabled))]
}

// wantedValues returns the values to put into a source: those of --tag, and those that the stacks share.
func (p *Planner) wantedValues(s *reach.Source) []splice.Pair {
	values, spelling := map[string]string{}, s.Family
	if s.Family == catalog.Tags {
		maps.Copy(values, p.settings.SharedStackTags())
	}
	if !uncalledLibrary(s.Module) {
		maps.Copy(values, p.settings.Tags)
	}
	if len(values) > 0 && p.reach.ServesBoth(s.Module) {
		spelling = catalog.Labels // the stricter of the two
	}
	var pairs []splice.Pair
	for _, key := range slices.Sorted(maps.Keys(values)) {
		pair := splice.Pair{Key: spelling.Key(key), Value: spelling.Value(values[key])}
		if pair.Key != "" && !slices.ContainsFunc(pairs, func(earlier splice.Pair) bool { return earlier.Key == pair.Key }) {
			pairs = append(pairs, pair)
		}
	}
	return pairs
}

// uncalledLibrary reports whether a module's callers are all elsewhere. A value in it would become the default for each of them.
func uncalledLibrary(m *project.Module) bool { return m.Library() && len(m.Callers) == 0 }

// Libraries returns the paths of the named modules that get no values from --tag, since they are libraries.
func (p *Planner) Libraries() (paths []string) {
	for _, m := range p.code.Modules {
		editable := m.Selected && !m.Broken() && m.ReadOnly == nil
		takesTags := p.code.TagsBelow(m, catalog.Tags) || p.code.TagsBelow(m, catalog.Labels)
		if len(p.settings.Tags) > 0 && editable && takesTags && uncalledLibrary(m) {
			paths = append(paths, m.Path)
		}
	}
	return paths
}

func mapOf(pairs []splice.Pair) *eval.Value {
	var entries []eval.Entry
	for _, pair := range pairs {
		entries = append(entries, eval.Entry{Key: pair.Key, Value: eval.Text(pair.Value)})
	}
	return eval.MapOf(entries)
}
