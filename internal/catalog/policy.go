package catalog

import (
	"slices"
	"strings"
)

// TypesOfPolicyName returns the aws provider's types, in order, for a resource name in an AWS Organizations tag policy,
// such as "ec2:instance". "SERVICE:ALL_SUPPORTED" and "SERVICE:*" stand for all of a service's. Letter case does not count.
func TypesOfPolicyName(name string) []string {
	name = strings.ToLower(name)
	service, resource, _ := strings.Cut(name, ":")
	wholeService := resource == "all_supported" || resource == "*"
	var types []string
	for listed, row := range policyTypesTable.Rows() {
		if listed == name || (wholeService && strings.HasPrefix(listed, service+":")) {
			types = append(types, strings.Fields(row)...)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(types)))
}
