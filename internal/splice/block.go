package splice

import (
	"bytes"
	"slices"
	"strings"
	"unicode"

	"github.com/tagfix/tagfix/internal/syntax"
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
func AddArgument(b *syntax.Block, name, value string) []Edit {
	t := text{b.File}
	last, attr := lastItem(b, closing)
	gap, joins := " ", false
	if attr != nil && !t.oneLine(b) && t.sameLine(attr.Start, attr.End) && !strings.Contains(value, "\n") {
		width := bytes.IndexByte(b.File.Src[attr.Start:], '=')
		_, next, _ := itemAround(&b.Body, attr.Start)
		crowded := next.Start >= 0 && !t.apart(attr.End, next.Start)
		if joins = crowded || b.Type == "lifecycle" || width > len(name) && !opening(attr.Name) && t.compact(b); joins {
			gap = strings.Repeat(" ", max(1, width-len(name)))
		}
	}
	joins = joins || t.oneLine(b) && attr != nil && (b.Type == "lifecycle" || len(attr.Name) == len(name))
	return t.add(b, last, name+gap+"= "+value, !joins, false)
}

// AddBlock adds a nested block, whose lines nest by two spaces, in the same place as AddArgument.
func AddBlock(b *syntax.Block, lines string) []Edit {
	last, _ := lastItem(b, closing)
	return text{b.File}.add(b, last, lines, true, false)
}

// AddBlockAfter adds a nested block after another.
func AddBlockAfter(sibling *syntax.Block, lines string) []Edit {
	return text{sibling.File}.add(sibling.Parent, sibling.Span, lines, true, false)
}

// AddLastBlock adds a nested block after all of b's content.
func AddLastBlock(b *syntax.Block, lines string) []Edit {
	last, _ := lastItem(b, func(string) bool { return false })
	return text{b.File}.add(b, last, lines, true, true)
}

func lastItem(b *syntax.Block, skip func(name string) bool) (last syntax.Span, attr *syntax.Attr) {
	last.Start = -1
	for _, a := range b.Attrs {
		if !skip(a.Name) {
			last, attr = a.Span, a
		}
	}
	for _, nested := range b.Blocks {
		if !skip(nested.Type) && nested.Start > last.Start {
			last, attr = nested.Span, nil
		}
	}
	return last, attr
}

// compact reports whether b's ordinary arguments stand together, with no blank line among them.
func (t text) compact(b *syntax.Block) bool {
	for i := 1; i < len(b.Attrs); i++ {
		if a, next := b.Attrs[i-1], b.Attrs[i]; !opening(a.Name) && !closing(next.Name) && t.apart(a.End, next.Start) {
			return false
		}
	}
	return true
}

// add puts lines after the item last of b, or first in b if there is no such item.
func (t text) add(b *syntax.Block, last syntax.Span, lines string, apart, paragraph bool) []Edit {
	_, first, _ := itemAround(&b.Body, b.Open)
	indent := t.indent(b.Start) + t.step()
	var edits []Edit
	at := t.lineEnd(max(last.End, b.Open))
	switch {
	case t.oneLine(b):
		at = t.backOverBlanks(b.End - 1)
		edits = append(edits, t.replace(at, b.End, "\n"+t.indent(b.Start)+"}"))
		if first.Start >= 0 {
			edits = append(edits, t.replace(t.backOverBlanks(first.Start), first.Start+1, "\n"+indent+string(t.Src[first.Start:first.Start+1])))
			if last.Start < 0 {
				at = t.backOverBlanks(first.Start)
			}
		}
	case first.Start >= 0:
		indent = t.indent(first.Start)
	}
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

// AddVariable declares a variable in f: in order if f's variables are sorted, else after the last of them.
func AddVariable(f *syntax.File, name, lines string) Edit {
	t := text{f}
	declaration := t.indented("", lines)
	variables := slices.DeleteFunc(f.Nested("variable"), func(b *syntax.Block) bool { return len(b.Labels) != 1 })
	byName := func(a, b *syntax.Block) int { return strings.Compare(a.Labels[0], b.Labels[0]) }
	before := len(variables)
	if len(variables) > 3 && slices.IsSortedFunc(variables, byName) {
		before, _ = slices.BinarySearchFunc(variables, &syntax.Block{Labels: []string{name}}, byName)
	}
	var at int
	switch content := bytes.TrimRight(f.Src, " \t\r\n"); {
	case before == 0 && len(variables) > 0:
		at, declaration = t.aboveComments(variables[0].Start), declaration[1:]+"\n\n"
	case len(variables) > 0:
		at, declaration = t.lineEnd(variables[before-1].End), "\n"+declaration
	case len(bytes.TrimPrefix(content, []byte("\ufeff"))) == 0:
		at, declaration = len(f.Src), declaration[1:]+"\n"
	default:
		at, declaration = t.lineEnd(len(content)), "\n"+declaration
	}
	span := syntax.Span{Start: at, End: at}
	return Edit{File: f, Span: span, Text: declaration, Paragraph: true, Layout: span}
}

// aboveComments returns the start of the comment lines that stand directly above the line at an offset.
func (t text) aboveComments(at int) int {
	for at = t.lineStart(at); bytes.HasSuffix(t.Src[:at], []byte("\n")); {
		above := t.lineStart(at - 1)
		if _, isComment := t.commentAt(t.skipBlanks(above)); !isComment {
			break
		}
		at = above
	}
	return at
}

// CommentsAbove returns the comment lines that stand directly above b.
func CommentsAbove(b *syntax.Block) string {
	t := text{b.File}
	return string(t.Src[t.aboveComments(b.Start):t.lineStart(b.Start)])
}

// AddComment puts a one-line comment above b.
func AddComment(b *syntax.Block, comment string) Edit {
	t := text{b.File}
	comment = strings.Map(func(r rune) rune {
		if !unicode.IsPrint(r) {
			return ' '
		}
		return r
	}, comment)
	at := t.lineStart(b.Start)
	span := syntax.Span{Start: at, End: at}
	return Edit{File: b.File, Span: span, Text: t.indent(b.Start) + "# " + strings.TrimSpace(comment) + "\n", Layout: span}
}

// Remove takes an argument or block out of the block parent. Comments in it stay.
func Remove(parent *syntax.Block, item syntax.Span) []Edit {
	t := text{parent.File}
	if t.oneLine(parent) && !t.hasComment(parent.Open, parent.End) {
		return []Edit{t.replace(parent.Open+1, parent.End-1, "")}
	}
	edit := t.remove(item)
	before, after, _ := itemAround(&parent.Body, item.Start-1)
	_, after, _ = itemAround(&parent.Body, after.Start)
	if edit.Text != "" || edit.Start != t.lineStart(item.Start) {
		return []Edit{edit}
	}
	// Of the blank lines on either side, one is enough, and none at the start or end of the block.
	blankAfter := t.skipBlanks(edit.End) == t.lineEnd(edit.End)
	above := t.lineStart(edit.Start - 1)
	switch blankBefore := t.skipBlanks(above) == t.lineEnd(above); {
	case blankBefore && (blankAfter || after.Start < 0):
		edit.Start = above
		edit.Layout.Start = min(edit.Layout.Start, above)
	case blankAfter && before.Start < 0:
		edit.End = t.nextLine(edit.End)
		edit.Layout.End = max(edit.Layout.End, edit.End)
	}
	return []Edit{edit}
}

// remove deletes a span with the line that it has to itself. Comments in it are kept, each on a line.
func (t text) remove(span syntax.Span) Edit {
	kept := ""
	for at := span.Start; at < span.End && t.hasComment(at, span.End); at++ {
		if comment, inside := t.commentAt(at); inside {
			kept += string(t.Src[comment.Start:comment.End]) + "\n" + t.indent(span.Start)
			at = comment.End - 1
		}
	}
	end := t.skipBlanks(span.End)
	if !t.startsLine(span.Start) || end != t.lineEnd(span.End) {
		return t.replace(span.Start, end, kept)
	}
	if kept != "" {
		return t.replace(span.Start, end, strings.TrimRight(kept, "\n \t"))
	}
	edit := t.replace(span.Start, t.nextLine(end), "")
	edit.Start = t.lineStart(span.Start)
	return edit
}

// HasComment reports whether there is a comment inside b.
func HasComment(b *syntax.Block) bool { return text{b.File}.hasComment(b.Start, b.End) }

// ReplaceBlocks puts a block in the place of the last of some nested blocks, and removes the others.
func ReplaceBlocks(blocks []*syntax.Block, lines string) []Edit {
	last := blocks[len(blocks)-1]
	t := text{last.File}
	indent := t.indent(last.Start)
	edits := []Edit{t.replace(last.Start, last.End, strings.TrimPrefix(t.indented(indent, lines), "\n"+indent))}
	for _, b := range blocks[:len(blocks)-1] {
		edits = append(edits, Remove(b.Parent, b.Span)...)
	}
	return edits
}
