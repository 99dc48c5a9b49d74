package table

import (
	"slices"
	"strings"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/catalog/remote"
	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/tags/diag"
	"github.com/tagfix/tagfix/internal/terraform/eval"
	"github.com/tagfix/tagfix/internal/terraform/flow"
	"github.com/tagfix/tagfix/internal/terraform/module"
)

// remoteTarget describes a call of a module that is not at hand, or returns nil if it has nothing to tag.
func (tab *Table) remoteTarget(call *module.Call) *Target {
	t := &Target{Decl: call.Decl, Holder: call.Base(), Site: flow.Site{Module: call.Module, Owner: call.Ref}}

	// The built-in list of well-known modules may tell the cloud. Otherwise it is guessed.
	listed, known := tab.Settings.Remote.Lookup(call.Source, call.Version)
	cloud := catalog.CloudOf(listed.Provider)
	input := ""
	if listed.Unverified { // the list cannot speak for this version, so the call must
		listed = remote.Module{}
		known = false
	}
	if !known && cloud == "" {
		cloud = tab.guessCloud(call)
	}

	// The input is the one in the config, else the one in the list, else one that the call already sets.
	configured, isConfigured := tab.Settings.ConfiguredInput(call.Source)
	switch {
	case call.Cyclic:
		t.Uneditable = diag.UnknownModule.Blocks("the call leads back to its own module, which Terraform refuses")
	case isConfigured:
		input = configured.Input
		if configured.Labels {
			cloud = catalog.Labels.Provider().Cloud
		} else if cloud.Provider().Family == catalog.Labels {
			cloud = ""
		}
	case known && listed.Input == "" && listed.Caution == "":
		return nil
	case known:
		t.Remote = listed
		t.Uneditable = caution(listed)
		input = listed.Input
	case call.Local():
		input = tab.inputAtCall(call, cloud.Provider().Family)
		t.Uneditable = diag.UnknownModule.Blocks("there are no Terraform files at %s", call.Source)
	default:
		input = tab.inputAtCall(call, cloud.Provider().Family)
		if input == "" && tab.hasNothingToTag(call, cloud) {
			return nil
		}
		if unit := call.Module.Unit; input == "" && unit != nil && unit.Source != "" {
			t.Uneditable = diag.UnknownModule.Blocks("the unit's module is not at hand; name its tags input in a module block of .tagfix.hcl")
		} else if input == "" {
			t.Uneditable = diag.UnknownModule.Blocks("its tags input is not known; run terraform init (or tofu init) " +
				"so that tagfix can read the module, or name the input in a module block of .tagfix.hcl")
		}
	}

	provider := cloud.Provider()
	t.Kind = catalog.Type{Cloud: cloud, Path: []string{input}, Limits: provider.Limits}
	if input != "" {
		t.Site = flow.ArgumentSite(call.Decl, input)
	}
	if !listed.Explicit && catalog.HasDefaults(provider.Type, catalog.Version{}) {
		t.DefaultsFrom = call.Passes(provider.Type)
		t.Kind.Defaults = true
	}
	return t
}

// caution returns why the built-in list advises against passing tags to a module, or nil.
func caution(listed remote.Module) *diag.Blocker {
	reason := listed.Caution
	if first, _, _ := strings.Cut(reason, " "); !slices.Contains([]string{"its", "passing", "a"}, first) {
		reason = "the module " + reason // a phrase such as "takes tags only from 2.0 on"
	}
	switch {
	case listed.Input == "":
		return diag.UnknownModule.Blocks("%s; use the provider's defaults, or ask the module's authors for an input", reason)
	case listed.Caution != "":
		return diag.HeldBack.Blocks("%s; pass them by hand, and check the plan with --verify-plan", reason)
	}
	return nil
}

// MayAddKey reports whether a module that is not at hand may give its resources a key that its tags input lacks.
// A well-known one adds only a name, and what its other inputs and its provider hold.
func (row Row) MayAddKey(key string) bool {
	if row.Call == nil {
		return false
	}
	makesKeys := row.Attr("context") != nil || strings.Contains(row.Call.Source, "cloudposse")
	if row.Remote.Input == "" || makesKeys || strings.EqualFold(key, "Name") {
		return true
	}
	for _, other := range row.table.OtherPlaces(row.Decl) {
		if slices.ContainsFunc(other.At(row.In).TagSets(), func(set TagSet) bool { return set.Final.MayHave(key) }) {
			return true
		}
	}
	return row.In.Defaults(row.ProviderName()).MayHave(key)
}

