package rules

import (
	"cmp"
	"slices"

	"github.com/tagfix/tagfix/internal/fix/edit"
	"github.com/tagfix/tagfix/internal/fix/guard"
	"github.com/tagfix/tagfix/internal/tags/diag"
	"github.com/tagfix/tagfix/internal/tags/table"
)

// forbiddenKey removes a key wherever it is written as a tag, with whatever that leaves empty. With --remove-key 'yor_*':
//
//	tags = merge(local.tags, { yor_trace = "1" })    =>    tags = local.tags
var forbiddenKey = &Check{
	Name:     "forbidden key",
	Rules:    []*diag.Rule{diag.ForbiddenKey},
	Requires: []*Check{findTags},
	Run: func(p *Pass) {
		stays := func(w *writtenTag) bool { return !w.operations.Removes(w.Key) || !p.wants(w, diag.ForbiddenKey) }
		for _, group := range together(slices.DeleteFunc(slices.Clone(p.written), stays)) {
			var attempts []attempt
			for _, w := range group {
				d := w.at(w.Place).Says(diag.ForbiddenKey, "the key %q is no longer wanted", w.Key)
				fix, b := edit.RemoveTag(w.WrittenTag)
				if fix.Attr != nil {
					fix = p.removing(w.Place.Module, fix.Attr, fix.Change)
				}
				noneJudged := func(table.Use) bool { return false }
				attempts = append(attempts, attempt{d, fix, cmp.Or(p.operationBlocker(w, d, guard.Keys{Removed: []string{w.Key}}, noneJudged), b)})
			}
			if p.proposeAll(attempts) == nil {
				continue
			}
			for _, w := range group {
				w.removed = true
				p.alters(w)
			}
		}
	},
}
