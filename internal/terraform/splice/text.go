package splice

import (
	"bytes"
	"slices"
	"sort"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

const (
	bom          = "\ufeff"
	standardStep = "  "
)

// A text is a file seen as lines, in which a /* comment */ does not end a line.
type text struct{ *syntax.File }

func (t text) replace(start, end int, with string) Patch {
	e := Patch{File: t.File, Span: syntax.Span{Start: start, End: end}, Text: with}
	e.Layout, e.Nested = t.layout(start)
	return e.inHost()
}

// inHost turns an edit of code that stands in a heredoc into one of the file around it.
func (e Patch) inHost() Patch {
	if e.File.Host != nil {
		e.File = e.File.Host
		e.Text = strings.NewReplacer("${", "$${", "%{", "%%{").Replace(e.Text)
	}
	return e
}

func (t text) insert(at int, with string) Patch { return t.replace(at, at, with) }

// commentsFrom returns the comments that end after an offset.
func (t text) commentsFrom(at int) []syntax.Span {
	return t.Comments[sort.Search(len(t.Comments), func(i int) bool { return t.Comments[i].End > at }):]
}

func (t text) commentAt(at int) (syntax.Span, bool) {
	if rest := t.commentsFrom(at); len(rest) > 0 && rest[0].Start <= at {
		return rest[0], true
	}
	return syntax.Span{}, false
}

func (t text) hasComment(start, end int) bool {
	rest := t.commentsFrom(start)
	return len(rest) > 0 && rest[0].Start < end
}

// comments returns the comments in a span, each with the blank or the new line that lets code follow it.
func (t text) comments(span syntax.Span) string {
	var lines strings.Builder
	for rest := t.commentsFrom(span.Start); len(rest) > 0 && rest[0].Start < span.End; rest = rest[1:] {
		comment := t.Src[rest[0].Start:rest[0].End]
		lines.Write(comment)
		if bytes.HasPrefix(comment, []byte("/*")) {
			lines.WriteString(" ")
		} else {
			lines.WriteString("\n" + t.indent(span.Start))
		}
	}
	return lines.String()
}

// endsInHeredoc reports whether nothing may follow an expression on its last line.
func (t text) endsInHeredoc(span syntax.Span) bool {
	if !t.endsLine(span.End) || !bytes.Contains(t.Src[span.Start:span.End], []byte("<<")) {
		return false
	}
	tokens, _ := hclsyntax.LexExpression(t.Src[span.Start:t.nextLine(span.End)], "", hcl.InitialPos)
	return slices.ContainsFunc(tokens, func(token hclsyntax.Token) bool {
		return token.Type == hclsyntax.TokenCHeredoc && span.Start+token.Range.End.Byte >= span.End
	})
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
	if at == 0 && bytes.HasPrefix(t.Src, []byte(bom)) {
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

// sameLine looks no further than end, since a line can be long and hold many items.
func (t text) sameLine(start, end int) bool {
	for start < end {
		i := bytes.IndexByte(t.Src[start:end], '\n')
		if i < 0 {
			break
		}
		comment, inside := t.commentAt(start + i)
		if !inside {
			return false
		}
		start = comment.End
	}
	return true
}

func (t text) indent(at int) string {
	start := t.lineStart(at)
	return string(t.Src[start:t.skipBlanks(start)])
}

func (t text) startsLine(at int) bool {
	before := t.Src[:t.backOverBlanks(at)]
	return len(before) == 0 || before[len(before)-1] == '\n' || string(before) == bom
}

func (t text) endsLine(at int) bool {
	at = t.skipBlanks(at)
	return at == len(t.Src) || t.Src[at] == '\n' || t.Src[at] == '\r'
}

func (t text) skipBlanks(at int) int { return len(t.Src) - len(bytes.TrimLeft(t.Src[at:], " \t")) }

func (t text) backOverBlanks(at int) int { return len(bytes.TrimRight(t.Src[:at], " \t")) }

// skipTrivia returns the offset of what follows at and is neither a comment nor one of blanks.
func (t text) skipTrivia(at int, blanks string) int {
	for {
		at = len(t.Src) - len(bytes.TrimLeft(t.Src[at:], blanks))
		comment, inside := t.commentAt(at)
		if !inside {
			return at
		}
		at = comment.End
	}
}

// hasCode reports whether a token follows at on its line.
func (t text) hasCode(at int) bool { return !t.endsLine(t.skipTrivia(at, " \t")) }

// step returns one level of indentation, as the file's first indented argument has it.
func (t text) step() string {
	for _, b := range t.Blocks[:min(len(t.Blocks), 20)] {
		if len(b.Attrs) > 0 && t.startsLine(b.Attrs[0].Start) {
			if step := strings.TrimPrefix(t.indent(b.Attrs[0].Start), t.indent(b.Start)); step != "" {
				return step
			}
		}
	}
	return standardStep
}

// indented puts each line of lines, which nest by two spaces, on a new line of the file.
func (t text) indented(indent, lines string) string {
	var out strings.Builder
	step := t.step()
	for line := range strings.SplitSeq(lines, "\n") {
		out.WriteByte('\n')
		if code := strings.TrimLeft(line, " "); code != "" {
			out.WriteString(indent + strings.Repeat(step, (len(line)-len(code))/2) + code)
		}
	}
	return out.String()
}

// apart reports whether a blank line lies between two items.
func (t text) apart(end, start int) bool {
	for at := t.nextLine(end); at < start; at = t.nextLine(at) {
		if t.endsLine(at) {
			return true
		}
	}
	return false
}

// oneLine reports whether a block's content starts on the line of its opening brace.
func (t text) oneLine(b *syntax.Block) bool { return t.hasCode(b.Open + 1) }
