package rules

import "testing"

func TestUnknowns(t *testing.T) {
	expect(t, unknowns, &options{}, []example{
		{in: queue() + resource("aws_route")},
		{in: resource("example_thing"), want: lines{"unknown example_thing.a: tagfix does not know whether example_thing takes tags"}},
		{in: resource("aws_instance"), want: lines{"unknown aws_instance.a: its own tags do not reach what it creates"}},
	})
}
