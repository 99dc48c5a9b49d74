package azpolicy

import (
	_ "embed"
	"slices"
	"strings"
	"sync"
)

// builtInJSON says what Microsoft's definitions do to tags. The names are those of github.com/Azure/azure-policy.
//
//go:embed builtin.json
var builtInJSON []byte

var builtInRules = sync.OnceValues(func() (value, error) { return decode(builtInJSON) })

func isBuiltInID(id string) bool {
	return strings.HasPrefix(strings.ToLower(id), "/providers/microsoft.authorization/")
}

// builtIn returns one of Microsoft's definitions, or none if it neither sets nor requires a tag.
func builtIn(guid string) []*policy {
	rules, _ := builtInRules()
	for _, rule := range rules.items() {
		if slices.Contains(rule.get("names").items(), value{guid}) {
			return []*policy{{name: guid, builtIn: true, rule: rule, parameters: rule.get("parameters")}}
		}
	}
	return nil
}
