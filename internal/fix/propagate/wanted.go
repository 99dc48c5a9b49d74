package propagate

import (
	"maps"
	"slices"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/tags/diag"
	"github.com/tagfix/tagfix/internal/tags/reach"
	"github.com/tagfix/tagfix/internal/tags/settings"
	"github.com/tagfix/tagfix/internal/terraform/eval"
	"github.com/tagfix/tagfix/internal/terraform/module"
	"github.com/tagfix/tagfix/internal/terraform/splice"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// valuesRule is the rule under which values are added: the first of these that is on.
func (p *Planner) valuesRule() *diag.Rule {
	rules := []*diag.Rule{diag.MissingKey, diag.MissingTags, diag.StackTags, diag.InvalidValue}
	return rules[max(0, slices.IndexFunc(rules, p.settings.Enabled))]
}

// A wanted tag is to be put into one source.
type wanted struct {
	splice.Pair
	value *eval.Value
	own   bool // no other module may hold it
}

// wantedValues returns the values to put into a source: those that were asked for, and those that the stacks share.
func (p *Planner) wantedValues(s *reach.Source) []wanted {
	all, done := p.wanted[s.ModuleFamily]
	if done {
		return slices.Clone(all)
	}
	byKey, spelling := map[string]settings.Value{}, s.Family
	for key, text := range p.settings.SharedStackTags() {
		if s.Family == catalog.Tags {
			byKey[key] = settings.Value{Key: key, Text: text}
		}
	}
	for _, v := range reach.Wanted(p.settings, s.Module) {
		if reach.Undeclared(s.Module, v) == "" {
			byKey[v.Key] = v
		}
	}
	if len(byKey) > 0 && p.reach.ServesBoth(s.Module) {
		spelling = catalog.Labels // the stricter of the two
	}
	for _, key := range slices.Sorted(maps.Keys(byKey)) {
		v := byKey[key]
		w := wanted{Pair: splice.Pair{Key: spelling.Key(key), Value: spelling.Value(v.Text)}, own: v.Own}
		if w.value = eval.Text(w.Value); v.Expression {
			w.Value, w.Expression, w.value = v.Text, true, p.code.Sample(s.Module, v.Attr)
		}
		if w.Key != "" && !slices.ContainsFunc(all, func(earlier wanted) bool { return earlier.Key == w.Key }) {
			all = append(all, w)
		}
	}
	p.wanted[s.ModuleFamily] = all
	return slices.Clone(all)
}

// Libraries returns the paths of the named modules that get no values from --tag, since they are libraries.
func (p *Planner) Libraries() (paths []string) {
	for _, m := range p.code.Modules {
		editable := m.Selected && !m.Broken() && m.ReadOnly == nil
		takesTags := p.code.TagsBelow(m, catalog.Tags) || p.code.TagsBelow(m, catalog.Labels)
		if editable && takesTags && m.Library() && len(m.Callers) == 0 && len(p.settings.ValuesIn(m.Name)) > 0 {
			paths = append(paths, m.Path)
		}
	}
	return paths
}

func mapOf(tags []wanted) *eval.Value {
	var entries []eval.Entry
	for _, tag := range tags {
		entries = append(entries, eval.Entry{Key: tag.Key, Value: tag.value})
	}
	return eval.MapOf(entries)
}

// onKey starts the diagnostic on an argument that is edited for the sake of a wanted key.
func (p *Planner) onKey(m *module.Module, a *syntax.Attr, key string) *diag.Diagnostic {
	return diag.AtAttr(m, a).OnKey(key).Says(p.valuesRule(), "")
}
