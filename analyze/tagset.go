package analyze

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/eval"
	"github.com/tagfix/tagfix/internal/project"
	"github.com/tagfix/tagfix/internal/syntax"
)

// A tagSet is the tags of a target in one turn of its for_each, before any edit.
type tagSet struct {
	written  *eval.Value // its own expression, null values and all
	defaults *eval.Value
	final    *eval.Value
	index    string // such as ["a"]
}

func (g *group) tagSets(p placed) []tagSet {
	sets, done := g.values[p]
	if done {
		return sets
	}
	defaults := eval.Merge()
	if p.provider != "" {
		defaults = p.in.Defaults(p.provider)
	}
	scopes := []eval.Scope{p.in.Scope()}
	if p.usesEach() {
		scopes = scopes[0].Repeat(p.Attr("for_each"), "each")
	}
	for _, scope := range scopes {
		written := p.written(scope)
		sets = append(sets, tagSet{written, defaults, eval.Merge(defaults, written.Tags()), scope.Index()})
	}
	g.values[p] = sets
	return sets
}

func (t *target) usesEach() bool {
	uses := false
	check := func(a *syntax.Attr) {
		uses = uses || a != nil && slices.ContainsFunc(a.Refs(), func(r syntax.Ref) bool { return r.Root == "each" })
	}
	check(t.site.Attr)
	if t.kind.Form == catalog.TagBlocks {
		for _, b := range t.Nested(t.argument()) {
			project.EachAttr(b, check)
		}
	}
	return uses
}

func (t *target) written(scope eval.Scope) *eval.Value {
	switch {
	case t.refusal != nil && t.site.Attr == nil:
		return &eval.Value{}
	case t.kind.Form == catalog.TagBlocks:
		return tagBlocks(scope, t.Nested(t.argument()))
	case t.kind.Form == catalog.KeyValueList:
		return keyValues(scope.Eval(t.site.Attr))
	}
	return scope.Eval(t.site.Attr)
}

func tagBlocks(scope eval.Scope, blocks []*syntax.Block) *eval.Value {
	var entries []eval.Entry
	var parts []eval.Place
	open := false
	for _, b := range blocks {
		turns := []eval.Scope{scope}
		if b.Type == "dynamic" {
			turns = scope.Repeat(b.Attr("for_each"), project.Iterator(b))
			parts = append(parts, scope.Eval(b.Attr("for_each")).Parts...)
		}
		for _, turn := range turns {
			key := turn.Eval(project.Content(b).Attr("key"))
			if name, known := key.String(); known {
				entries = append(entries, eval.Entry{Key: name, Value: turn.Eval(project.Content(b).Attr("value")), At: key.At, Maybe: turn.Maybe && !scope.Maybe})
			} else {
				open = true
			}
		}
	}
	m := eval.MapOf(entries)
	m.Open, m.Parts = open, parts
	return m
}

func keyValues(list *eval.Value) *eval.Value {
	var entries []eval.Entry
	open := list.Open || list.Kind != eval.List && list.Kind != eval.Null
	for _, item := range list.Items {
		key, hasKey := item.Entry("key")
		value, hasValue := item.Entry("value")
		if hasKey && hasValue {
			if name, known := key.Value.String(); known {
				entries = append(entries, eval.Entry{Key: name, Value: value.Value, At: key.Value.At, Maybe: list.MaybeNull})
				continue
			}
		}
		open = true
	}
	m := eval.MapOf(entries)
	m.Open, m.Sensitive = open, list.Sensitive
	return m
}

// future returns what a module's source may hold in one instance once every edit is made.
// A key that only some of the ways to run the module set is there as a maybe.
func (g *group) future(in *eval.Instance, f family) *eval.Value {
	key := rooted{in, f}
	if g.futures[key] != nil {
		return g.futures[key]
	}
	s := g.source(in.Module, f)
	now := eval.Merge()
	if !s.missing {
		now = in.Lookup(s.text)
	}
	var coming []*eval.Value
	switch {
	case in.Parent == nil && s.missing && (!in.Module.Root || in.Module.Terragrunt != nil || len(settingsOf(in.Module, s.input)) > 0):
		coming = append(coming, &eval.Value{})
	case in.Parent != nil && s.input != "":
		coming = append(coming, g.future(in.Parent, f))
	}
	if in.Parent == nil && len(in.Module.Callers) == 0 {
		coming = append(coming, pairsValue(g.wantedValues(in.Module, f)))
	}
	future := eval.Merge(append(coming, now)...)
	if in.Parent == nil && s.isVariable() && (s.missing || now.Open) {
		for _, a := range settingsOf(in.Module, s.Ref.Name) {
			future = withPossible(future, in.Scope().Eval(a))
		}
	}
	g.futures[key] = future.Tags()
	return g.futures[key]
}

