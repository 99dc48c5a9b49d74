package propagate

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tagfix/tagfix/internal/fix/edit"
	"github.com/tagfix/tagfix/internal/tags/diag"
	"github.com/tagfix/tagfix/internal/tags/reach"
	"github.com/tagfix/tagfix/internal/tags/table"
	"github.com/tagfix/tagfix/internal/terraform/eval"
	"github.com/tagfix/tagfix/internal/terraform/flow"
	"github.com/tagfix/tagfix/internal/terraform/module"
	"github.com/tagfix/tagfix/internal/terraform/splice"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// createDefaults gives defaults to a provider configuration that has none: the same as its sibling has, where those are the shared tags.
// Otherwise it does so if create_default_tags asks for that, or with auto if that is the smallest edit.
//
//	provider "aws" {          provider "aws" {
//	  alias = "far"     =>      alias = "far"
//	}
//	                            default_tags {
//	                              tags = { Owner = "ops" }
//	                            }
//	                          }
func (p *Planner) createDefaults(provider *module.Provider) {
	m := provider.Module
	cloud := provider.Cloud()
	s := p.reach.Source(m, cloud.Family)
	choice := s.ChoiceFor(cloud.Cloud)

	// Defaults that give way to any tags would serve too few to be worth creating.
	hasDefaults := slices.Contains(cloud.Defaults.Types, m.ProviderType(provider.Name)) && !cloud.Defaults.GiveWay
	own := m.Provider(provider.Name) // another block, where a template writes one or the other
	if !hasDefaults || own == nil {
		return
	}
	served := p.table.Served(own, p.table.Instances(m))
	d, lacking := p.lackingDefaults(s, provider, served)
	if own != provider && (own.Defaults() != nil || p.Forecast.created[own] != nil) {
		lacking = len(served)
	}
	isAsked := p.settings.CreateDefaultTags
	if !p.table.Picks.Has(provider.Decl) {
		return
	}
	if !isAsked && (lacking == 0 || (choice.Provider == nil && !p.prefersDefaults(s, provider))) {
		return
	}

	with := p.newDefaults(s, provider)
	if with.sibling != nil {
		d.Says(diag.MissingTags, "it lacks the default %s that %s has", s.Family, with.sibling.Address())
	} else if with.literal != nil {
		d.Says(diag.MissingTags, "it has no default %s to hold %s", s.Family, diag.QuoteAll(with.literal.Keys()))
	}
	b := cmp.Or(with.blocker, p.defaultsBlocker(with, provider, served))
	if b != nil {
		// Unless defaults were asked for, each resource is judged by itself, and says why if it gets no tags.
		if isAsked {
			p.plan.Warn(diag.At(provider.Decl).Refusing(b, "not given default %s", s.Family))
		}
		return
	}
	p.Forecast.created[provider] = with.source
	p.plan.Merge(d, with.fix, flow.DefaultsSite(provider), with.source)
	if with.literal != nil && choice.Provider == nil {
		p.plan.AdoptDefaults(s, provider)
		delete(p.Values.shared, s.ModuleFamily)
	}
}

func addDefaults(provider *module.Provider, value string) []splice.Patch {
	missing := edit.NewDefaults(provider)
	if missing.Block != "" {
		value = strings.ReplaceAll(value, "\n", "\n  ")
	}
	return splice.AddMap(missing, splice.MapChange{Merge: value})
}

// RefusesDefaults returns why a provider configuration that has no defaults cannot be given any, or nil.
func (p *Planner) RefusesDefaults(provider *module.Provider) *diag.Blocker {
	defaults := provider.Cloud().Defaults
	switch {
	case provider.Defaults() != nil:
	case len(provider.Nested(defaults.Block)) > 0:
		return diag.NotRewritten.Blocks("its %s block sets no %s; write them there, or remove it", defaults.Block, defaults.Argument)
	case !p.takesDefaults(provider):
		return diag.HeldBack.Blocks("the version in force has none; upgrade the provider")
	}
	return nil
}

// uncopyable returns why a provider's defaults, which may be nil, cannot be repeated in another block, or nil.
func uncopyable(a *syntax.Attr) *diag.Blocker {
	perInstance := func(ref syntax.Ref) bool { return ref.Root == "each" }
	if a != nil && (!splice.Copyable(a) || a.Parent.Type == "content" || slices.ContainsFunc(a.Refs(), perInstance)) {
		return diag.NotRewritten.Blocks("the defaults of the other configuration cannot be copied as they stand; move them to a local")
	}
	return nil
}

