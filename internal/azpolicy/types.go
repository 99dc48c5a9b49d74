package azpolicy

import (
	_ "embed"
	"slices"
	"strings"

	"github.com/tagfix/tagfix/internal/catalog/table"
)

const (
	subscriptionType  = "Microsoft.Resources/subscriptions"
	resourceGroupType = subscriptionType + "/resourceGroups"
)

//go:embed types.txt
var typeTable table.Table // not sorted, so it is read by rows

// selection splits Azure's resource types in two.
type selection struct {
	in, out []string
	others  bool // the types that are in neither list are in
}

func (u *use) selectTypes(c *condition, chosen func(azureType string) bool) selection {
	candidates := slices.Clone(c.types)
	for azureType := range typeTable.Rows() {
		candidates = c.remember(candidates, azureType)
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

func terraformTypes(azureTypes []string) (types, unmapped []string) {
	rows := map[string][]string{}
	for azureType, mapped := range typeTable.Rows() {
		rows[strings.ToLower(azureType)] = strings.Fields(mapped)
	}
	for _, azureType := range azureTypes {
		mapped, ok := rows[strings.ToLower(azureType)]
		if types = append(types, mapped...); !ok {
			unmapped = append(unmapped, azureType)
		}
	}
	return sortedSet(types), unmapped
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
}
