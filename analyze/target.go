package analyze

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/eval"
	"github.com/tagfix/tagfix/internal/flow"
	"github.com/tagfix/tagfix/internal/project"
	"github.com/tagfix/tagfix/internal/remote"
	"github.com/tagfix/tagfix/internal/syntax"
)

// A family is a kind of tagging with a source of its own.
type family int

const (
	tagFamily family = iota
	labelFamily
	families
)

func (f family) String() string { return [families]string{"tags", "labels"}[f] }

func familyOf(cloud catalog.Cloud) family {
	if cloud == catalog.Google {
		return labelFamily
	}
	return tagFamily
}

// A target is one place that the source should reach: a resource's tags, the
// tags input of a module that is not at hand, or tags that do not follow their resource.
type target struct {
	*project.Decl
	kind      catalog.Type
	family    family
	provider  string        // the configuration whose defaults reach it; empty if none can
	site      flow.Site     // its tag argument
	holder    *syntax.Block // the block to add that argument to; nil if there is none
	follower  string        // the setting that asked for it
	newBlock  string        // for a follower with no holder: the block to add, with %s for the source
	remote    remote.Module
	followers []*target
	refusal   *hold // why it can never be edited

	unwanted bool // --skip names it
	skipped  bool // that, or a comment exempts it from missing-tags
}

func (t *target) argument() string { return t.kind.Path[len(t.kind.Path)-1] }

func (g *group) findTargets(m *project.Module) {
	unknownTypes := map[string]bool{}
	for _, r := range m.Resources {
		if r.Data {
			continue
		}
		kind, known := g.kindOf(r)
		switch {
		case !known && !unknownTypes[r.Type]:
			unknownTypes[r.Type] = true
			g.uncertain = append(g.uncertain, at(r.Decl).says(Unknown, "tagfix does not know whether %s takes tags; pass the provider's schema with --schema", r.Type))
		case kind.ByARMType && !g.armTakesTags(r):
		case kind.Path != nil:
			t := g.addTarget(resourceTarget(r, kind))
			g.targetOf[r.Decl] = t
			if kind.ByARMType && t.site.Attr == nil && g.bodySetsTags(r) {
				t.refusal = &hold{NotRewritten, "its body may set tags, which azapi does not allow beside the tags argument; move them there"}
			}
			for _, f := range g.followers(t) {
				t.followers = append(t.followers, g.addTarget(f))
			}
		}
	}
	for _, c := range m.Calls {
		if c.Child == nil {
			if t := g.remoteTarget(c); t != nil {
				g.targetOf[c.Decl] = g.addTarget(t)
			}
		}
	}
}

func (g *group) addTarget(t *target) *target {
	t.family = familyOf(t.kind.Cloud)
	t.unwanted = g.unwanted(t.Decl)
	t.skipped = t.unwanted || g.exemptDecl(t.Decl, t.site.Attr, MissingTags)
	g.targets[t.Module] = append(g.targets[t.Module], t)
	return t
}

// kindIn describes a resource's type at the provider version of one instance.
func (g *group) kindIn(r *project.Resource, in *eval.Instance) (*catalog.Type, bool) {
	providerType := r.Module.ProviderType(r.ProviderName())
	version, err := in.Version(providerType)
	if err != nil {
		g.uncertain = append(g.uncertain, at(r.Decl).says(Unknown, "the version of provider %s is not known (%v), so the newest is assumed", providerType, err))
	}
	key := typeVersion{r.Type, version}
	cached, done := g.kinds.Load(key)
	if !done {
		found := &lookup{}
		found.kind, found.known = g.catalog.Lookup(r.Type, version)
		cached, _ = g.kinds.LoadOrStore(key, found)
	}
	return &cached.(*lookup).kind, cached.(*lookup).known
}

type typeVersion struct {
	name    string
	version catalog.Version
}

type lookup struct {
	kind  catalog.Type
	known bool
}

// kindOf describes a resource's type by what holds in all of its instances.
func (g *group) kindOf(r *project.Resource) (kind catalog.Type, known bool) {
	for i, in := range g.tree.Instances(r.Module) {
		here, ok := g.kindIn(r, in)
		defaults := here.Defaults && (i == 0 || kind.Defaults)
		if kind.Path == nil || kind.NewestPath != nil && here.Path != nil {
			if kind, known = *here, ok; kind.Path == nil {
				kind.Path = kind.NewestPath
			}
		}
		kind.Defaults = defaults
	}
	return kind, known
}

