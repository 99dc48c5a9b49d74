package propagate

import (
	"cmp"
	"slices"

	"github.com/tagfix/tagfix/internal/fix/edit"
	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/tags/diag"
	"github.com/tagfix/tagfix/internal/tags/reach"
	"github.com/tagfix/tagfix/internal/tags/settings"
	"github.com/tagfix/tagfix/internal/tags/table"
	"github.com/tagfix/tagfix/internal/terraform/eval"
	"github.com/tagfix/tagfix/internal/terraform/flow"
	"github.com/tagfix/tagfix/internal/terraform/module"
)

// A sharedMap is one of the maps that hold an entry module's shared tags. With auto there may be several,
// such as the defaults of two provider configurations.
type sharedMap struct {
	name      string
	at        func() *diag.Diagnostic
	homes     []home
	createdBy *edit.Proposal       // that writes it with the wanted values, if it has no home yet
	elsewhere *diag.Blocker        // why it may get its value from another place, or nil
	whole     *eval.Value          // if its homes hold only a part of it
	serves    func(table.Row) bool // says which of the rows that have shared tags take them from here

	refused map[string]*diag.Blocker // by key
	filters map[string][]filter      // by key
}

// has reports whether the map is sure to have a key, wherever that is written.
func (shared *sharedMap) has(key string) bool { return shared.whole != nil && shared.whole.Has(key) }

// sharedMaps returns the maps that get the values which are wanted in a source, each with the keys that it must not get.
func (v *Values) sharedMaps(s *reach.Source) []*sharedMap {
	all, done := v.shared[s.ModuleFamily]
	if done || len(v.wantedIn(s)) == 0 {
		return all
	}

	in := v.table.Instances(s.Module)[0]

	// The maps are those that auto chose, the source if it is none of them, and with auto the providers' defaults.
	sourceIsChosen := false
	for _, choice := range s.Choices {
		sourceIsChosen = sourceIsChosen || choice.Reference == s.Reference || s.DefaultsOf != ""
		if choice.Provider == nil {
			all = append(all, v.namedMap(s, in, choice.Reference, choice.Shared[0]))
		}
	}
	if !sourceIsChosen && s.Problem == nil {
		all = append(all, v.namedMap(s, in, s.Reference, s.Origin))
	}
	if s.Follows {
		all = append(all, v.providerMaps(s, in)...)
	}

	for _, shared := range all {
		v.judgeKeys(s, shared)
	}
	v.shared[s.ModuleFamily] = all
	return all
}

// namedMap describes the map that resources call outer. inner is the one within it that most of them share.
func (v *Values) namedMap(s *reach.Source, in *eval.Instance, outer settings.Reference, inner flow.Origin) *sharedMap {
	shared := &sharedMap{name: outer.Text, at: s.Named(outer).At}
	finder := v.homeFinder(s)
	found := finder.of(in, inner)

	// If the inner map cannot take the keys, the outer one gets them. The few resources that have only the inner one go without.
	if inner != outer.Origin && (found.elsewhere != nil || !finder.takeKeys(found.homes, inner)) {
		inner = outer.Origin
		found = finder.of(in, inner)
	}
	shared.homes = found.homes
	shared.elsewhere = found.elsewhere

	undeclared := s.DeclaresValues() && outer == s.Reference
	switch {
	case undeclared && (found.unset || !outer.IsVariable()):
		shared.elsewhere = nil // its declaration will hold the values
		if s.Wraps.Text != "" {
			shared.whole = in.Lookup(s.Wraps.Text).Tags()
		}
	case s.Follows && !outer.IsVariable():
		shared.whole = in.Lookup(outer.Text).Tags()
	}
	shared.serves = func(row table.Row) bool { return !s.Follows || v.flowsInto(row, inner) }
	return shared
}

// flowsInto reports whether a map of a row's entry module ends up whole in the row's tags.
func (v *Values) flowsInto(row table.Row, o flow.Origin) bool {
	return flow.Holds(v.reach.AtEntry(row.In, row.Origins(v.reach.Flow)), o)
}

// A configuration is a provider block in one module instance.
type configuration struct {
	provider *module.Provider
	holder   *eval.Instance
}

// providerMaps returns the defaults of each provider configuration that serves something, in the module or below it.
func (v *Values) providerMaps(s *reach.Source, top *eval.Instance) (all []*sharedMap) {
	// A configuration that has no defaults is to get a copy of the chosen one's.
	configurationOf := func(row table.Row) configuration {
		provider, holder := row.In.Provider(row.ProviderName())
		if provider == nil || provider.Defaults() == nil {
			return configuration{s.ChoiceFor(row.Kind.Cloud).Provider, top}
		}
		return configuration{provider, holder}
	}

	var inUse []configuration
	for row := range v.table.RowsIn(eval.Below([]*eval.Instance{top})) {
		if c := configurationOf(row); row.Family == s.Family && c.provider != nil {
			inUse = append(inUse, c)
		}
	}
	for _, c := range ordered.Distinct(inUse) {
		shared := v.providerMap(s, c)

		// A key that is written in the provider block reaches only what takes the defaults. One in a named map may reach more.
		inProvider := slices.ContainsFunc(shared.homes, func(h home) bool { return h.attr == c.provider.Defaults() })
		shared.serves = func(row table.Row) bool {
			return configurationOf(row) == c && (!inProvider || v.flowsInto(row, flow.Defaults()))
		}
		all = append(all, shared)
	}
	return all
}

func (v *Values) providerMap(s *reach.Source, c configuration) *sharedMap {
	a := c.provider.Defaults()
	if a == nil {
		// The edit that creates them writes the values too.
		return &sharedMap{name: "default_" + s.Family.String(), at: s.At, createdBy: v.plan.MergeAt(s.Module, c.provider.Ref)}
	}
	found := v.homeFinder(s).within(wholeOf(c.holder, a), nil)

	// A template may write one or another block of the same name.
	for _, twin := range c.provider.Module.Providers {
		if twin != c.provider && twin.Name == c.provider.Name && twin.Defaults() != nil {
			found.homes = append(found.homes, v.homeFinder(s).within(wholeOf(c.holder, twin.Defaults()), nil).homes...)
		}
	}
	return &sharedMap{
		name:  cmp.Or(reach.NameOfDefaults(c.provider).Text, "default_"+s.Family.String()),
		at:    func() *diag.Diagnostic { return diag.AtAttr(c.provider.Module, a) },
		whole: c.holder.Defaults(c.provider.Name),
		homes: found.homes, elsewhere: found.elsewhere,
	}
}

// accepted returns the wanted values that some map of a source will get.
func (v *Values) accepted(s *reach.Source) []wanted {
	if !v.settings.Enabled(v.rule()) {
		return nil
	}
	return slices.DeleteFunc(v.wantedIn(s), func(pair wanted) bool {
		takes := func(shared *sharedMap) bool {
			return shared.refused[pair.Key] == nil && !v.setOnlyInReadOnly(s, shared)
		}
		return !slices.ContainsFunc(v.sharedMaps(s), takes)
	})
}

// setOnlyInReadOnly reports whether every place where a map could be given a value is read-only.
func (v *Values) setOnlyInReadOnly(s *reach.Source, shared *sharedMap) bool {
	if s.Missing && shared.name == s.Text {
		return s.Module.ReadOnly != nil
	}
	writable := func(h home) bool { return v.table.File(h.attr.File).ReadOnly() == nil }
	return len(shared.homes) > 0 && !slices.ContainsFunc(shared.homes, writable)
}
