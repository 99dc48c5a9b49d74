package analyze

import (
	"github.com/tagfix/tagfix/internal/plancheck"
	"github.com/tagfix/tagfix/internal/require"
)

// VerifyPlan reads the output of "show -json" for a plan. It returns how many
// resources change in their tags alone, and a finding for each other change and
// for each requirement in o that the planned tags break. It reads no configuration.
func VerifyPlan(o Options, file string) (tagOnly int, findings []Finding, err error) {
	s, err := newSettings(o)
	if err != nil {
		return 0, nil, err
	}
	data, err := s.read(file)
	if err != nil {
		return 0, nil, err
	}
	rules := make([]require.Rule, len(s.requirements))
	for i, q := range s.requirements {
		rules[i] = q.Rule
	}
	result, err := plancheck.Check(file, data, s.catalog, rules, func(resourceType, address string) bool {
		return matchesAny(s.Skip, resourceType) || matchesAny(s.Skip, address) || matchesAny(s.Skip, withoutIndexes(address))
	})
	if err != nil {
		return 0, nil, err
	}
	add := func(rule Rule, p plancheck.Problem) {
		// No choice of rules lets a destroyed resource pass.
		if rule == UnexpectedChange || s.enabled(rule) {
			findings = append(findings, Finding{Rule: rule, Severity: rule.Severity(), File: file, Module: ".", Address: p.Address, Message: p.Message, Affects: []string{p.Address}})
		}
	}
	for _, p := range result.Problems {
		add(Rule(p.Rule), p)
	}
	for _, p := range result.Unknown {
		add(Unknown, p)
	}
	return result.TagOnly, findings, nil
}
