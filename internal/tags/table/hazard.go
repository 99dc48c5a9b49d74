package table

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/glob"
	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/shell"
	"github.com/tagfix/tagfix/internal/tags/diag"
	"github.com/tagfix/tagfix/internal/terraform/eval"
	"github.com/tagfix/tagfix/internal/terraform/module"
	"github.com/tagfix/tagfix/internal/terraform/refs"
)

// Tagless reports whether a resource takes no tags under the provider version in force.
func (row Row) Tagless() bool {
	if row.Resource == nil || row.Follower == otherPlace {
		return false
	}
	kind, _ := row.table.KindIn(row.Resource, row.In)
	return kind.Path == nil
}

// Hazard returns why the target cannot take a change to its own tags, or nil.
func (row Row) Hazard() *diag.Blocker {
	switch {
	case row.Remote.Caution != "":
		return row.Uneditable
	case row.Tagless():
		kind, _ := row.table.KindIn(row.Resource, row.In)
		version, _ := row.In.Version(row.Module.ProviderType(row.Resource.ProviderName()))
		return diag.HeldBack.Blocks("%s %s, and the version in force is %s; upgrade the provider", kind.Name, kind.OtherVersions, version)
	}
	if f := row.fact(catalog.Refuses); f != nil {
		return diag.HeldBack.Blocks("%s", f.Says)
	}
	if b := row.Replacement(); b != nil {
		return b
	}
	if partition := row.ISOPartition(); partition != "" {
		return diag.PartitionUnsupported.Blocks("explicit tags on %s may fail in %s, and taint the resource; "+
			"use the provider's default_tags, or list the type in iso_taggable", row.Resource.Type, partition)
	}
	return nil
}

// Replacement returns why a change to its tags, explicit or by default, would replace, recreate or rerun something, or nil.
func (row Row) Replacement() (b *diag.Blocker) {
	if row.table.Allowed(row.Decl, row.In) {
		return nil
	}
	if row.Resource == nil {
		return row.knockOn()
	}
	kind, _ := row.table.KindIn(row.Resource, row.In)
	unset := ordered.First(kind.ReplacedUnlessSet, func(name string) bool { return row.Attr(name) == nil })
	watcher := row.table.triggers[row.Decl]
	disrupts := row.fact(catalog.Disrupts)
	switch {
	case kind.Replaced:
		b = diag.ForcesReplacement.Blocks("a change to the %s of %s replaces it; %s", row.Family, kind.Name, AllowAdvice(row.Resource))
	case kind.MayBeReplaced:
		b = diag.ForcesReplacement.Blocks("nothing shows that a change to the %s of %s is made in place, so it may replace it; %s",
			row.Family, kind.Name, AllowAdvice(row.Resource))
	case unset != "":
		b = diag.ForcesReplacement.Blocks("a change to its tags replaces it while %s is not set; set that, or %s",
			unset, AllowAdvice(row.Resource))
	case watcher != nil && !row.table.Allowed(watcher.Decl, row.In):
		b = diag.ForcesReplacement.Blocks("a change to its %s replaces %s, through replace_triggered_by; name its id there instead, or %s",
			row.Family, watcher.Address(), AllowAdvice(watcher))
	case disrupts != nil:
		b = diag.DisruptiveUpdate.Blocks("a change to its %s %s; %s", strings.Join(row.Kind.Path, "."), disrupts.Says, AllowAdvice(row.Resource))
	default:
		b = row.knockOn()
	}
	if b != nil && row.IgnoreList().All {
		return nil // no change ever reaches it
	}
	return b
}

// AllowAdvice words the way to let a resource be replaced or disrupted.
func AllowAdvice(r *module.Resource) string {
	return "use --allow " + shell.Word(r.Type) + " or --allow-replace to go ahead anyway"
}

// before reports whether the version in force of its cloud's provider is earlier than a major version.
func (row Row) before(major int) bool {
	version, _ := row.In.Version(row.Cloud().Type)
	return version.Below(major)
}

// RefusesRepeatedDefaults reports whether its provider cannot handle a key both on a resource and in the defaults.
func (row Row) RefusesRepeatedDefaults() bool {
	from := row.Cloud().Defaults.RepeatableFrom
	return from > 0 && row.before(from)
}

// LeavesOthersKeys reports whether its provider leaves alone the keys that others set.
func (row Row) LeavesOthersKeys() bool {
	from := row.Cloud().LeavesOthersFrom
	return from > 0 && row.Kind.Defaults && !row.before(from)
}

// ISOPartition returns the ISO partition in which a resource may be unable to take tags, or "".
func (row Row) ISOPartition() string {
	s := row.table.Settings
	if row.Resource == nil {
		return ""
	}
	listed := row.Kind.ISOFallback || glob.Type(s.ISOUntaggable, row.Resource.Type)
	if !listed || glob.Type(s.ISOTaggable, row.Resource.Type) {
		return ""
	}

	// A known region decides. The partition in the settings stands for those that are not known.
	regions, all := row.regions()
	for _, region := range regions {
		if partition := catalog.Partition(region.Text()); catalog.IsISO(partition) {
			return partition
		}
	}
	if !all && catalog.IsISO(s.Partition) {
		return s.Partition
	}
	return ""
}

// regions returns the regions that a resource may be in, and whether those are all.
func (row Row) regions() (regions []*eval.Value, all bool) {
	// A resource's own region wins over its provider's, unless it may be null.
	own := row.In.Eval(row.Attr("region"))
	regions, all = own.Possible()
	provider, holder := row.In.Provider(row.Resource.ProviderName())
	if provider == nil || (all && !own.MaybeNull) {
		return regions, all
	}
	for _, scope := range holder.Each(provider.Attr("for_each")) {
		var more []*eval.Value
		more, all = scope.Once(provider.Attr("region")).Possible()
		regions = append(regions, more...)
	}
	return regions, all
}

// findTriggers records the resources whose tag changes a replace_triggered_by would see.
func (tab *Table) findTriggers(m *module.Module) {
	for _, r := range m.Resources {
		a := r.Lifecycle("replace_triggered_by")
		if a == nil {
			continue
		}
		list, _ := a.Expr().(*hclsyntax.TupleConsExpr)
		for _, e := range cmp.Or(list, &hclsyntax.TupleConsExpr{}).Exprs {
			watched, attribute := refs.Attribute(m, e)
			if watched != nil && tab.targetOf[watched.Decl] != nil && tab.targetOf[watched.Decl].changesWithTags(attribute) {
				tab.triggers[watched.Decl] = r
			}
		}
	}
}

// changesWithTags answers for one attribute of a resource, or for the whole of it if that is empty.
func (t *Target) changesWithTags(attribute string) bool {
	holdsTags := attribute == t.Kind.Path[0] || slices.Contains(t.Family.Merged(), attribute) || strings.HasSuffix(attribute, "_labels")
	return attribute == "" || holdsTags || slices.Contains(t.Kind.Volatile, attribute)
}
