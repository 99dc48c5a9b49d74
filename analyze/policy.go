package analyze

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tagfix/tagfix/internal/azpolicy"
	"github.com/tagfix/tagfix/internal/eval"
	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/project"
	"github.com/tagfix/tagfix/internal/syntax"
)

// definedPolicies reads the Azure policies that a module defines or assigns. first is nil if there are none.
func (g *group) definedPolicies(m *project.Module) (keys azpolicy.Keys, first *project.Resource) {
	var set azpolicy.Set
	for _, r := range m.Resources {
		if r.Data || !strings.HasPrefix(r.Type, "azurerm_") || !strings.Contains(r.Type, "_policy_") {
			continue
		}
		for _, in := range g.tree.Instances(m) {
			for _, scope := range in.Scope().Repeat(r.Attr("for_each"), "each") {
				if addPolicy(&set, r, scope) && first == nil {
					first = r
				}
			}
		}
	}
	return set.Keys(), first
}

func addPolicy(set *azpolicy.Set, r *project.Resource, scope eval.Scope) bool {
	parameters := scope.JSON(r.Attr("parameters"))
	switch {
	case r.Type == "azurerm_policy_definition":
		set.Define(r.Address(), scope.JSON(r.Attr("policy_rule")), parameters)
	case strings.HasSuffix(r.Type, "policy_set_definition"):
		var members []azpolicy.Member
		for _, b := range r.Nested("policy_definition_reference") {
			turns := []eval.Scope{scope}
			if b.Type == "dynamic" {
				turns = scope.Repeat(b.Attr("for_each"), project.Iterator(b))
			}
			for _, turn := range turns {
				content := project.Content(b)
				members = append(members, azpolicy.Member{DefinitionID: policyID(turn, content.Attr("policy_definition_id")), Values: turn.JSON(content.Attr("parameter_values"))})
			}
		}
		set.DefineInitiative(r.Address(), parameters, members)
	case strings.HasSuffix(r.Type, "policy_assignment"):
		if enforced, known := scope.Eval(r.Attr("enforce")).Bool(); known && !enforced {
			return false
		}
		set.Assign(r.Address(), policyID(scope, r.Attr("policy_definition_id")), parameters)
	default:
		return false
	}
	return true
}

// policyID returns a definition's Azure ID, or the address of the resource that defines it.
func policyID(scope eval.Scope, a *syntax.Attr) string {
	if id, known := scope.Eval(a).String(); known || a == nil {
		return id
	}
	if _, isTemplate := a.Expr().(*hclsyntax.TemplateExpr); !isTemplate {
		switch r, _ := namedAttribute(scope.Module, a.Expr()); {
		case r != nil && !r.Data:
			return r.Address()
		case r != nil:
			if name, known := scope.Eval(r.Attr("name")).String(); known {
				return "/providers/Microsoft.Authorization/policyDefinitions/" + name
			}
		}
	}
	return string(a.Text())
}

// suggestPolicyKeys points out the keys that policies in the project itself manage or require.
func (g *group) suggestPolicyKeys() {
	for _, m := range g.modules {
		if !m.Selected || !g.enabled(MissingIgnore) || g.IgnoreAllTags {
			continue
		}
		keys, first := g.definedPolicies(m)
		if first == nil {
			continue
		}
		var flags []string
		for _, key := range keys.Managed {
			if !slices.ContainsFunc(g.IgnoreKeys, func(k IgnoreKey) bool { return k.Key == key }) {
				flags = append(flags, "--ignore-key "+shellWord(key))
			}
		}
		for _, q := range keys.Required {
			if !slices.ContainsFunc(g.requirements, func(have requirement) bool { return strings.EqualFold(have.Key, q.Key) }) && !slices.Contains(keys.Managed, q.Key) {
				flags = append(flags, "--require "+shellWord(q.Key))
			}
		}
		if len(flags) > 0 {
			g.notices = append(g.notices, fmt.Sprintf("%s defines Azure policies that set or require tags; to take them into account, add %s", first.Base().File.Path, strings.Join(ordered.Distinct(flags), " ")))
		}
		for _, problem := range keys.Unresolved {
			g.add(at(first.Decl).says(Unknown, "%s", problem))
		}
	}
}
