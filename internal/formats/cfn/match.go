package cfn

import (
	"cmp"
	_ "embed"
	"path"
	"slices"
	"strings"

	"github.com/tagfix/tagfix/internal/catalog/datafile"
)

//go:embed services.txt
var renamedServices datafile.Table

// hasID reports whether an ID is the physical one, in any of the forms that the provider takes.
func (r *Resource) hasID(importID string) bool {
	// Log group ARNs come with and without this ending.
	physical := strings.TrimSuffix(r.PhysicalID, ":*")
	imported := strings.TrimSuffix(importID, ":*")
	switch {
	// The two may be different forms of one ID.
	case physical == imported:
		return true
	case isARN(physical) && isARN(imported):
		return false
	case r.Type == "AWS::SQS::Queue":
		return sameQueue(physical, imported)
	case r.Type == "AWS::Events::Rule":
		return ruleName(physical) == ruleName(imported)
	case r.Type == "AWS::EC2::Route":
		return physical == strings.Replace(imported, "_", "|", 1)
	case isARN(physical):
		return slices.Contains(namesIn(physical), imported)
	case isARN(imported):
		return slices.Contains(namesIn(imported), physical)
	case strings.Contains(physical, "|"): // The same parts, which Terraform orders and joins its own way.
		return slices.Equal(sortedParts(physical), sortedParts(imported))
	case slices.Contains(generatedChildIDs, r.Type):
		return path.Base(imported) == physical
	}
	return false
}

func isARN(id string) bool { return strings.HasPrefix(id, "arn:") && strings.Count(id, ":") >= 5 }

// namesIn returns the short forms of an ARN.
func namesIn(arn string) []string {
	fields := strings.SplitN(arn, ":", 6)
	service := fields[2]
	resource := fields[5]
	name := nameInARN(arn)
	switch service {
	case "iam": // The path is not part of the name.
		return []string{path.Base(name)}
	case "ssm":
		return []string{name, "/" + name}
	case "kms":
		return []string{name, resource}
	case "lambda":
		return []string{strings.ReplaceAll(name, ":", "/")}
	}
	return []string{name}
}

// sameQueue compares names, ARNs and URLs, whose host has had several forms.
func sameQueue(a, b string) bool {
	regionA, accountA, nameA := queueParts(a)
	regionB, accountB, nameB := queueParts(b)
	agree := func(x, y string) bool { return x == y || x == "" || y == "" }
	return nameA == nameB && agree(accountA, accountB) && agree(regionA, regionB)
}

func queueParts(id string) (region, account, name string) {
	if isARN(id) {
		fields := strings.SplitN(id, ":", 6)
		return fields[3], fields[4], fields[5]
	}
	parts := strings.Split(id, "/")
	if len(parts) < 5 {
		return "", "", id
	}
	for label := range strings.SplitSeq(parts[2], ".") {
		if strings.Count(label, "-") >= 2 {
			region = label
		}
	}
	return region, parts[len(parts)-2], parts[len(parts)-1]
}

// ruleName returns "bus/rule", or "rule" on the default bus.
func ruleName(id string) string {
	if isARN(id) {
		id = namesIn(id)[0]
	}
	return strings.TrimPrefix(strings.ReplaceAll(id, "|", "/"), "default/")
}

func sortedParts(id string) []string {
	return slices.Sorted(strings.FieldsFuncSeq(id, func(r rune) bool { return strings.ContainsRune("|/,:", r) }))
}

// generatedChildIDs lists the types that Terraform imports as PARENT/ID and
// whose ID is unique by itself. A stage's is not: many are called "prod".
var generatedChildIDs = []string{
	"AWS::ApiGateway::Authorizer", "AWS::ApiGateway::Deployment", "AWS::ApiGateway::RequestValidator", "AWS::ApiGateway::Resource",
	"AWS::ApiGatewayV2::Authorizer", "AWS::ApiGatewayV2::Deployment", "AWS::ApiGatewayV2::Integration", "AWS::ApiGatewayV2::Route",
	"AWS::Cognito::UserPoolClient", "AWS::Lambda::Permission",
}

// sameKind pairs the types that the catalog does not list.
// Most pairs differ only in punctuation and in the service's name.
func sameKind(cfnType, terraformType string) bool {
	service, kind := splitType(cfnType)
	if kind == "" {
		return false
	}
	if name, ok := strings.CutPrefix(terraformType, "awscc_"); ok {
		return squash(name) == service+kind
	}
	name, ok := strings.CutPrefix(terraformType, "aws_")
	if !ok {
		return false
	}
	prefix, ok := strings.CutSuffix(squash(name), kind)
	otherNames, _ := renamedServices.Find(service)
	return ok && (prefix == service || slices.Contains(strings.Fields(otherNames), cmp.Or(prefix, "-")))
}

func splitType(cfnType string) (service, kind string) {
	service, kind, _ = strings.Cut(strings.ToLower(strings.TrimPrefix(cfnType, "AWS::")), "::")
	return service, kind
}

func squash(name string) string { return strings.ReplaceAll(name, "_", "") }
