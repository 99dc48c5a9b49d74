package propagate

import (
	"slices"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/fix/edit"
	"github.com/tagfix/tagfix/internal/memo"
	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/tags/diag"
	"github.com/tagfix/tagfix/internal/tags/reach"
	"github.com/tagfix/tagfix/internal/tags/settings"
	"github.com/tagfix/tagfix/internal/tags/table"
	"github.com/tagfix/tagfix/internal/terraform/eval"
	"github.com/tagfix/tagfix/internal/terraform/module"
	"github.com/tagfix/tagfix/internal/terraform/splice"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// Values puts the values that were asked for into the shared maps of each entry module.
type Values struct {
	common
	wanted map[table.ModuleFamily][]wanted
	shared map[table.ModuleFamily][]*sharedMap
	given  map[table.Row][]wanted // the values that are added to a map which reaches the row
	users  memo.Map[userQuestion, bool]
	placed map[placement]*edit.Proposal
	unread map[*table.Target]bool // remote modules that get a new key unseen
}

func newValues(c common) *Values {
	return &Values{
		common: c, wanted: map[table.ModuleFamily][]wanted{}, shared: map[table.ModuleFamily][]*sharedMap{},
		given: map[table.Row][]wanted{}, placed: map[placement]*edit.Proposal{}, unread: map[*table.Target]bool{},
	}
}

// rule is the rule under which values are added: the first of these that is on.
func (v *Values) rule() *diag.Rule {
	rules := []*diag.Rule{diag.MissingKey, diag.MissingTags, diag.StackTags, diag.InvalidValue}
	return rules[max(0, slices.IndexFunc(rules, v.settings.Enabled))]
}

// onKey starts the diagnostic on an argument that is edited for the sake of a wanted key.
func (v *Values) onKey(m *module.Module, a *syntax.Attr, key string) *diag.Diagnostic {
	return diag.AtAttr(m, a).OnKey(key).Says(v.rule(), "")
}

// A wanted tag is to be put into one source.
type wanted struct {
	splice.Pair
	value *eval.Value
	at    eval.Place // where its key is written already, if anywhere
	path  string     // the glob of the path block that asks for it, if one does
	own   bool       // no other module may hold it
}

// wantedIn returns the values to put into a source: those that were asked for, and those that the stacks share.
func (v *Values) wantedIn(s *reach.Source) []wanted {
	all, done := v.wanted[s.ModuleFamily]
	if done {
		return slices.Clone(all)
	}

	byKey := map[string]settings.Value{}
	if s.Family == catalog.Tags {
		for key, text := range v.settings.SharedStackTags() {
			byKey[key] = settings.Value{Key: key, Text: text}
		}
	}
	for _, asked := range reach.Wanted(v.settings, s.Module) {
		if len(v.settings.At) == 0 && reach.Unusable(v.table, s.Module, asked) == "" {
			byKey[asked.Key] = asked
		}
	}

	// A map that serves both tags and labels takes the stricter spelling.
	spelling := s.Family
	if len(byKey) > 0 && v.reach.ServesBoth(s.Module) {
		spelling = catalog.Labels
	}
	for _, key := range ordered.Keys(byKey) {
		asked := byKey[key]
		w := wanted{Pair: splice.Pair{Key: spelling.Key(key), Value: spelling.Value(asked.Text)}, own: asked.Own, path: asked.Path}
		w.value = eval.Text(w.Value)
		if asked.Expression {
			w.Value = asked.Text
			w.Expression = true
			w.value = v.table.Sample(s.Module, asked.Attr)
		}

		// Two keys may have one spelling as labels, and some have none.
		if w.Key != "" && !slices.ContainsFunc(all, func(earlier wanted) bool { return earlier.Key == w.Key }) {
			all = append(all, w)
		}
	}
	v.wanted[s.ModuleFamily] = all
	return slices.Clone(all)
}

// Libraries returns the paths of the named modules that get no values from --tag, since they are libraries.
func (v *Values) Libraries() (paths []string) {
	for _, m := range v.table.Modules {
		editable := m.Selected && !m.Broken() && m.ReadOnly == nil
		takesTags := v.table.TagsBelow(m, catalog.Tags) || v.table.TagsBelow(m, catalog.Labels)
		isUncalledLibrary := m.Library() && len(m.Callers) == 0
		hasSharedValues := len(v.settings.At) == 0 && len(v.settings.ValuesIn(m.Name)) > 0
		if editable && takesTags && isUncalledLibrary && hasSharedValues {
			paths = append(paths, m.Path)
		}
	}
	return paths
}

// UnreadModules counts the remote modules that get a new key though tagfix cannot see what they do with it.
func (v *Values) UnreadModules() int { return len(v.unread) }

func mapOf(tags []wanted) *eval.Value {
	var entries []eval.Entry
	for _, tag := range tags {
		entries = append(entries, eval.Entry{Key: tag.Key, Value: tag.value, At: tag.at})
	}
	return eval.MapOf(entries)
}
