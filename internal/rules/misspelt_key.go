package rules

import (
	"slices"

	"github.com/tagfix/tagfix/internal/formats/require"
	"github.com/tagfix/tagfix/internal/shell"
	"github.com/tagfix/tagfix/internal/tags/settings"
	"github.com/tagfix/tagfix/internal/terraform/eval"
)

// misspeltKey reports an optional key in the wrong letter case, which no missing-key would bring to light. It reports under invalid-key.
// With a tag policy for CostCenter:
//
//	resource "aws_sqs_queue" "jobs" {
//	  tags = { costcenter = "100" }
//	}
var misspeltKey = &Check{
	Report: func(r *Review) {
		for _, rule := range r.After.Required() {
			if !rule.Optional {
				continue
			}
			for q := range requirements(r.After.EnvironmentRows(), rule) {
				for _, e := range misspellings(q) {
					d := q.row.Blame(e.At).Says(InvalidKey, "the key %q must be spelled %q; use --rename-key %s",
						e.Key, rule.Key, shell.Word(e.Key+"="+rule.Key))
					r.Report(q.row, onTag(d, q.row, e))
				}
			}
		}
	},
}

func misspellings(q requirement) (wrong []eval.Entry) {
	tags := q.set.Final
	if tags.Sensitive || !q.row.Wants(InvalidKey) {
		return nil
	}
	for _, e := range tags.Entries {
		if !e.Maybe && q.rule.Misspelt(q.row.Kind, e.Key) {
			wrong = append(wrong, e)
		}
	}
	return wrong
}

// reportsSpelling reports whether misspeltKey says why a required key is missing.
func reportsSpelling(s *settings.Settings, q requirement) bool {
	optional := func(r require.Rule) bool { return r.Optional && r.Key == q.rule.Key && heldTo(q.row, r) }
	return slices.ContainsFunc(s.Require, optional) && len(misspellings(q)) > 0
}
