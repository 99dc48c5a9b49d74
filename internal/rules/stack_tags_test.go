package rules

import "testing"

func TestStackTags(t *testing.T) {
	const added = `stack-tags var.tags: var.tags lacks the key "Stage"`
	const rule = "stack-tags aws_sqs_queue.a: "
	expect(t, stackTags, &options{Stacks: shop(), Only: lines{"stack-tags"}}, []example{
		{in: queue(`tags = merge(var.tags, { Stage = "test" })`), want: lines{added}},
		{in: queue(`tags = { Stage = "prod" }`), want: lines{added}}, // nothing would bring it back
		{
			queue(`tags = merge(var.tags, { Stage = "prod", A = "a" })`),
			lines{added, rule + `"Stage" repeats the stack's tag, which now comes from var.tags`},
			queue(`tags = merge(var.tags, { A = "a" })`),
		},
		{queue(`name = "a"`, `tags_all = { A = "a" }`), lines{added, rule + "tags_all is for the provider to work out"}, queue(`name = "a"`)},
	})
}
