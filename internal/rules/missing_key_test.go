package rules

import (
	"testing"

	"github.com/tagfix/tagfix/internal/formats/require"
)

func TestMissingKey(t *testing.T) {
	const missing = `: the required key "Owner" is missing; `
	expect(t, missingKey, &options{Require: []require.Rule{{Key: "Owner"}}}, []example{
		{in: queue(`tags = { Owner = "a" }`)},
		{in: provider(`default_tags { tags = { Owner = "a" } }`) + queue()},
		{in: queue(`count = 0`)},
		{in: queue(), want: lines{"missing-key aws_sqs_queue.a" + missing + "add it here, or with --tag"}},
		{in: queue(`tags = { owner = "a" }`), want: lines{"missing-key aws_sqs_queue.a" + missing + `is "owner" meant to be it?`}},
		{in: queue(`tags = local.tags`) + `locals { tags = { App = "a" } }`, want: lines{"missing-key local.tags" + missing + "add it here"}},
		{in: queue(`tags = data.a.b.tags`), want: lines{`unknown aws_sqs_queue.a: whether it has the key "Owner" cannot be known here`}},
	})
}
