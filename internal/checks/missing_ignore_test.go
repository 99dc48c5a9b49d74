package checks

import (
	"testing"

	"github.com/tagfix/tagfix/internal/settings"
)

func TestMissingIgnore(t *testing.T) {
	undone := lines{`missing-ignore aws_sqs_queue.a: plans undo what policy does to "By", for lack of an ignore_changes entry`}
	expect(t, missingIgnore, &options{IgnoreKeys: []settings.IgnoreKey{{Key: "By"}}}, []example{
		{in: queue(ignoring(`[tags["By"]]`))},
		{in: queue(ignoring(`all`))},
		{in: provider(`ignore_tags { keys = ["By"] }`) + queue()},
		{queue(), undone, queue(ignoring(`[tags["By"]]`))},
		{queue(ignoring(`[name]`)), undone, queue(ignoring(`[name, tags["By"]]`))},
		{queue(ignoring(`[tags.By]`)), undone, queue(ignoring(`[tags["By"]]`))},
		{
			queue(ignoring(`[tags["aws:a"], tags["By"]]`)),
			lines{"reserved-key aws_sqs_queue.a: it ignores changes to aws: keys"},
			queue(ignoring(`[tags["By"]]`)),
		},
		{in: resource("aws_autoscaling_group"), want: lines{`not-rewritten aws_autoscaling_group.a: ignore_changes cannot cover "By" here`}},
	})
	expect(t, missingIgnore, &options{IgnoreAllTags: true}, []example{
		{
			queue(ignoring(`[tags["By"]]`)),
			lines{"missing-ignore aws_sqs_queue.a: changes to its tags are not ignored"},
			queue(ignoring(`[tags]`)),
		},
	})
}
