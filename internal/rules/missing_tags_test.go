package rules

import (
	"testing"

	"github.com/tagfix/tagfix/internal/tags/settings"
)

func TestMissingTags(t *testing.T) {
	unreached := lines{"missing-tags aws_sqs_queue.a: var.tags does not reach its tags"}
	replaced := example{in: resource("aws_ssm_activation"), want: lines{"forces-replacement aws_ssm_activation.a: not given var.tags:"}}
	expect(t, missingTags, &options{}, []example{
		{in: queue(`tags = var.tags`)},
		{queue(), unreached, queue(`tags = var.tags`)},
		{queue(`tags = { A = "a" }`), unreached, queue(`tags = merge(var.tags, { A = "a" })`)},
		{
			"module \"m\" {\nsource = \"./m\"\n}\n-- m/main.tf --\n" + queue(`tags = var.tags`) + `variable "tags" { default = { A = "a" } }`,
			lines{"missing-tags module.m: var.tags is not passed to the module"},
			`module "m" { source = "./m" tags = merge(var.tags, { A = "a" }) }`,
		},
		{in: `module "m" { source = "acme/x/aws" }`, want: lines{"unknown-module module.m: not given var.tags: its tags input is not known"}},
		replaced,
	})
	expect(t, missingTags, &options{SourceWins: true}, []example{
		{queue(`tags = { A = "a" }`), unreached, queue(`tags = merge({ A = "a" }, var.tags)`)},
	})
	expect(t, missingTags, &options{Only: lines{"forces-replacement"}}, []example{{in: queue()}, replaced})
}

func TestTagValues(t *testing.T) {
	source := func(value string) string { return "locals { tags = " + value + " }\n" + queue("tags = local.tags") }
	s := &options{}
	if err := s.AddPath("", settings.Given{Tags: map[string]string{"Owner": "us"}}); err != nil {
		t.Fatal(err)
	}
	if err := s.SetSources(lines{"local.tags"}, nil); err != nil {
		t.Fatal(err)
	}
	expect(t, tagValues, s, []example{
		{in: source(`{ Owner = "us" }`)},
		{source(`{ A = "a" }`), lines{`missing-key local.tags: local.tags lacks the key "Owner"`}, source(`{ A = "a", Owner = "us" }`)},
		{in: source(`{ Owner = "them" }`), want: lines{`held-back local.tags: local.tags already gives "Owner" another value, which is kept`}},
	})
}
