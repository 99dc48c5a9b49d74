package rules

import "testing"

func TestDraftedConfig(t *testing.T) {
	const mark = "# __generated__ by OpenTofu\n"
	draft := func(resourceType string, body ...string) string {
		return "import {\nto = " + resourceType + ".a\nid = \"x\"\n}\n" + mark + resource(resourceType, body...)
	}
	refused := func(resourceType, paths string) lines {
		return lines{"drafted-config " + resourceType + ".a: the draft has values that the provider refuses (" + paths + ")"}
	}
	const routes, imported = `route = [{ cidr_block = "0.0.0.0/0", gateway_id = "" }]`, "import {\nto = aws_route_table.a\nid = \"rtb-1\"\n}\n"
	const route = "resource \"aws_route\" \"b\" {\nroute_table_id = \"rtb-1\"\ndestination_cidr_block = \"x\"\ngateway_id = \"y\"\n}\n"
	expect(t, draftedConfig, &options{}, []example{
		{in: resource("aws_vpc", "ipv4_netmask_length = null", "ipv6_netmask_length = 0")},
		{in: mark + resource("aws_vpc", "ipv4_netmask_length = null")},
		{in: draft("aws_vpc", "enable_dns_support = false", "assign_generated_ipv6_cidr_block = false", "tags = null")},
		{
			in:   draft("other_box", "a = null", "b = 0", "password = null # sensitive"),
			want: lines{"drafted-config other_box.a: the draft has nulls"},
			out:  draft("other_box", "b = 0", "password = null # sensitive"),
		},
		{
			in:   draft("aws_vpc", "enable_dns_support = false", `ipv6_ipam_pool_id = ""`, "ipv6_netmask_length = 0", "assign_generated_ipv6_cidr_block = true"),
			want: refused("aws_vpc", "ipv6_ipam_pool_id, ipv6_netmask_length"),
			out:  draft("aws_vpc", "enable_dns_support = false", "assign_generated_ipv6_cidr_block = true"),
		},
		{
			in:   draft("aws_subnet", `vpc_id = "v"`, `availability_zone = "a"`, `availability_zone_id = "b"`),
			want: refused("aws_subnet", "availability_zone_id"),
			out:  draft("aws_subnet", `vpc_id = "v"`, `availability_zone = "a"`),
		},
		{
			in:   draft("aws_route_table", `vpc_id = "v"`, routes),
			want: refused("aws_route_table", "route"),
			out:  draft("aws_route_table", `vpc_id = "v"`, `route = [{ cidr_block = "0.0.0.0/0", gateway_id = null }]`),
		},
		{
			in:   draft("aws_route_table", `vpc_id = "v"`, routes) + imported + route,
			want: refused("aws_route_table", "route"),
			out:  draft("aws_route_table", `vpc_id = "v"`) + imported + route,
		},
		{
			in:   draft("aws_lb_target_group", "target_failover {\non_deregistration = null\non_unhealthy = null\n}"),
			want: refused("aws_lb_target_group", "target_failover"),
			out:  draft("aws_lb_target_group"),
		},
		{
			in:   draft("aws_sqs_queue", `name = "a"`, `name_prefix = "b"`),
			want: lines{"drafted-config aws_sqs_queue.a: name conflicts with name_prefix; remove one"},
		},
		{
			in:   draft("aws_lambda_function", `function_name = "f"`, `role = "r"`),
			want: lines{"drafted-config aws_lambda_function.a: a draft cannot hold the function's code"},
		},
	})
}
