package catalog

import (
	"slices"
	"strings"

	"github.com/tagfix/tagfix/internal/ordered"
)

// TypesOfPolicyName returns the Terraform types, in order, for a resource name in an AWS Organizations tag policy,
// such as "ec2:instance". "SERVICE:ALL_SUPPORTED" and "SERVICE:*" stand for all of a service's. Letter case does not count.
func TypesOfPolicyName(name string) []string {
	name = strings.ToLower(name)
	service, resource, _ := strings.Cut(name, ":")
	wholeService := resource == "all_supported" || resource == "*"
	var types []string
	for listed, row := range policyTypesTable.WithPrefix(service + ":") {
		if listed == name || wholeService {
			types = slices.Concat(types, strings.Fields(row), awsccNamed(listed))
		}
	}
	return ordered.Set(types)
}

// TypesOfConfigName does the same for a resource type of AWS Config, such as "AWS::EC2::Instance".
// Beyond its table it knows those that a tag policy calls by the same words.
func TypesOfConfigName(name string) []string {
	name = strings.TrimPrefix(strings.ToLower(name), "aws::")
	row, _ := configTypesTable.Find(name)
	types := strings.Fields(row)
	service, _, _ := strings.Cut(name, ":")
	for listed, mapped := range policyTypesTable.WithPrefix(service + ":") {
		if row == "" && sameWords(listed, name) {
			types = strings.Fields(mapped)
		}
	}
	if len(types) == 0 {
		return nil
	}
	return append(types, awsccNamed(name)...)
}

// awsccNamed returns the awscc type, if any, that has the words of "SERVICE:RESOURCE" or "SERVICE::RESOURCE".
func awsccNamed(name string) []string {
	service, _, _ := strings.Cut(name, ":")
	for resourceType := range sourceTypesTable.WithPrefix("awscc_" + strings.ReplaceAll(service, "-", "") + "_") {
		if sameWords(strings.TrimPrefix(resourceType, "awscc_"), name) {
			return []string{resourceType}
		}
	}
	return nil
}

var separators = strings.NewReplacer(":", "", "-", "", "_", "")

func sameWords(a, b string) bool { return separators.Replace(a) == separators.Replace(b) }
