package analyze

import (
	"bytes"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/project"
	"github.com/tagfix/tagfix/internal/splice"
	"github.com/tagfix/tagfix/internal/syntax"
)

// An ignoreList is what a resource's ignore_changes says of its tags.
type ignoreList struct {
	attr    *syntax.Attr
	tuple   *hclsyntax.TupleConsExpr // nil if there is no list
	all     bool
	wider   bool           // it names the block that holds the tags
	blanket []int          // the entries that name the whole map
	keys    map[string]int // the entries that name one key
	dotted  map[string]int // the entries such as tags.Key, which ignore nothing
	dead    []int          // the entries for keys that AWS reserves
}

func (l ignoreList) coversAll() bool { return l.all || l.wider || len(l.blanket) > 0 }

func (l ignoreList) lacking(keys []string) []string {
	return slices.DeleteFunc(slices.Clone(keys), func(key string) bool { _, has := l.keys[key]; return has })
}

func readIgnoreList(t *target) ignoreList {
	l := ignoreList{attr: t.Lifecycle("ignore_changes")}
	if l.attr == nil {
		return l
	}
	l.keys, l.dotted = map[string]int{}, map[string]int{}
	l.all = hcl.ExprAsKeyword(l.attr.Expr()) == "all"
	if l.tuple, _ = l.attr.Expr().(*hclsyntax.TupleConsExpr); l.tuple == nil {
		return l
	}
	for i, e := range l.tuple.Exprs {
		if text, isQuoted := project.String(e); isQuoted {
			if l.all = l.all || text == "*"; text == "*" {
				continue
			}
			var err error
			if e, err = syntax.ParseExpr(text); err != nil {
				l.readLegacyKey(t, i, text)
				continue
			}
		}
		if named, ok := e.(*hclsyntax.ScopeTraversalExpr); ok {
			l.read(t, i, named.Traversal)
		}
	}
	return l
}

// readLegacyKey reads an entry such as "tags.aws:cloudformation:stack-id", which is no expression.
func (l *ignoreList) readLegacyKey(t *target, i int, text string) {
	if key, found := strings.CutPrefix(text, t.argument()+"."); found && reserved(key) {
		l.dead = append(l.dead, i)
	} else if found {
		l.dotted[key] = i
	}
}

func (l *ignoreList) read(t *target, i int, traversal hcl.Traversal) {
	var names []string
	for _, step := range traversal {
		if name, ok := project.StepName(step); ok {
			names = append(names, name)
		}
	}
	path := t.kind.Path
	last := names[len(names)-1]
	_, indexed := traversal[len(traversal)-1].(hcl.TraverseIndex)
	switch {
	case len(names) == 2 && (names[0] == "tags" || names[0] == "tags_all") && reserved(last) && t.kind.Cloud == catalog.AWS:
		l.dead = append(l.dead, i)
	case slices.Equal(names, path):
		l.blanket = append(l.blanket, i)
	case len(names) < len(path) && slices.Equal(names, path[:len(names)]):
		l.wider = true
	case !slices.Equal(names[:len(names)-1], path):
	case indexed:
		l.keys[last] = i
	default:
		l.dotted[last] = i
	}
}

// ignoreEntry returns the ignore_changes entry for one of a target's keys, or for all if key is empty.
func ignoreEntry(t *target, key string) string {
	entry := strings.Join(t.kind.Path, "[0].")
	if key != "" {
		entry += "[" + splice.Quote(key) + "]"
	}
	return entry
}

// edits words a change to the list, making the argument or the lifecycle block if there is none.
func (l ignoreList) edits(t *target, change splice.ListChange, oneLine bool) []splice.Edit {
	if l.tuple != nil && len(change.Remove) == len(l.tuple.Exprs) && len(change.Add) == 0 && len(t.Blocks) == 1 {
		if lifecycle := l.attr.Parent; len(lifecycle.Attrs)+len(lifecycle.Blocks) == 1 {
			return splice.Remove(lifecycle.Parent, lifecycle.Span)
		}
		return splice.Remove(l.attr.Parent, l.attr.Span)
	}
	if l.tuple != nil {
		return splice.ChangeList(l.attr.File, l.tuple, change)
	}
	list := "[" + strings.Join(change.Add, ", ") + "]"
	long := len(list) > 80
	if long {
		list = "[\n  " + strings.Join(change.Add, ",\n  ") + ",\n]"
	}
	switch lifecycles := t.Base().Nested("lifecycle"); {
	case len(lifecycles) > 0:
		return splice.AddArgument(lifecycles[0], "ignore_changes", list)
	case oneLine && !long:
		return splice.AddLastBlock(t.Base(), "lifecycle { ignore_changes = "+list+" }")
	}
	return splice.AddLastBlock(t.Base(), "lifecycle {\n  ignore_changes = "+strings.ReplaceAll(list, "\n", "\n  ")+"\n}")
}

// oneLineHabit counts the lifecycle blocks that stand on one line, less those that do not.
func oneLineHabit(modules ...*project.Module) int {
	habit := 0
	for _, m := range modules {
		for _, r := range m.Resources {
			for _, b := range r.Base().Nested("lifecycle") {
				switch {
				case b.File.JSON:
				case bytes.Contains(b.File.Src[b.Start:b.End], []byte("\n")):
					habit--
				default:
					habit++
				}
			}
		}
	}
	return habit
}
