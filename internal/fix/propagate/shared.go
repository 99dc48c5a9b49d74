package propagate

import (
	"cmp"
	"slices"

	"github.com/tagfix/tagfix/internal/fix/guard"
	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/shell"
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
	elsewhere string                    // why it may get its value from another place, or ""
	whole     *eval.Value               // if its homes hold only a part of it
	serves    func(table.Instance) bool // says which of the targets that have shared tags take them from here

	refused map[string]*diag.Blocker // by key
	filters map[string][]filter      // by key
}

// sharedMaps returns the maps that get the values which are wanted in a source, each with the keys that it must not get.
func (p *Planner) sharedMaps(s *reach.Source) []*sharedMap {
	all, done := p.shared[s.ModuleFamily]
	if done || len(p.wantedValues(s)) == 0 {
		return all
	}
	in := p.code.Tree.Instances(s.Module)[0]
	chosen := false
	for _, choice := range s.Choices {
		if chosen = chosen || choice.Reference == s.Reference || s.DefaultsOf != ""; choice.Provider == nil {
			all = append(all, p.namedMap(s, in, choice.Reference, choice.Shared[0]))
		}
	}
	if !chosen && s.Problem == nil {
		all = append(all, p.namedMap(s, in, s.Reference, s.Origin))
	}
	if s.Follows {
		all = append(all, p.providerMaps(s, in)...)
	}
	for _, shared := range all {
		p.judgeKeys(s, shared)
	}
	p.shared[s.ModuleFamily] = all
	return all
}

func (p *Planner) namedMap(s *reach.Source, in *eval.Instance, outer settings.Reference, inner flow.Origin) *sharedMap {
	shared := &sharedMap{name: outer.Text, at: p.named(s, outer).At}
	finder := p.homeFinder(s)
	shared.homes, shared.elsewhere = finder.of(in, inner)
	if inner != outer.Origin && (shared.elsewhere != "" || !finder.takeKeys(shared.homes, inner)) {
		inner = outer.Origin // the few that take the inner map alone go without
		shared.homes, shared.elsewhere = finder.of(in, inner)
	}
	switch undeclared := s.Missing && outer == s.Reference; {
	case undeclared && s.Module.Unit == nil && (shared.elsewhere == noValue || !outer.IsVariable()):
		shared.elsewhere = "" // its declaration will hold the values
		if s.Wraps.Text != "" {
			shared.whole = in.Lookup(s.Wraps.Text).Tags()
		}
	case s.Follows && !outer.IsVariable():
		shared.whole = in.Lookup(outer.Text).Tags()
	}
	shared.serves = func(i table.Instance) bool {
		return !s.Follows || flow.Holds(p.reach.AtEntry(i.In, i.Origins(p.reach.Flow)), inner)
	}
	return shared
}

// providerMaps returns the defaults of each provider configuration that serves something, in the module or below it.
func (p *Planner) providerMaps(s *reach.Source, top *eval.Instance) (all []*sharedMap) {
	type configuration struct {
		provider *module.Provider
		holder   *eval.Instance
	}
	of := func(i table.Instance) configuration {
		provider, holder := i.In.Provider(i.ProviderName())
		if provider == nil || provider.Defaults() == nil {
			return configuration{s.ChoiceFor(i.Kind.Cloud).Provider, top}
		}
		return configuration{provider, holder}
	}
	var inUse []configuration
	for i := range p.code.TargetsIn(eval.Below([]*eval.Instance{top})) {
		if c := of(i); i.Family == s.Family && c.provider != nil {
			inUse = append(inUse, c)
		}
	}
	for _, c := range ordered.Distinct(inUse) {
		a := c.provider.Defaults()
		shared := &sharedMap{
			name:  cmp.Or(reach.NameOfDefaults(c.provider).Text, "default_"+s.Family.String()),
			at:    func() *diag.Diagnostic { return diag.AtAttr(c.provider.Module, a) },
			whole: c.holder.Defaults(c.provider.Name),
		}
		shared.homes, shared.elsewhere = p.homeFinder(s).within(wholeOf(c.holder, a), nil)
		for _, twin := range c.provider.Module.Providers { // a template may write one or the other
			if twin != c.provider && twin.Name == c.provider.Name && twin.Defaults() != nil {
				more, _ := p.homeFinder(s).within(wholeOf(c.holder, twin.Defaults()), nil)
				shared.homes = append(shared.homes, more...)
			}
		}
		inProvider := slices.ContainsFunc(shared.homes, func(h home) bool { return h.attr == a })
		shared.serves = func(i table.Instance) bool {
			return of(i) == c && (!inProvider || flow.Holds(p.reach.AtEntry(i.In, i.Origins(p.reach.Flow)), flow.Defaults()))
		}
		all = append(all, shared)
	}
	return all
}

