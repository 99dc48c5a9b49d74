package verify

import (
	"slices"
	"testing"

	"github.com/tagfix/tagfix/internal/terraform/eval"
	"github.com/tagfix/tagfix/internal/terraform/load/loadtest"
)

// beforeAndAfter evaluates local.it ahead of the edit, so that there is an old value to take over, and again after it.
func beforeAndAfter(t *testing.T, archive string) (before, after *eval.Value) {
	t.Helper()
	plan, _, _ := wrongly(t, archive)
	code := plan.Before().Code
	m := loadtest.Module(t, code.Group, ".")
	before = code.Tree.Top(m).Lookup("local.it")
	c := compare(plan, plan.EditsOf(plan.Fixes()))
	return before, c.after.Tree.Top(c.modules[m]).Lookup("local.it")
}

func TestValuesThatAnEditReachesAreNotReused(t *testing.T) {
	const (
		toV      = "# var.v default = { Team = \"x\" }\nvariable \"v\" { default = {} }\n"
		toM      = "# module.m tags = local.shared\n"
		passesOn = "-- m/main.tf --\nvariable \"tags\" { default = {} }\nlocals { t = var.tags }\noutput \"o\" { value = local.t }"
	)
	it := func(value string) string { return "locals { it = " + value + " }\n" }
	call := func(arguments string) string { return "module \"m\" {\n source = \"./m\"\n" + arguments + "\n}\n" }
	for name, archive := range map[string]string{
		"a default":            toV + it("var.v"),
		"in another file":      toV + it("local.other") + "-- other.tf --\nlocals { other = merge(var.v) }",
		"a resource's tags":    "# aws_vpc.v tags = local.shared\nresource \"aws_vpc\" \"v\" { tags = {} }\n" + it("aws_vpc.v.tags"),
		"a new argument":       toM + call("") + it("module.m.o") + passesOn,
		"a whole call":         toM + call("") + "locals { m = module.m }\n" + it("local.m.o") + passesOn,
		"an unedited argument": toV + call("tags = var.v") + it("module.m.o") + passesOn,
		"the value of a turn":  toV + call("for_each = { a = var.v }\n tags = each.value") + it(`module.m["a"].o`) + passesOn,
		"one turn of two":      toV + call("for_each = { a = {}, b = var.v }\n tags = each.value") + it(`module.m["b"].o`) + passesOn,
		"a turn that is new":   toV + call("for_each = var.v\n tags = { (each.key) = 1 }") + it(`try(module.m["Team"].o, {})`) + passesOn,
		"a provider's defaults": toV + "provider \"aws\" {\n alias = \"b\"\n default_tags { tags = var.v }\n}\n" +
			"data \"aws_default_tags\" \"d\" { provider = aws.b }\n" + it("data.aws_default_tags.d.tags"),
	} {
		t.Run(name, func(t *testing.T) {
			before, after := beforeAndAfter(t, archive)
			if slices.Contains(before.Keys(), "Team") || !slices.Contains(after.Keys(), "Team") {
				t.Errorf("local.it has the keys %q before the edit and %q after it, which adds Team", before.Keys(), after.Keys())
			}
		})
	}
}

func TestValuesThatAnEditLeavesAloneAreReused(t *testing.T) {
	const edited = "# aws_vpc.v tags = local.shared\nresource \"aws_vpc\" \"v\" {}\n"
	for name, archive := range map[string]string{
		"in the edited file": edited + "locals { it = merge(local.shared, { a = 1 }) }",
		"in another file":    edited + "-- other.tf --\nlocals { it = merge(local.shared, { a = 1 }) }",
	} {
		if before, after := beforeAndAfter(t, archive); before != after {
			t.Errorf("%s: local.it was worked out again", name)
		}
	}
}
