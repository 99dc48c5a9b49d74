package propagate

import (
	"cmp"
	"fmt"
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

// createDefaults gives defaults to a provider configuration that has none: the same as its sibling has,
// where those are the shared tags, or else the source, if create_default_tags asks for that.
//
//	provider "aws" {           provider "aws" {
//	  alias = "far"      =>      alias = "far"
//	}
//	                             default_tags {
//	                               tags = { Owner = "ops" }
//	                             }
//	                           }
func (p *Planner) createDefaults(s *reach.Source, provider *module.Provider) {
	cloud := provider.Cloud()
	choice := s.ChoiceFor(provider.Cloud().Cloud)
	// Defaults that give way to any tags would serve too few to be worth creating.
	hasDefaults := slices.Contains(cloud.Defaults.Types, s.Module.ProviderType(provider.Name)) && !cloud.Defaults.GiveWay
	own := s.Module.Provider(provider.Name) // another block, where a template writes one or the other
	wanted := p.settings.CreateDefaultTags || choice.Provider != nil
	if !wanted || !hasDefaults || cloud.Family != s.Family || own == nil {
		return
	}

	served := p.table.Served(own, p.table.Instances(s.Module))
	d, lacking := p.lackingDefaults(s, provider, served)
	if own != provider && (own.Defaults() != nil || p.Forecast.created[own] != nil) {
		lacking = len(served)
	}
	// Once the defaults are there, --dedupe can take the same tags off the resources.
	if len(served) == 0 || (lacking == 0 && !p.settings.CreateDefaultTags) {
		return
	}

	// The new defaults are a copy of the sibling's, the map that auto chose, or the source.
	var fix edit.Fix
	switch {
	case choice.Provider != nil:
		s = p.defaultsOf(s, choice.Provider.Name, "")
		d.Says(diag.MissingTags, "it lacks the default %s that %s has", s.Family, choice.Provider.Address())
		fix.Copied = choice.Provider.Defaults()
		fix.Paste = func(value string) []splice.Patch { return addDefaults(provider, value) }
	case choice.Text != "":
		s = p.named(s, choice.Reference)
		fallthrough
	default:
		fix.Edits = addDefaults(provider, s.Text)
	}
	b := cmp.Or(uncopyable(fix.Copied), p.defaultsBlocker(s, provider, served))
	switch {
	case b == nil:
		p.Forecast.created[provider] = s
		p.plan.Merge(d, fix, flow.DefaultsSite(provider), s)
	case p.settings.CreateDefaultTags: // otherwise each resource is judged by itself, and says why if it gets no tags
		p.plan.Warn(diag.At(provider.Decl).Refusing(b, "not given default %s", s.Family))
	}
}

func addDefaults(provider *module.Provider, value string) []splice.Patch {
	defaults := provider.Cloud().Defaults
	if defaults.Block == "" {
		return splice.AddArgument(provider.Base(), defaults.Argument, value)
	}
	lines := fmt.Sprintf("%s {\n  %s = %s\n}", defaults.Block, defaults.Argument, strings.ReplaceAll(value, "\n", "\n  "))
	return splice.AddBlock(provider.Base(), lines)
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
func (p *Planner) defaultsBlocker(s *reach.Source, provider *module.Provider, served []table.Row) *diag.Blocker {
	defaults := provider.Cloud().Defaults
	holders := p.table.Instances(s.Module)
	b := p.plan.Unwritable(diag.MissingTags, diag.StartOf(provider.Base()))
	switch {
	case b != nil:
		return b
	case len(provider.Nested(defaults.Block)) > 0:
		return diag.NotRewritten.Blocks("its %s block sets no %s; write them there, or remove it", defaults.Block, defaults.Argument)
	case s.DefaultsOf == "" && !p.takesAnyDefaults(provider): // a sibling's defaults show that the version will do
		return diag.HeldBack.Blocks("the version in force has none, or cannot handle a key that is also on a resource; upgrade the provider")
	}
	for _, in := range eval.Below(holders) {
		if in.Module.Broken() {
			return diag.HeldBack.Blocks("%s cannot be read, so there is no telling what they would do there; put that right", in.Module.Path)
		}
	}
	for _, row := range served {
		if b := p.refusesDefaults(row); b != nil {
			return b.About(row.FullAddress())
		}
	}
	return p.guard.CheckDefaults(p.merging(flow.DefaultsSite(provider), s), provider)
}

// refusesDefaults returns why new defaults must not reach a row, or nil.
func (p *Planner) refusesDefaults(row table.Row) *diag.Blocker {
	hazard := row.Hazard()
	switch {
	case row.Skipped || p.plan.Accepts(row) || row.Excluded() || p.table.BelowSkipped(row.In):
		return diag.HeldBack.Blocks("it is to be left alone, and defaults would reach it; give it a provider configuration of its own")
	case hasNullValue(row):
		return diag.HeldBack.Blocks("it removes a key with a null, which does not work on defaults; filter the key out instead")
	case hazard != nil && hazard.Rule != diag.PartitionUnsupported: // there, defaults are the remedy
		return hazard
	}
	return nil
}

// CreateDefaults plans what create_default_tags asks for, and no other edit.
func (p *Planner) CreateDefaults() {
	for _, m := range p.table.Modules {
		p.warnOfNoProvider(m)
		for _, provider := range m.Providers {
			editable := p.settings.CreateDefaultTags && !m.Broken() && m.ReadOnly == nil && provider.Defaults() == nil
			// A source that is yet to be declared holds nothing that could move there.
			if s := p.reach.Source(m, provider.Cloud().Family); editable && s.Problem == nil && !s.Missing {
				p.createDefaults(s, provider)
			} else if editable && len(p.table.Served(provider, p.table.Instances(m))) > 0 {
				p.plan.Warn(diag.At(provider.Decl).
					Says(diag.HeldBack, "not given default %s: the module has no usable %s; name its map with --source, or use auto", s.Family, s.Text))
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
