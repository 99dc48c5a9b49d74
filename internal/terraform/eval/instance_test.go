package eval_test

import "testing"

func TestInstancesAndTurnsKeepTheirOwnValues(t *testing.T) {
	in := loadFiles(t, files{
		"m/main.tf": variable(`type = object({ name = string, size = optional(number, 1) })`) +
			`output "o" { value = { fixed = ["a", { b = 1 }], given = [var.v], text = "${var.v.name}!" } }`,
		"main.tf": prelude + `
module "each" {
  source   = "./m"
  for_each = { a = { name = "a" }, b = { name = "b", size = "2" } }
  v        = each.value
}
locals {
  a     = module.each["a"].o
  b     = module.each["b"].o
  turns = [for n in [1, 2] : { fixed = [0], (n) = [n] }]
}`,
	})
	for reference, want := range map[string]string{
		"local.a":     `{fixed=["a" {b=1}] given=[{name="a" size=1}] text="a!"}`,
		"local.b":     `{fixed=["a" {b=1}] given=[{name="b" size=2}] text="b!"}`,
		"local.turns": `[{1=[1] fixed=[0]} {2=[2] fixed=[0]}]`,
	} {
		expect(t, reference, in.Lookup(reference), want)
	}
}
