package splice

import (
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// A list is the items between two brackets: of a tuple, an object or a call.
type list struct {
	text
	open, close int
	items       []syntax.Span
	object      bool // a line end is enough between items
}

func tupleList(f *syntax.File, e *hclsyntax.TupleConsExpr) list {
	return list{text: text{f}, open: e.OpenRange.Start.Byte, close: e.SrcRange.End.Byte - 1, items: ordered.Map(e.Exprs, syntax.SpanOf)}
}

func callList(f *syntax.File, e *hclsyntax.FunctionCallExpr) list {
	return list{text: text{f}, open: e.OpenParenRange.Start.Byte, close: e.CloseParenRange.Start.Byte, items: ordered.Map(e.Args, syntax.SpanOf)}
}

func objectList(f *syntax.File, e *hclsyntax.ObjectConsExpr) list {
	l := list{text: text{f}, open: e.OpenRange.Start.Byte, close: e.SrcRange.End.Byte - 1, object: true}
	for _, item := range e.Items {
		l.items = append(l.items, syntax.Span{Start: syntax.SpanOf(item.KeyExpr).Start, End: syntax.SpanOf(item.ValueExpr).End})
	}
	return l
}

// afterComma returns the end of the i-th item with its comma, and whether it has one.
func (l list) afterComma(i int) (int, bool) {
	if at := l.skipTrivia(l.items[i].End, " \t\r\n"); l.Src[at] == ',' {
		return at + 1, true
	}
	return l.items[i].End, false
}

// prepend adds a first item: on a line of its own if the present first one is.
func (l list) prepend(item string) Patch {
	switch {
	case len(l.items) == 0:
		return l.insert(l.open+1, item)
	case l.sameLine(l.open, l.items[0].Start):
		return l.insert(l.items[0].Start, item+", ")
	}
	return l.insert(l.lineEnd(l.open), "\n"+l.indent(l.items[0].Start)+item+",")
}

// append adds items at the end: each on a line of its own if the last one is.
func (l list) append(items []string) []Patch {
	if len(items) == 0 {
		return nil
	}
	if len(l.items) == 0 {
		return []Patch{l.fill(items)}
	}
	last := l.items[len(l.items)-1]
	end, comma := l.afterComma(len(l.items) - 1)
	heredoc := l.endsInHeredoc(last)
	switch {
	case heredoc && comma && l.sameLine(end, l.close):
		return []Patch{l.insert(end, " "+strings.Join(items, ", "))}
	case l.sameLine(end, l.close), !l.startsLine(last.Start) && !heredoc && !l.object:
		return []Patch{l.insert(last.End, ", "+strings.Join(items, ", "))}
	}

	// The last item may need a comma first. The list ends with one only if it did so before.
	var edits []Patch
	added := ""
	newline := "\n" + l.indent(last.Start)
	separator := ","
	if !l.startsLine(last.Start) {
		newline += l.step()
	}
	if l.object && !comma {
		separator = ""
	} else if !comma && heredoc {
		added = newline + "," // nothing may follow the marker on its line
	} else if !comma {
		edits = append(edits, l.insert(last.End, ","))
	}
	added += newline + strings.Join(items, separator+newline)
	if comma {
		added += ","
	}
	return append(edits, l.insert(l.lineEnd(end), added))
}

// fill adds items to an empty list.
func (l list) fill(items []string) Patch {
	indent := l.indent(l.open)
	lines := l.indented(indent+l.step(), strings.Join(items, "\n"))
	switch {
	case !l.sameLine(l.open, l.close) && !l.object:
		return l.insert(l.lineEnd(l.open), l.indented(indent+l.step(), strings.Join(items, ",\n")+","))
	case !l.sameLine(l.open, l.close):
		return l.insert(l.lineEnd(l.open), lines)
	case !l.object:
		return l.replace(l.backOverBlanks(l.close), l.close, strings.Join(items, ", "))
	}
	return l.replace(l.backOverBlanks(l.close), l.close, lines+"\n"+indent)
}

// remove deletes the items at the given indexes, with their commas.
func (l list) remove(indexes []int) []Patch {
	if len(indexes) == 0 {
		return nil
	}
	if len(indexes) == len(l.items) && !l.hasComment(l.open, l.close) {
		return []Patch{l.replace(l.open+1, l.close, "")}
	}
	gone := make([]bool, len(l.items))
	for _, i := range indexes {
		gone[i] = true
	}
	var edits []Patch
	for first := 0; first < len(l.items); first++ {
		if !gone[first] {
			continue
		}
		// Neighbours on one line go as one span.
		last := first
		end, comma := l.afterComma(last)
		for last+1 < len(l.items) && gone[last+1] && l.sameLine(end, l.items[last+1].Start) {
			last++
			end, comma = l.afterComma(last)
		}

		// The last item on a line takes the comma before it along.
		span := syntax.Span{Start: l.items[first].Start, End: end}
		if first > 0 && !comma && l.sameLine(l.items[first-1].End, span.Start) && !l.hasComment(l.items[first-1].End, span.End) {
			edits = append(edits, l.replace(l.items[first-1].End, span.End, ""))
		} else {
			edits = append(edits, l.text.remove(span)...)
		}
		first = last
	}
	return edits
}

// A ListChange is all that is to be done to one tuple.
type ListChange struct {
	Remove  []int
	Replace map[int][]string
	Add     []string
}

// ChangeList edits a tuple in its own layout.
func ChangeList(f *syntax.File, tuple *hclsyntax.TupleConsExpr, change ListChange) []Patch {
	return tupleList(f, tuple).change(change)
}

func (l list) change(change ListChange) []Patch {
	remove := ordered.Set(change.Remove)
	add := change.Add
	var edits []Patch
	replace := func(i int, with []string) {
		separator := ", "
		if l.startsLine(l.items[i].Start) {
			separator = ",\n" + l.indent(l.items[i].Start)
		}
		edits = append(edits, l.replace(l.items[i].Start, l.items[i].End, l.comments(l.items[i])+strings.Join(with, separator)))
	}
	// New items take the place of one that goes, so that no comma is left without an item.
	if len(add) > 0 && len(remove) > 0 {
		replace(remove[len(remove)-1], add)
		remove = remove[:len(remove)-1]
		add = nil
	}
	for i := range l.items {
		if with := change.Replace[i]; with != nil {
			replace(i, with)
		}
	}
	if len(remove) > 0 {
		edits = append(edits, l.remove(remove)...)
	}
	return append(edits, l.append(add)...)
}
