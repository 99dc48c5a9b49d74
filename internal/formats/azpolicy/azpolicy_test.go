package azpolicy

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tagfix/tagfix/internal/formats/policyfile"
	"github.com/tagfix/tagfix/internal/ordered"
)

const (
	byParameter  = `"field": "[concat('tags[', parameters('tagName'), ']')]"`
	addsTagName  = `{"if": {` + byParameter + `, "exists": "false"}, "then": {"effect": "modify", "details": {"operations": [{"operation": "add", ` + byParameter + `}]}}}`
	withDefault  = `{"tagName": {"type": "String", "defaultValue": "Default"}}`
	customID     = "/subscriptions/1/providers/Microsoft.Authorization/policyDefinitions/stamp"
	builtInID    = "/providers/Microsoft.Authorization/policyDefinitions/"
	inheritID    = builtInID + "cd3aa116-8754-49c9-a813-ad46512ece54"
	requireID    = builtInID + "871b6d14-10aa-478d-b590-94f262ecfa99"
	listedCustom = `{"id": "` + customID + `", "name": "stamp", "policyType": "Custom", "parameters": ` + withDefault + `, "policyRule": ` + addsTagName + `}`
	listedStock  = `{"id": "` + builtInID + `x", "policyType": "BuiltIn", "parameters": ` + withDefault + `, "policyRule": ` + addsTagName + `}`
)

// summary prints "+managed" ("*" if it overwrites) and "!required=values" ("~" if optional), each with "@types" or "-exceptions".
// Then it prints "?" for each dropped rule, and "i" for each note. The exceptions of Indexed mode are left out of a managed key's.
func summary(keys Keys) string {
	suffix := func(mark string, list []string) string {
		list = ordered.Without(list, func(t string) bool { return slices.Contains(typesBeyondPolicy, t) })
		if len(list) == 0 {
			return ""
		}
		return mark + strings.ReplaceAll(strings.Join(list, ","), "azurerm_", "")
	}
	var parts []string
	for _, m := range keys.Managed {
		mark := map[bool]string{true: "+", false: "*"}[m.Fills]
		parts = append(parts, mark+m.Key+suffix("@", m.Only)+strings.TrimSuffix(suffix("-", m.Except), indexed))
	}
	for _, r := range keys.Required {
		mark := map[bool]string{true: "~", false: "!"}[r.Optional]
		parts = append(parts, mark+r.Key+suffix("=", slices.Concat(r.OneOf, r.Patterns))+suffix("@", r.Only)+suffix("-", r.Except))
	}
	parts = slices.Concat(parts, slices.Repeat([]string{"?"}, len(keys.Dropped)), slices.Repeat([]string{"i"}, len(keys.Notes)))
	return strings.Join(parts, " ")
}

const indexed = "-resource_group,subscription"

// expect takes the summary, then after " # " text that a message must hold.
func expect(t *testing.T, name string, keys Keys, want string) {
	t.Helper()
	want, note, _ := strings.Cut(want, " # ")
	said := slices.Clone(keys.Notes)
	for _, dropped := range keys.Dropped {
		said = append(said, located(dropped.File, "%s", dropped.Message))
	}
	if got := summary(keys); got != want || !strings.Contains(strings.Join(said, "\n"), note) {
		t.Errorf("%s:\n got %q %q\nwant %q with %q", name, got, said, want, note)
	}
}

func read(t *testing.T, texts ...string) Keys { return readInto(t, Set{}, texts...) }

func readInto(t *testing.T, set Set, texts ...string) Keys {
	t.Helper()
	for i, text := range texts {
		if err := set.Add(policyfile.Document{Name: fmt.Sprintf("f%d.json", i), JSON: []byte(text)}); err != nil {
			t.Fatal(err)
		}
	}
	return set.Keys()
}

