package rules

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/tags/settings"
	"github.com/tagfix/tagfix/internal/tags/table"
	"github.com/tagfix/tagfix/internal/terraform/load/loadtest"
)

func TestSelectors(t *testing.T) {
	for code, want := range map[string]string{
		`data "aws_vpc" "a" { tags = { Name = "main" } }`:                                                                         "Name[main]",
		`data "aws_default_tags" "a" { tags = { Name = "main" } }`:                                                                "",
		`resource "aws_vpc" "a" { tags = { Name = "main" } }`:                                                                     "",
		`data "aws_vpc" "a" { tags = { Name = "${data.x.y.id}-a" } }`:                                                             "Name[]*",
		"data \"aws_ami\" \"a\" {\n filter {\n name = \"tag:Role\"\n values = [\"web\"]\n}\n}":                                    "Role[web]",
		"data \"aws_ami\" \"a\" {\n filter {\n name = \"tag:Role\"\n values = [\"web*\"]\n}\n}":                                   "Role[web*]*",
		"data \"aws_ami\" \"a\" {\n filter {\n name = \"tag-key\"\n values = [\"A\", \"B\"]\n}\n}":                                "A[] B[]",
		"locals { key = \"Role\" }\ndata \"aws_ami\" \"a\" {\n filter {\n name = \"tag:${local.key}\"\n values = [\"web\"]\n}\n}": "Role[web]",
		`locals { p = jsonencode({ StringEquals = { "aws:ResourceTag/Team" = ["a", "b"] } }) }`:                                   "Team[a b]",
		"locals {\n key = \"Team\"\n p = { variable = \"aws:ResourceTag/${local.key}\" }\n}":                                      "Team[]*",
		"locals {\n key = \"Team\"\n p = jsonencode({ \"aws:ResourceTag/${local.key}\" = aws_vpc.a.id })\n}":                      "Team[]*",
		"locals {\n key = \"Team\"\n on = \"aws:ResourceTag\"\n p = \"${local.on}/${local.key}\"\n}":                              "Team[]*",
		`locals { p = jsonencode({ StringEquals = { "aws:TagKeys" = ["Team"] } }) }`:                                              "Team[]",
		"locals {\n p = <<EOT\n{ \"ec2:ResourceTag/Team\": \"${var.team}\" }\nEOT\n}":                                             "Team[]*",
		"locals { p = file(\"${path.module}/p.json\") }\n-- p.json --\n{ \"aws:RequestTag/Team\": \"a\" }":                        "Team[a]",
		"resource \"aws_backup_selection\" \"a\" {\n selection_tag {\n key = \"Backup\"\n value = \"yes\"\n}\n}":                  "Backup[yes]",
		"resource \"aws_dlm_lifecycle_policy\" \"a\" {\n policy_details { target_tags = { Snap = true } }\n}":                     "Snap[true]",
		"resource \"aws_resourcegroups_group\" \"a\" {\n resource_query { query = jsonencode({ Key = \"Stage\" }) }\n}":           "Stage[]*",
		`resource "azurerm_policy_definition" "a" { policy_rule = "tags['env']" }`:                                                "env[]*",
		`data "google_projects" "a" { filter = "labels.env:prod" }`:                                                               "env[]*",
		`locals { name = data.aws_vpc.a.tags["Name"] }`:                                                                           "Name[]*",
		`locals { name = local.labels.env == "a" }`:                                                                               "",
		`variable "a" { description = "as in aws:ResourceTag/Team" }`:                                                             "",
		"resource \"aws_vpc\" \"a\" {\n lifecycle { ignore_changes = [tags[\"By\"]] }\n}":                                         "By[]*",
		"provider \"aws\" {\n ignore_tags { key_prefixes = [\"x:\"] }\n}":                                                         "x:[]*",
	} {
		tab := table.Load(&settings.Settings{}, loadtest.Group(t, code+"\n"))
		var got []string
		for _, s := range selectorsIn(tab, tab.Modules[0], catalog.Selectors()) {
			got = append(got, fmt.Sprintf("%s%v%s", s.Key, s.Values, map[bool]string{true: "*"}[s.AnyValue]))
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s\ngot %q, want %q", code, got, want)
		}
	}
}
