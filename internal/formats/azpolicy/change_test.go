package azpolicy

import (
	"strings"
	"testing"

	"github.com/tagfix/tagfix/internal/catalog"
)

const (
	lacksK    = `{"field": "tags.K", "exists": false}`
	groupHasK = `{"value": "[resourceGroup().tags.K]", "notEquals": ""}`
	onGroup   = `{"field": "type", "equals": "Microsoft.Resources/subscriptions/resourceGroups"}`
)

func allOf(conditions ...string) string { return `{"allOf": [` + strings.Join(conditions, ",") + `]}` }

func anyOf(conditions ...string) string { return `{"anyOf": [` + strings.Join(conditions, ",") + `]}` }

func definition(mode, condition, then string) string {
	return `{"mode": "` + mode + `", "policyRule": {"if": ` + condition + `, "then": ` + then + `}}`
}

func setting(operation, condition string) string {
	return definition("Indexed", condition,
		`{"effect": "modify", "details": {"operations": [{"operation": "`+operation+`", "field": "tags.K", "value": "v"}]}}`)
}

func denying(condition string) string { return definition("Indexed", condition, `{"effect": "deny"}`) }

func TestFillingInOrOverwriting(t *testing.T) {
	for policy, want := range map[string]string{
		setting("add", `{"field": "tags.K", "notEquals": "v"}`):                        "+K",
		setting("addOrReplace", lacksK):                                                "+K",
		setting("addOrReplace", anyOf(lacksK, `{"field": "tags.K", "equals": ""}`)):    "+K",
		setting("addOrReplace", anyOf(lacksK, `{"field": "tags.K", "equals": "v"}`)):   "+K",
		setting("addOrReplace", anyOf(lacksK, `{"field": "tags.K", "equals": "w"}`)):   "*K",
		setting("addOrReplace", anyOf(lacksK, `{"field": "tags.L", "exists": false}`)): "*K",
		setting("addOrReplace", `{"field": "tags.K", "notEquals": "v"}`):               "*K",
		setting("add", allOf(lacksK, onGroup)):                                         "",
		setting("add", `{"field": "type", "notEquals": "Microsoft.Compute/disks"}`):    "+K-managed_disk,resource_group,subscription",
		setting("add", `{"field": "type", "equals": "A/b"}`):                           `? # on "A/b"`,
	} {
		expect(t, policy, read(t, policy), want)
	}
}

func TestSettingAndRequiringOneKey(t *testing.T) {
	const isDisk = `{"field": "type", "equals": "Microsoft.Compute/disks"}`
	const allButDisks = "+K@managed_disk !K-managed_disk,resource_group,subscription"
	inherits := setting("add", allOf(lacksK, groupHasK))
	onGroups := definition("All", allOf(lacksK, onGroup), `{"effect": "deny"}`)
	for name, test := range map[string][]string{
		"always filled in":        {"+K", setting("add", lacksK), denying(lacksK)},
		"its values still count":  {"+K ~K=a" + indexed, setting("add", lacksK), denying(`{"field": "tags.K", "notIn": ["a"]}`)},
		"always overwritten":      {"*K", setting("addOrReplace", groupHasK), denying(`{"field": "tags.K", "notIn": ["a"]}`)},
		"sometimes filled in":     {"!K" + indexed, setting("add", allOf(lacksK, `{"field": "name", "like": "a*"}`)), denying(lacksK)},
		"filled in on one type":   {allButDisks, setting("add", isDisk), denying(lacksK)},
		"the group may lack it":   {"!K" + indexed, inherits, denying(lacksK)},
		"the group must have it":  {"+K !K@resource_group", inherits, denying(lacksK), onGroups},
		"one type is not held to": {allButDisks, inherits, denying(allOf(lacksK, `{"not": `+isDisk+`}`))},
	} {
		expect(t, name, read(t, test[1:]...), test[0])
	}
}

func TestValuePatterns(t *testing.T) {
	for condition, want := range map[string]string{
		`{"field": "tags.K", "notMatch": "?#.+"}`:                                                 `!K=^\pL\d.\+$`,
		`{"field": "tags.K", "notLike": "*@a.b"}`:                                                 `!K=(?i:^.*@a\.b$)`,
		`{"field": "tags.K", "notContains": "x"}`:                                                 `!K=(?i:x)`,
		allOf(`{"field": "tags.K", "notMatch": "#"}`, `{"field": "tags.K", "notEquals": "none"}`): `!K=none,^\d$`,
	} {
		expect(t, condition, read(t, denying(condition)), want+indexed)
	}
}

func TestTypeTable(t *testing.T) {
	for azureType, row := range typeTable.Rows() {
		if found, _ := typeTable.Find(strings.ToLower(azureType)); found != row {
			t.Errorf("%s is out of order, or not in lowercase", azureType)
		}
		for name := range strings.FieldsSeq(row) {
			if _, known := catalog.New().Lookup(name, catalog.Version{}); !known || !(Types{Except: typesBeyondPolicy}).has(name) {
				t.Errorf("%s is not in the catalog, or is beyond policy", name)
			}
		}
	}
}