// judgeKeys works out which of the wanted keys a map must not get.
//
// A count limit or a validation looks at all keys, so each is judged together with those accepted before it.
// One that is refused may be fine beside a later one, so it is tried again until a round accepts no more.
func (p *Planner) judgeKeys(s *reach.Source, shared *sharedMap) {
	shared.refused, shared.filters = map[string]*diag.Blocker{}, map[string][]filter{}
	var accepted []wanted
	for progress := !s.Missing || s.Follows || s.Module.Unit != nil; progress; { // nothing uses a variable that is not declared
		progress = false
		for _, pair := range p.wantedValues(s) {
			if slices.Contains(accepted, pair) {
				continue
			}
			if shared.refused[pair.Key] = p.keyBlocker(s, shared, accepted, pair); shared.refused[pair.Key] == nil {
				accepted, progress = append(accepted, pair), true
			}
		}
	}
}

// keyBlocker judges one pair beside those that are accepted, and records the filters that it needs.
func (p *Planner) keyBlocker(s *reach.Source, shared *sharedMap, accepted []wanted, pair wanted) *diag.Blocker {
	shared.filters[pair.Key] = nil
	if shared.whole != nil && shared.whole.Has(pair.Key) {
		return nil // nothing is added
	}
	for _, h := range shared.homes {
		if b := p.plan.Withdrawn(p.onKey(h.module(), h.attr, pair.Key)); b != nil {
			return b
		}
		if b := p.misplaced(s, h, pair); b != nil {
			return b
		}
		now := eval.Merge(cmp.Or(shared.whole, h.value()), h.value())
		if _, twin := guard.CaseTwins(mapOf([]wanted{pair}), now); twin != "" && !p.renamedTo(s, pair.Key, now) {
			return diag.HeldBack.Blocks("it has the key %q, which differs only in case; use that spelling, or --rename-key %s",
				twin, shell.Word(twin+"="+pair.Key))
		}
	}
	if shared.name == s.Text && s.IsVariable() && s.Input == "" && !s.Generated {
		return diag.HeldBack.Blocks("its type has fixed keys; add this one to the type")
	}
	for _, c := range p.changesTo(s, shared) {
		for u := range p.code.Uses(c.site, c.path) {
			arriving := slices.DeleteFunc(slices.Clone(accepted), func(earlier wanted) bool { return shared.filtered(earlier.Key, u) })
			added := mapOf(append(arriving, pair))
			b := p.guard.CheckUse(guard.Change{Site: c.site, Family: s.Family, In: func(in *eval.Instance) guard.Keys {
				return guard.Keys{Added: added, Now: c.now(in).Tags()}
			}}, u)
			if b == nil {
				continue
			}
			f, possible := p.filterAt(u, pair.Key, b)
			if !s.Follows || !possible {
				return b
			}
			shared.filters[pair.Key] = append(shared.filters[pair.Key], f)
		}
	}
	return nil
}

// renamedTo reports whether a map has a key that is to get this name.
func (p *Planner) renamedTo(s *reach.Source, key string, m *eval.Value) bool {
	return slices.ContainsFunc(p.settings.Operations[s.Family].OldNames(key), m.Has)
}

// A changedMap is a map that gets a key, as its users know it.
type changedMap struct {
	site flow.Site
	path flow.Path
	now  func(*eval.Instance) *eval.Value
}

func (p *Planner) changesTo(s *reach.Source, shared *sharedMap) (all []changedMap) {
	if shared.name == s.Text && s.IsVariable() {
		return []changedMap{{flow.NamedSite(s.Module, s.Ref), "", s.Value}}
	}
	for _, h := range shared.homes {
		site, _ := table.SiteOf(h.module(), h.attr)
		changed := changedMap{site: site, path: h.path}
		if h.input != nil {
			changed = h.input.as
		}
		changed.now = func(in *eval.Instance) *eval.Value { return home{in, h.attr, h.expr, h.path, h.input}.value() }
		if !slices.ContainsFunc(all, func(c changedMap) bool { return c.site == changed.site && c.path == changed.path }) {
			all = append(all, changed)
		}
	}
	return all
}

// acceptedValues returns the wanted values that some map of a source will get.
func (p *Planner) acceptedValues(s *reach.Source) []wanted {
	if !p.settings.Enabled(p.valuesRule()) {
		return nil
	}
	return slices.DeleteFunc(p.wantedValues(s), func(pair wanted) bool {
		return !slices.ContainsFunc(p.sharedMaps(s), func(shared *sharedMap) bool {
			return shared.refused[pair.Key] == nil && !p.setOnlyInReadOnly(s, shared)
		})
	})
}

// setOnlyInReadOnly reports whether every place where a map could be given a value is read-only.
func (p *Planner) setOnlyInReadOnly(s *reach.Source, shared *sharedMap) bool {
	if s.Missing && shared.name == s.Text {
		return s.Module.ReadOnly != nil
	}
	writable := func(h home) bool { return p.code.File(h.attr.File).ReadOnly() == nil }
	return len(shared.homes) > 0 && !slices.ContainsFunc(shared.homes, writable)
}
