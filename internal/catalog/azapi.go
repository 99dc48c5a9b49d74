package catalog

import (
	"slices"
	"strings"
)

const (
	azapiProvider = "azapi"
	azapiResource = "azapi_resource"
)

// AzapiTakesTags answers for the type argument of an azapi_resource, such as
// "Microsoft.Network/virtualNetworks@2023-04-01". An API version that is not listed counts as the newest.
func AzapiTakesTags(armType string) (takes, known bool) {
	name, apiVersion, _ := strings.Cut(strings.ToLower(armType), "@")
	row, known := azapiTable.Find(name)
	if !known {
		return false, false
	}
	fields := strings.Fields(row)
	return (fields[0] == "tags") != slices.Contains(fields[1:], apiVersion), true
}
