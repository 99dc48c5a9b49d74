package rewrite_test

import (
	"fmt"
	"log"
	"slices"

	"github.com/tagfix/tagfix/analyze"
	"github.com/tagfix/tagfix/rewrite"
)

func ExampleApply() {
	result, err := analyze.Run(analyze.Options{Paths: []string{"main.tf"}, Text: []byte(`variable "tags" {}

resource "aws_sqs_queue" "jobs" {
  name = "jobs" # read by the workers
}
`)})
	if err != nil {
		log.Fatal(err)
	}
	changes, err := rewrite.Apply(result.Findings)
	if err != nil {
		log.Fatal(err)
	}
	for _, change := range changes {
		fmt.Printf("%s:\n%s", change.File.Path, change.Content)
	}
	// Output:
	// main.tf:
	// variable "tags" {}
	//
	// resource "aws_sqs_queue" "jobs" {
	//   name = "jobs" # read by the workers
	//   tags = var.tags
	// }
}

// Findings can be left out. Here one of two resources is fixed, and only the lines that were worked on are shown.
func ExampleApply_someFindings() {
	result, err := analyze.Run(analyze.Options{Paths: []string{"main.tf"}, Text: []byte(`variable "tags" {}

resource "aws_vpc" "old" { tags = { Name = "old" } }

resource "aws_vpc" "new" { tags = { Name = "new" } }
`)})
	if err != nil {
		log.Fatal(err)
	}
	changes, err := rewrite.Apply(slices.DeleteFunc(result.Findings, func(f analyze.Finding) bool {
		return f.Address != "aws_vpc.new"
	}))
	if err != nil {
		log.Fatal(err)
	}
	for _, change := range changes {
		for _, r := range change.Regions {
			fmt.Printf("- %s+ %s", change.File.Content[r.OldStart:r.OldEnd], change.Content[r.NewStart:r.NewEnd])
		}
	}
	// Output:
	// - resource "aws_vpc" "new" { tags = { Name = "new" } }
	// + resource "aws_vpc" "new" { tags = merge(var.tags, { Name = "new" }) }
}