// defaultsBlocker returns why a provider configuration must not get a source for its defaults, or nil.
// A module that cannot be seen is no reason, since defaults are the only way to tag it.
func (p *Planner) defaultsBlocker(with newDefaults, provider *module.Provider, served []table.Row) *diag.Blocker {
	s := with.source

	holders := p.table.Instances(s.Module)
	b := p.plan.Unwritable(diag.MissingTags, diag.StartOf(provider.Base()))
	// A sibling's defaults show that the version will do.
	if refusal := p.RefusesDefaults(provider); refusal != nil && (with.sibling == nil || refusal.Rule != diag.HeldBack) {
		b = cmp.Or(b, refusal)
	}
	if b != nil {
		return b
	}
	for _, in := range eval.Below(holders) {
		if in.Module.Broken() {
			return diag.HeldBack.Blocks("%s cannot be read, so there is no telling what they would do there; put that right", in.Module.Path)
		}
	}
	for _, row := range served {
		if b := p.refusesDefaults(row, with); b != nil {
			return b.About(row.FullAddress())
		}
	}
	return p.guard.CheckDefaults(p.merging(flow.DefaultsSite(provider), s), provider)
}

// leavesAlone reports whether the run must not change a row's tags.
func (p *Planner) leavesAlone(row table.Row) bool {
	return row.Skipped || !p.plan.MayChange(row, "") || row.Excluded() || p.table.BelowSkipped(row.In)
}

// refusesDefaults returns why new defaults must not reach a row, or nil.
func (p *Planner) refusesDefaults(row table.Row, with newDefaults) *diag.Blocker {
	hazard := row.Hazard()
	added := p.Forecast.valueOf(with.source, row.In.Above(with.source.Module))
	switch {
	case p.leavesAlone(row):
		return diag.HeldBack.Blocks("it is to be left alone, and defaults would reach it; give it a provider configuration of its own")
	case removesByNull(row, added):
		return diag.HeldBack.Blocks("it removes a key with a null, which does not work on defaults; filter the key out instead")
	case with.literal == nil && with.sibling == nil && row.RefusesRepeatedDefaults() && p.plan.Before().Reaches(row):
		return diag.HeldBack.Blocks("it has the same tags itself, which %s cannot handle; upgrade the provider", row.OldProvider())
	case hazard != nil && hazard.Rule != diag.PartitionUnsupported && !row.Tagless(): // defaults do no harm to those
		return hazard
	}
	return nil
}

// CreateDefaults plans what create_default_tags asks for, and no other edit.
func (p *Planner) CreateDefaults() {
	for _, m := range p.table.Modules {
		p.warnOfNoProvider(m)
		for _, provider := range m.Providers {
			switch {
			case !p.settings.CreateDefaultTags || m.Broken() || m.ReadOnly != nil:
			case provider.Defaults() == nil:
				p.createDefaults(provider)
			default:
				p.hoistIntoDefaults(p.reach.Source(m, provider.Cloud().Family), provider)
			}
		}
	}
}

// warnOfNoProvider says why create_default_tags does nothing for a module that is run, but configures no provider.
func (p *Planner) warnOfNoProvider(m *module.Module) {
	if !p.settings.CreateDefaultTags || len(m.Callers) > 0 || m.Library() || m.Broken() {
		return
	}
	for row := range p.table.RowsIn(eval.Below(p.table.Instances(m))) {
		if provider, _ := row.In.Provider(row.DefaultsFrom); provider == nil && row.DefaultsFrom != "" && !row.Cloud().Defaults.GiveWay {
			at := &diag.Diagnostic{Position: diag.Position{File: m.Files[0].File}, Module: m, Address: "provider." + row.Cloud().Type}
			p.plan.Warn(at.Says(diag.NotRewritten, "not given default %s: the module has no block for this provider; add one", row.Family))
			return
		}
	}
}

// warnOfUnusable says on each provider block why it does not get a source that must not be used.
func (p *Planner) warnOfUnusable(s *reach.Source) {
	for _, provider := range s.Module.Providers {
		if cloud := provider.Cloud(); cloud.Family == s.Family && cloud.Defaults.Argument != "" && provider.Defaults() == nil {
			p.plan.Warn(diag.At(provider.Decl).Refusing(cmp.Or(s.Problem, p.declaredLocally(s)), "not given default %s", s.Family))
		}
	}
}
