package propagate

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/fix/edit"
	"github.com/tagfix/tagfix/internal/tags/reach"
	"github.com/tagfix/tagfix/internal/tags/settings"
	"github.com/tagfix/tagfix/internal/tags/table"
	"github.com/tagfix/tagfix/internal/terraform/load/loadtest"
)

// TestPlanner checks where the edits go, and which keys the last target ends up with. Package checks tests their text.
func TestPlanner(t *testing.T) {
	const (
		source = `variable "tags" { default = { S = "s" } }` + "\n"
		shared = `locals { common = { C = "c" } }
			resource "aws_vpc" "a" { tags = local.common }
			resource "aws_vpc" "b" { tags = local.common }` + "\n"
		two      = "resource \"aws_vpc\" \"a\" {}\nresource \"aws_vpc\" \"b\" {}\n"
		defaults = "provider \"aws\" {\n default_tags { tags = { D = \"d\" } }\n}\n"
		call     = "module \"m\" { source = \"./m\" }\n-- m/main.tf --\n"
	)
	type options = settings.Settings
	asking := func(key, value string) *options {
		s := &options{}
		if err := s.AddPath("", settings.Given{Tags: map[string]string{key: value}}); err != nil {
			t.Fatal(err)
		}
		return s
	}
	for _, tt := range []struct {
		name    string
		s       *options
		archive string
		want    string
	}{
		{"each resource", &options{}, two, "aws_vpc.a aws_vpc.b [S]"},
		{"a local", &options{}, shared, "local.common [C S]"},
		{"no hoisting", &options{NoHoist: true}, shared, "aws_vpc.a aws_vpc.b [C S]"},
		{"a local with another use", &options{}, shared + `output "o" { value = local.common }`, "aws_vpc.a aws_vpc.b [C S]"},
		{"a local with a skipped user", &options{Skip: []string{"aws_subnet"}}, shared + `resource "aws_subnet" "c" { tags = local.common }`,
			"aws_vpc.a aws_vpc.b [C S]"},
		{"defaults", &options{}, defaults + two, "provider.aws [D S]"},
		{"defaults that would replace", &options{}, defaults + `resource "aws_ssm_activation" "x" {}` + "\n" + two,
			"aws_ssm_activation.x:forces-replacement aws_vpc.a aws_vpc.b [D S]"},
		{"new defaults", &options{CreateDefaultTags: true}, "provider \"aws\" {}\n" + two, "provider.aws [S]"},
		{"copied tags", &options{}, "resource \"aws_vpc\" \"b\" { tags = aws_vpc.a.tags }\nresource \"aws_vpc\" \"a\" {}", "aws_vpc.a [S]"},
		{"a call", &options{}, call + two, "aws_vpc.a aws_vpc.b module.m [S]"},
		{"a call with nothing to tag", &options{}, call + `resource "aws_ssm_activation" "x" {}`, "aws_ssm_activation.x:forces-replacement []"},
		{"a new value", asking("T", "t"), shared, "local.common var.tags:missing-key [C S T]"},
		{"a value that is there", asking("S", "other"), shared, "local.common var.tags:held-back [C S]"},
		{"a key in another case", asking("s", "s"), shared, "local.common var.tags:held-back [C S]"},
	} {
		for f := range catalog.Families {
			tt.s.Sources[f] = []settings.Reference{settings.Variable(f.String())}
		}
		tab := table.Load(tt.s, loadtest.Group(t, source+tt.archive+"\n"))
		plan := edit.NewPlan(reach.New(tab), nil)
		p := New(plan)
		p.MergeSources()
		p.Values.Add()
		got := ""
		for _, f := range plan.Issues() {
			got += strings.TrimSuffix(f.Address+":"+f.Rule.Name, ":missing-tags") + " "
		}
		last := tab.Rows[len(tab.Rows)-1]
		got += fmt.Sprint(p.Forecast.Tags(last, last.TagSets()[0]).Keys())
		if got != tt.want {
			t.Errorf("%s: got %s, want %s", tt.name, got, tt.want)
		}
	}
}