// guessCloud returns the cloud that a module's source names, else the only one that its caller uses, else "".
func (tab *Table) guessCloud(call *module.Call) catalog.Cloud {
	words := strings.FieldsFunc(strings.ToLower(call.Source), func(r rune) bool { return r < 'a' || r > 'z' })
	says := func(hints ...string) bool {
		return slices.ContainsFunc(hints, func(hint string) bool { return slices.Contains(words, hint) })
	}
	for _, p := range catalog.Providers() {
		if says(p.Words...) {
			return p.Cloud
		}
	}
	if says("kubernetes", "k8s", "helm") {
		return "" // labels on these are Kubernetes labels, which select pods
	}

	// Go up the chain of calls to the first module that uses any cloud.
	for in := tab.Instances(call.Module)[0]; in != nil; in = in.Parent {
		if used := tab.cloudsIn(in.Module); len(used) == 1 {
			return used[0]
		} else if len(used) > 1 {
			break
		}
	}
	return ""
}

// hasNothingToTag reports whether a module's address names a provider that has no tags, or its roots configure none that has.
func (tab *Table) hasNothingToTag(call *module.Call, guessed catalog.Cloud) bool {
	if catalog.IsTagless(remote.ProviderOf(call.Source)) {
		return true
	}
	isTagless := func(p *module.Provider) bool { return catalog.IsTagless(p.Module.ProviderType(p.Name)) }
	return guessed == "" && ordered.All(tab.Instances(call.Module), func(in *eval.Instance) bool {
		return len(in.Entry().Providers) > 0 && ordered.All(in.Entry().Providers, isTagless)
	})
}

func (tab *Table) cloudsIn(m *module.Module) []catalog.Cloud {
	return tab.clouds.Of(m, func() (used []catalog.Cloud) {
		for _, p := range catalog.Providers() {
			configures := func(block *module.Provider) bool { return strings.HasPrefix(m.ProviderType(block.Name), p.Type) }
			belongs := func(r *module.Resource) bool { return strings.HasPrefix(r.Type, p.Type+"_") }
			if slices.ContainsFunc(m.Providers, configures) || slices.ContainsFunc(m.Resources, belongs) {
				used = append(used, p.Cloud)
			}
		}
		return used
	})
}

// inputAtCall returns the argument of a call that, by its name and value, is the module's tags input.
func (tab *Table) inputAtCall(call *module.Call, f catalog.Family) string {
	best := ""
	for _, b := range call.Blocks {
		for _, a := range b.Attrs {
			if GeneralityOf(a.Name, f) > max(Qualified, GeneralityOf(best, f)) && tab.isTagMap(call.Module, call.Attr(a.Name)) {
				best = a.Name
			}
		}
	}
	return best
}

// Generality says how much a name sounds like that of a module's one input for all tags.
type Generality int

const (
	Specific  Generality = iota // bucket_tags, or no word of tags at all
	Qualified                   // required_tags or resource_tags, which may as well hold a rule or a selector
	Extra                       // extra_tags
	Common                      // common_tags
	Plain                       // tags
	Preferred                   // a source that the settings name
)

// GeneralityOf ranks a name by its words.
func GeneralityOf(name string, f catalog.Family) Generality {
	qualifier := strings.Trim(strings.Replace(strings.ToLower(name), f.String(), "", 1), "_-")
	switch {
	case name == f.String():
		return Plain
	case qualifier == strings.ToLower(name):
		return Specific
	case slices.Contains([]string{"common", "default", "global", "shared", "standard", "base", "all"}, qualifier):
		return Common
	case slices.Contains([]string{"extra", "additional", "custom"}, qualifier):
		return Extra
	case slices.Contains([]string{
		"resource", "user", "local", "aws", "azure", "gcp", "map", "input", "module", "my",
		"mandatory", "required", "org", "project", "env", "environment", "stack",
	}, qualifier):
		return Qualified
	}
	return Specific
}
