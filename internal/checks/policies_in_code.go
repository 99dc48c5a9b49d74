package checks

import (
	"slices"
	"strings"

	"github.com/tagfix/tagfix/internal/diag"
	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/require"
	"github.com/tagfix/tagfix/internal/settings"
)

// policiesInCode suggests the flags for the keys that policies in the project itself manage or require.
//
//	resource "azurerm_policy_definition" "creator" {
//	  policy_rule = jsonencode({ then = { effect = "modify", ... } })
//	}
var policiesInCode = &Check{Name: "policies in code", Run: suggestPolicyKeys}

func suggestPolicyKeys(p *Pass) {
	if !p.Settings.Enabled(diag.MissingIgnore) || p.Settings.IgnoreAllTags {
		return
	}
	for _, m := range p.Code.Modules {
		if !m.Selected {
			continue
		}
		keys, first := p.Code.Policies(m)
		var flags []string
		for _, key := range keys.Managed {
			if !slices.ContainsFunc(p.Settings.IgnoreKeys, func(k settings.IgnoreKey) bool { return k.Key == key }) {
				flags = append(flags, "--ignore-key "+diag.ShellWord(key))
			}
		}
		for _, q := range keys.Required {
			required := slices.ContainsFunc(p.Settings.Require, func(r require.Rule) bool { return strings.EqualFold(r.Key, q.Key) })
			if !required && !slices.Contains(keys.Managed, q.Key) {
				flags = append(flags, "--require "+diag.ShellWord(q.Key))
			}
		}
		if len(flags) > 0 {
			p.Notice("%s defines Azure policies that set or require tags; to take them into account, add %s",
				first.Base().File.Path, strings.Join(ordered.Distinct(flags), " "))
		}
		for _, problem := range keys.Unresolved {
			p.Report(diag.At(first.Decl).Says(diag.Unknown, "%s", problem))
		}
	}
}
