package azpolicy

import (
	"strings"
	"testing"
)

const managementGroup = "/providers/Microsoft.Management/managementGroups/"

func requiredAt(scope, key string, notScopes ...string) string {
	excluded := ""
	if len(notScopes) > 0 {
		excluded = `"` + strings.Join(notScopes, `", "`) + `"`
	}
	return `{"id": "` + scope + `/providers/Microsoft.Authorization/policyAssignments/a", "policyDefinitionId": "` + requireID +
		`", "notScopes": [` + excluded + `], "parameters": {"tagName": {"value": "` + key + `"}}}`
}

func TestPlaces(t *testing.T) {
	assignments := []string{
		requiredAt(managementGroup+"top", "Top", "/subscriptions/2", "/subscriptions/1/resourceGroups/free"),
		requiredAt(managementGroup+"lab", "Lab"),
		requiredAt("/subscriptions/1", "One"),
		requiredAt("/subscriptions/10/resourceGroups/g", "Group"),
	}
	for scopes, want := range map[string]string{
		"":                 "!Lab !One ? ? i # for 2 subscriptions",
		"/subscriptions/1": `!Lab !One !Top i # "lab", "top" all count`,
		"/SUBSCRIPTIONS/1/ " + managementGroup + "top":                    "!One !Top",
		"/subscriptions/1/resourceGroups/free " + managementGroup + "top": "!One",
		"/subscriptions/2 " + managementGroup + "top":                     "",
		"/subscriptions/10 " + managementGroup + "lab":                    `!Lab ? # "Group" in only part`,
		"/subscriptions/10/resourceGroups/G " + managementGroup + "lab":   "!Group !Lab",
		managementGroup + "top":                                           `!Top i # "lab" are left out`,
	} {
		place, err := NewPlace(strings.Fields(scopes))
		if err != nil {
			t.Fatal(err)
		}
		keys := readInto(t, Set{Place: place}, assignments...)
		for i := range keys.Required {
			keys.Required[i].Except = nil
		}
		expect(t, scopes, keys, want)
	}
}

func TestAnExcludedGroupMayHoldTheSubscription(t *testing.T) {
	assignment := requiredAt(managementGroup+"top", "K", managementGroup+"lab")
	for groups, want := range map[string]string{"": "? # only part", "top": "!K" + indexed, "top lab": ""} {
		scopes := []string{"00000000-0000-0000-0000-000000000001"}
		for group := range strings.FieldsSeq(groups) {
			scopes = append(scopes, managementGroup+group)
		}
		place, err := NewPlace(scopes)
		if err != nil {
			t.Fatal(err)
		}
		expect(t, groups, readInto(t, Set{Place: place}, assignment), want)
	}
}

func TestNewPlaceRefuses(t *testing.T) {
	for _, id := range []string{"", "prod", "/subscriptions", "/subscriptions/1/providers/a/b", managementGroup} {
		if _, err := NewPlace([]string{id}); err == nil || !strings.Contains(err.Error(), "write /subscriptions/ID") {
			t.Errorf("%q: got %v", id, err)
		}
	}
}
