package policies

import (
	"slices"
	"strings"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/formats/azpolicy"
	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/tags/table"
	"github.com/tagfix/tagfix/internal/terraform/eval"
	"github.com/tagfix/tagfix/internal/terraform/module"
	"github.com/tagfix/tagfix/internal/terraform/refs"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// Azure reads the Azure policies that a module defines or assigns. first is nil if there are none.
func Azure(tab *table.Table, m *module.Module) (keys azpolicy.Keys, first *module.Resource) {
	var set azpolicy.Set
	for _, r := range m.Resources {
		if r.Data || !strings.HasPrefix(r.Type, "azurerm_") || !strings.Contains(r.Type, "_policy_") {
			continue
		}
		for _, in := range tab.Instances(m) {
			for _, scope := range in.Each(r.Attr("for_each")) {
				if addPolicy(&set, r, scope) && first == nil {
					first = r
				}
			}
		}
	}
	return set.Keys(), first
}

// KeysToIgnore returns those that policies set, less any that they only fill in and that the code sets somewhere.
func KeysToIgnore(tab *table.Table, keys azpolicy.Keys) (names []string) {
	for _, m := range keys.Managed {
		hasKey := func(set table.TagSet) bool {
			return slices.ContainsFunc(set.Final.Keys(), func(key string) bool { return strings.EqualFold(key, m.Key) })
		}
		sets := func(row table.Row) bool {
			return row.Kind.Cloud == catalog.Azure && slices.ContainsFunc(row.TagSets(), hasKey)
		}
		if !m.Fills || !slices.ContainsFunc(tab.Rows, sets) {
			names = append(names, m.Key)
		}
	}
	return ordered.Distinct(names)
}

func addPolicy(set *azpolicy.Set, r *module.Resource, scope eval.Scope) (added bool) {
	parameters := scope.JSON(r.Attr("parameters"))
	switch {
	case r.Type == "azurerm_policy_definition":
		set.Define(r.Address(), scope.Eval(r.Attr("mode")).Text(), scope.JSON(r.Attr("policy_rule")), parameters)
	case strings.HasSuffix(r.Type, "policy_set_definition"):
		var members []azpolicy.Member
		for _, b := range r.Nested("policy_definition_reference") {
			for _, turn := range scope.Turns(b) {
				id := syntax.Content(b).Attr("policy_definition_id")
				values := syntax.Content(b).Attr("parameter_values")
				members = append(members, azpolicy.Member{DefinitionID: policyID(turn, id), Values: turn.JSON(values)})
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
	r, _ := refs.Attribute(scope.Module, a.Expr())
	switch {
	case r != nil && !r.Data:
		return r.Address()
	case r != nil:
		if name, known := scope.Eval(r.Attr("name")).String(); known {
			return "/providers/Microsoft.Authorization/policyDefinitions/" + name
		}
	}
	return string(a.Text())
}
