package modulegen

import (
	"slices"
	"strings"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/terraform/eval"
	"github.com/tagfix/tagfix/internal/terraform/module"
)

// contents is what a module holds, with all that it calls.
type contents struct {
	clouds    map[catalog.Cloud]int // resources of each
	taggable  bool
	explicit  bool     // some resource takes tag blocks, which default tags do not reach
	rolls     bool     // a new launch template version can replace its instances
	unchecked []string // sources and types that could not be read
}

func contentsOf(types *catalog.Catalog, m *module.Module) *contents {
	m.Root = true // so that its variables are taken at their defaults
	all := &contents{clouds: map[catalog.Cloud]int{}}
	all.addModule(types, eval.NewTree([]*module.Module{m}, m.Dir, nil).Instances(m)[0])
	return all
}

func (all *contents) addModule(types *catalog.Catalog, in *eval.Instance) {
	for _, c := range in.Module.Calls {
		if c.Child == nil {
			all.unchecked = append(all.unchecked, sourceName(c))
		}
		for _, child := range in.Children(c) {
			all.addModule(types, child)
		}
	}
	for _, r := range in.Module.Resources {
		if !r.Data {
			all.addResource(types, in, r)
		}
	}
}

func (all *contents) addResource(types *catalog.Catalog, in *eval.Instance, r *module.Resource) {
	t, known := resourceType(types, r)
	takes := t.Path != nil
	if t.ByARMType {
		armType, _ := in.Eval(r.Attr("type")).String()
		takes, known = catalog.AzapiTakesTags(armType)
	}
	if t.Cloud != "" {
		all.clouds[t.Cloud]++
	}
	if t.Cloud != "" && !known {
		all.unchecked = append(all.unchecked, t.Name)
	}
	all.taggable = all.taggable || (takes && known)
	all.explicit = all.explicit || (takes && t.Form == catalog.TagBlocks)
	all.rolls = all.rolls || t.Name == "aws_eks_node_group" || len(r.Nested("instance_refresh")) > 0
}

func sourceName(c *module.Call) string {
	name, _, _ := strings.Cut(c.Source, "?")
	return name
}

// resourceType describes a resource's type at its worst over the major versions
// of its provider, since the caller of a module chooses the version.
func resourceType(types *catalog.Catalog, r *module.Resource) (catalog.Type, bool) {
	t, known := types.Lookup(r.Type, catalog.Version{})
	for _, pin := range []string{"6.0.0", "5.0.0", "4.0.0", "3.0.0"} {
		v, _ := catalog.Pinned(pin)
		old, _ := types.Lookup(r.Type, v)
		t.Replaced = t.Replaced || old.Replaced
		if t.Path == nil {
			t.Path = old.Path
			t.Form = old.Form
		}
	}
	t.Replaced = t.Replaced || slices.ContainsFunc(t.ReplacedUnlessSet, func(name string) bool { return r.Attr(name) == nil })
	// These have no labels, and only google-beta has them, which the catalog does not sample.
	betaOnly := r.Type == "google_project_service_identity" || r.Type == "google_service_usage_consumer_quota_override"
	return t, known || betaOnly
}