func (g *group) armTakesTags(r *project.Resource) bool {
	for _, in := range g.tree.Instances(r.Module) {
		armType, _ := in.Scope().Eval(r.Attr("type")).String()
		takes, known := catalog.AzapiTakesTags(armType)
		switch {
		case !takes && r.Attr("tags") != nil: // its author knows better than the table
		case !known:
			g.uncertain = append(g.uncertain, at(r.Decl).says(Unknown, "tagfix does not know whether this Azure resource type takes tags; if it does, add a tags argument"))
			return false
		case !takes:
			return false
		}
	}
	return true
}

// bodySetsTags reports whether an azapi body has tags, or is so little known that it may.
func (g *group) bodySetsTags(r *project.Resource) bool {
	a := r.Attr("body")
	return a != nil && slices.ContainsFunc(g.tree.Instances(r.Module), func(in *eval.Instance) bool {
		if body := in.Scope().Eval(a); body.Kind == eval.Map || body.Kind == eval.Null {
			_, has := body.Entry("tags")
			return has || body.Open
		}
		var body map[string]json.RawMessage
		return json.Unmarshal(in.Scope().JSON(a), &body) != nil || body == nil || body["tags"] != nil
	})
}

func resourceTarget(r *project.Resource, kind catalog.Type) *target {
	t := &target{Decl: r.Decl, kind: kind, holder: r.Base(), site: flow.ArgumentSite(r.Decl, kind.Path[0])}
	if kind.Defaults {
		t.provider = r.ProviderName()
	}
	switch name := kind.Path[0]; {
	case kind.Form == catalog.TagBlocks && r.Attr("tags") != nil:
		t.refusal = &hold{NotRewritten, "it has the tags list that aws 5 removed; turn that into tag blocks, and run tagfix again"}
	case kind.Form == catalog.TagBlocks:
		if blocks := r.Nested(name); len(blocks) > 0 {
			t.holder = blocks[0].Parent
		}
	case len(kind.Path) > 1:
		t.enter(r.Nested(name))
	case len(r.Nested(name)) > 0:
		t.refusal = &hold{NotRewritten, fmt.Sprintf("its %[1]s are a block, as in Terraform 0.11; write %[1]s = { ... }, and run tagfix again", name)}
	}
	return t
}

// enter points t at an argument of a nested block.
func (t *target) enter(blocks []*syntax.Block) {
	t.site = flow.Site{Module: t.Module, Owner: t.Ref, Name: strings.Join(t.kind.Path, ".")}
	switch name := t.kind.Path[0]; {
	case len(blocks) == 1:
		t.holder = project.Content(blocks[0])
		t.site.Attr = t.holder.Attr(t.argument())
	case len(blocks) == 0 && name == "metadata": // it holds nothing but names and labels
		t.newBlock = name + " {\n  " + t.argument() + " = %s\n}"
	default:
		t.refusal = &hold{HeldBack, fmt.Sprintf("its %s go in a %s block, and it does not have exactly one; adding one may change other settings, so write them by hand", t.argument(), name)}
	}
}

// tagSites returns the arguments through which t gets tags.
func (t *target) tagSites() []flow.Site {
	sites := []flow.Site{t.site}
	if t.kind.Form == catalog.TagBlocks {
		for _, b := range t.Nested(t.argument()) {
			if b.Type == "dynamic" {
				sites = append(sites, flow.Site{Module: t.Module, Owner: t.Ref, Name: "for_each", Attr: b.Attr("for_each")})
			}
		}
		sites = append(sites, flow.ArgumentSite(t.Decl, "tags"))
	}
	return sites
}

func (t *target) takes(a *syntax.Attr) bool {
	return slices.ContainsFunc(t.tagSites(), func(s flow.Site) bool { return s.Attr == a })
}

// origins returns all that flows whole into t's tags, with the edits planned so far.
func (g *group) origins(t *target) []flow.Origin {
	var origins []flow.Origin
	for _, site := range t.tagSites() {
		origins = append(origins, g.flow.Origins(site)...)
	}
	if t.Call != nil && t.site.Name == "" {
		// With no input known, the source may already be passed under any name.
		for _, a := range t.Base().Attrs {
			if !project.IsMetaArgument(a.Name) {
				origins = append(origins, g.flow.Origins(flow.ArgumentSite(t.Decl, a.Name))...)
			}
		}
	}
	if t.Call != nil && strings.Contains(t.Call.Source, "cloudposse/") {
		origins = append(origins, g.flow.ContextOrigins(t.Call)...)
	}
	if t.provider != "" {
		origins = append(origins, g.flow.Expand(t.Module, flow.Provider(t.provider))...)
	}
	return origins
}
