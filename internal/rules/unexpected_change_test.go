package rules

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tagfix/tagfix/internal/formats/require"
)

func TestVerifyPlan(t *testing.T) {
	const retagged, renamed = `"name": "a", "tags": {"A": "a"}`, `"name": "b", "tags": {}`
	owner := []require.Rule{{Key: "Owner"}}
	for _, tt := range []struct {
		s       *options
		after   string
		tagOnly int
		want    lines
	}{
		{&options{}, retagged, 1, nil},
		{&options{Require: owner}, retagged, 1, lines{"missing-key aws_sqs_queue.a: "}},
		{&options{Require: owner, Disable: lines{"missing-key"}}, retagged, 1, nil},
		{&options{Require: owner, Skip: lines{"aws_[s]qs_queue"}}, retagged, 1, nil},
		{&options{Disable: lines{"unexpected-change"}}, renamed, 0, lines{"unexpected-change aws_sqs_queue.a: "}},
	} {
		file := filepath.Join(t.TempDir(), "plan.json")
		plan := `{"format_version": "1.2", "resource_changes": [{"address": "aws_sqs_queue.a", "mode": "managed", "type": "aws_sqs_queue",
			"change": {"actions": ["update"], "before": {"name": "a", "tags": {}}, "after": {` + tt.after + `}}}]}`
		if err := os.WriteFile(file, []byte(plan), 0o600); err != nil {
			t.Fatal(err)
		}
		verdict, err := VerifyPlan(tt.s, file)
		tagOnly := verdict.TagOnly
		found := verdict.Found
		var got lines
		for _, d := range found {
			got = append(got, d.Rule.Name+" "+d.Address+": "+d.Message)
		}
		if err != nil || tagOnly != tt.tagOnly || !slices.EqualFunc(got, tt.want, strings.HasPrefix) {
			t.Errorf("%s: got %d, %q and %v, want %d and %q", tt.after, tagOnly, got, err, tt.tagOnly, tt.want)
		}
	}
}
