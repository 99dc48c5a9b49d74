package splice

import (
	"slices"
	"strings"

	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// closing reports whether an argument or block of this name belongs at the end of a block.
func closing(name string) bool {
	return slices.Contains([]string{"lifecycle", "depends_on", "provisioner", "connection", "timeouts"}, name)
}

// opening reports whether an argument of this name is usually set apart at the top of a block.
func opening(name string) bool {
	return slices.Contains([]string{"source", "version", "count", "for_each", "provider", "providers"}, name)
}

// AddArgument adds name = value to b, after its other arguments and before lifecycle and depends_on.
func AddArgument(b *syntax.Block, name, value string) []Patch {
	t := text{b.File}
	last, attr := lastItem(b, closing)

	// It joins the last argument if that leaves their alignment as it is. Otherwise a blank line sets it apart.
	gap := " "
	joins := false
	bothSingleLines := attr != nil && t.sameLine(attr.Start, attr.End) && !strings.Contains(value, "\n")
	if bothSingleLines && t.oneLine(b) {
		joins = !opening(attr.Name)
	} else if bothSingleLines {
		width := t.skipBlanks(attr.Start+len(attr.Name)) - attr.Start
		_, next, _ := itemAround(&b.Body, attr.Start)
		crowded := next.Start >= 0 && !t.apart(attr.End, next.Start)
		keepsAlignment := width > len(name) && !opening(attr.Name)
		joins = crowded || b.Type == "lifecycle" || (keepsAlignment && t.compact(b))
		if joins {
			gap = strings.Repeat(" ", max(1, width-len(name)))
		}
	}
	return t.add(b, last, name+gap+"= "+value, !joins, false)
}

// AddBlock adds a nested block, whose lines nest by two spaces, in the same place as AddArgument.
func AddBlock(b *syntax.Block, lines string) []Patch {
	last, _ := lastItem(b, closing)
	return text{b.File}.add(b, last, lines, true, true)
}

// AddBlockAfter adds a nested block after another.
func AddBlockAfter(sibling *syntax.Block, lines string) []Patch {
	return text{sibling.File}.add(sibling.Parent, sibling.Span, lines, true, true)
}

// AddLastBlock adds a nested block after all of b's content.
func AddLastBlock(b *syntax.Block, lines string) []Patch {
	last, _ := lastItem(b, func(string) bool { return false })
	return text{b.File}.add(b, last, lines, true, true)
}

// lastItem returns the last argument or block of b whose name is not skipped. It starts at -1 if there is none.
func lastItem(b *syntax.Block, skip func(name string) bool) (last syntax.Span, attr *syntax.Attr) {
	last.Start = -1
	for _, a := range b.Attrs {
		if !skip(a.Name) {
			last = a.Span
			attr = a
		}
	}
	for _, nested := range b.Blocks {
		if !skip(nested.Type) && nested.Start > last.Start {
			last = nested.Span
			attr = nil
		}
	}
	return last, attr
}

// compact reports whether b's ordinary arguments stand together, with no blank line among them.
func (t text) compact(b *syntax.Block) bool {
	for i := 1; i < len(b.Attrs); i++ {
		a := b.Attrs[i-1]
		next := b.Attrs[i]
		if !opening(a.Name) && !closing(next.Name) && t.apart(a.End, next.Start) {
			return false
		}
	}
	return true
}

// add puts lines after the item last of b, or first in b if there is no such item.
func (t text) add(b *syntax.Block, last syntax.Span, lines string, apart, paragraph bool) []Patch {
	_, first, _ := itemAround(&b.Body, b.Open)
	indent := t.indent(b.Start) + t.step()
	var edits []Patch
	at := t.lineEnd(max(last.End, b.Open))
	switch {
	case t.oneLine(b):
		edits = t.unfold(b, first, indent)
		at = t.backOverBlanks(b.End - 1)
		if last.Start < 0 && first.Start >= 0 {
			at = t.backOverBlanks(first.Start)
		}
	case first.Start >= 0:
		indent = t.indent(first.Start)
	}

	// Put a blank line between it and the item before it, or the one after it if it comes first.
	if apart && last.Start >= 0 {
		lines = "\n" + lines
	}
	if last.Start < 0 && first.Start >= 0 && (t.oneLine(b) || !t.apart(b.Open, first.Start)) {
		lines += "\n"
	}
	insertion := t.insert(at, t.indented(indent, lines))
	insertion.Paragraph = paragraph
	return append(edits, insertion)
}

// unfold puts the content and the closing brace of a one-line block on lines of their own.
func (t text) unfold(b *syntax.Block, first syntax.Span, indent string) []Patch {
	var edits []Patch
	content := t.backOverBlanks(b.End - 1)
	end := b.End
	firstLineEnd := content
	if first.Start >= 0 {
		firstLineEnd = t.backOverBlanks(first.Start)
		edits = append(edits, t.replace(firstLineEnd, first.Start, "\n"+indent))
	}
	// A comment stays on the first line, where tagfix and linters look for an exemption.
	if !t.endsLine(b.End) && t.sameLine(b.Open, b.End) {
		end = t.lineEnd(b.End)
		edits = append(edits, t.insert(firstLineEnd, " "+string(t.Src[t.skipBlanks(b.End):end])))
	}
	return append(edits, t.replace(content, end, "\n"+t.indent(b.Start)+"}"))
}

// Remove takes an argument or block out of the block parent. Comments in it stay.
func Remove(parent *syntax.Block, item syntax.Span) []Patch {
	t := text{parent.File}
	if t.oneLine(parent) && !t.hasComment(parent.Open, parent.End) {
		return []Patch{t.replace(parent.Open+1, parent.End-1, "")}
	}
	return t.remove(item)
}

// RemoveBlock takes a block out of its parent, or out of its file. Comments in it stay.
func RemoveBlock(b *syntax.Block) []Patch {
	if b.Parent != nil {
		return Remove(b.Parent, b.Span)
	}
	return text{b.File}.remove(b.Span)
}

// remove deletes a span, with the line if it has that to itself. Comments in it are kept, each on a line.
func (t text) remove(span syntax.Span) []Patch {
	var edits []Patch
	kept := t.comments(span)
	end := t.skipBlanks(span.End)
	if kept != "" {
		if last, found := strings.CutSuffix(kept, "\n"+t.indent(span.Start)); t.endsLine(end) && found {
			kept = last
		} else if t.endsLine(end) {
			kept = strings.TrimSuffix(kept, " ")
		}
		edits = append(edits, t.insert(span.Start, kept))
	}

	// An item that had its line to itself takes the line along.
	deletion := t.replace(span.Start, end, "")
	switch {
	case kept != "" || !t.endsLine(end):
	case t.startsLine(span.Start):
		deletion.Span = syntax.Span{Start: t.lineStart(span.Start), End: t.nextLine(end)}
	default:
		deletion.Start = t.backOverBlanks(span.Start)
	}
	return append(edits, deletion)
}

// ReplaceBlocks puts a block in the place of the last of some nested blocks, and removes the others.
func ReplaceBlocks(blocks []*syntax.Block, lines string) []Patch {
	last := blocks[len(blocks)-1]
	t := text{last.File}
	indent := t.indent(last.Start)
	edits := []Patch{t.replace(last.Start, last.End, t.comments(last.Span)+strings.TrimPrefix(t.indented(indent, lines), "\n"+indent))}
	for _, b := range blocks[:len(blocks)-1] {
		edits = append(edits, Remove(b.Parent, b.Span)...)
	}
	return edits
}
