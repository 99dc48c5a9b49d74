package analyze_test

import (
	"fmt"
	"log"

	"github.com/tagfix/tagfix/analyze"
)

func ExampleRun() {
	result, err := analyze.Run(analyze.Options{Dir: "../testdata/example"})
	if err != nil {
		log.Fatal(err)
	}
	for _, f := range result.Findings {
		fmt.Printf("%s:%d %s %s, fixable: %t\n", f.File, f.Line, f.Address, f.Rule, f.Fixable)
	}
	// Output:
	// main.tf:1 aws_s3_bucket.logs missing-tags, fixable: true
	// main.tf:5 aws_sqs_queue.jobs missing-tags, fixable: true
	// main.tf:10 aws_ssm_activation.fleet forces-replacement, fixable: false
}

func ExampleExplain() {
	found, err := analyze.Explain(analyze.Options{Dir: "../testdata/example"}, "aws_sqs_queue.jobs")
	if err != nil {
		log.Fatal(err)
	}
	for _, tag := range found[0].Tags {
		fmt.Printf("%s = %s, from %s:%d\n", tag.Key, tag.Value, tag.File, tag.Line)
	}
	// Output:
	// Role = worker, from main.tf:7
}

func ExampleInventory() {
	result, err := analyze.Inventory(analyze.Options{Dir: "../testdata/example"})
	if err != nil {
		log.Fatal(err)
	}
	for _, key := range analyze.CountKeys(result.Rows) {
		fmt.Printf("%s on %d of %d: %v\n", key.Key, key.Rows, len(result.Rows), key.Values)
	}
	// Output:
	// Role on 1 of 3: [{worker 1}]
}

func ExampleSurvey() {
	conventions, err := analyze.Survey(analyze.Options{Paths: []string{"main.tf"}, Text: []byte(`
locals {
  tags = { Team = "data" }
}

resource "aws_sqs_queue" "a" { tags = local.tags }
resource "aws_sqs_queue" "b" { tags = merge(local.tags, { Role = "b" }) }
`)})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(conventions.Sources, conventions.CommonKeys)
	// Output:
	// [local.tags var.tags] [Team]
}
