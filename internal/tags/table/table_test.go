package table

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/tags/settings"
	"github.com/tagfix/tagfix/internal/terraform/flow"
	"github.com/tagfix/tagfix/internal/terraform/load/loadtest"
)

func loadFiles(t *testing.T, s *settings.Settings, archive string) *Table {
	t.Helper()
	return Load(s, loadtest.Group(t, archive+"\n"))
}

// expect compares what show says of each archive's instances.
func expect(t *testing.T, s *settings.Settings, show func(Row) string, cases map[string]string) {
	t.Helper()
	for archive, want := range cases {
		all := ordered.Map(loadFiles(t, s, archive).Rows, show)
		if got := strings.Join(all, "; "); got != want {
			t.Errorf("%s\ngot  %s\nwant %s", archive, got, want)
		}
	}
}

func TestTargets(t *testing.T) {
	show := func(row Row) string { return fmt.Sprint(row.FullAddress(), " ", row.Kind.Path) }
	expect(t, &settings.Settings{Follow: []string{"volumes"}, Skip: []string{"module.skipped.*"}}, show, map[string]string{
		`resource "aws_vpc" "a" {}`:               "aws_vpc.a [tags]",
		`resource "google_storage_bucket" "a" {}`: "google_storage_bucket.a [labels]",
		`resource "aws_autoscaling_group" "a" {}`: "aws_autoscaling_group.a [tag]",
		`resource "aws_instance" "a" {}`:          "aws_instance.a [tags]; aws_instance.a [volume_tags]",
		`resource "aws_route" "a" {}`:             "",
		`resource "example_thing" "a" {}`:         "",
		`data "aws_vpc" "a" {}`:                   "",
		`module "a" {
		   source      = "acme/vpc/aws"
		   extra_tags  = {}
		   common_tags = {}
		 }`: "module.a [common_tags]",
		`module "a" { source = "./m" }
		 module "b" { source = "./m" }
		 module "skipped" { source = "./m" }` + "\n-- m/main.tf --\n" +
			`resource "aws_vpc" "v" {}`: "module.a.aws_vpc.v [tags]; module.b.aws_vpc.v [tags]",
	})
}

func TestExemptions(t *testing.T) {
	s := &settings.Settings{Rules: []string{"missing-tags", "missing-key"}, Now: time.Date(2030, 1, 2, 23, 0, 0, 0, time.UTC)}
	for comment, want := range map[string]bool{
		"tagfix:ignore":                  true,
		"tagfix:ignore missing-tags":     true,
		"tagfix:ignore missing-key":      false,
		"tagfix:ignore misspelt":         true,
		"tagfix:ignore until=2030-01-02": true,
		"tagfix:ignore until=2030-01-01": false,
		"tflint-ignore: all":             false,
	} {
		if got := loadFiles(t, s, "# "+comment+"\n"+`resource "aws_vpc" "a" {}`).Rows[0].Skipped; got != want {
			t.Errorf("%s: skipped is %t", comment, got)
		}
	}
}

func TestHazard(t *testing.T) {
	const queue = "\n" + `resource "aws_sqs_queue" "a" {}`
	watch := func(what string) string {
		return "resource \"terraform_data\" \"b\" {\n lifecycle { replace_triggered_by = [" + what + "] }\n}" + queue
	}
	show := func(row Row) string {
		if b := row.Hazard(); b != nil {
			return b.Rule.Name
		}
		return "none"
	}
	expect(t, &settings.Settings{}, show, map[string]string{
		queue:                                  "none",
		`resource "aws_ssm_activation" "a" {}`: "forces-replacement",
		`resource "aws_ssm_activation" "a" {
		   lifecycle { ignore_changes = all }
		 }`: "none",
		watch("aws_sqs_queue.a"):                              "forces-replacement",
		watch("aws_sqs_queue.a.tags_all"):                     "forces-replacement",
		watch("aws_sqs_queue.a.id"):                           "none",
		`provider "aws" { region = "us-iso-east-1" }` + queue: "partition-unsupported",
	})
	expect(t, &settings.Settings{AllowReplace: true, Partition: "aws-iso"}, show, map[string]string{
		queue:                                  "partition-unsupported",
		`resource "aws_ssm_activation" "a" {}`: "none",
		`provider "aws" { region = "eu-west-1" }` + queue: "none",
	})
}

