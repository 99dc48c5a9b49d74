package rules

import "testing"

func TestPartitionUnsupported(t *testing.T) {
	iso := provider(`region = "us-iso-east-1"`)
	tagged := queue(`tags = { A = "a" }`)
	expect(t, partitionUnsupported, &options{}, []example{
		{in: provider(`region = "eu-west-1"`) + tagged},
		{in: iso + queue(`tags = {}`)},
		{in: iso + tagged, want: lines{"partition-unsupported aws_sqs_queue.a: explicit tags on aws_sqs_queue may fail in aws-iso"}},
	})
}
