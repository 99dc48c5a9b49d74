package analyze

import (
	"slices"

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
		coming = append(coming, pairsValue(g.comingValues(s)))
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
