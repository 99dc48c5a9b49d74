package rules

import "testing"

func TestIgnoredTags(t *testing.T) {
	const rule = "ignored-tags aws_sqs_queue.a: "
	expect(t, ignoredTags, &options{Only: lines{"ignored-tags"}}, []example{
		{in: queue(`tags = var.tags`, ignoring(`[tags]`))},
		{in: queue(`tags = { A = timestamp() }`, ignoring(`[tags["A"]]`))},
		{
			in:   queue(ignoring(`[tags]`)),
			want: lines{rule + "ignore_changes covers all its tags, so new ones reach it only when it is next created"},
		},
		{in: queue(`tags = { A = "a" }`, ignoring(`[tags["A"]]`)), want: lines{rule + `"A" is both set and in ignore_changes`}},
		{in: queue(`tags = { B = "" }`, ignoring(`[tags["A"]]`)), want: lines{rule + `the value of "B" is empty`}},
		{
			in:   provider(`ignore_tags { keys = ["A"] }`) + queue(`tags = { A = "a" }`),
			want: lines{rule + `"A" is set here and is in the provider's`},
		},
	})
}
