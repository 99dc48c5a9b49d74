package rules

import "testing"

func TestKnockOn(t *testing.T) {
	const reader = `data "aws_vpc" "a" { id = aws_vpc.a.id }
		resource "other_route" "a" { destination_cidr_block = data.aws_vpc.a.cidr_block }`
	expect(t, knockOn, &options{Only: lines{"knock-on-replacement"}}, []example{
		{in: resource("aws_vpc")},
		{in: resource("aws_vpc", "tags = var.tags") + reader},
		{in: resource("aws_vpc", ignoring("[tags]")) + reader},
		{in: resource("aws_vpc") + reader, want: lines{
			"knock-on-replacement aws_vpc.a: a tag change here leaves a value unknown until apply, which may replace other_route.a " +
				"(data.aws_vpc.a -> destination_cidr_block of other_route.a)",
		}},
	})
}
