package rules

import "testing"

func TestReservedKey(t *testing.T) {
	const refused = `: AWS reserves the key "aws:a", and refuses to set it`
	const shared = `locals { m = { "aws:a" = "a" } }` + "\n" + `data "aws_vpc" "a" { tags = local.m }` + "\n"
	expect(t, reservedKey, &options{}, []example{
		{in: shared},
		{in: resource("azurerm_resource_group", `tags = { "aws:a" = "a" }`)},
		{queue(`tags = { "aws:a" = "a", B = "b" }`), lines{"reserved-key aws_sqs_queue.a" + refused}, queue(`tags = { B = "b" }`)},
		{
			queue(`name = "a"`, `tags = { "aws:cloudformation:logical-id" = "Jobs" }`),
			lines{`reserved-key aws_sqs_queue.a: AWS reserves the key "aws:cloudformation:logical-id"`},
			"# From CloudFormation: logical ID Jobs\n" + queue(`name = "a"`),
		},
		{
			resource("aws_autoscaling_group", `name = "a"`, `tag { key = "aws:a" }`),
			lines{"reserved-key aws_autoscaling_group.a" + refused},
			resource("aws_autoscaling_group", `name = "a"`),
		},
		{
			in:   shared + queue(`tags = local.m`),
			want: lines{"reserved-key local.m" + refused + "; the same map is also used in tags of data.aws_vpc.a"},
		},
		{in: queue(`tags = { for k in ["aws:a"] : k => "a" }`), want: lines{"reserved-key aws_sqs_queue.a" + refused + "; remove it by hand"}},
		{
			in:   shared + queue(`tags = data.aws_vpc.a.tags`),
			want: lines{"reserved-key aws_sqs_queue.a: its tags are copied whole from data.aws_vpc.a"},
		},
	})
}
