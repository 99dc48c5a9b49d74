package splice

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tagfix/tagfix/internal/project"
	"github.com/tagfix/tagfix/internal/syntax"
)

// A Pair is a tag, as plain text.
type Pair struct{ Key, Value string }

// An Item is one key of an object literal.
type Item struct {
	Object *hclsyntax.ObjectConsExpr
	Index  int
}

// A Setting is a new value for an item.
type Setting struct {
	Item
	Value string
}

// A MapChange is all that is to be done to an argument that holds a map.
type MapChange struct {
	Merge    string // an expression to merge in
	MergeWin bool   // its values win
	Add      []Pair // they lose to keys that are there, but not in sight
	Remove   []Item
	Set      []Setting
	Optional bool // the argument may go once it is empty
}

// ChangeMap edits an argument that holds a map.
func ChangeMap(a *syntax.Attr, c MapChange) []Edit {
	t := text{a.File}
	var edits []Edit
	removed := map[*hclsyntax.ObjectConsExpr][]int{}
	for _, item := range c.Remove {
		if !slices.Contains(removed[item.Object], item.Index) {
			removed[item.Object] = append(removed[item.Object], item.Index)
		}
	}
	emptied := func(e hclsyntax.Expression) bool {
		object, ok := e.(*hclsyntax.ObjectConsExpr)
		return ok && len(removed[object]) > 0 && len(removed[object]) == len(object.Items) && !t.hasComment(spanOf(e).Start, spanOf(e).End)
	}
	e := project.Bare(a.Expr())
	_, isCall := e.(*hclsyntax.FunctionCallExpr)
	if !isCall && project.IsEmpty(e) && !t.hasComment(a.Value.Start, a.Value.End) || emptied(a.Expr()) {
		return t.replaceEmpty(a, c)
	}
	merge := mergeCall(e)
	if merge != nil && c.Merge == "" && len(c.Add) == 0 && !merge.ExpandFinal {
		edits = t.dropArguments(a, merge, emptied)
	}
	for _, item := range c.Remove {
		if indexes := removed[item.Object]; indexes != nil && !covered(edits, spanOf(item.Object)) {
			edits = append(edits, objectList(a.File, item.Object).remove(indexes)...)
			delete(removed, item.Object)
		}
	}
	for _, item := range c.Set {
		span := spanOf(item.Object.Items[item.Index].ValueExpr)
		edits = append(edits, t.replace(span.Start, span.End, Quote(item.Value)))
	}
	first := ""
	if len(c.Add) > 0 {
		if object := leadingObject(e); object != nil && !slices.ContainsFunc(c.Remove, func(i Item) bool { return i.Object == object }) {
			edits = append(edits, t.addPairs(object, c.Add)...)
		} else if object != nil {
			edits = append(edits, t.prependPairs(object, c.Add))
		} else {
			first = InlineObject(c.Add)
		}
	}
	last := ""
	if c.MergeWin {
		last = c.Merge
	} else if c.Merge != "" {
		first = strings.TrimSuffix(c.Merge+", "+first, ", ")
	}
	return append(edits, t.mergeIn(a, merge, first, last)...)
}

func covered(edits []Edit, span syntax.Span) bool {
	return slices.ContainsFunc(edits, func(e Edit) bool { return e.Start <= span.Start && span.End <= e.End })
}

func (t text) replaceEmpty(a *syntax.Attr, c MapChange) []Edit {
	value := "{}"
	switch {
	case c.Merge != "":
		value = c.Merge
	case len(c.Add) > 0 && a.Parent != nil && t.oneLine(a.Parent):
		value = InlineObject(c.Add)
	case len(c.Add) > 0:
		value = strings.TrimPrefix(t.indented(t.indent(a.Start), Object(c.Add)), "\n"+t.indent(a.Start))
	case c.Optional:
		return Remove(a.Parent, a.Span)
	}
	return []Edit{t.replace(a.Value.Start, a.Value.End, value)}
}

func mergeCall(e hclsyntax.Expression) *hclsyntax.FunctionCallExpr {
	if call, ok := e.(*hclsyntax.FunctionCallExpr); ok && call.Name == "merge" {
		return call
	}
	return nil
}