func TestManagedKeys(t *testing.T) {
	for operation, want := range map[string]string{
		`"field": "tags['K']"`:      "+K",
		`"field": "Tags[Cost Co]"`:  "+Cost Co",
		`"field": "tags.K"`:         "+K",
		`"field": "tags['a.b']"`:    "+a.b",
		`"field": "tags['''It''']"`: "+'It'",
		byParameter:                 "+Default",
		`"field": "[concat('tags[''', toLower(parameters('TAGNAME')), ''']')]"`: "+default",
		`"field": "[[format('tags[{0}]', parameters('tagName'))]"`:              "+Default",
		`"field": "[concat('tags.', parameters('list')[1].name)]"`:              "+B",
		`"field": "tags", "value": {"A": "1", "[parameters('tagName')]": "2"}`:  "+A +Default",
		`"field": "tags", "value": "[parameters('list')[1]]"`:                   "+name",
		`"field": "tags", "value": "[resourceGroup().tags]"`:                    "? # --ignore-key",
		`"field": "[concat('tags[', parameters('other'), ']')]"`:                `? # parameter "other", which has no default`,
		`"field": "[concat('tags[', 'K']"`:                                      "?",
		`"field": "tags.K", "operation": "Remove"`:                              "",
		`"field": "tags.K", "condition": "[empty(parameters('tagName'))]"`:      "",
		`"field": "Microsoft.Network/publicIPAddresses/ipTags"`:                 "",
		`"field": "tagsets"`: "",
	} {
		for _, then := range []string{`"Modify", "details": {"operations": [{%s}]}`, `"append", "details": [{%s}]`} {
			definition := `{"properties": {"parameters": {"tagName": {"defaultValue": "Default"}, "list": {"defaultValue": [0, {"name": "B"}]}},
				"policyRule": {"if": {"field": "name", "like": "a*"}, "then": {"effect": ` + fmt.Sprintf(then, operation) + `}}}}`
			expect(t, operation, read(t, definition), want)
		}
	}
}

func TestRequiredKeys(t *testing.T) {
	const (
		absent = `{"field": "tags.K", "exists": false}`
		group  = `"Microsoft.Resources/subscriptions/resourceGroups"`
	)
	for _, test := range []struct{ condition, want string }{
		{absent, "!K"},
		{`{"not": {"field": "tags", "containsKey": "K"}}`, "!K"},
		{`{"field": "tags", "notContainsKey": "K"}`, "!K"},
		{`{"field": "tags.K", "notIn": ["b", "a"]}`, "!K=a,b"},
		{`{"not": {"field": "tags.K", "equals": "a"}}`, "!K=a"},
		{`{"field": "tags.K", "notMatch": "##"}`, `!K=^\d\d$`},
		{`{"field": "tags.K", "notIn": "[parameters('none')]"}`, "!K ?"},
		{`{"field": "tags.K", "exists": true}`, "? # refuses tag"},
		{`{"field": "tags.K", "equals": "banned"}`, "? # refuses tag"},
		{`{"anyOf": [` + absent + `, {"field": "tags.L", "exists": false}]}`, "!K !L"},
		{`{"allOf": [` + absent + `, {"field": "tags.L", "exists": false}]}`, `? # "K", "L"`},
		{`{"allOf": [` + absent + `, {"field": "location", "equals": "x"}]}`, "? # conditions that are not checked"},
		{`{"allOf": [{"field": "tags.K", "exists": true}, {"field": "tags.K", "notIn": ["a"]}]}`, "~K=a"},
		{`{"allOf": [{"field": "tags.K", "notEquals": "a"}, {"field": "tags.K", "notEquals": "b"}]}`, "!K=a,b"},
		{`{"allOf": [` + absent + `, {"field": "type", "equals": ` + group + `}]}`, "!K@resource_group"},
		{`{"allOf": [` + absent + `, {"field": "type", "notEquals": ` + group + `}]}`, "!K-resource_group"},
		{`{"allOf": [` + absent + `, {"field": "type", "in": ["microsoft.keyvault/vaults", "A/b"]}]}`, `!K@key_vault ? # on "A/b"`},
		{`{"allOf": [` + absent + `, {"field": "type", "notEquals": "A/b"}]}`, `!K i # exempts "A/b"`},
		{`{"allOf": [` + absent + `, {"field": "type", "like": "Microsoft.Storage/*"}]}`, "!K@storage_account"},
		{`{"value": "[empty(field('tags[K]'))]", "equals": true}`, "?"},
		{`{"count": {"value": ["A", "B"], "name": "t",
			"where": {"field": "[concat('tags.', current('t'))]", "exists": false}}, "greater": 0}`, "!A !B"},
		{`{"not": {"count": {"value": ["A", "B"],
			"where": {"field": "tags", "containsKey": "[current()]"}}, "equals": "[length(createArray(1, 2))]"}}`, "!A !B"},
		{`{"count": {"value": "[parameters('none')]",
			"where": {"field": "tags", "notContainsKey": "[current()]"}}, "greater": 0}`, `? # "none"`},
	} {
		expect(t, test.condition, read(t, definition("All", test.condition, `{"effect": "Deny"}`)), test.want)
	}
	expect(t, "indexed", read(t, denying(absent)), "!K"+indexed)
	expect(t, "audit", read(t, `{"if": `+absent+`, "then": {"effect": "audit"}}`), "i # --policy-audit")
	expect(t, "audit counts", readInto(t, Set{Audit: true}, `{"if": `+absent+`, "then": {"effect": "Audit"}}`), "!K"+indexed)
}

