package table

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/terraform/eval"
	"github.com/tagfix/tagfix/internal/terraform/flow"
	"github.com/tagfix/tagfix/internal/terraform/module"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// otherPlace is the Follower of a place that holds tags, and that the source is not meant to reach.
const otherPlace = "other"

// OtherPlaces returns the places in a block that hold tags, and are no targets: followers that no one asked for,
// a resource that is one tag of another, the tags of an unknown type, and the other inputs of a module that is not at hand.
func (tab *Table) OtherPlaces(d *module.Decl) []*Target {
	return tab.otherPlaces.Of(d, func() (places []*Target) {
		owner := tab.targetOf[d]
		add := func(name string) {
			t := &Target{Decl: d, Follower: otherPlace, Site: flow.ArgumentSite(d, name), Holder: d.Base()}
			t.Kind.Path = []string{name}
			if owner != nil {
				t.Kind.Cloud = owner.Kind.Cloud
			}
			places = append(places, tab.complete(t))
		}

		switch {
		case d.Call != nil && d.Call.Child == nil:
			for _, name := range tab.inputsOf(d) {
				if !module.IsMetaArgument(name) && (owner == nil || owner.Site.Name != name) {
					add(name)
				}
			}
		case d.Resource == nil || d.Resource.Data:
		case owner != nil:
			return owner.dormant
		case tab.setsOthersTags(d.Resource):
			add("")
		case slices.Contains(tab.Unchecked, d.Resource):
			add("tags")
		}
		return places
	})
}

// otherPlacesIn returns those of all the blocks in a module.
func (tab *Table) otherPlacesIn(m *module.Module) []*Target {
	return ordered.Collect(m.Blocks(), tab.OtherPlaces)
}

// inputsOf returns the arguments that a call has, and those that --at would give it.
func (tab *Table) inputsOf(d *module.Decl) []string {
	names := ordered.Map(d.Base().Attrs, func(a *syntax.Attr) string { return a.Name })
	for _, at := range tab.Settings.At {
		isNamed := slices.ContainsFunc(tab.Instances(d.Module), func(in *eval.Instance) bool { return namesIn(at, d, in) })
		if hclsyntax.ValidIdentifier(at.Argument) && isNamed {
			names = append(names, at.Argument)
		}
	}
	return ordered.Distinct(names)
}

// tagsWithin returns the maps in an input of a remote module whose names say that they are tags. path leads to v.
func (t *Target) tagsWithin(v *eval.Value, name, path string) (sets []TagSet) {
	const deepest = 6
	if t.Family.NamedBy(name) && v.Kind == eval.List {
		v = KeyValues(v)
	}
	if t.Family.NamedBy(name) && NotTags(v) == "" {
		return []TagSet{{Written: v, Within: path}}
	}
	if strings.Count(path, ".") > deepest {
		return nil
	}
	for _, e := range v.Entries {
		sets = append(sets, t.tagsWithin(e.Value, e.Key, path+"."+e.Key)...)
	}
	for n, item := range v.Items {
		sets = append(sets, t.tagsWithin(item, "", fmt.Sprint(path, ".", n))...)
	}
	return sets
}
