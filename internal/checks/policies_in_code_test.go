package checks

import (
	"testing"

	"github.com/tagfix/tagfix/internal/settings"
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
	})
}
