package main

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tagfix/tagfix/internal/catalog"
)

// armType returns an azapi resource's type, taking variables at their defaults.
func (m *module) armType(expr hclsyntax.Expression) string {
	if expr == nil {
		return ""
	}
	values := map[string]cty.Value{}
	for _, ref := range expr.Variables() {
		if names := namesOf(&hclsyntax.ScopeTraversalExpr{Traversal: ref}); len(names) > 1 && names[0] == "var" {
			values[names[1]] = defaultOf(m.variables[names[1]])
		}
	}
	return literalIn(&hcl.EvalContext{Variables: map[string]cty.Value{"var": cty.ObjectVal(values)}}, expr)
}

func defaultOf(variable *hclsyntax.Body) cty.Value {
	if variable == nil || argument(variable, "default") == nil {
		return cty.DynamicVal
	}
	value, _ := argument(variable, "default").Value(nil)
	if ty := argument(variable, "type"); ty != nil {
		if _, optional, _ := typeexpr.TypeConstraintWithDefaults(ty); optional != nil {
			return optional.Apply(value)
		}
	}
	return value
}

// resourceType describes a type at its worst over the major versions of its
// provider, since the caller of a module chooses the version.
func (lib *library) resourceType(name string) (catalog.Type, bool) {
	if t, ok := lib.knownTypes[name]; ok {
		return t, true
	}
	t, known := lib.catalog.Lookup(name, catalog.Version{})
	for _, pin := range []string{"6.0.0", "5.0.0", "4.0.0", "3.0.0"} {
		v, _ := catalog.Pinned(pin)
		old, _ := lib.catalog.Lookup(name, v)
		t.Replaced = t.Replaced || old.Replaced
		if t.Path == nil {
			t.Path, t.Form = old.Path, old.Form
		}
	}
	// These have no labels, and only google-beta has them, which the catalog does not sample.
	known = known || name == "google_project_service_identity" || name == "google_service_usage_consumer_quota_override"
	if known {
		lib.knownTypes[name] = t
	}
	return t, known
}

// holdsTags reports whether an argument is for tags, of the resource itself or
// of something that it creates.
func holdsTags(owner catalog.Type, at string) bool {
	own := strings.Join(owner.Path, ".")
	if at == own || owner.Form == catalog.TagBlocks && (at == "tags" || strings.HasPrefix(at, own+".")) {
		return true
	}
	if slices.ContainsFunc(owner.Followers, func(f catalog.Follower) bool { return strings.Join(f.Path, ".") == at }) {
		return true
	}
	switch owner.Name + "." + at {
	case "aws_ec2_tag.for_each", "aws_ec2_tag.key", "aws_ec2_tag.value",
		"aws_instance.root_block_device.tags", "aws_instance.ebs_block_device.tags", "aws_spot_instance_request.volume_tags":
		return true
	}
	return false
}
