package table

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/glob"
	"github.com/tagfix/tagfix/internal/shell"
	"github.com/tagfix/tagfix/internal/tags/diag"
	"github.com/tagfix/tagfix/internal/terraform/eval"
	"github.com/tagfix/tagfix/internal/terraform/module"
	"github.com/tagfix/tagfix/internal/terraform/refs"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// Tagless reports whether a resource takes no tags under the provider version in force.
func (i Instance) Tagless() bool {
	if i.Resource == nil {
		return false
	}
	kind, _ := i.code.KindIn(i.Resource, i.In)
	return kind.Path == nil
}

// Hazard returns why the target cannot take a change to its own tags, or nil.
func (i Instance) Hazard() *diag.Blocker {
	switch {
	case i.Remote.Caution != "":
		return i.Uneditable
	case i.Tagless():
		kind, _ := i.code.KindIn(i.Resource, i.In)
		version, _ := i.In.Version(i.Module.ProviderType(i.Resource.ProviderName()))
		return diag.HeldBack.Blocks("%s %s, and the version in force is %s; upgrade the provider", kind.Name, kind.OtherVersions, version)
	}
	if f := i.fact(catalog.Refuses); f != nil {
		return diag.HeldBack.Blocks("%s", f.Says)
	}
	if b := i.Replacement(); b != nil {
		return b
	}
	if partition := i.ISOPartition(); partition != "" {
		return diag.PartitionUnsupported.Blocks("explicit tags on %s may fail in %s, and taint the resource; "+
			"use the provider's default_tags, or list the type in iso_taggable", i.Resource.Type, partition)
	}
	return nil
}

// Replacement returns why a change to its tags, explicit or by default, would replace, recreate or rerun something, or nil.
func (i Instance) Replacement() (b *diag.Blocker) {
	if i.Resource == nil || i.code.Allowed(i.Decl, i.In) {
		return nil
	}
	kind, _ := i.code.KindIn(i.Resource, i.In)
	unset := slices.IndexFunc(kind.ReplacedUnlessSet, func(name string) bool { return i.Attr(name) == nil })
	switch watcher, disrupts := i.code.triggers[i.Decl], i.fact(catalog.Disrupts); {
	case kind.Replaced:
		b = diag.ForcesReplacement.Blocks("a change to the %s of %s replaces it; %s", i.Family, kind.Name, AllowAdvice(i.Resource))
	case kind.MayBeReplaced:
		b = diag.ForcesReplacement.Blocks("nothing shows that a change to the %s of %s is made in place, so it may replace it; %s",
			i.Family, kind.Name, AllowAdvice(i.Resource))
	case unset >= 0:
		b = diag.ForcesReplacement.Blocks("a change to its tags replaces it while %s is not set; set that, or %s",
			kind.ReplacedUnlessSet[unset], AllowAdvice(i.Resource))
	case watcher != nil && !i.code.Allowed(watcher.Decl, i.In):
		b = diag.ForcesReplacement.Blocks("a change to its %s replaces %s, through replace_triggered_by; name its id there instead, or %s",
			i.Family, watcher.Address(), AllowAdvice(watcher))
	case disrupts != nil:
		b = diag.DisruptiveUpdate.Blocks("a change to its %s %s; %s", strings.Join(i.Kind.Path, "."), disrupts.Says, AllowAdvice(i.Resource))
	}
	if b != nil && i.IgnoreList().All {
		return nil // no change ever reaches it
	}
	return b
}

// AllowAdvice words the way to let a resource be replaced or disrupted.
func AllowAdvice(r *module.Resource) string {
	return "use --allow " + shell.Word(r.Type) + " or --allow-replace to go ahead anyway"
}

// before reports whether the version in force of its cloud's provider is earlier than a major version.
func (i Instance) before(major int) bool {
	version, _ := i.In.Version(i.Cloud().Type)
	return version.Below(major, 0)
}

// RefusesRepeatedDefaults reports whether its provider cannot handle a key both on a resource and in the defaults.
func (i Instance) RefusesRepeatedDefaults() bool {
	from := i.Cloud().Defaults.RepeatableFrom
	return from > 0 && i.before(from)
}

