package edit

import (
	"bytes"
	"cmp"
	"strings"

	"github.com/tagfix/tagfix/internal/model"
	"github.com/tagfix/tagfix/internal/project"
	"github.com/tagfix/tagfix/internal/splice"
	"github.com/tagfix/tagfix/internal/syntax"
)

// Remove returns the fix that takes a key out of its literal.
func Remove(k model.LiteralKey) Fix {
	a, d := k.Place.Attr, k.Place.Module.Owner(k.Place.Attr)
	// A resource's own argument may go once it is empty, unless that would uncover one that it overrides.
	ownArgument := d != nil && d.Resource != nil && a.Parent.Parent == nil && a.Name != "for_each"
	return Fix{Attr: a, Change: splice.MapChange{Remove: []splice.Item{k.Item()}, Optional: ownArgument && len(d.Blocks) == 1}}
}

// IgnoreEntry returns the ignore_changes entry for one of a target's keys, or for all if key is empty.
func IgnoreEntry(t *model.Target, key string) string {
	entry := strings.Join(t.Kind.Path, "[0].")
	if key != "" {
		entry += "[" + splice.Quote(key) + "]"
	}
	return entry
}

// ChangeIgnoreList words a change to ignore_changes. It makes the argument and its block, or removes them, as needed.
func ChangeIgnoreList(t *model.Target, l model.IgnoreList, change splice.ListChange, oneLine bool) []splice.Edit {
	if l.Tuple == nil {
		return addIgnoreList(t.Base(), change.Add, oneLine)
	}
	emptied := len(change.Remove) == len(l.Tuple.Exprs) && len(change.Add) == 0
	switch lifecycle, overridden := l.Attr.Parent, len(t.Blocks) > 1; {
	case !emptied || overridden:
		return splice.ChangeList(l.Attr.File, l.Tuple, change)
	case len(lifecycle.Attrs)+len(lifecycle.Blocks) == 1:
		return splice.Remove(lifecycle.Parent, lifecycle.Span)
	}
	return splice.Remove(l.Attr.Parent, l.Attr.Span)
}

func addIgnoreList(b *syntax.Block, entries []string, oneLine bool) []splice.Edit {
	const longestInline = 80
	list := "[" + strings.Join(entries, ", ") + "]"
	if len(list) > longestInline {
		list, oneLine = "[\n  "+strings.Join(entries, ",\n  ")+",\n]", false
	}
	switch lifecycles := b.Nested("lifecycle"); {
	case len(lifecycles) > 0:
		return splice.AddArgument(lifecycles[0], "ignore_changes", list)
	case oneLine:
		return splice.AddLastBlock(b, "lifecycle { ignore_changes = "+list+" }")
	}
	return splice.AddLastBlock(b, "lifecycle {\n  ignore_changes = "+strings.ReplaceAll(list, "\n", "\n  ")+"\n}")
}

// OneLineLifecycles reports for each module whether a new lifecycle block should stand on one line:
// as most of its own do, or else most in the group.
func OneLineLifecycles(modules []*project.Module) func(*project.Module) bool {
	lead, total := map[*project.Module]int{}, 0
	for _, m := range modules {
		for _, r := range m.Resources {
			for _, b := range r.Base().Nested("lifecycle") {
				switch {
				case b.File.JSON:
				case bytes.Contains(b.File.Src[b.Start:b.End], []byte("\n")):
					lead[m]--
				default:
					lead[m]++
				}
			}
		}
		total += lead[m]
	}
	return func(m *project.Module) bool { return cmp.Or(lead[m], total) > 0 }
}
