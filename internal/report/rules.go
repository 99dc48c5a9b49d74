package report

import (
	"cmp"
	"slices"

	"github.com/tagfix/tagfix/analyze"
)

// describe says in one sentence what a rule's findings have in common.
func describe(rule string) string {
	switch rule {
	case "missing-tags":
		return "The shared tags do not reach this resource or module call."
	case "missing-ignore":
		return "A key that policy manages is not ignored."
	case "reserved-key":
		return "A key that AWS reserves is set."
	case "missing-key":
		return "A required key is absent."
	case "invalid-value":
		return "A tag's value is not allowed."
	case "invalid-key":
		return "The cloud would refuse this tag."
	case "too-many-tags":
		return "There are more tags than the cloud accepts."
	case "stack-tags":
		return "A literal repeats the CloudFormation stack's tags."
	case "unexpected-change":
		return "The plan changes more than tags."
	case "ignored-tags":
		return "ignore_changes or ignore_tags keeps a tag from reaching what is deployed."
	case "forces-replacement":
		return "Left alone, since a tag change replaces this resource."
	case "knock-on-replacement":
		return "A tag change here may replace something else."
	case "partition-unsupported":
		return "Explicit tags may fail in this AWS partition."
	case "held-back":
		return "Left alone, since the edit would not be safe."
	case "source-conflict":
		return "The name of the shared tags is in use for something of another shape."
	case "unknown-module":
		return "It is not known how this remote module takes tags."
	case "not-rewritten":
		return "An edit is needed where tagfix cannot make it."
	case "not-imported":
		return "A resource of the CloudFormation stack has no Terraform counterpart."
	case "unknown":
		return "Something could not be known without running Terraform."
	}
	return rule
}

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
