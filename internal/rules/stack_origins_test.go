package rules

import (
	"testing"

	"github.com/tagfix/tagfix/internal/formats/cfn"
)

const (
	fromShop    = "# From CloudFormation: stack shop, logical ID Jobs\n"
	importQueue = "import {\nto = aws_sqs_queue.a\nid = \"jobs\"\n}\n"
)

// shop is a stack of one queue.
func shop() cfn.Input {
	return cfn.Input{
		Stacks:    []cfn.Stack{{Name: "shop", Tags: map[string]string{"Stage": "prod"}, Described: true}},
		Resources: []*cfn.Resource{{Stack: "shop", LogicalID: "Jobs", PhysicalID: "jobs", Type: "AWS::SQS::Queue"}},
	}
}

func TestStackOrigins(t *testing.T) {
	uncommented := lines{"stack-tags aws_sqs_queue.a: no comment says that it came from CloudFormation (stack shop, logical ID Jobs)"}
	tagged := queue(`tags = { "aws:cloudformation:logical-id" = "Jobs" }`)
	expect(t, stackOrigins, &options{Stacks: shop()}, []example{
		{in: queue()},
		{in: fromShop + queue() + importQueue},
		{queue() + importQueue, uncommented, fromShop + queue() + importQueue},
		{tagged, uncommented, fromShop + tagged},
	})
}
