package rules

import (
	"slices"

	"github.com/tagfix/tagfix/internal/formats/require"
	"github.com/tagfix/tagfix/internal/shell"
	"github.com/tagfix/tagfix/internal/terraform/eval"
)

// misspeltKey reports an optional key in the wrong letter case, which no missing-key would bring to light. It reports under invalid-key.
// With a tag policy for CostCenter:
//
//	resource "aws_sqs_queue" "jobs" {
//	  tags = { costcenter = "100" }
//	}
var misspeltKey = &Check{
	Name:     "misspelt key",
	Requires: []*Check{missingTags, tagValues, renamedKey, forbiddenKey}, // their edits may bring the key, or put it right
	Run: func(p *Pass) {
		for _, rule := range p.Settings.Require {
			if !rule.Optional {
				continue
			}
			for q := range p.requirements(rule) {
				for _, e := range p.misspellings(q) {
					p.refuse(q.Instance, e, q.Cause(e.At).Says(InvalidKey, "the key %q must be spelled %q; use --rename-key %s",
						e.Key, rule.Key, shell.Word(e.Key+"="+rule.Key)))
				}
			}
		}
	},
}

func (p *Pass) misspellings(q requirement) (wrong []eval.Entry) {
	tags := p.planned(q)
	if tags.Sensitive || !q.Wants(InvalidKey) {
		return nil
	}
	for _, e := range tags.Entries {
		if !e.Maybe && q.rule.Misspelt(q.Kind, e.Key) {
			wrong = append(wrong, e)
		}
	}
	return wrong
}

// reportsSpelling reports whether misspeltKey says why a required key is missing.
func (p *Pass) reportsSpelling(q requirement) bool {
	optional := func(r require.Rule) bool { return r.Optional && r.Key == q.rule.Key && heldTo(q.Instance, r) }
	return p.Settings.Enabled(InvalidKey) && slices.ContainsFunc(p.Settings.Require, optional) && len(p.misspellings(q)) > 0
}
