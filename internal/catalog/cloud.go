package catalog

import "strings"

// Cloud is whose rules apply to a type's tags; it is "" for any other provider.
type Cloud string

const (
	AWS    Cloud = "aws"
	Azure  Cloud = "azure"
	Google Cloud = "google"
)

// CloudOf takes the last part of a provider's source address, such as "google-beta".
func CloudOf(providerType string) Cloud {
	switch providerType {
	case "aws", "awscc":
		return AWS
	case "azurerm", azapiProvider:
		return Azure
	case "google", "google-beta":
		return Google
	}
	return ""
}

func (c Cloud) usualAttribute() string {
	if c == Google {
		return "labels"
	}
	return "tags"
}

// HasDefaults reports whether a provider takes default_tags or default_labels.
func HasDefaults(providerType string, v Version) bool {
	switch providerType {
	case "aws":
		// The block came in 3.33, but reached few types before 3.38.
		return v.AtLeast(3, 38)
	case "google", "google-beta":
		return v.AtLeast(5, 0)
	}
	return false
}

const commercialPartition = "aws"

// Partition returns the AWS partition of a region, and "aws" if it shows no other.
func Partition(region string) string {
	for partition, row := range partitionsTable.Rows() {
		if prefix, _, _ := strings.Cut(row, " "); strings.HasPrefix(region, prefix) {
			return partition
		}
	}
	return commercialPartition
}

// Partitions lists the AWS partitions in order.
func Partitions() []string {
	partitions := []string{commercialPartition}
	for partition := range partitionsTable.Rows() {
		partitions = append(partitions, partition)
	}
	return partitions
}

// IsISO reports whether a partition is one of the isolated ones, where some services cannot tag.
func IsISO(partition string) bool {
	row, _ := partitionsTable.Find(partition)
	return strings.HasSuffix(row, " iso")
}
