// Package policies reads the tag policies that the project's own code defines.
package policies

import (
	"github.com/tagfix/tagfix/internal/formats/awspolicy"
	"github.com/tagfix/tagfix/internal/formats/policyfile"
	"github.com/tagfix/tagfix/internal/tags/table"
	"github.com/tagfix/tagfix/internal/terraform/eval"
	"github.com/tagfix/tagfix/internal/terraform/module"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

var awsPolicyReaders = map[string]func(*awspolicy.Set, *module.Resource, eval.Scope) error{
	"aws_organizations_policy":             addTagPolicy,
	"awscc_organizations_policy":           addTagPolicy,
	"aws_config_config_rule":               addConfigRule,
	"aws_config_organization_managed_rule": addOrganizationRule,
}

// AWS reads a resource that defines a tag policy or a required-tags Config rule, and gives nothing for any other.
// Each is read alone, since the accounts that it is attached to are not known.
func AWS(tab *table.Table, r *module.Resource) (keys awspolicy.Keys) {
	read := awsPolicyReaders[r.Type]
	if r.Data || read == nil {
		return keys
	}
	for _, in := range tab.Instances(r.Module) {
		for _, scope := range in.Each(r.Attr("for_each")) {
			var set awspolicy.Set
			if err := read(&set, r, scope); err != nil {
				const message = "which tags this policy asks for cannot be worked out here; save it as JSON, and pass that with --policy"
				keys.Dropped = append(keys.Dropped, policyfile.Dropped{Message: message})
				continue
			}
			more := set.Keys()
			keys.Rules = append(keys.Rules, more.Rules...)
			keys.Dropped = append(keys.Dropped, more.Dropped...)
		}
	}
	return keys
}

func evaluatesTo(scope eval.Scope, a *syntax.Attr, want string) bool {
	return scope.Eval(a).Text() == want
}

func addTagPolicy(set *awspolicy.Set, r *module.Resource, scope eval.Scope) error {
	if !evaluatesTo(scope, r.Attr("type"), "TAG_POLICY") {
		return nil
	}
	return set.Add(policyfile.Document{JSON: scope.JSON(r.Attr("content"))})
}

func addConfigRule(set *awspolicy.Set, r *module.Resource, scope eval.Scope) error {
	in := func(block, name string) *syntax.Attr {
		if blocks := r.Nested(block); len(blocks) > 0 {
			return syntax.Content(blocks[0]).Attr(name)
		}
		return nil
	}
	if !evaluatesTo(scope, in("source", "source_identifier"), awspolicy.RequiredTags) {
		return nil
	}
	narrowed := in("scope", "tag_key") != nil || in("scope", "compliance_resource_id") != nil
	return set.AddConfigRule("", configRule(r, scope, in("scope", "compliance_resource_types"), narrowed))
}

func addOrganizationRule(set *awspolicy.Set, r *module.Resource, scope eval.Scope) error {
	if !evaluatesTo(scope, r.Attr("rule_identifier"), awspolicy.RequiredTags) {
		return nil
	}
	narrowed := r.Attr("tag_key_scope") != nil || r.Attr("resource_id_scope") != nil
	return set.AddConfigRule("", configRule(r, scope, r.Attr("resource_types_scope"), narrowed))
}

func configRule(r *module.Resource, scope eval.Scope, types *syntax.Attr, narrowed bool) awspolicy.ConfigRule {
	rule := awspolicy.ConfigRule{Name: r.Ref.Name, Parameters: scope.JSON(r.Attr("input_parameters")), Narrowed: narrowed}
	for _, item := range scope.Eval(types).Items {
		if name, known := item.String(); known {
			rule.Types = append(rule.Types, name)
		}
	}
	return rule
}
