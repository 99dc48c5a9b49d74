package table

import (
	"slices"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/catalog/remote"
	"github.com/tagfix/tagfix/internal/tags/diag"
	"github.com/tagfix/tagfix/internal/terraform/eval"
	"github.com/tagfix/tagfix/internal/terraform/flow"
	"github.com/tagfix/tagfix/internal/terraform/module"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// A Target is one place that the source should reach: a resource's tags, the tags
// input of a module that is not at hand, or tags that do not follow their resource.
type Target struct {
	*module.Decl
	Kind         catalog.Type
	Family       catalog.Family
	DefaultsFrom string        // the provider configuration whose defaults reach it; empty if none can
	Site         flow.Site     // its tag argument
	Holder       *syntax.Block // the block to add that argument to
	NewBlock     string        // or the block to add, with %s for the source
	Follower     string        // the follow setting that asked for it
	Switch       string        // for a follower that is a switch: the value that turns it on
	Remote       remote.Module
	Uneditable   *diag.Blocker // why it can never be edited

	Unwanted bool // --skip names it
	Skipped  bool // that, or a comment exempts it from missing-tags

	Switches []*Target // its followers that are switches, which are not among the module's targets
	CoOwners []CoOwner

	code      *Code
	facts     []*catalog.Fact
	followers []*Target
	dormant   []*Target // the followers that no one asked for
}

// Argument is the name of the argument or blocks that hold its tags.
func (t *Target) Argument() string { return t.Kind.Path[len(t.Kind.Path)-1] }

// Cloud describes the rules of its cloud.
func (t *Target) Cloud() *catalog.Provider { return t.Kind.Cloud.Provider() }

// ProviderName names the provider configuration that it is made with, whether or not that one's defaults reach it.
func (t *Target) ProviderName() string {
	if t.Call != nil {
		return t.Call.Passes(t.Cloud().Type)
	}
	return t.Resource.ProviderName()
}

// IsResource reports whether the target is a resource's own tags.
func (t *Target) IsResource() bool { return t.Resource != nil && t.Follower == "" }

// Counts reports whether the target is a resource of the paths that were named.
func (t *Target) Counts() bool {
	named := t.Module.Selected && t.code.File(t.Base().File).Selected
	return t.IsResource() && named && !t.Skipped && !t.Module.Broken()
}

// Excluded reports whether --exclude names its file.
func (t *Target) Excluded() bool { return t.code.File(t.Base().File).Excluded }

// Addresses returns its full addresses.
func (t *Target) Addresses() []diag.Affected { return t.code.AddressesOf(t.Decl) }

// sites returns the arguments through which it gets tags.
func (t *Target) sites() []flow.Site {
	sites := []flow.Site{t.Site}
	if t.Kind.Form != catalog.TagBlocks {
		return sites
	}
	for _, b := range t.Nested(t.Argument()) {
		if b.Type == "dynamic" {
			sites = append(sites, flow.Site{Module: t.Module, Owner: t.Ref, Name: "for_each", Attr: b.Attr("for_each")})
		}
	}
	return append(sites, flow.ArgumentSite(t.Decl, "tags"))
}

// Takes reports whether it gets tags through an argument.
func (t *Target) Takes(a *syntax.Attr) bool {
	return slices.ContainsFunc(t.sites(), func(s flow.Site) bool { return s.Attr == a })
}

// OwnOrigins returns all that flows whole into its own tags.
func (t *Target) OwnOrigins(g *flow.Graph) []flow.Origin {
	var origins []flow.Origin
	for _, site := range t.sites() {
		origins = append(origins, g.Origins(site)...)
	}
	if t.Call == nil {
		return origins
	}
	// With no input known, the source may already be passed under any name.
	if inputUnknown := t.Site.Name == ""; inputUnknown {
		for _, a := range t.Base().Attrs {
			if !module.IsMetaArgument(a.Name) {
				origins = append(origins, g.Origins(flow.ArgumentSite(t.Decl, a.Name))...)
			}
		}
	}
	return append(origins, g.ContextOrigins(t.Call)...)
}

// DefaultOrigins returns all that flows whole into its provider's defaults.
func (t *Target) DefaultOrigins(g *flow.Graph) []flow.Origin {
	if t.DefaultsFrom == "" {
		return nil
	}
	return g.Expand(t.Module, flow.Provider(t.DefaultsFrom))
}

// Origins returns all that flows whole into its final tags.
func (t *Target) Origins(g *flow.Graph) []flow.Origin {
	return append(t.OwnOrigins(g), t.DefaultOrigins(g)...)
}

// An Instance is a target as one chain of calls sees it.
type Instance struct {
	*Target
	In *eval.Instance
}

// At returns the target in one instance of its module.
func (t *Target) At(in *eval.Instance) Instance { return Instance{t, in} }

// Instances returns the target in each instance of its module that is not below a skipped call.
func (t *Target) Instances() []Instance {
	var all []Instance
	for _, in := range t.code.Tree.Instances(t.Module) {
		if !t.code.BelowSkipped(in) {
			all = append(all, t.At(in))
		}
	}
	return all
}

// FullAddress is its address from the entry module.
func (i Instance) FullAddress() string { return i.In.Address + i.Address() }

// Affected names it for a diagnostic.
func (i Instance) Affected() diag.Affected {
	return diag.Affected{Entry: i.In.Entry().Name, Address: i.FullAddress()}
}

// Entry is its family in the module at the top of its chain of calls.
func (i Instance) Entry() ModuleFamily { return ModuleFamily{i.In.Entry(), i.Family} }

// Cause starts a diagnostic at the first of the places that is the user's to edit,
// else at the target or the call that leads to it.
func (i Instance) Cause(places ...eval.Place) *diag.Diagnostic {
	own := i.Decl
	for in := i.In; in.Module.Installed; in = in.Parent {
		own = in.Call.Decl
	}
	for _, p := range places {
		if p.Attr != nil && !p.Module.Installed {
			return diag.AtPlace(p).Through(own.Base().File)
		}
	}
	return diag.At(own)
}
