package rules

import (
	"cmp"

	"github.com/tagfix/tagfix/internal/fix/edit"
	"github.com/tagfix/tagfix/internal/fix/guard"
	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/tags/diag"
	"github.com/tagfix/tagfix/internal/tags/table"
)

// forbiddenKey removes a key wherever it is written as a tag, with whatever that leaves empty. With --remove-key 'yor_*':
//
//	tags = merge(local.tags, { yor_trace = "1" })    =>    tags = local.tags
var forbiddenKey = &Check{
	Requires: []*Check{findTags},
	Propose: func(p *Pass) {
		stays := func(tag *writtenTag) bool {
			return !tag.operations.Removes(tag.Key) || !p.wants(tag, diag.ForbiddenKey)
		}
		for _, group := range together(ordered.Without(p.written, stays)) {
			var attempts []attempt
			for _, tag := range group {
				d := tag.at(tag.Place).Says(diag.ForbiddenKey, "the key %q is no longer wanted", tag.Key)
				fix, b := edit.RemoveTag(tag.Tag)
				if fix.Attr != nil {
					fix = p.removing(tag.Place.Module, fix.Attr, fix.Change)
				}
				noneJudged := func(table.Use) bool { return false }
				attempts = append(attempts, attempt{d, fix, cmp.Or(p.operationBlocker(tag, d, guard.Keys{Removed: []string{tag.Key}}, noneJudged), b)})
			}
			if p.proposeAll(attempts) == nil {
				continue
			}
			for _, tag := range group {
				tag.removed = true
			}
		}
	},
}
