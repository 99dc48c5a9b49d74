package eval

import "testing"

func TestInstancesAndTurnsKeepTheirOwnValues(t *testing.T) {
	in := load(t, files{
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

// Each entry module has steps of its own, so what one could not afford says nothing of the next.
func TestWhatALimitCutShortIsNotReused(t *testing.T) {
	many := copies(2*StepsPerArgument, "k$N = 1\n")
	for name, module := range map[string]string{
		"a constant": variable(`type = any`) + "locals { it = { all = {\n" + many + "} } }",
		"a default in a type": variable("type = object({ all = optional(map(string), {\n"+many+"}) })") +
			"locals { it = var.v }",
	} {
		t.Run(name, func(t *testing.T) {
			calls := copies(2, "module \"m$N\" {\n source = \"./m\"\n v = local.empty\n}\n")
			top := load(t, files{"main.tf": prelude + calls + "locals { empty = {} }", "m/main.tf": module})
			wholeIn := func(call string) bool {
				all, _ := top.Children(top.Module.Call(call))[0].Lookup("local.it").Entry("all")
				return all.Value != nil && all.Value.Known()
			}
			top.entry.spare = 0
			if wholeIn("m1") {
				t.Fatal("the value is known, so no limit was tested")
			}
			if top.entry.spare = SpareSteps; !wholeIn("m2") {
				t.Error("the value is unknown although there are steps for it")
			}
		})
	}
}
