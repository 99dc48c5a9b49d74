package analyze

import (
	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/rules"
)

// addUncheckedPolicies adds the findings on the policy files, less those that the baseline has.
func (r *run) addUncheckedPolicies(result *Result) {
	findings := ordered.Map(rules.UncheckedPolicies(r.settings), findingOf)
	known := make([]bool, len(findings))
	if r.known != nil {
		known = r.known.Has(toMatch(findings))
	}
	for i, f := range findings {
		if known[i] {
			result.Known++
		} else {
			result.Findings = append(result.Findings, f)
		}
	}
	Sort(result.Findings)
}
