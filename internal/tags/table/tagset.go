package table

import (
	"slices"
	"strings"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/terraform/eval"
	"github.com/tagfix/tagfix/internal/terraform/refs"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// A TagSet is the tags of a target in one turn of its for_each.
type TagSet struct {
	Written  *eval.Value // its own expression, null values and all
	Defaults *eval.Value
	Final    *eval.Value
	Index    string // of its block's for_each, such as ["a"]
	Within   string // the steps to it in the input of a remote module, such as .pools.web.tags
	Turn     string // tells it from the row's other sets
}

// Emptied returns the set with no tags.
func (s TagSet) Emptied() TagSet {
	s.Written = eval.Merge()
	s.Defaults = s.Written
	s.Final = s.Written
	return s
}

// TagSets returns its tags: one set, unless they depend on the turn of a for_each, or an input holds several.
func (row Row) TagSets() []TagSet {
	return row.table.tagSets.Of(row, func() (sets []TagSet) {
		for _, scope := range row.turns(row.usesEach()) {
			found := []TagSet{{Written: row.written(scope)}}
			if row.Follower == otherPlace && row.Call != nil {
				found = row.tagsWithin(found[0].Written, row.Site.Name, "")
			}

			for _, set := range found {
				set.Defaults = row.defaults(set.Written)
				set.Final = row.table.finalTags(set.Defaults, set.Written)
				set.Index = scope.Index()
				set.Turn = scope.Turn() + set.Within
				sets = append(sets, set)
			}
		}
		return sets
	})
}

// finalTags saves merging the same two maps again, as neighbouring resources mostly have.
func (tab *Table) finalTags(defaults, written *eval.Value) *eval.Value {
	if last := &tab.lastMerged; last.Defaults != defaults || last.Written != written {
		*last = TagSet{Written: written, Defaults: defaults, Final: eval.Merge(defaults, written.Tags())}
	}
	return tab.lastMerged.Final
}

// NamespacedSets is TagSets for the keys of the form Namespace.Key, on a type that keeps those apart.
func (row Row) NamespacedSets() (sets []TagSet) {
	a := row.Attr(row.Kind.NamespacedPath[0])
	for _, scope := range row.turns(refs.ReadsEach(a)) {
		written := scope.Once(a)
		sets = append(sets, TagSet{Written: written, Defaults: eval.Merge(), Final: eval.Merge(written.Tags()), Index: scope.Index()})
	}
	return sets
}

// turns returns a scope for each turn of its for_each, or one for all if they do not differ.
func (row Row) turns(differ bool) []eval.Scope {
	if a := row.Site.Attr; a != nil && a.Parent.Type == "content" {
		return row.In.ScopesOf(a)
	}
	if differ {
		return row.In.Each(row.Attr("for_each"))
	}
	return []eval.Scope{row.In.Scope()}
}

// defaults returns those of its provider, as far as they reach it beside the tags that it has itself.
func (row Row) defaults(written *eval.Value) *eval.Value {
	cloud := row.Cloud()

	// Some providers' defaults give way to any tags of a resource's own, so they apply only while it has none.
	mayBeNull := written.Nullable() || (written.Open && len(written.Entries) == 0) || written.Kind == eval.Unknown
	switch {
	case row.DefaultsFrom == "" && row.Kind.Defaults && cloud.Defaults.GiveWay && mayBeNull:
		maybe := eval.MapOf(slices.Clone(row.In.Defaults(row.Resource.ProviderName()).Entries))
		maybe.Open = row.In.Defaults(row.Resource.ProviderName()).Open
		maybe.MaybeNull = written.Kind != eval.Null
		return maybe.Tags()
	case row.DefaultsFrom == "":
		return eval.Merge()
	}
	if row.table.Spare(row.Module) {
		return eval.Merge(&eval.Value{})
	}
	configured := row.In.Defaults(row.DefaultsFrom)
	if !row.table.hasEnvironmentDefaults {
		return configured
	}

	// The environment may give defaults too, which lose to those in the code.
	var entries []eval.Entry
	version, _ := row.In.Version(cloud.Type)
	for key, value := range cloud.Defaults.FromEnvironment(row.table.Settings.Environ, version) {
		entries = append(entries, eval.Entry{Key: key, Value: eval.Text(value).FromEnvironment()})
	}
	return eval.Merge(eval.MapOf(entries), configured)
}

func (t *Target) usesEach() (uses bool) {
	check := func(a *syntax.Attr) { uses = uses || refs.ReadsEach(a) }
	check(t.Site.Attr)
	if t.Kind.Form == catalog.TagBlocks {
		for _, b := range t.Nested(t.Argument()) {
			syntax.EachAttr(b, check)
		}
	}
	return uses
}

func (t *Target) written(scope eval.Scope) *eval.Value {
	switch {
	case t.Follower == otherPlace && t.Site.Name == "":
		setter, _ := t.table.TagSetter(t.Resource)
		return setter.Tags(scope.Instance)
	case t.Kind.Form == catalog.TagBlocks && t.Attr("tags") != nil: // the list that aws 5 removed
		return eval.Merge(KeyValues(scope.Eval(t.Attr("tags"))), tagBlocks(scope, t.Nested(t.Argument())))
	case t.Uneditable != nil && t.Site.Attr == nil:
		return &eval.Value{}
	case t.Kind.Form == catalog.TagBlocks:
		return tagBlocks(scope, t.Nested(t.Argument()))
	case t.Kind.Form == catalog.KeyValueList, len(t.ListedTags()) > 0:
		return KeyValues(scope.Eval(t.Site.Attr))
	}
	return scope.Once(t.Site.Attr)
}

// tagBlocks reads blocks such as tag { key = "a", value = "b" } as a map.
func tagBlocks(scope eval.Scope, blocks []*syntax.Block) *eval.Value {
	var entries []eval.Entry
	var parts []eval.Place
	open := false
	cutShort := false
	for _, b := range blocks {
		turns := scope.Turns(b)
		content := syntax.Content(b)
		each := scope.Eval(b.Attr("for_each"))
		parts = append(parts, each.Parts...)
		cutShort = cutShort || each.CutShort
		for _, turn := range turns {
			key := turn.Eval(content.Attr("key"))
			if name, known := key.String(); known && !key.Withheld() {
				entries = append(entries, eval.Entry{Key: name, Value: turn.Eval(content.Attr("value")), At: key.At, Maybe: turn.Maybe && !scope.Maybe})
			} else {
				open = true
			}
		}
	}
	m := eval.MapOf(entries)
	m.Open = open
	m.Parts = parts
	m.CutShort = cutShort
	return m
}

// KeyValues reads a list such as [{ key = "a", value = "b" }] as a map.
func KeyValues(list *eval.Value) *eval.Value {
	var entries []eval.Entry
	for _, item := range list.Items {
		key, hasKey := entryInAnyCase(item, "key")
		value, hasValue := entryInAnyCase(item, "value")
		if !hasKey || !hasValue {
			continue
		}
		if list.Withheld() || item.Withheld() {
			value.Value = value.Value.FromEnvironment()
		}
		if name, known := key.Value.String(); known && !key.Value.Withheld() {
			entries = append(entries, eval.Entry{Key: name, Value: value.Value, At: key.Value.At, Maybe: list.MaybeNull})
		}
	}
	isList := list.Kind == eval.List || list.Kind == eval.Null
	complete := isList && !list.Open && len(entries) == len(list.Items)
	m := eval.MapOf(entries)
	m.Open = !complete
	m.Sensitive = list.Sensitive
	return m
}

func entryInAnyCase(m *eval.Value, name string) (eval.Entry, bool) {
	return ordered.Find(m.Entries, func(e eval.Entry) bool { return strings.EqualFold(e.Key, name) })
}

// ReservedKeyIn returns the reserved key that one of its static tag blocks sets in every instance, or "".
func (t *Target) ReservedKeyIn(b *syntax.Block) (key string) {
	for _, in := range t.table.Instances(t.Module) {
		key, _ = in.Eval(b.Attr("key")).String()
		if !catalog.Reserved(key) {
			return ""
		}
	}
	return key
}
