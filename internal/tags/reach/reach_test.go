package reach

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/tags/settings"
	"github.com/tagfix/tagfix/internal/tags/table"
	"github.com/tagfix/tagfix/internal/terraform/load/loadtest"
)

// loadFiles prefers local.shared to var.tags.
func loadFiles(t *testing.T, archive string) *Reach {
	t.Helper()
	s := &settings.Settings{}
	if err := s.SetSources([]string{"local.shared"}, nil); err != nil {
		t.Fatal(err)
	}
	return New(table.Load(s, loadtest.Group(t, archive+"\n")))
}

// calling starts an archive whose root passes an argument to the module in the text that follows.
func calling(argument string) string {
	return "variable \"tags\" {}\nmodule \"m\" {\n source = \"./m\"\n" + argument + "\n}\n-- m/main.tf --\n"
}

func TestSource(t *testing.T) {
	for archive, want := range map[string]string{
		`resource "aws_vpc" "a" {}`:                          "var.tags input=tags missing",
		`variable "tags" { type = list(string) }`:            "var.tags input=tags source-conflict",
		`variable "tags" { type = object({ A = string }) }`:  "var.tags input=",
		"variable \"base\" {}\nlocals { shared = var.base }": "local.shared input=base",
		calling("") + `variable "extra_tags" {}
			variable "common_tags" {}
			resource "aws_vpc" "a" { tags = merge(var.common_tags, var.extra_tags) }
			resource "aws_vpc" "b" { tags = var.extra_tags }`: "var.common_tags input=common_tags",
		calling("") + `variable "bucket_tags" {}
			resource "aws_s3_bucket" "a" { tags = var.bucket_tags }
			resource "aws_vpc" "b" {}`: "var.tags input=tags missing",
		calling("") + `variable "tags" {}
			locals { shared = merge(var.tags, { A = "a" }) }
			resource "aws_vpc" "a" { tags = local.shared }`: "local.shared input=tags",
		calling("") + `variable "tags" { type = map(string) }
			data "aws_vpc" "a" { tags = var.tags }`: "var.tags input=tags held-back",
	} {
		r := loadFiles(t, archive)
		s := r.Source(r.Table.Modules[len(r.Table.Modules)-1], catalog.Tags)
		got := s.Text + " input=" + s.Input
		if s.Missing {
			got += " missing"
		}
		if s.Problem != nil {
			got += " " + s.Problem.Rule.Name
		}
		if got != want {
			t.Errorf("%s\ngot %s, want %s", archive, got, want)
		}
	}
}

func TestRoute(t *testing.T) {
	const tagged = "variable \"tags\" {}\n" + `resource "aws_vpc" "a" { tags = var.tags }`
	for archive, want := range map[string]string{
		tagged:                              "var.tags",
		calling("tags = var.tags") + tagged: "var.tags module.m.var.tags",
		calling("tags = {}") + tagged:       "",
		`variable "tags" {}
		 provider "aws" {
		   default_tags { tags = var.tags }
		 }
		 resource "aws_vpc" "a" {}`: "var.tags provider.aws",
	} {
		r := loadFiles(t, archive)
		row := r.Table.Rows[0]
		if got := strings.Join(r.Route(row), " "); got != want || r.Everywhere(row.Module, row.Family, row.Origins(r.Flow)) != (want != "") {
			t.Errorf("%s\ngot %q, want %q, and Everywhere to agree", archive, got, want)
		}
	}
}

func TestDraftLeavesTheCodeAsItStands(t *testing.T) {
	before := loadFiles(t, calling("")+"variable \"tags\" {}\n"+`resource "aws_vpc" "a" {}`)
	after := before.Draft()
	root := before.Table.Modules[0]
	row := before.Table.Rows[0]
	show := func() string { return fmt.Sprint(before.Reaches(row), after.Reaches(row)) }
	after.Merge(row.Site, after.Source(row.Module, catalog.Tags))
	if got := show(); got != "false false" {
		t.Errorf("with the resource alone edited: got %s", got)
	}
	after.Merge(after.InputSite(root.Calls[0], catalog.Tags), after.Source(root, catalog.Tags))
	if got := show(); got != "false true" {
		t.Errorf("with the call edited too: got %s", got)
	}
}
