package rules

import (
	"slices"
	"strings"

	"github.com/tagfix/tagfix/internal/formats/require"
	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/shell"
	"github.com/tagfix/tagfix/internal/tags/diag"
	"github.com/tagfix/tagfix/internal/tags/policies"
	"github.com/tagfix/tagfix/internal/tags/settings"
	"github.com/tagfix/tagfix/internal/terraform/module"
)

// policiesInCode suggests the flags for the keys that policies in the project itself manage or require.
//
//	resource "azurerm_policy_definition" "creator" {
//	  policy_rule = jsonencode({ then = { effect = "modify", ... } })
//	}
//
//	resource "aws_organizations_policy" "tags" {
//	  type    = "TAG_POLICY"
//	  content = jsonencode({ tags = { ... } })
//	}
var policiesInCode = &Check{
	Report: func(r *Review) {
		for _, m := range r.Before.Modules {
			if m.Selected && r.Settings.Enabled(diag.MissingIgnore) && !r.Settings.IgnoreAllTags {
				suggestAzureKeys(r, m)
			}
			if m.Selected && r.Settings.Enabled(diag.MissingKey) {
				suggestAWSKeys(r, m)
			}
		}
	},
}

func (r *Review) hasRuleFor(key string) bool {
	return slices.ContainsFunc(r.Settings.Require, func(res require.Rule) bool { return strings.EqualFold(res.Key, key) })
}

func suggestAzureKeys(r *Review, m *module.Module) {
	keys, first := policies.Azure(r.Before, m)
	var flags []string
	for _, key := range policies.KeysToIgnore(r.Before, keys) {
		if !slices.ContainsFunc(r.Settings.IgnoreKeys, func(k settings.IgnoreKey) bool { return k.Key == key }) {
			flags = append(flags, "--ignore-key "+shell.Word(key))
		}
	}
	for _, q := range keys.Required {
		if !q.Optional && !r.hasRuleFor(q.Key) {
			flags = append(flags, "--require "+shell.Word(q.Key))
		}
	}
	if len(flags) > 0 {
		r.Findings.Notice("%s defines Azure policies that set or require tags; to take them into account, add %s",
			first.File().Path, strings.Join(ordered.Distinct(flags), " "))
	}
	for _, dropped := range keys.Dropped {
		r.Findings.Report(diag.At(first.Decl).Says(diag.Unknown, "%s", dropped.Message))
	}
}

func suggestAWSKeys(r *Review, m *module.Module) {
	var files, names, flags []string
	for _, res := range m.Resources {
		keys := policies.AWS(r.Before, res)
		for _, rule := range keys.Rules {
			if r.hasRuleFor(rule.Key) {
				continue
			}
			files = append(files, res.File().Path)
			names = append(names, rule.Key)
			if !rule.Optional {
				flags = append(flags, "--require "+shell.Word(rule.Key))
			}
		}
		for _, dropped := range keys.Dropped {
			r.Findings.Report(diag.At(res.Decl).Says(diag.Unknown, "%s", dropped.Message))
		}
	}
	if len(names) == 0 {
		return
	}
	way := "save them as JSON and pass that with --policy"
	if len(flags) > 0 {
		way += ", or add " + strings.Join(ordered.Distinct(flags), " ")
	}
	r.Findings.Notice("%s defines AWS policies on the tags %s; to take them into account, %s", files[0], diag.QuoteAll(ordered.Distinct(names)), way)
}