// dropArguments takes emptied literals out of a merge, and the merge away if one argument is left.
func (t text) dropArguments(a *syntax.Attr, merge *hclsyntax.FunctionCallExpr, emptied func(hclsyntax.Expression) bool) []Edit {
	var gone, kept []int
	for i, arg := range merge.Args {
		if emptied(arg) {
			gone = append(gone, i)
		} else {
			kept = append(kept, i)
		}
	}
	if len(gone) == 0 || len(kept) == 0 {
		return nil
	}
	only := spanOf(merge.Args[kept[0]])
	if len(kept) == 1 && t.sameLine(only.Start, only.End) && !t.hasComment(a.Value.Start, a.Value.End) {
		return []Edit{t.replace(a.Value.Start, only.Start, ""), t.replace(only.End, a.Value.End, "")}
	}
	return callList(a.File, merge).remove(gone)
}

// leadingObject returns the literal whose keys lose to all others in e, if there is one.
func leadingObject(e hclsyntax.Expression) *hclsyntax.ObjectConsExpr {
	if merge := mergeCall(e); merge != nil && len(merge.Args) > 0 && (len(merge.Args) > 1 || !merge.ExpandFinal) {
		e = project.Bare(merge.Args[0])
	}
	object, _ := e.(*hclsyntax.ObjectConsExpr)
	return object
}

func (t text) mergeIn(a *syntax.Attr, merge *hclsyntax.FunctionCallExpr, first, last string) []Edit {
	var edits []Edit
	switch {
	case first == "" && last == "":
	case merge == nil || len(merge.Args) == 0 || last != "" && merge.ExpandFinal:
		before, after := "merge(", ")"
		if first != "" {
			before += first + ", "
		}
		if last != "" {
			after = ", " + last + after
		}
		edits = append(edits, t.insert(a.Value.Start, before), t.insert(a.Value.End, after))
	default:
		if first != "" {
			edits = append(edits, callList(a.File, merge).prepend(first))
		}
		if last != "" {
			edits = append(edits, callList(a.File, merge).append([]string{last})...)
		}
	}
	return edits
}

func (t text) addPairs(object *hclsyntax.ObjectConsExpr, pairs []Pair) []Edit {
	quoted := len(object.Items) > 0 && !slices.ContainsFunc(object.Items, func(item hclsyntax.ObjectConsItem) bool {
		key, _ := project.String(item.KeyExpr)
		return t.Src[spanOf(item.KeyExpr).Start] != '"' || quoteKey(key) != key && len(object.Items) == 1
	})
	return objectList(t.File, object).append(items(pairs, quoted))
}

func (t text) prependPairs(object *hclsyntax.ObjectConsExpr, pairs []Pair) Edit {
	l := objectList(t.File, object)
	if l.sameLine(l.open, l.items[0].Start) {
		return t.insert(l.open+1, " "+strings.Join(items(pairs, false), ", ")+",")
	}
	return t.insert(t.lineEnd(l.open), t.indented(t.indent(l.items[0].Start), strings.Join(items(pairs, false), "\n")))
}

func items(pairs []Pair, quoted bool) []string {
	list := make([]string, len(pairs))
	for i, p := range pairs {
		key := quoteKey(p.Key)
		if quoted {
			key = Quote(p.Key)
		}
		list[i] = key + " = " + Quote(p.Value)
	}
	return list
}

// InlineObject returns pairs as an object literal on one line.
func InlineObject(pairs []Pair) string { return "{ " + strings.Join(items(pairs, false), ", ") + " }" }

// Object returns pairs as an object literal, one to a line.
func Object(pairs []Pair) string {
	if len(pairs) == 0 {
		return "{}"
	}
	width := 0
	for _, p := range pairs {
		width = max(width, utf8.RuneCountInString(quoteKey(p.Key)))
	}
	lines := "{\n"
	for _, p := range pairs {
		lines += fmt.Sprintf("  %-*s = %s\n", width, quoteKey(p.Key), Quote(p.Value))
	}
	return lines + "}"
}

// Surround puts text before and after an argument's value.
func Surround(a *syntax.Attr, before, after string) []Edit {
	t := text{a.File}
	return []Edit{t.insert(a.Value.Start, before), t.insert(a.Value.End, after)}
}

// SetValue replaces an argument's value.
func SetValue(a *syntax.Attr, value string) []Edit {
	return []Edit{text{a.File}.replace(a.Value.Start, a.Value.End, value)}
}
