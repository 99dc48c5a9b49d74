package analyze

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/flow"
	"github.com/tagfix/tagfix/internal/project"
	"github.com/tagfix/tagfix/internal/remote"
)

// remoteTarget describes a call of a module that is not at hand, or returns nil if it has nothing to tag.
func (g *group) remoteTarget(c *project.Call) *target {
	t := &target{Decl: c.Decl, holder: c.Base()}
	listed, known := remote.Lookup(c.Source, project.Literal(c.Attr("version")))
	providerType, input := listed.Provider, ""
	if listed.Unverified { // the list cannot speak for this version, so the call must
		listed, known = remote.Module{}, false
	}
	if !known && providerType == "" {
		providerType = g.guessProvider(c)
	}
	configured := slices.IndexFunc(g.ModuleInputs, func(m ModuleInput) bool { return matches(m.Source, c.Source) })
	switch {
	case c.Cyclic:
		t.refusal = &hold{UnknownModule, "the call leads back to its own module, which Terraform refuses"}
	case configured >= 0:
		input = g.ModuleInputs[configured].Input
		if g.ModuleInputs[configured].Labels {
			providerType = "google"
		} else if providerType == "google" {
			providerType = ""
		}
	case known && listed.Input == "" && listed.Caution == "":
		return nil
	case known:
		t.remote, providerType, input = listed, listed.Provider, listed.Input
		if input == "" {
			t.refusal = &hold{UnknownModule, sentence(listed.Caution) + "; use the provider's defaults, or ask the module's authors for an input"}
		} else if listed.Caution != "" {
			t.refusal = &hold{HeldBack, sentence(listed.Caution) + "; pass them by hand, and check the plan with --verify-plan"}
		}
	case c.Local():
		t.refusal = &hold{UnknownModule, fmt.Sprintf("there are no Terraform files at %s", c.Source)}
	default:
		if input = g.inputAtCall(c, familyOf(catalog.CloudOf(providerType))); input == "" {
			t.refusal = &hold{UnknownModule, "its tags input is not known; run terraform init (or tofu init) so that tagfix can read the module, or name the input in a module block of .tagfix.hcl"}
		}
	}
	cloud := catalog.CloudOf(providerType)
	t.kind = catalog.Type{Cloud: cloud, Path: []string{input}, Limits: catalog.LimitsOf(cloud)}
	t.site = flow.Site{Module: c.Module, Owner: c.Ref}
	if input != "" {
		t.site = flow.ArgumentSite(c.Decl, input)
	}
	if !listed.Explicit && (cloud == catalog.AWS || cloud == catalog.Google) {
		t.provider, t.kind.Defaults = c.Passes(providerType), true
	}
	return t
}

// sentence gives a phrase about a module, such as "takes tags only from 2.0 on", its subject.
func sentence(phrase string) string {
	if first, _, _ := strings.Cut(phrase, " "); slices.Contains([]string{"its", "passing", "a"}, first) {
		return phrase
	}
	return "the module " + phrase
}

// guessProvider returns the provider type that a module is for: the one that
// its source names, else the only one that its caller uses, else "".
func (g *group) guessProvider(c *project.Call) string {
	words := strings.FieldsFunc(strings.ToLower(c.Source), func(r rune) bool { return r < 'a' || r > 'z' })
	for _, hint := range [][2]string{{"google", "google"}, {"gcp", "google"}, {"googlecloudplatform", "google"}, {"aws", "aws"}, {"azurerm", "azurerm"}, {"azure", "azurerm"}} {
		if slices.Contains(words, hint[0]) {
			return hint[1]
		}
	}
	// Labels on these are Kubernetes labels, which select pods.
	if slices.ContainsFunc(words, func(word string) bool { return word == "kubernetes" || word == "k8s" || word == "helm" }) {
		return ""
	}
	for in := g.tree.Instances(c.Module)[0]; in != nil; in = in.Parent {
		if g.clouds[in.Module] == nil {
			g.clouds[in.Module] = cloudProviders(in.Module)
		}
		if used := g.clouds[in.Module]; len(used) == 1 {
			return used[0]
		} else if len(used) > 1 {
			break
		}
	}
	return ""
}

func cloudProviders(m *project.Module) []string {
	used := []string{}
	for _, providerType := range []string{"aws", "azurerm", "google"} {
		configured := slices.ContainsFunc(m.Providers, func(p *project.Provider) bool { return strings.HasPrefix(m.ProviderType(p.Name), providerType) })
		if configured || slices.ContainsFunc(m.Resources, func(r *project.Resource) bool { return strings.HasPrefix(r.Type, providerType+"_") }) {
			used = append(used, providerType)
		}
	}
	return used
}

// inputAtCall returns the argument of a call that, by its name and value, is the module's tags input.
func (g *group) inputAtCall(c *project.Call, f family) string {
	best := ""
	for _, b := range c.Blocks {
		for _, a := range b.Attrs {
			if generality(a.Name, f) > generality(best, f) && g.isMap(c.Module, c.Attr(a.Name)) && g.mayBeTags(c.Module, c.Attr(a.Name)) {
				best = a.Name
			}
		}
	}
	return best
}

// generality ranks a name as that of a module's one input for all tags: 0 for not at all.
func generality(name string, f family) int {
	qualifier := strings.Trim(strings.Replace(strings.ToLower(name), f.String(), "", 1), "_-")
	switch {
	case name == f.String():
		return 3
	case qualifier == strings.ToLower(name):
		return 0
	case slices.Contains([]string{"common", "default", "global", "shared", "standard", "base", "all"}, qualifier):
		return 2
	case slices.Contains([]string{
		"extra", "additional", "custom", "resource", "user", "local", "aws", "azure", "gcp", "map", "input", "module", "my",
		"mandatory", "required", "org", "project", "env", "environment", "stack",
	}, qualifier):
		return 1
	}
	return 0
}
