package rules

import "testing"

func TestNotImported(t *testing.T) {
	expect(t, notImported, &options{Stacks: shop(), Only: lines{"not-imported"}}, []example{
		{in: queue() + importQueue},
		{in: fromShop + queue()},
		{in: queue(), want: lines{`not-imported Jobs: AWS::SQS::Queue "jobs" has no Terraform counterpart yet`}},
	})
}
