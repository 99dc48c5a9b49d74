package rules

import (
	"github.com/tagfix/tagfix/internal/tags/diag"
	"github.com/tagfix/tagfix/internal/tags/settings"
)

var UncheckedPolicy = diag.NewRule("unchecked-policy", diag.Warning, "A policy has a rule about tags that is not checked.")

// UncheckedPolicies warns of the rules that had to be left out of the policy files, such as this one:
//
//	"if": {"allOf": [{"field": "tags.Owner", "exists": false}, {"field": "location", "equals": "westeurope"}]}
//
// It is about no module, and so is not in the suite.
func UncheckedPolicies(s *settings.Settings) (found []*diag.Diagnostic) {
	if !s.Enabled(UncheckedPolicy) {
		return nil
	}
	for _, dropped := range s.DroppedRules {
		found = append(found, (&diag.Diagnostic{InputFile: dropped.File}).Says(UncheckedPolicy, "%s", dropped.Message))
	}
	return found
}
