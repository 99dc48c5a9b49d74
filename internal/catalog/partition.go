package catalog

import "strings"

const commercialPartition = "aws"

// Partition returns the AWS partition of a region, and "aws" if it shows no other.
func Partition(region string) string {
	for partition, prefix := range partitionsTable.Rows() {
		if strings.HasPrefix(region, prefix) {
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
	return strings.HasPrefix(partition, "aws-iso")
}
