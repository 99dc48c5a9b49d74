package rules

import (
	"cmp"
	"slices"

	"github.com/tagfix/tagfix/internal/fix/edit"
	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/tags/diag"
)

// narrow has a blanket entry make way for the policy's keys, and for those that the cloud stamps on this type.
// It reports under ignored-tags.
// With --narrow --ignore-key Creator:
//
//	ignore_changes = [tags]    =>    ignore_changes = [tags["Creator"]]
func (l *listEdit) narrow() {
	stamped, _ := l.target.Stamped()
	l.adding = l.list.Lacking(ordered.Distinct(slices.Concat(l.keys, stamped)))
	var entries []string
	for _, key := range l.adding {
		entries = append(entries, edit.IgnoreEntry(l.target, key))
		if n, dotted := l.list.Dotted[key]; dotted {
			l.change.Remove = append(l.change.Remove, n)
		}
	}
	blanket := l.blankets()
	if len(entries) > 0 {
		l.change.Replace[blanket[0]] = entries
		blanket = blanket[1:]
	}
	l.change.Remove = append(l.change.Remove, blanket...)
	l.list.Blanket = nil
	if l.pass.Table.File(l.target.File()).Selected {
		l.pass.Plan.Notice("--narrow: the next apply removes every tag that was set outside Terraform, other than the policy's keys; read the plan first")
	}
	l.because(IgnoredTags, "it ignores all changes to its %s, not just to the keys that policy manages", l.target.Family)
}

// blankets returns the entries to narrow. That of namespaced keys stays unless policy names some.
func (l *listEdit) blankets() []int {
	if slices.ContainsFunc(l.keys, l.target.Kind.Namespaces) {
		return slices.Concat(l.list.Blanket, l.list.NamespacedBlanket)
	}
	return l.list.Blanket
}

// mayNarrow warns where narrowing was asked for and is not safe.
func (l *listEdit) mayNarrow() bool {
	t := l.target
	if !l.pass.Settings.Narrow || len(l.blankets()) == 0 || l.list.All || !t.Wants(IgnoredTags) {
		return false
	}
	if !slices.ContainsFunc(l.pass.Settings.IgnoreKeys, t.Manages) {
		return false
	}
	var b *diag.Blocker
	for _, row := range t.Rows() {
		b = cmp.Or(b, row.Replacement())
	}
	_, stamped := t.Stamped()
	if prefixes := slices.Concat(l.prefixes, stamped); b == nil && len(prefixes) > 0 {
		b = diag.HeldBack.Blocks("nothing else ignores the keys that start with %s", diag.QuoteAll(prefixes))
	}
	if b != nil {
		l.pass.Plan.Warn(diag.At(t.Decl).Affecting(t.Addresses()...).
			Says(b.Rule, "its ignore_changes is not narrowed, since that may change its %s: %s", t.Family, b))
	}
	return b == nil
}
