package analyze

import "github.com/tagfix/tagfix/internal/rules"

// addUncheckedPolicies adds the findings on the policy files, less those that the baseline has.
func (r *run) addUncheckedPolicies(result *Result) {
	var findings []Finding
	for _, d := range rules.UncheckedPolicies(r.settings) {
		findings = append(findings, findingOf(d))
	}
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
	sortFindings(result.Findings)
}
