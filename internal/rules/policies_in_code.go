package rules

import (
	"slices"
	"strings"

	"github.com/tagfix/tagfix/internal/formats/require"
	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/shell"
	"github.com/tagfix/tagfix/internal/tags/diag"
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
	Name: "policies in code",
	Run: func(p *Pass) {
		for _, m := range p.Code.Modules {
			if m.Selected && p.Settings.Enabled(diag.MissingIgnore) && !p.Settings.IgnoreAllTags {
				suggestAzureKeys(p, m)
			}
			if m.Selected && p.Settings.Enabled(diag.MissingKey) {
				suggestAWSKeys(p, m)
			}
		}
	},
}

func (p *Pass) hasRuleFor(key string) bool {
	return slices.ContainsFunc(p.Settings.Require, func(r require.Rule) bool { return strings.EqualFold(r.Key, key) })
}

func suggestAzureKeys(p *Pass, m *module.Module) {
	keys, first := p.Code.AzurePolicies(m)
	var flags []string
	for _, key := range p.Code.KeysToIgnore(keys) {
		if !slices.ContainsFunc(p.Settings.IgnoreKeys, func(k settings.IgnoreKey) bool { return k.Key == key }) {
			flags = append(flags, "--ignore-key "+shell.Word(key))
		}
	}
	for _, q := range keys.Required {
		if !q.Optional && !p.hasRuleFor(q.Key) {
			flags = append(flags, "--require "+shell.Word(q.Key))
		}
	}
	if len(flags) > 0 {
		p.Notice("%s defines Azure policies that set or require tags; to take them into account, add %s",
			first.Base().File.Path, strings.Join(ordered.Distinct(flags), " "))
	}
	for _, dropped := range keys.Dropped {
		p.Report(diag.At(first.Decl).Says(diag.Unknown, "%s", dropped.Message))
	}
}

func suggestAWSKeys(p *Pass, m *module.Module) {
	var files, names, flags []string
	for _, r := range m.Resources {
		keys := p.Code.AWSPolicy(r)
		for _, rule := range keys.Rules {
			if p.hasRuleFor(rule.Key) {
				continue
			}
			if files, names = append(files, r.Base().File.Path), append(names, rule.Key); !rule.Optional {
				flags = append(flags, "--require "+shell.Word(rule.Key))
			}
		}
		for _, dropped := range keys.Dropped {
			p.Report(diag.At(r.Decl).Says(diag.Unknown, "%s", dropped.Message))
		}
	}
	if len(names) == 0 {
		return
	}
	way := "save them as JSON and pass that with --policy"
	if len(flags) > 0 {
		way += ", or add " + strings.Join(ordered.Distinct(flags), " ")
	}
	p.Notice("%s defines AWS policies on the tags %s; to take them into account, %s", files[0], diag.QuoteAll(ordered.Distinct(names)), way)
}
