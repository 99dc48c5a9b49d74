package propagate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/tags/diag"
	"github.com/tagfix/tagfix/internal/tags/reach"
	"github.com/tagfix/tagfix/internal/tags/settings"
	"github.com/tagfix/tagfix/internal/tags/table"
	"github.com/tagfix/tagfix/internal/terraform/flow"
	"github.com/tagfix/tagfix/internal/terraform/module"
	"github.com/tagfix/tagfix/internal/terraform/splice"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// A standIn is what one block is given, where that need not be its module's source:
// the map that was chosen for its cloud, or its provider's defaults.
//
//	data "aws_default_tags" "current" {}
//
//	dynamic "tag" {
//	  for_each = data.aws_default_tags.current.tags
type standIn struct {
	source      *reach.Source
	declaration []splice.Patch // of the data source that it needs
	blocker     *diag.Blocker
}

type standInFor struct {
	table.ModuleFamily
	text string // the reference, or the name of the provider configuration
}

// sourceFor returns what to give a block for the sake of a target: its own, or one below the call that it is.
func (p *Planner) sourceFor(d *module.Decl, t *table.Target) standIn {
	m := d.Module
	s := p.reach.Source(m, t.Family)

	// Find the provider configuration whose defaults are the shared tags, if there is one.
	choice := s.ChoiceFor(t.Kind.Cloud)
	providerName := ""
	if d == t.Decl && p.readsDefaults(t) {
		providerName = t.ProviderName()
	} else if choice.Provider != nil {
		providerName = choice.Provider.Name
	}
	if provider := m.Provider(providerName); provider != nil && provider.Defaults() != nil && s.Entry {
		choice.Reference = reach.NameOfDefaults(provider)
	} else if provider != nil && choice.Provider != nil { // it is to get a copy
		providerName = choice.Provider.Name
	}
	switch {
	// A name is better than a data source that reads the defaults back.
	case choice.Text != "" && !p.outgrowsName(s, m.Provider(providerName)):
		return standIn{source: p.named(s, choice.Reference)}
	case providerName == "":
		return standIn{source: s}
	}
	with := p.defaultsReader(s, d, providerName)
	if t.Call != nil && slices.ContainsFunc(t.Rows(), table.Row.RefusesRepeatedDefaults) {
		with.blocker = diag.HeldBack.Blocks("most of the module gets them by default, and the version in force " +
			"cannot handle a tag that is also on a resource; upgrade the provider")
	}
	return with
}

// outgrowsName reports whether a provider's defaults are to get a key that the map which they name does not.
func (p *Planner) outgrowsName(s *reach.Source, provider *module.Provider) bool {
	if provider == nil || provider.Cloud().Defaults.DataSource == "" || len(s.Module.Callers) > 0 {
		return false
	}
	return slices.ContainsFunc(p.Values.sharedMaps(s), func(shared *sharedMap) bool {
		return slices.ContainsFunc(shared.homes, func(h home) bool { return h.attr == provider.Defaults() })
	})
}

// readsDefaults reports whether a target should be given its own provider's defaults, which hold the shared tags but miss it.
// In a called module that is for want of an input that brings them.
func (p *Planner) readsDefaults(t *table.Target) bool {
	s := p.reach.Source(t.Module, t.Family)
	if !s.Follows || (!s.Entry && t.Cloud().Defaults.DataSource == "") {
		return false
	}
	everywhere := func(o flow.Origin) bool {
		return p.reach.Everywhere(s.Module, s.Family, p.reach.Flow.Expand(s.Module, o))
	}
	if s.Entry {
		return s.ChoiceFor(t.Kind.Cloud).Provider != nil && everywhere(flow.Provider(t.ProviderName()))
	}
	return everywhere(flow.Provider(t.ProviderName())) && !everywhere(s.Origin)
}

// named is [reach.Source.Named], with one result for each reference, so that what is worked out for it is remembered.
func (p *Planner) named(s *reach.Source, r settings.Reference) *reach.Source {
	if r == s.Reference {
		return s
	}
	key := standInFor{s.ModuleFamily, r.Text}
	if _, done := p.standIns[key]; !done {
		p.standIns[key] = standIn{source: s.Named(r)}
	}
	return p.standIns[key].source
}

// defaultsOf returns a provider configuration's defaults as a source that is written as text.
func (p *Planner) defaultsOf(s *reach.Source, providerName, text string) *reach.Source {
	r := settings.Reference{Origin: flow.Defaults(), Text: text}
	return &reach.Source{ModuleFamily: s.ModuleFamily, Reference: r, Entry: s.Entry, Follows: true, DefaultsOf: providerName}
}

// defaultsReader finds or declares the data source that reads a provider's defaults. A new one stands above its first user.
func (p *Planner) defaultsReader(s *reach.Source, user *module.Decl, providerName string) standIn {
	m := s.Module
	key := standInFor{s.ModuleFamily, providerName}
	if with, done := p.standIns[key]; done {
		return with
	}
	defaults := catalog.CloudOf(m.ProviderType(providerName)).Provider().Defaults
	if defaults.DataSource == "" {
		return standIn{source: p.defaultsOf(s, providerName, ""), blocker: diag.NotRewritten.Blocks(
			"they do not reach it by themselves, and have no name to refer to; move them to a local, and run tagfix again")}
	}

	name, declared := readerName(m, defaults.DataSource, providerName)
	with := standIn{source: p.defaultsOf(s, providerName, "data."+defaults.DataSource+"."+name+".tags")}
	if declared {
		return with
	}

	// The data source has to be written.
	with.blocker = p.plan.Unwritable(diag.MissingTags, diag.StartOf(user.Base()))
	if provider := m.Provider(providerName); provider != nil && provider.Attr("for_each") != nil {
		with.blocker = diag.NotRewritten.Blocks("its provider has a for_each; move the defaults to a local, and run tagfix again")
	}
	if with.blocker != nil {
		return with
	}
	body := "{}"
	if implied, _, _ := strings.Cut(defaults.DataSource, "_"); providerName != implied {
		body = "{\n  provider = " + providerName + "\n}"
	}
	with.declaration = []splice.Patch{splice.AddAbove(user.Base(), fmt.Sprintf("data %q %q %s", defaults.DataSource, name, body))}
	p.standIns[key] = with
	return with
}

// readerName returns the name of a module's data source of a type for a provider configuration, or a free one.
func readerName(m *module.Module, dataType, providerName string) (name string, declared bool) {
	for _, r := range m.Resources {
		if r.Data && r.Type == dataType && r.ProviderName() == providerName && !r.Repeated() {
			return r.Ref.Name, true
		}
	}
	_, alias, _ := strings.Cut(providerName, ".")
	name = cmp.Or(alias, "current")
	for m.Resource(syntax.Ref{Root: "data." + dataType, Name: name}) != nil {
		name += "_tags"
	}
	return name, false
}
