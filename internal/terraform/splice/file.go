package splice

import (
	"bytes"
	"slices"
	"strings"
	"unicode"

	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// AddVariable declares a variable in f: in order if f's variables are sorted, else after the last of them.
// With keepEnd it stays clear of the file's last lines, so that a patch which adds to the end still applies.
func AddVariable(f *syntax.File, name, lines string, keepEnd bool) Patch {
	const patchContext = 3
	t := text{f}
	declaration := t.indented("", lines)
	variables := slices.DeleteFunc(f.Nested("variable"), func(b *syntax.Block) bool { return len(b.Labels) != 1 })
	byName := func(a, b *syntax.Block) int { return strings.Compare(a.Labels[0], b.Labels[0]) }

	// Find how many variables are to stand before it.
	before := len(variables)
	if len(variables) > 3 && slices.IsSortedFunc(variables, byName) {
		before, _ = slices.BinarySearchFunc(variables, &syntax.Block{Labels: []string{name}}, byName)
	}
	for keepEnd && before > 0 && bytes.Count(f.Src[variables[before-1].End:], []byte("\n")) <= patchContext {
		before--
	}
	switch {
	case len(variables) == 0:
		return AddAtEnd(f, lines)
	case before == 0:
		return t.topLevel(t.aboveComments(variables[0].Start, ""), declaration[1:]+"\n\n")
	}
	return t.topLevel(t.lineEnd(variables[before-1].End), "\n"+declaration)
}

// AddAtEnd puts a top-level block after all that is in f.
func AddAtEnd(f *syntax.File, lines string) Patch {
	t := text{f}
	content := bytes.TrimRight(f.Src, " \t\r\n")
	block := t.indented("", lines)
	if len(bytes.TrimPrefix(content, []byte(bom))) == 0 {
		return t.topLevel(len(f.Src), block[1:]+"\n")
	}
	return t.topLevel(t.lineEnd(len(content)), "\n"+block)
}

func (t text) topLevel(at int, lines string) Patch {
	edit := t.between(at, lines)
	edit.Paragraph = true
	return edit
}

// between inserts formatted lines between top-level blocks. That disturbs only comments that were aligned across the place.
func (t text) between(at int, lines string) Patch {
	span := syntax.Span{Start: at, End: at}
	edit := Patch{File: t.File, Span: span, Text: lines, Layout: span}
	if above, _, _ := itemAround(&t.Body, at-1); above.Start >= 0 && at <= t.nextLine(above.End) && !t.endsLine(above.End) {
		if layout, _ := t.layout(above.End - 1); layout.Start < layout.End {
			edit.Layout = layout
		}
	}
	return edit.inHost()
}

// aboveComments returns the start of the comment lines that stand directly above the line at an offset, and hold a word.
func (t text) aboveComments(at int, word string) int {
	for at = t.lineStart(at); bytes.HasSuffix(t.Src[:at], []byte("\n")); {
		above := t.lineStart(at - 1)
		_, isComment := t.commentAt(t.skipBlanks(above))
		if !isComment || t.hasCode(above) || !bytes.Contains(t.Src[above:at], []byte(word)) {
			break
		}
		at = above
	}
	return at
}

// CommentsAbove returns the comment lines that stand directly above b.
func CommentsAbove(b *syntax.Block) string {
	t := text{b.File}
	return string(t.Src[t.aboveComments(b.Start, ""):t.lineStart(b.Start)])
}

// AddComment puts a one-line comment above b.
func AddComment(b *syntax.Block, comment string) Patch {
	t := text{b.File}
	comment = strings.Map(func(r rune) rune {
		if !unicode.IsPrint(r) {
			return ' '
		}
		return r
	}, comment)
	at := t.aboveComments(b.Start, "ignore") // a linter's exemption has to touch the block
	return t.between(at, t.indent(b.Start)+"# "+strings.TrimSpace(comment)+"\n")
}

// AddAbove puts a top-level block before b and its comments.
func AddAbove(b *syntax.Block, lines string) Patch {
	t := text{b.File}
	return t.between(t.aboveComments(b.Start, ""), t.indented("", lines)[1:]+"\n\n")
}
