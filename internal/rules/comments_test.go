package rules

import (
	"testing"
	"time"
)

func TestComments(t *testing.T) {
	expect(t, comments, &options{Now: time.Date(2030, 1, 2, 0, 0, 0, 0, time.UTC)}, []example{
		{in: "# tagfix:ignore missing-tags until=2030-01-02 -- a reason\n" + queue()},
		{in: "# tflint-ignore: aws_resource_missing_tags\n" + queue()},
		{in: "# tagfix:ignore missing-tag\n" + queue(), want: lines{`main.tf:1: "missing-tag" is neither a rule nor until=YYYY-MM-DD`}},
		{in: "# tagfix:ignore until=2030-01-01\n" + queue(), want: lines{"main.tf:1: this exemption ended on 2030-01-01"}},
	})
}