func TestAssignments(t *testing.T) {
	assign := func(id, more string) string {
		return `[{"name": "a", "policyDefinitionId": "` + id + `", "parameters": {"tagName": {"value": "K"}}` + more + `}]`
	}
	listing := `[` + listedCustom + `,` + listedStock + `]`
	initiative := `{"name": "set", "properties": {"parameters": {"first": {"defaultValue": "One"}}, "policyDefinitions": [
		{"policyDefinitionReferenceId": "m1", "policyDefinitionId": "` + inheritID + `", "parameters": {"tagName": {"value": "[parameters('first')]"}}},
		{"policyDefinitionId": "` + customID + `", "parameters": {"tagName": {"value": "[parameters('tagName')]"}}}]}}`
	const setID = "/subscriptions/1/providers/Microsoft.Authorization/policySetDefinitions/set"
	effects := `{"name": "stamp", "parameters": {"tagName": {"defaultValue": "Append"}}, "policyRule": {"if": {}, "then": {"effect": "[parameters('tagName')]", "details": [{"field": "tags.E"}]}}}`

	for name, test := range map[string][]string{
		"built-in by ID":       {"*K", assign(inheritID+"/versions/1.0.0", "")},
		"built-in for groups":  {"+K@resource_group", assign(builtInID+"726aca4c-86e9-4b04-b0c5-073027359532", "")},
		"built-in deny":        {"!K-resource_group,subscription", assign(requireID, "")},
		"unrelated built-in":   {"", assign(builtInID+"0", "")},
		"one resource group":   {"? # only part", assign(requireID, `, "scope": "/subscriptions/1/resourceGroups/g"`)},
		"exclusions":           {"? # only part", assign(requireID, `, "notScopes": ["/subscriptions/2"]`)},
		"definition missing":   {`? # f0.json: the definitions behind "a"`, assign(customID, "")},
		"values beat defaults": {"+K", assign(strings.ToUpper(customID), ""), listing},
		"null parameters":      {"+Default", `{"policyDefinitionId": "` + customID + `", "parameters": null}`, listing},
		"not enforced":         {"", assign(customID, `, "enforcementMode": "DoNotEnforce"`), listedCustom},
		"enrolled":             {"", assign(requireID, `, "enforcementMode": "Enroll"`)},
		"listing alone":        {"+Default i # only where they are assigned", listing},
		"listed, not assigned": {`*K i # no assignment was given for "stamp"`, listing, assign(inheritID, "")},
		"picked, not assigned": {"+Default *K", listedCustom, assign(inheritID, "")},
		"same name elsewhere":  {"? i", listing, assign(strings.Replace(customID, "/1/", "/2/", 1), "")},
		"initiative":           {"+K *One", initiative, listing, assign(setID, "")},
		"initiative alone":     {`*One ? # parameter "tagName"`, initiative, listedCustom},
		"override": {"+K", initiative, listing, assign(setID, `, "overrides": [{"kind": "policyEffect", "value": "Disabled",
			"selectors": [{"kind": "policyDefinitionReferenceId", "in": ["m1"]}]}]`)},
		"effect by default": {"+E", effects},
		"effect disabled":   {"", effects, `{"policyDefinitionId": "` + customID + `", "parameters": {"tagName": {"value": "Disabled"}}}`},
		"REST page": {"*K i # one page", `{"nextLink": "x", "value": [{"properties": ` +
			strings.Trim(assign(inheritID, ""), "[]") + `}]}`},
		"empty list": {"i # list is empty", `[]`},
		"PowerShell": {"+K",
			`[{"Name": "stamp", "ResourceId": "` + customID + `", "PolicyDefinitionId": "` + customID + `", "Properties": {"PolicyType": 1, "PolicyRule": ` + addsTagName + `}}]`,
			`[{"Name": "a", "PolicyDefinitionId": "` + customID + `", "EnforcementMode": 0, "Parameter": {"TagName": {"Value": "K"}}}]`},
	} {
		expect(t, name, read(t, test[1:]...), test[0])
	}
}

func TestParameterFiles(t *testing.T) {
	var set Set
	for name, text := range map[string]string{
		"a/policy.parameters.json": withDefault,
		"a/policy.rules.json":      addsTagName,
		"b/policy.parameters.json": withDefault,
		"c/set.definitions.json": `[{"policyDefinitionId": "` + inheritID + `",
			"parameters": {"tagName": {"value": "[parameters('p')]"}}}]`,
		"c/set.parameters.json": `{"p": {"defaultValue": "P"}}`,
	} {
		if err := set.Add(policyfile.Document{Name: name, JSON: []byte(text)}); err != nil {
			t.Fatal(err)
		}
	}
	expect(t, "files", set.Keys(), "+Default *P i # policy.parameters.json: holds only parameters")
}

