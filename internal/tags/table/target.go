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
	"github.com/tagfix/tagfix/internal/terraform/splice"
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

	table   *Table
	facts   []*catalog.Fact
	places  []*Target // itself, then its followers
	dormant []*Target // the followers that no one asked for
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

// MayTag reports whether its tags may end up on an object of a type, or with "" of any.
func (t *Target) MayTag(resourceType string) bool {
	handsOn := func(f *catalog.Fact) bool { return f.Effect == catalog.HandsOn }
	handsThemOn := t.Resource == nil || len(t.Kind.Followers) > 0 || t.Kind.Form == catalog.TagBlocks || slices.ContainsFunc(t.facts, handsOn)

	// Several types may make one kind of object, as aws_lb and aws_alb do, or aws_vpc and aws_default_vpc.
	noun := resourceType[strings.LastIndexByte(resourceType, '_')+1:]
	return handsThemOn || strings.Contains(t.Resource.Type, noun)
}

// IsTarget reports whether the source is meant to reach this place, unlike those of [Table.OtherPlaces].
func (t *Target) IsTarget() bool { return slices.Contains(t.table.TargetsOf(t.Decl), t) }

// Counts reports whether the target is a resource of the paths that were named.
func (t *Target) Counts() bool {
	named := t.Module.Selected && t.table.File(t.File()).Selected
	return t.IsResource() && named && !t.Skipped && !t.Module.Broken()
}

// Excluded reports whether --exclude names its file.
func (t *Target) Excluded() bool { return t.table.File(t.File()).Excluded }

// Addresses returns its full addresses.
func (t *Target) Addresses() []diag.Affected { return t.table.AddressesOf(t.Decl) }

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
	origins := ordered.Collect(t.sites(), g.Origins)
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
	if hasOneSite := t.Call == nil && t.Kind.Form != catalog.TagBlocks; hasOneSite {
		return slices.Concat(g.Origins(t.Site), t.DefaultOrigins(g))
	}
	return append(t.OwnOrigins(g), t.DefaultOrigins(g)...)
}

// A Row is a target as one chain of calls sees it.
type Row struct {
	*Target
	In *eval.Instance
}

// At returns the target in one instance of its module.
func (t *Target) At(in *eval.Instance) Row { return Row{t, in} }

// Rows returns the target in each instance of its module that is not below a skipped call.
func (t *Target) Rows() []Row {
	var all []Row
	for _, in := range t.table.Instances(t.Module) {
		if !t.table.BelowSkipped(in) {
			all = append(all, t.At(in))
		}
	}
	return all
}

// FullAddress is its address from the entry module.
func (row Row) FullAddress() string { return row.In.Address + row.Address() }

// Affected names it for a diagnostic.
func (row Row) Affected() diag.Affected {
	return diag.Affected{Entry: row.In.Entry().Name, Address: row.FullAddress()}
}

// Entry is its family in the module at the top of its chain of calls.
func (row Row) Entry() ModuleFamily { return ModuleFamily{row.In.Entry(), row.Family} }

// Blame starts a diagnostic at the first of the places that is the user's to edit,
// else at the target or the call that leads to it.
func (row Row) Blame(places ...eval.Place) *diag.Diagnostic {
	own := row.Decl
	for in := row.In; in.Module.Installed; in = in.Parent {
		own = in.Call.Decl
	}
	for _, p := range places {
		if p.Attr != nil && !p.Module.Installed {
			return diag.AtPlace(p).Through(own.File())
		}
	}
	return diag.At(own)
}

// NewArgument says where its tags go if they are not written yet.
func (t *Target) NewArgument() splice.NewArgument {
	return splice.NewArgument{Holder: t.Holder, Name: t.Argument(), Block: t.NewBlock}
}

// Absent reports whether the row's block is known to have no instance.
func (row Row) Absent() bool { return row.In.Absent(row.Decl) }

// TurnAddress is its full address with the keys of the calls on the way. It names one of its sets of tags, or with the zero set all.
func (row Row) TurnAddress(set TagSet) string {
	address := row.In.KeyedAddress() + row.Address() + set.Index
	if row.Follower != "" && row.Site.Name != "" {
		address += ":" + strings.Join(row.Kind.Path, ".")
	}
	return address + set.Within
}

// Affected names some rows for a finding.
func Affected(rows []Row) []diag.Affected { return ordered.Map(rows, Row.Affected) }
