package rules

import (
	"testing"

	"github.com/tagfix/tagfix/internal/formats/require"
	"github.com/tagfix/tagfix/internal/tags/settings"
)

func TestPoliciesInCode(t *testing.T) {
	policy := func(key, then string) string {
		return resource("azurerm_policy_definition", `policy_rule = jsonencode({
			if   = { field = "tags['`+key+`']", exists = "false" }
			then = `+then+`
		})`)
	}
	appends := func(key string) string {
		return policy(key, `{ effect = "append", details = [{ field = "tags['`+key+`']", value = "a" }] }`)
	}
	const advice = "main.tf defines Azure policies that set or require tags; to take them into account, add "
	expect(t, policiesInCode, &options{IgnoreKeys: []settings.IgnoreKey{{Key: "Known"}}}, []example{
		{in: appends("Known")},
		{in: appends("Made By"), want: lines{advice + "--ignore-key 'Made By'"}},
		{in: policy("Owner", `{ effect = "deny" }`), want: lines{advice + "--require Owner"}},
		{in: appends("Own") + resource("azurerm_storage_account", `tags = { own = "a" }`)},
	})
}

func TestAWSPoliciesInCode(t *testing.T) {
	policy := func(kind, content string) string {
		return resource("aws_organizations_policy", `type = "`+kind+`"`, "content = "+content)
	}
	const (
		content = `jsonencode({ tags = { note = {}, known = {}, stage = { report_required_tag_for = { "@@assign" = ["ec2:vpc"] } } } })`
		advice  = "main.tf defines AWS policies on the tags "
		way     = "; to take them into account, save them as JSON and pass that with --policy, or add "
	)
	parameters := `input_parameters = jsonencode({ tag1Key = "Owner" })`
	expect(t, policiesInCode, &options{Require: []require.Rule{{Key: "Known"}}}, []example{
		{in: policy("SERVICE_CONTROL_POLICY", content)},
		{in: policy("TAG_POLICY", content), want: lines{advice + `"note", "stage"` + way + "--require stage"}},
		{in: policy("TAG_POLICY", "data.a.b.json"), want: lines{"unknown aws_organizations_policy.a: which tags this policy asks for"}},
		{in: resource("aws_config_config_rule", parameters, `source { source_identifier = "OTHER" }`)},
		{
			in:   resource("aws_config_config_rule", parameters, `source { source_identifier = "REQUIRED_TAGS" }`),
			want: lines{advice + `"Owner"` + way + "--require Owner"},
		},
		{
			in:   resource("aws_config_organization_managed_rule", parameters, `rule_identifier = "REQUIRED_TAGS"`),
			want: lines{advice + `"Owner"`},
		},
	})
}