// LeavesOthersKeys reports whether its provider leaves alone the keys that others set.
func (i Instance) LeavesOthersKeys() bool {
	from := i.Cloud().LeavesOthersFrom
	return from > 0 && i.Kind.Defaults && !i.before(from)
}

// ISOPartition returns the ISO partition in which a resource may be unable to take tags, or "".
func (i Instance) ISOPartition() string {
	s := i.code.Settings
	if i.Resource == nil {
		return ""
	}
	listed := i.Kind.ISOFallback || glob.Type(s.ISOUntaggable, i.Resource.Type)
	if !listed || glob.Type(s.ISOTaggable, i.Resource.Type) {
		return ""
	}
	regions, all := i.regions()
	for _, region := range regions {
		if text, _ := region.String(); catalog.IsISO(catalog.Partition(text)) {
			return catalog.Partition(text)
		}
	}
	if !all && catalog.IsISO(s.Partition) {
		return s.Partition
	}
	return ""
}

// regions returns the regions that a resource may be in, and whether those are all.
func (i Instance) regions() (regions []*eval.Value, all bool) {
	own := i.In.Scope().Eval(i.Attr("region"))
	regions, all = own.Possible()
	provider, holder := i.In.Provider(i.Resource.ProviderName())
	if provider == nil || (all && !own.MaybeNull) {
		return regions, all
	}
	for _, scope := range holder.Scope().Repeat(provider.Attr("for_each"), "each") {
		var more []*eval.Value
		more, all = scope.Eval(provider.Attr("region")).Possible()
		regions = slices.Concat(regions, more)
	}
	return regions, all
}

// findTriggers records the resources whose tag changes a replace_triggered_by would see.
func (c *Code) findTriggers(m *module.Module) {
	for _, r := range m.Resources {
		a := r.Lifecycle("replace_triggered_by")
		if a == nil {
			continue
		}
		list, _ := a.Expr().(*hclsyntax.TupleConsExpr)
		for _, e := range cmp.Or(list, &hclsyntax.TupleConsExpr{}).Exprs {
			watched, attribute := refs.Attribute(m, e)
			if watched != nil && c.targetOf[watched.Decl] != nil && c.targetOf[watched.Decl].changesWithTags(attribute) {
				c.triggers[watched.Decl] = r
			}
		}
	}
}

// changesWithTags answers for one attribute of a resource, or for the whole of it if that is empty.
func (t *Target) changesWithTags(attribute string) bool {
	holdsTags := attribute == t.Kind.Path[0] || slices.Contains(t.Family.Merged(), attribute) || strings.HasSuffix(attribute, "_labels")
	return attribute == "" || holdsTags || slices.Contains(t.Kind.Volatile, attribute)
}

// NeverCreated reports whether the code leaves a block with no instance, whatever variables a run is given.
func NeverCreated(d *module.Decl, in *eval.Instance) bool {
	const maxReferences = 100
	if a := d.Lifecycle("enabled"); a != nil {
		enabled, known := in.Scope().Eval(a).Bool()
		return known && !enabled && isConstant(in, a, new(maxReferences))
	}
	return slices.ContainsFunc([]*syntax.Attr{d.Attr("count"), d.Attr("for_each")}, func(a *syntax.Attr) bool {
		if a == nil || !isConstant(in, a, new(maxReferences)) {
			return false
		}
		v := in.Scope().Once(a)
		count, _ := v.String()
		isCollection := v.Kind == eval.Map || v.Kind == eval.List
		empty := isCollection && !v.Open && len(v.Entries)+len(v.Items) == 0
		return count == "0" || empty
	})
}

// isConstant follows locals and module arguments, through at most so many references.
func isConstant(in *eval.Instance, a *syntax.Attr, references *int) bool {
	return a == nil || !slices.ContainsFunc(a.Refs(), func(ref syntax.Ref) bool {
		switch *references--; {
		case *references < 0:
		case ref.Root == "local":
			return !isConstant(in, in.Module.Local(ref.Name), references)
		case ref.Root == "var" && in.Parent != nil && !in.Merged:
			return !isConstant(in.Parent, in.Call.Attr(ref.Name), references)
		}
		return true
	})
}
