package rules

import (
	"testing"

	"github.com/tagfix/tagfix/internal/formats/require"
)

func TestMisspeltKey(t *testing.T) {
	const wrong = `tags = { stage = "a" }`
	expect(t, misspeltKey, &options{Require: []require.Rule{{Key: "Stage", Optional: true}}}, []example{
		{in: queue()},
		{in: queue(`tags = { Stage = "a", Stages = "b" }`)},
		{in: resource("azurerm_storage_account", wrong)},
		{in: queue(wrong), want: lines{`invalid-key aws_sqs_queue.a: the key "stage" must be spelled "Stage"; use --rename-key`}},
		{in: queue(`tags = { Stage = "a", STAGE = "a" }`), want: lines{`invalid-key aws_sqs_queue.a: the key "STAGE"`}},
		{in: provider("default_tags { "+wrong+" }") + queue(), want: lines{`invalid-key provider.aws: the key "stage"`}},
	})
}
