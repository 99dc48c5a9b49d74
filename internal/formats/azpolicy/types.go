package azpolicy

import (
	"cmp"
	_ "embed"
	"slices"
	"strings"

	"github.com/tagfix/tagfix/internal/catalog/datafile"
	"github.com/tagfix/tagfix/internal/glob"
	"github.com/tagfix/tagfix/internal/ordered"
)

const (
	subscriptionType  = "Microsoft.Resources/subscriptions"
	resourceGroupType = subscriptionType + "/resourceGroups"
)

//go:embed types.txt
var typeTable datafile.Table

// Types is a set of azurerm types, given by one of two lists of globs.
type Types struct {
	Only   []string // nil for all
	Except []string
}

func (t Types) has(name string) bool {
	return (t.Only == nil || glob.Type(t.Only, name)) && !glob.Type(t.Except, name)
}

func (t Types) compare(other Types) int {
	return cmp.Or(slices.Compare(t.Only, other.Only), slices.Compare(t.Except, other.Except))
}

// remove takes another set out, and reports whether any type is left.
func (t *Types) remove(other Types) bool {
	switch {
	case t.Only != nil:
		t.Only = ordered.Without(t.Only, other.has)
	case other.Only != nil:
		t.Except = ordered.Set(slices.Concat(t.Except, other.Only))
		return true
	default:
		*t = Types{Only: ordered.Filter(other.Except, t.has)}
	}
	return len(t.Only) > 0
}

// selection splits Azure's resource types in two.
type selection struct {
	in, out []string
	others  bool // the types that are in neither list are in
}

func (u *use) selectTypes(c *condition, chosen func(azureType string) bool) selection {
	candidates := c.remember(slices.Clone(c.types), subscriptionType, resourceGroupType)
	if c.typePattern {
		named := slices.Clone(candidates)
		for azureType := range typeTable.Rows() {
			if !slices.ContainsFunc(named, func(name string) bool { return strings.EqualFold(name, azureType) }) {
				candidates = append(candidates, azureType)
			}
		}
	}
	var s selection
	for _, azureType := range append(candidates, other) {
		if u.evaluates(c, azureType) && chosen(azureType) {
			s.in = append(s.in, azureType)
			s.others = azureType == other
		} else {
			s.out = append(s.out, azureType)
		}
	}
	return s
}

// evaluates reports whether the policy's mode covers a type. Only "All" covers
// resource groups and subscriptions; where the mode is not given, a rule that
// names one of them is taken to mean it.
func (u *use) evaluates(c *condition, azureType string) bool {
	if !strings.EqualFold(azureType, resourceGroupType) && !strings.EqualFold(azureType, subscriptionType) {
		return true
	}
	return strings.EqualFold(u.policy.mode, "all") || (u.policy.mode == "" && slices.Contains(c.types, azureType))
}

// terraform returns the selection in Terraform's types, if any is in it, and the names in the deciding list that have none.
func (s selection) terraform() (t Types, some bool, unmapped []string) {
	if !s.others {
		t.Only, unmapped = terraformTypes(s.in)
		return t, len(t.Only) > 0, unmapped
	}
	t.Except, unmapped = terraformTypes(s.out)
	t.Except = ordered.Set(append(t.Except, typesBeyondPolicy...))
	return t, true, unmapped
}

func terraformTypes(azureTypes []string) (types, unmapped []string) {
	for _, azureType := range azureTypes {
		row, found := typeTable.Find(strings.ToLower(azureType))
		types = append(types, strings.Fields(row)...)
		if !found && azureType != other {
			unmapped = append(unmapped, azureType)
		}
	}
	return ordered.Set(types), unmapped
}

// typesBeyondPolicy have a tags argument that is not Resource Manager's, so
// that no policy sees it.
var typesBeyondPolicy = []string{
	"azurerm_*dns_*_record",
	"azurerm_app_configuration_feature",
	"azurerm_app_configuration_key",
	"azurerm_key_vault_certificate",
	"azurerm_key_vault_key",
	"azurerm_key_vault_managed_hardware_security_module_key",
	"azurerm_key_vault_managed_storage_account*",
	"azurerm_key_vault_secret",
	"azurerm_kubernetes_cluster_node_pool",
	"azurerm_log_analytics_query_pack_query",
	"azurerm_log_analytics_saved_search",
	"azurerm_machine_learning_datastore_*",
	"azurerm_palo_alto_local_rulestack_rule",
}
