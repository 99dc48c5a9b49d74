package catalog

import (
	"regexp"
	"slices"
	"testing"
)

func TestImportRulesAreWellFormed(t *testing.T) {
	const placeholder = `\{(id|region|account|partition|[A-Z]\w*)(\.(\w+|\*))*\}`
	id := regexp.MustCompile(`^(\?|-|stack-only|(data:\w+:\w+=)?([\w:/|,-]|` + placeholder + `)+)$`)
	for name := range importsTable.Rows() {
		for _, rule := range ImportRules(name) {
			if len(rule.IDs) == 0 || slices.ContainsFunc(rule.IDs, func(pattern string) bool { return !id.MatchString(pattern) }) {
				t.Errorf("%s has the malformed IDs %q", name, rule.IDs)
			}
			if needsAdvice := slices.Contains(rule.IDs, "?") || slices.Contains(rule.IDs, NoImport); needsAdvice != (rule.Advice != "") {
				t.Errorf("%s has the IDs %q and the advice %q", name, rule.IDs, rule.Advice)
			}
			for _, terraformType := range rule.Types {
				if _, known := New().Lookup(terraformType, Version{}); !known {
					t.Errorf("%s becomes %s, which does not exist", name, terraformType)
				}
			}
		}
	}
}