// settingsOf returns the arguments that may give a variable its value: its default, then those in variable files.
func settingsOf(m *project.Module, variable string) []*syntax.Attr {
	var all []*syntax.Attr
	if v := m.Variable(variable); v != nil {
		all = append(all, v.Attr("default"))
	}
	for _, file := range m.VarFiles {
		all = append(all, file.Attr(variable))
	}
	return slices.DeleteFunc(all, func(a *syntax.Attr) bool { return a == nil })
}

func withPossible(known, possible *eval.Value) *eval.Value {
	var entries []eval.Entry
	for _, e := range possible.Tags().Entries {
		e.Maybe = true
		entries = append(entries, e)
	}
	merged := eval.MapOf(append(entries, known.Entries...))
	merged.Open, merged.Parts, merged.Sensitive = known.Open, known.Parts, known.Sensitive
	return merged
}

// An arrival is how new keys would come to a target.
type arrival struct {
	keys         *eval.Value
	byDefault    bool // through the provider
	wins         bool // over the target's own keys
	overDefaults bool // over the provider's other defaults
	rekeyed      bool // through a for expression, which may change the keys
}

// breaks returns why the keys of an arrival must not be added to a target.
func (g *group) breaks(p placed, a arrival) *hold {
	for _, set := range g.tagSets(p) {
		count := len(set.final.Entries)
		limit := p.kind.Limits.Count
		if limit > 0 && count >= limit && len(a.keys.Entries) == 0 && a.keys.Open {
			return &hold{HeldBack, fmt.Sprintf("it already has %d %s, and the limit is %d; remove some", count, p.family, limit)}
		}
		for _, e := range a.keys.Entries {
			if _, has := set.final.Entry(e.Key); !has {
				count++
			}
			if reason := g.clash(p, set, e, a); reason != "" && !reserved(e.Key) {
				return &hold{HeldBack, reason}
			}
		}
		if limit > 0 && count > limit && count > len(set.final.Entries) {
			return &hold{HeldBack, fmt.Sprintf("it would have %d %s, and the limit is %d; remove some", count, p.family, limit)}
		}
	}
	return nil
}

func (g *group) clash(p placed, set tagSet, e eval.Entry, a arrival) string {
	own, isOwn := set.written.Entry(e.Key)
	fallback, isDefault := set.defaults.Entry(e.Key)
	switch {
	case isOwn && a.wins && !g.SourceWins && !sameValue(own.Value, e.Value):
		return fmt.Sprintf("the shared value of %q would replace its own; put the shared tags first in its merge", e.Key)
	case (isOwn && a.byDefault || !isOwn && isDefault && !a.byDefault) && g.before(p, "aws", 5):
		return fmt.Sprintf("%q would be both in its tags and in default_tags, which aws before 5.0 cannot handle; upgrade the provider, or remove one", e.Key)
	case isOwn || a.rekeyed:
		return ""
	case isDefault && (!a.byDefault || a.overDefaults) && !g.SourceWins && !sameValue(fallback.Value, e.Value):
		return fmt.Sprintf("the shared value of %q would replace the one in the provider's defaults; make them agree, or remove one", e.Key)
	case p.Call != nil && e.Key == "Name" && !a.byDefault:
		return `the shared "Name" may replace the names that the module gives its resources; take it out of the shared tags`
	}
	if problem := p.kind.Limits.CheckKey(e.Key); problem != "" {
		return fmt.Sprintf("the shared key %q %s; rename it", e.Key, problem)
	}
	if value, known := e.Value.String(); known && p.kind.Limits.CheckValue(value) != "" {
		return fmt.Sprintf("the shared value of %q %s; change it", e.Key, p.kind.Limits.CheckValue(value))
	}
	for _, other := range set.final.Entries {
		if p.kind.Limits.FoldCase && other.Key != e.Key && strings.EqualFold(other.Key, e.Key) {
			return fmt.Sprintf("its key %q and the shared key %q differ only in case, which its cloud refuses; rename one", other.Key, e.Key)
		}
	}
	return ""
}

// before reports whether a target is of a provider whose version in force is earlier than a major version.
func (g *group) before(p placed, providerType string, major int) bool {
	version, _ := p.in.Version(providerType)
	return p.kind.Cloud == catalog.CloudOf(providerType) && version.Below(major, 0)
}

func sameValue(a, b *eval.Value) bool {
	x, xKnown := a.String()
	y, yKnown := b.String()
	return xKnown && yKnown && x == y || a.At == b.At && a.At.Attr != nil
}

// without returns the entries of m whose keys are not sure to be in other.
func without(m, other *eval.Value) *eval.Value {
	rest := eval.MapOf(slices.DeleteFunc(slices.Clone(m.Entries), func(e eval.Entry) bool {
		kept, has := other.Entry(e.Key)
		return has && !kept.Maybe
	}))
	rest.Open = m.Open
	return rest
}