func TestSet(t *testing.T) {
	for values, want := range map[string]string{
		``:                             "+Default",
		`{"tagName": {"value": "K"}}`:  "+K",
		`{"tagName": {"value": null}}`: `? # assignment "a" sets a tag`,
		`{"tagName": null}`:            "?",
		`null`:                         "?",
	} {
		var direct, nested Set
		direct.Define("d", "", []byte(addsTagName), []byte(withDefault))
		direct.Assign("a", "d", []byte(values))
		expect(t, values, direct.Keys(), want)

		nested.Assign("a", "i", []byte(values))
		nested.DefineInitiative("i", []byte(withDefault), []Member{{"d", []byte(`{"tagName": {"value": "[parameters('tagName')]"}}`)}})
		nested.Define("d", "", []byte(addsTagName), nil)
		expect(t, "nested "+values, nested.Keys(), want)
	}
}

func TestReadRefuses(t *testing.T) {
	for data, want := range map[string]string{
		"":                                 "f: is empty",
		"null":                             "f: is not an Azure Policy",
		`{"Stacks": []}`:                   "f: is not an Azure Policy",
		`[` + listedCustom + `, "name"]`:   "f: item 2 is not",
		`{"$schema": "", "resources": []}`: "f: is a deployment template",
		`[{"policyDefinitionId": "x", "complianceState": "Compliant"}]`: "f: item 1 is not",
		`{"Properties": {"PolicyRule": {"if": "@{field=type}"}}}`:       "-Depth 100",
	} {
		if err := new(Set).Add(policyfile.Document{Name: "f", JSON: []byte(data)}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.50q: got %v, want %q", data, err, want)
		}
	}
}

func TestLimits(t *testing.T) {
	counts := `{"field": "tags.K", "exists": false}`
	for range 40 {
		counts = `{"count": {"value": [1, 2, 3], "where": ` + counts + `}, "greater": 0}`
	}
	keys := read(t, `{"if": `+counts+`, "then": {"effect": "deny"}}`)
	if len(keys.Required) > 0 || !strings.Contains(fmt.Sprint(keys.Dropped), "limit of") {
		t.Errorf("nested counts: got %+v", keys)
	}
	deep := strings.Repeat("concat(", 1e5) + "'tags.K'" + strings.Repeat(")", 1e5)
	expect(t, "deep calls", read(t, `{"if": {}, "then": {"effect": "append", "details": [{"field": "[`+deep+`]"}]}}`), "?")

	keys = read(t, slices.Repeat([]string{"[]"}, 30)...)
	if len(keys.Notes) != maxNotes+1 || !strings.HasPrefix(keys.Notes[maxNotes], "20 more") {
		t.Errorf("many notes: got %q", keys.Notes)
	}
}

func FuzzRead(f *testing.F) {
	f.Add(listedCustom)
	f.Add(`{"if": {"count": {"value": ["a"], "where": {"field": "[format('tags.{0}', current())]", "notIn": ["x"]}}, "greater": 0}, "then": {"effect": "deny"}}`)
	f.Fuzz(func(t *testing.T, data string) {
		set := Set{Place: Place{scopes: []string{"/subscriptions/1"}}}
		_ = set.Add(policyfile.Document{Name: "f", JSON: []byte(data)}) // What it read before an error must hold too.
		keys := set.Keys()
		isEmpty := func(key string, types Types) bool { return key == "" || (types.Only != nil && len(types.Only) == 0) }
		if slices.ContainsFunc(keys.Managed, func(m Managed) bool { return isEmpty(m.Key, m.Types) }) ||
			slices.ContainsFunc(keys.Required, func(r Required) bool { return isEmpty(r.Key, r.Types) }) {
			t.Errorf("got %+v", keys)
		}
	})
}

func FuzzExpression(f *testing.F) {
	f.Add("concat('a''b', if(empty(parameters('p')[0].x), 1, trim(' ')))")
	f.Fuzz(func(t *testing.T, text string) {
		(&scope{run: &run{}}).eval(value{"[" + text + "]"})
		quoted := "['" + strings.ReplaceAll(text, "'", "''") + "']"
		if got := (&scope{run: &run{}}).eval(value{quoted}).String(); got != text {
			t.Errorf("%s gave %q", quoted, got)
		}
	})
}
