package rules

import (
	"testing"

	"github.com/tagfix/tagfix/internal/formats/require"
)

func TestInvalidValue(t *testing.T) {
	expect(t, invalidValue, &options{Require: []require.Rule{{Key: "Stage", OneOf: lines{"prod", "test"}}}}, []example{
		{in: queue(`tags = { Stage = "prod" }`)},
		{
			in:   queue(`tags = { Stage = data.a.b.c ? "prod" : "wrong" }`),
			want: lines{`unknown aws_sqs_queue.a: whether the value of "Stage" is allowed cannot be known`},
		},
		{in: queue(`tags = { Stage = data.a.b.c ? "prod" : "test" }`)},
		{in: queue(`tags = { Stage = "" }`), want: lines{`invalid-value aws_sqs_queue.a: the value of "Stage" is blank`}},
		{
			in:   queue(`tags = local.tags`) + `locals { tags = { Stage = "prdo" } }`,
			want: lines{`invalid-value local.tags: the value "prdo" of "Stage" is not one of prod, test; did you mean "prod"?`},
		},
	})
}
