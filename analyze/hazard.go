package analyze

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/eval"
	"github.com/tagfix/tagfix/internal/project"
	"github.com/tagfix/tagfix/internal/syntax"
)

// A hold is why an edit is not made: the reason, then the way forward.
type hold struct {
	rule   Rule
	reason string
}

// about words a hold on one target for a finding that stands elsewhere.
func (h *hold) about(address string) *hold {
	return &hold{h.rule, fmt.Sprintf("that would reach %s, and %s", address, h.reason)}
}

// replacement returns why new tags, explicit or by default, would replace something.
func (g *group) replacement(p placed) *hold {
	const anyway = "; use --allow-replace to go ahead anyway"
	if g.AllowReplace || p.Resource == nil {
		return nil
	}
	kind, _ := g.kindIn(p.Resource, p.in)
	unset := slices.IndexFunc(kind.ReplacedUnlessSet, func(name string) bool { return p.Attr(name) == nil })
	switch {
	case !kind.Replaced && unset < 0 && g.triggers[p.Decl] == nil || readIgnoreList(p.target).all:
	case kind.Replaced:
		return &hold{ForcesReplacement, fmt.Sprintf("a change to the %s of %s replaces it%s", p.family, p.Resource.Type, anyway)}
	case unset >= 0:
		return &hold{ForcesReplacement, fmt.Sprintf("a change to its tags replaces it while %s is not set; set that, or use --allow-replace", kind.ReplacedUnlessSet[unset])}
	default:
		return &hold{ForcesReplacement, fmt.Sprintf("a change to its %s replaces %s, through replace_triggered_by; name its id there instead, or use --allow-replace", p.family, g.triggers[p.Decl].Address())}
	}
	return nil
}

// hazard returns why a target cannot take explicit tags in one instance.
func (g *group) hazard(p placed) *hold {
	if p.Resource == nil {
		if p.remote.Caution != "" {
			return p.refusal
		}
		return nil
	}
	if kind, _ := g.kindIn(p.Resource, p.in); kind.Path == nil {
		version, _ := p.in.Version(p.Module.ProviderType(p.Resource.ProviderName()))
		return &hold{HeldBack, fmt.Sprintf("%s %s, and the version in force is %s; upgrade the provider", kind.Name, kind.OtherVersions, version)}
	}
	if h := g.replacement(p); h != nil {
		return h
	}
	if partition := g.isoPartition(p); partition != "" {
		return &hold{PartitionUnsupported, fmt.Sprintf("explicit tags on %s may fail in %s, and taint the resource; use the provider's default_tags, or list the type in iso_taggable", p.Resource.Type, partition)}
	}
	return nil
}

// switchedOff reports whether the code of a module's callers, rather than any
// variable that a run may set, leaves a block with no instance.
func switchedOff(d *project.Decl, in *eval.Instance) bool {
	budget := 100
	var constant func(in *eval.Instance, a *syntax.Attr) bool
	constant = func(in *eval.Instance, a *syntax.Attr) bool {
		return a == nil || !slices.ContainsFunc(a.Refs(), func(ref syntax.Ref) bool {
			switch budget--; {
			case budget < 0:
			case ref.Root == "local":
				return !constant(in, in.Module.Locals[ref.Name])
			case ref.Root == "var" && in.Parent != nil && !in.Merged:
				return !constant(in.Parent, in.Call.Attr(ref.Name))
			}
			return true
		})
	}
	for _, a := range []*syntax.Attr{d.Attr("count"), d.Attr("for_each")} {
		v := in.Scope().Eval(a)
		count, _ := v.String()
		empty := (v.Kind == eval.Map || v.Kind == eval.List) && !v.Open && len(v.Entries)+len(v.Items) == 0
		if (count == "0" || empty) && constant(in, a) {
			return true
		}
	}
	return false
}

// isoPartition returns the ISO partition in which a resource may be unable to take tags, or "".
func (g *group) isoPartition(p placed) string {
	name := p.Resource.Type
	if !p.kind.ISOFallback && !matchesAny(g.ISOUntaggable, name) || matchesAny(g.ISOTaggable, name) {
		return ""
	}
	region := &eval.Value{Kind: eval.Null}
	if a := p.Attr("region"); a != nil {
		region = p.in.Scope().Eval(a)
	}
	regions, certain := region.Possible()
	if provider, holder := p.in.Provider(p.Resource.ProviderName()); provider != nil && (!certain || region.MaybeNull) {
		for _, scope := range holder.Scope().Repeat(provider.Attr("for_each"), "each") {
			var more []*eval.Value
			more, certain = scope.Eval(provider.Attr("region")).Possible()
			regions = slices.Concat(regions, more)
		}
	}
	for _, v := range regions {
		if text, _ := v.String(); catalog.IsISO(catalog.Partition(text)) {
			return catalog.Partition(text)
		}
	}
	if !certain && catalog.IsISO(g.Partition) {
		return g.Partition
	}
	return ""
}

// explicitInISO reports the explicit tags that are already on resources which may refuse them.
func (g *group) explicitInISO() {
	g.eachPlaced(func(p placed) {
		if p.Resource == nil || p.site.Attr == nil || p.follower != "" || !g.wants(p.target, PartitionUnsupported) {
			return
		}
		if partition := g.isoPartition(p); partition != "" && !project.IsEmpty(p.site.Attr.Expr()) && !g.heldFor[p.target] {
			g.add(at(p.Decl).says(PartitionUnsupported,
				"explicit tags on %s may fail in %s, and taint the resource; the provider's default_tags is the gentler way", p.Resource.Type, partition).affecting(p.address()))
		}
	})
}

// findTriggers records the resources whose tag changes a replace_triggered_by would see.
func (g *group) findTriggers(m *project.Module) {
	for _, r := range m.Resources {
		a := r.Lifecycle("replace_triggered_by")
		if a == nil {
			continue
		}
		list, ok := a.Expr().(*hclsyntax.TupleConsExpr)
		if !ok {
			continue
		}
		for _, e := range list.Exprs {
			named, attribute := namedAttribute(m, e)
			if named == nil || g.targetOf[named.Decl] == nil {
				continue
			}
			kind := g.targetOf[named.Decl].kind
			if attribute == "" || attribute == kind.Path[0] || slices.Contains(kind.Volatile, attribute) ||
				attribute == "tags_all" || strings.HasSuffix(attribute, "_labels") {
				g.triggers[named.Decl] = r
			}
		}
	}
}

// namedAttribute returns the resource that an expression selects from, and the first attribute that it names.
func namedAttribute(m *project.Module, e hclsyntax.Expression) (*project.Resource, string) {
	switch e := project.Bare(e).(type) {
	case *hclsyntax.IndexExpr:
		return namedAttribute(m, e.Collection)
	case *hclsyntax.RelativeTraversalExpr:
		r, attribute := namedAttribute(m, e.Source)
		if attribute == "" {
			attribute = project.FirstAttribute(e.Traversal)
		}
		return r, attribute
	case *hclsyntax.ScopeTraversalExpr:
		if ref, rest, ok := project.SplitRef(e.Traversal); ok {
			return m.Resource(ref), project.FirstAttribute(rest)
		}
	}
	return nil, ""
}