func TestTagSets(t *testing.T) {
	expect(t, &settings.Settings{}, func(row Row) (text string) {
		for _, set := range row.TagSets() {
			text += fmt.Sprintf("%s%v open=%t ", set.Index, set.Final.Keys(), set.Final.Open)
		}
		return strings.TrimSpace(text)
	}, map[string]string{
		`resource "aws_vpc" "a" { tags = { A = "a", B = null } }`:             "[A] open=false",
		`resource "aws_vpc" "a" { tags = merge(data.a.b.tags, { A = "a" }) }`: "[A] open=true",
		`provider "aws" {
		   default_tags { tags = { A = "a" } }
		 }
		 resource "aws_vpc" "a" {
		   for_each = toset(["X", "Y"])
		   tags     = { (each.key) = "v" }
		 }`: `["X"][A X] open=false ["Y"][A Y] open=false`,
		`resource "aws_autoscaling_group" "a" {
		   tag {
		     key   = "A"
		     value = "a"
		   }
		 }`: "[A] open=false",
	})
}

func TestIgnoreList(t *testing.T) {
	for list, want := range map[string]string{
		`all`:                               "true map[] map[] []",
		`["*"]`:                             "true map[] map[] []",
		`[id, tags]`:                        "true map[] map[] []",
		`[id, tags["A"], tags.B, "tags.C"]`: "false map[A:1] map[B:2 C:3] []",
		`[tags_all["aws:a"], "tags.aws:b"]`: "false map[] map[] [0 1]",
	} {
		l := loadFiles(t, &settings.Settings{}, "resource \"aws_vpc\" \"a\" {\n lifecycle { ignore_changes = "+list+" }\n}").Rows[0].IgnoreList()
		if got := fmt.Sprint(l.CoversAll(), l.Keys, l.Dotted, l.Reserved); got != want {
			t.Errorf("%s: got %s, want %s", list, got, want)
		}
	}
}

func TestUses(t *testing.T) {
	for user, want := range map[string]UseKind{
		`resource "aws_vpc" "a" { tags = local.m }`:                     AsTags,
		`resource "aws_instance" "a" { volume_tags = local.m }`:         AsOtherTags,
		`provider "google" { default_labels = local.m }`:                AsDefaults,
		`resource "example_thing" "a" { tags = local.m }`:               AsForeignTags,
		`resource "aws_sqs_queue" "a" { name = local.m["A"] }`:          OneKey,
		`output "a" { value = local.m }`:                                AsOutput,
		`resource "null_resource" "a" { triggers = local.m }`:           AsTrigger,
		`data "aws_vpc" "a" { tags = local.m }`:                         Otherwise,
		`resource "aws_sqs_queue" "a" { policy = jsonencode(local.m) }`: Otherwise,
	} {
		tab := loadFiles(t, &settings.Settings{}, "locals { m = { A = \"a\" } }\n"+user)
		if uses := slices.Collect(tab.Uses(flow.LocalSite(tab.Modules[0], "m"), "")); len(uses) != 1 || uses[0].Kind != want {
			t.Errorf("%s: got %+v, want one use of kind %d", user, uses, want)
		}
	}
}

func TestVariableShape(t *testing.T) {
	for body, want := range map[string]string{
		`type = map(string)`:               "",
		`type = object({ A = string })`:    "",
		`type = object({ A = set(bool) })`: "an object that holds collections",
		`type = list(string)`:              "a list of string",
		`default = "a"`:                    "a single value",
		`default = { a = {} }`:             "a map of collections",
	} {
		tab := loadFiles(t, &settings.Settings{}, `variable "v" { `+body+` }`)
		if got := tab.VariableShape(tab.Modules[0].Variable("v")); got != want {
			t.Errorf("%s: got %q, want %q", body, got, want)
		}
	}
}
