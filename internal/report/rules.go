package report

import (
	"cmp"
	"slices"

	"github.com/tagfix/tagfix/analyze"
)

// A ruleGroup is the findings of one rule that have one severity.
type ruleGroup struct {
	rule     string
	severity analyze.Severity
	findings []*analyze.Finding
}

// groupByRule puts errors first, and then orders by name.
func groupByRule(findings []*analyze.Finding) []ruleGroup {
	var groups []ruleGroup
	for _, f := range findings {
		rule := string(f.Rule)
		i := slices.IndexFunc(groups, func(g ruleGroup) bool { return g.rule == rule && g.severity == f.Severity })
		if i < 0 {
			i = len(groups)
			groups = append(groups, ruleGroup{rule: rule, severity: f.Severity})
		}
		groups[i].findings = append(groups[i].findings, f)
	}
	slices.SortFunc(groups, func(a, b ruleGroup) int {
		return cmp.Or(rank(a.severity)-rank(b.severity), cmp.Compare(a.rule, b.rule))
	})
	return groups
}

func rank(s analyze.Severity) int {
	return slices.Index([]analyze.Severity{analyze.Error, analyze.Warning, analyze.Note}, s)
}
