package gen

import (
	"slices"
	"strings"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/project"
)

// resourceType describes a resource's type at its worst over the major versions
// of its provider, since the caller of a module chooses the version.
func resourceType(types *catalog.Catalog, r *project.Resource) (catalog.Type, bool) {
	t, known := types.Lookup(r.Type, catalog.Version{})
	for _, pin := range []string{"6.0.0", "5.0.0", "4.0.0", "3.0.0"} {
		v, _ := catalog.Pinned(pin)
		old, _ := types.Lookup(r.Type, v)
		t.Replaced = t.Replaced || old.Replaced
		if t.Path == nil {
			t.Path, t.Form = old.Path, old.Form
		}
	}
	t.Replaced = t.Replaced || slices.ContainsFunc(t.ReplacedUnlessSet, func(name string) bool { return r.Attr(name) == nil })
	// These have no labels, and only google-beta has them, which the catalog does not sample.
	betaOnly := r.Type == "google_project_service_identity" || r.Type == "google_service_usage_consumer_quota_override"
	return t, known || betaOnly
}

// holdsTags reports whether the argument at a dotted path is for tags, of the
// resource itself or of something that it creates.
func holdsTags(owner catalog.Type, at string) bool {
	own := strings.Join(owner.Path, ".")
	inTagBlock := owner.Form == catalog.TagBlocks && (at == "tags" || strings.HasPrefix(at, own+"."))
	follows := slices.ContainsFunc(owner.Followers, func(f catalog.Follower) bool { return strings.Join(f.Path, ".") == at })
	return at == own || inTagBlock || follows || slices.Contains([]string{
		"aws_ec2_tag.for_each", "aws_ec2_tag.key", "aws_ec2_tag.value",
		"aws_instance.root_block_device.tags", "aws_instance.ebs_block_device.tags", "aws_spot_instance_request.volume_tags",
	}, owner.Name+"."+at)
}
