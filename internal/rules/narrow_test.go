package rules

import (
	"testing"

	"github.com/tagfix/tagfix/internal/tags/settings"
)

func TestNarrow(t *testing.T) {
	narrowed := lines{"ignored-tags aws_sqs_queue.a: it ignores all changes to its tags", "--narrow: the next apply removes every tag"}
	expect(t, missingIgnore, &options{Narrow: true, IgnoreKeys: []settings.IgnoreKey{{Key: "By"}}}, []example{
		{in: queue(ignoring(`all`))},
		{queue(ignoring(`[tags, name]`)), narrowed, queue(ignoring(`[tags["By"], name]`))},
		{queue(ignoring(`[tags, tags["By"]]`)), narrowed, queue(ignoring(`[tags["By"]]`))},
		{
			in:   resource("aws_ssm_activation", ignoring(`[tags]`)),
			want: lines{"forces-replacement aws_ssm_activation.a: its ignore_changes is not narrowed"},
		},
	})
}
