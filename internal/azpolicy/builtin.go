package azpolicy

import (
	"fmt"
	"strings"
)

const builtInPrefix = "/providers/microsoft.authorization/"

func isBuiltInID(id string) bool { return strings.HasPrefix(strings.ToLower(id), builtInPrefix) }

// builtIn returns what one of Microsoft's definitions does to tags, or nil if
// it neither sets nor requires one. The IDs are those of github.com/Azure/azure-policy.
func builtIn(guid string) *policy {
	const (
		tag      = `"field": "[concat('tags[', parameters('tagName'), ']')]"`
		absent   = `{` + tag + `, "exists": false}`
		differs  = `{` + tag + `, "notEquals": "[parameters('tagValue')]"}`
		sets     = `{"effect": "append", "details": [{` + tag + `}]}`
		denies   = `{"effect": "deny"}`
		machines = `{"field": "type", "in": ["Microsoft.Compute/virtualMachines", "Microsoft.Compute/virtualMachineScaleSets"]}`
	)
	on := func(azureType, condition string) string {
		return fmt.Sprintf(`{"allOf": [{"field": "type", "equals": %q}, %s]}`, azureType, condition)
	}
	rule := func(condition, then, defaultEffect string) *policy {
		p := &policy{name: guid, builtIn: true}
		p.rule, _ = decode([]byte(`{"if": ` + condition + `, "then": ` + then + `}`))
		p.parameters, _ = decode([]byte(`{"effect": {"defaultValue": "` + defaultEffect + `"}}`))
		return p
	}
	switch guid {
	case "4f9dc7db-30c1-420c-b61a-e1d640128d26", // add
		"5ffd78d9-436d-4b41-a421-5baa819e3008", // add or replace
		"2a0e14a6-b0a6-4fab-991a-187a4f81c498", // append
		"ea3f2387-9b95-492a-a190-fcdc54f7b070", // inherit from the group if missing
		"cd3aa116-8754-49c9-a813-ad46512ece54", // inherit from the group
		"9ea02ca2-71db-412d-8b00-7c7ca9fcd32d", // append from the group
		"40df99da-1232-49b1-a39a-6da8d878f469", // inherit from the subscription if missing
		"b27a0cbd-a167-4dfa-ae64-4337be671140": // inherit from the subscription
		return rule(absent, sets, "")
	case "726aca4c-86e9-4b04-b0c5-073027359532", "d157c373-a6c4-483d-aaad-570756956268", "49c88fc8-6fd1-46fd-a676-f12d1d3a4c71":
		return rule(on(resourceGroupType, absent), sets, "")
	case "96d9a89c-0d67-41fc-899d-2b9599f76a24", "61a4d60b-7326-440e-8051-9f94394d4dd1":
		return rule(on(subscriptionType, absent), sets, "")
	case "125b7269-7ec9-47bf-8beb-8865b61c2c95":
		return rule(absent, `{"effect": "[parameters('effect')]", "details": [{`+tag+`}]}`, "append")
	case "e87a87f5-e6dd-4919-be21-abb0a4ea4630":
		return rule(machines, `{"effect": "[parameters('effect')]", "details": [{"field": "tags.LegacyVMNVA"}]}`, "modify")
	case "871b6d14-10aa-478d-b590-94f262ecfa99":
		return rule(absent, denies, "")
	case "1e30110a-5ceb-460c-a204-c1c3969c6d62":
		return rule(differs, denies, "")
	case "96670d01-0a4d-4649-9c89-2d3abc0a5025":
		return rule(on(resourceGroupType, absent), denies, "")
	case "8ce3da23-7156-49e4-b145-24f95f9dcb46":
		return rule(on(resourceGroupType, differs), denies, "")
	case "cd8dc879-a2ae-43c3-8211-1877c5755064":
		return rule(`{"field": "tags.department", "exists": false}`, denies, "")
	case "ac7e5fc0-c029-4b12-91d4-a8500ce697f9":
		return rule(`{"field": "tags.environment", "notIn": ["production", "dev", "test", "staging"]}`, denies, "")
	}
	return nil
}
