package flow

import (
	"slices"
	"strings"
	"testing"

	"github.com/tagfix/tagfix/internal/terraform/load/loadtest"
)

func showPath(p Path) string {
	return strings.NewReplacer(separator, ".", anyStep, "*", everyStep, "every", namedMark, "").Replace(string(p))
}

func showTraits(traits Traits) string {
	text := ""
	for _, trait := range []struct {
		bit  Traits
		name string
	}{
		{Derived, "derived"}, {Filtered, "filtered"}, {Listlike, "listlike"},
		{Mapped, "mapped"}, {Switched, "switched"}, {Yields, "yields"},
	} {
		if traits&trait.bit != 0 {
			text += "+" + trait.name
		}
	}
	return text
}

func showOrigins(origins []Origin) string {
	var words []string
	for _, o := range origins {
		words = append(words, o.Ref.Root+"."+o.Ref.Name+showPath(o.Path)+showTraits(o.Traits))
	}
	slices.Sort(words)
	return strings.Join(words, " ")
}

func TestOrigins(t *testing.T) {
	const surroundings = `
locals {
  wrapped  = merge(var.a, { K = "v" })
  settings = { tags = var.a, other = var.b }
  loop     = merge(local.loop, var.a)
}
provider "aws" {
  default_tags { tags = var.b }
}
data "aws_default_tags" "d" {}
resource "aws_vpc" "other" { tags = var.a }
module "child" {
  source = "./child"
  in     = var.a
}
module "label" {
  source = "cloudposse/label/null"
  tags   = var.a
}
module "remote" {
  source = "acme/vpc/aws"
  tags   = var.a
}
-- child/main.tf --
variable "in" {}
output "out" { value = var.in }
`
	for _, tt := range []struct{ expression, want string }{
		{`var.a`, "var.a"},
		{`"${(tomap(var.a))}"`, "var.a"},
		{`var.a["tags"]`, "var.a.tags"},
		{`merge(var.a, var.b)`, "var.a var.b"},
		{`merge([var.a, var.b]...)`, "var.a var.b"},
		{`{ K = var.a }`, ""},
		{`jsondecode(jsonencode(var.a))`, ""},
		{`var.on ? var.a : {}`, "var.a+switched"},
		{`try(var.a, var.b)`, "var.a var.b+switched"},
		{`lookup(var.a, "tags", var.b)`, "var.a.tags var.b+switched"},
		{`{ for k, v in var.a : k => v }`, "var.a+mapped"},
		{`{ for k, v in var.a : k => v if k != "K" }`, "var.a+filtered+mapped"},
		{`{ for k, v in var.a : k => "x" }`, ""},
		{`{ for k in keys(var.a) : k => var.a[k] if k != "K" }`, "var.a+filtered+mapped"},
		{`{ for k in sort(keys(var.a)) : k => lookup(var.a, k, "") }`, "var.a+mapped"},
		{`{ for k in setsubtract(keys(var.a), ["K"]) : k => lookup(var.a, k) }`, "var.a+filtered+mapped"},
		{`{ for k in keys(var.a) : k => var.b[k] }`, ""},
		{`{ for k in keys(var.a) : k => [for k in var.b : var.a[k]] }`, ""},
		{`one(aws_vpc.other[*].tags)`, "aws_vpc.other.tags var.a"},
		{`one(module.child[*].out)`, "module.child.out var.a"},
		{`local.wrapped`, "local.wrapped var.a"},
		{`local.settings.tags`, "local.settings.tags var.a"},
		{`local.loop`, "local.loop var.a"},
		{`each.value.tags`, "var.each.*.tags"},
		{`aws_vpc.other.tags`, "aws_vpc.other.tags var.a"},
		{`aws_vpc.other.tags_all`, "defaults. provider.aws var.a var.b"},
		{`aws_vpc.other.id`, ""},
		{`data.aws_default_tags.d.tags`, "defaults. provider.aws var.b"},
		{`module.child.out`, "module.child.out var.a"},
		{`module.label.tags`, "module.label.tags var.a"},
		{`module.remote.tags`, "module.remote.tags"},
	} {
		resource := "resource \"aws_vpc\" \"it\" {\n  for_each = var.each\n  tags = " + tt.expression + "\n}\n"
		m := loadtest.Module(t, loadtest.Group(t, resource+surroundings), ".")
		if got := showOrigins(New().Origins(ArgumentSite(m.Resources[0].Decl, "tags"))); got != tt.want {
			t.Errorf("%s: got %q, want %q", tt.expression, got, tt.want)
		}
	}
}

func TestLift(t *testing.T) {
	for _, tt := range []struct{ name, argument, inputType, inChild, want string }{
		{"an input", "in = var.a", "any", "var.in", "var.a"},
		{"not passed", "", "any", "var.in", ""},
		{"part of an input", "in = { tags = var.a, b = var.b }", "object({ tags = map(string) })", "var.in.tags", "var.a"},
		{"an object type drops keys", "in = var.a", "object({ K = string })", "var.in", ""},
		{"traits of both sides", "in = var.on ? var.a : {}", "any", "{ for k, v in var.in : k => v }", "var.a+mapped+switched"},
		{"the child's locals stay there", "in = var.a", "any", "local.own", ""},
		{"an inherited provider", "", "any", "data.aws_default_tags.d.tags", "provider.aws"},
		{"a passed provider", "providers = { aws = aws.west }", "any", "data.aws_default_tags.d.tags", "provider.aws.west"},
	} {
		c := loadtest.Group(t, `
module "child" {
  source = "./child"
  `+tt.argument+`
}
-- child/main.tf --
variable "in" { type = `+tt.inputType+` }
data "aws_default_tags" "d" {}
locals {
  own = {}
  it  = `+tt.inChild+`
}
`).Modules[0].Calls[0]
		g := New()
		if got := showOrigins(g.Lift(c, g.Origins(LocalSite(c.Child, "it")))); got != tt.want {
			t.Errorf("%s: got %q, want %q", tt.name, got, tt.want)
		}
	}
}
