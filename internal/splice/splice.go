// Package splice words changes to HCL as byte-range edits, in the layout of the
// code around them. It never prints an existing expression again.
package splice

import (
	"bytes"
	"slices"
	"sort"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"

	"github.com/tagfix/tagfix/internal/syntax"
)

// An Edit replaces a span of a file by Text.
type Edit struct {
	File *syntax.File
	syntax.Span
	Text      string
	Paragraph bool        // it wants a blank line after other text inserted at the same place
	Layout    syntax.Span // the whole lines to format afterwards
	Nested    bool        // Layout lies inside a top-level block
}

// Quote returns s as an HCL string in which nothing is interpolated.
func Quote(s string) string { return string(hclwrite.TokensForValue(cty.StringVal(s)).Bytes()) }

func quoteKey(key string) string {
	if hclsyntax.ValidIdentifier(key) && !slices.Contains([]string{"for", "if", "in", "null", "true", "false"}, key) {
		return key
	}
	return Quote(key)
}

func spanOf(e hclsyntax.Expression) syntax.Span {
	return syntax.Span{Start: e.Range().Start.Byte, End: e.Range().End.Byte}
}

// A text is a file seen as lines, in which a /* comment */ does not end a line.
type text struct{ *syntax.File }

func (t text) replace(start, end int, with string) Edit {
	e := Edit{File: t.File, Span: syntax.Span{Start: start, End: end}, Text: with}
	e.Layout, e.Nested = t.layout(start)
	return e
}

func (t text) insert(at int, with string) Edit { return t.replace(at, at, with) }

func (t text) commentAt(at int) (syntax.Span, bool) {
	i := sort.Search(len(t.Comments), func(i int) bool { return t.Comments[i].End > at })
	if i < len(t.Comments) && t.Comments[i].Start <= at {
		return t.Comments[i], true
	}
	return syntax.Span{}, false
}

func (t text) hasComment(start, end int) bool {
	i := sort.Search(len(t.Comments), func(i int) bool { return t.Comments[i].End > start })
	return i < len(t.Comments) && t.Comments[i].Start < end
}

func (t text) lineStart(at int) int {
	for {
		at = bytes.LastIndexByte(t.Src[:at], '\n') + 1
		comment, inside := t.commentAt(at - 1)
		if !inside {
			break
		}
		at = comment.Start
	}
	if bom := "\ufeff"; at == 0 && bytes.HasPrefix(t.Src, []byte(bom)) {
		return len(bom)
	}
	return at
}

// lineEnd returns the offset of the line end that follows at.
func (t text) lineEnd(at int) int {
	for {
		i := bytes.IndexByte(t.Src[at:], '\n')
		if i < 0 {
			return len(t.Src)
		}
		at += i
		comment, inside := t.commentAt(at)
		if !inside {
			return len(bytes.TrimSuffix(t.Src[:at], []byte("\r")))
		}
		at = comment.End
	}
}

func (t text) nextLine(at int) int {
	at = t.lineEnd(at)
	return at + bytes.IndexByte(t.Src[at:], '\n') + 1
}

func (t text) sameLine(start, end int) bool { return t.lineEnd(start) >= end }

func (t text) indent(at int) string {
	start := t.lineStart(at)
	return string(t.Src[start:t.skipBlanks(start)])
}

func (t text) startsLine(at int) bool { return t.skipBlanks(t.lineStart(at)) == at }

func (t text) skipBlanks(at int) int { return len(t.Src) - len(bytes.TrimLeft(t.Src[at:], " \t")) }

func (t text) backOverBlanks(at int) int { return len(bytes.TrimRight(t.Src[:at], " \t")) }

// skipTrivia returns the offset of the next token, on any line.
func (t text) skipTrivia(at int) int {
	for {
		at = len(t.Src) - len(bytes.TrimLeft(t.Src[at:], " \t\r\n"))
		comment, inside := t.commentAt(at)
		if !inside {
			return at
		}
		at = comment.End
	}
}

// step returns one level of indentation, as the file's first indented argument has it.
func (t text) step() string {
	for _, b := range t.Blocks[:min(len(t.Blocks), 20)] {
		if len(b.Attrs) > 0 && t.startsLine(b.Attrs[0].Start) {
			if step := strings.TrimPrefix(t.indent(b.Attrs[0].Start), t.indent(b.Start)); step != "" {
				return step
			}
		}
	}
	return "  "
}

// indented puts each line of lines, which nest by two spaces, on a new line of the file.
func (t text) indented(indent, lines string) string {
	var out strings.Builder
	for line := range strings.SplitSeq(lines, "\n") {
		out.WriteByte('\n')
		if code := strings.TrimLeft(line, " "); code != "" {
			out.WriteString(indent + strings.Repeat(t.step(), (len(line)-len(code))/2) + code)
		}
	}
	return out.String()
}

// apart reports whether a blank line lies between two items.
func (t text) apart(end, start int) bool {
	for at := t.nextLine(end); at < start; at = t.nextLine(at) {
		if t.skipBlanks(at) == t.lineEnd(at) {
			return true
		}
		if t.lineEnd(at) >= start {
			break
		}
	}
	return false
}

// itemAround returns the argument or block of body that starts last at or before at, and the one after it.
func itemAround(body *syntax.Body, at int) (before, after syntax.Span, block *syntax.Block) {
	before, after = syntax.Span{Start: -1}, syntax.Span{Start: -1}
	i := sort.Search(len(body.Attrs), func(i int) bool { return body.Attrs[i].Start > at })
	j := sort.Search(len(body.Blocks), func(j int) bool { return body.Blocks[j].Start > at })
	if i > 0 {
		before = body.Attrs[i-1].Span
	}
	if j > 0 && body.Blocks[j-1].Start > before.Start {
		block = body.Blocks[j-1]
		before = block.Span
	}
	if i < len(body.Attrs) {
		after = body.Attrs[i].Span
	}
	if j < len(body.Blocks) && (after.Start < 0 || body.Blocks[j].Start < after.Start) {
		after = body.Blocks[j].Span
	}
	return before, after, block
}

// layout returns the lines whose formatting an edit at an offset can disturb.
// Alignment never crosses a blank line, so those of one paragraph are enough.
func (t text) layout(at int) (lines syntax.Span, nested bool) {
	body := &t.Body
	at = t.skipBlanks(at)
	item, _, block := itemAround(body, at)
	if item.Start < 0 || at > t.lineEnd(item.End) {
		return syntax.Span{Start: at, End: at}, false
	}
	if block != nil {
		inner, _, _ := itemAround(&block.Body, at)
		if inner.Start < 0 || t.oneLine(block) || at >= block.End-1 {
			return syntax.Span{Start: t.lineStart(item.Start), End: t.nextLine(item.End)}, false
		}
		body, item, nested = &block.Body, inner, true
	}
	first, last := item, item
	for {
		before, _, _ := itemAround(body, first.Start-1)
		if before.Start < 0 || t.apart(before.End, first.Start) {
			break
		}
		first = before
	}
	for {
		_, after, _ := itemAround(body, last.Start)
		if after.Start < 0 || t.apart(last.End, after.Start) {
			break
		}
		last = after
	}
	return syntax.Span{Start: t.lineStart(first.Start), End: t.nextLine(last.End)}, nested
}

// oneLine reports whether a block's content starts on the line of its opening brace.
func (t text) oneLine(b *syntax.Block) bool { return t.sameLine(b.Open, t.skipTrivia(b.Open+1)) }
