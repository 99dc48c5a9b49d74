package plancheck

import (
	"slices"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// resource is one instance in the plan, with all that is known about it.
type resource struct {
	*tfjson.ResourceChange
	kind          catalog.Type
	catalogued    bool
	before, after object // after holds unknown values, and is nil if the resource goes away
	config        *configuration
	excused       []string               // the attributes whose change is harmless, with the reasons
	block         *tfjson.ConfigResource // nil if the plan does not show it
}

func newResource(change *tfjson.ResourceChange, types *catalog.Catalog, config *configuration) *resource {
	r := &resource{ResourceChange: change, config: config, block: config.resources[syntax.WithoutIndexes(change.Address)]}
	r.before, _ = change.Change.Before.(object)
	r.after, _ = withUnknowns(change.Change.After, change.Change.AfterUnknown).(object)
	r.kind, r.catalogued = types.Lookup(change.Type, catalog.Version{})

	// A plan has no provider versions, but its values show what the catalog lacks.
	_, hasTagsAll := r.after["tags_all"]
	_, hasTagMap := r.after["tags"].(object)
	showsAWSTags := r.kind.Cloud == catalog.AWS && hasTagsAll
	showsAzureTags := r.kind.Cloud == catalog.Azure && hasTagMap && !r.catalogued
	if r.kind.Path == nil && (showsAWSTags || showsAzureTags) {
		r.kind.Path = []string{"tags"}
		r.kind.Form = catalog.Map
	}
	return r
}

// besideTags returns the path of an attribute in the block that holds the tags.
func (r *resource) besideTags(name string) []string {
	return append(slices.Clone(r.kind.Path[:len(r.kind.Path)-1]), name)
}

// mergedNames lists the attributes in which a provider merges its defaults with the tags.
func (r *resource) mergedNames() []string { return r.kind.Cloud.Provider().Family.Merged() }

// tagPaths lists every place whose change is a change of tags.
func (r *resource) tagPaths() [][]string {
	if r.kind.Path == nil {
		return nil
	}
	paths := [][]string{r.kind.Path}
	for _, name := range r.mergedNames() {
		paths = append(paths, r.besideTags(name))
	}
	for _, follower := range r.kind.Followers {
		paths = append(paths, follower.Path)
	}
	switch r.kind.Cloud {
	case catalog.Google:
		paths = append(paths, r.besideTags("label_fingerprint"))
	case catalog.AWS:
		// Autoscaling groups had "tags" beside their blocks until aws 5.
		paths = append(paths, []string{"tags"}, []string{"tag_specifications"}, []string{"volume_tags"})
		for _, device := range []string{"root_block_device", "ebs_block_device"} {
			paths = append(paths, []string{device, "tags"}, []string{device, "tags_all"})
		}
	}
	return paths
}
