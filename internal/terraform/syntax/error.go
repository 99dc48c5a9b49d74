package syntax

import (
	"bytes"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	notUTF8 = "this is not valid UTF-8; save the file as UTF-8"

	maxShownCharacters   = 200
	maxMessageCharacters = 600
)

// Error says why a file cannot be parsed. Message and SourceLine are single
// lines that are safe to print.
type Error struct {
	Path         string
	Line, Column int
	Message      string // the cause and the way out
	SourceLine   string // the start of the line; empty if the file is not text
}

func (e *Error) Error() string {
	return fmt.Sprintf("%s:%d:%d: %s", e.Path, e.Line, e.Column, e.Message)
}

// A problem is an Error before it has been placed on a line.
type problem struct {
	offset  int
	message string
}

func (p *problem) printableMessage() string {
	return printable([]byte(strings.Join(strings.Fields(p.message), " ")), maxMessageCharacters)
}

// explain makes an Error of p, or of the cause behind it.
func (f *File) explain(p *problem) *Error {
	if isUTF16(f.Src) {
		return &Error{Path: f.Path, Line: 1, Column: 1,
			Message: "the file is encoded as UTF-16, which Terraform cannot read; save it as UTF-8"}
	}
	offset := min(p.offset, len(f.Src))
	message := p.printableMessage()
	if hasPrefixAt(f.Src, offset, "\r") && newlineAt(f.Src, offset) == 0 {
		message = "a carriage return alone does not end a line; save the file with LF or CRLF line ends"
	}
	start := lineStart(f.Src, offset)
	for _, marker := range []string{"<<<<<<<", "|||||||", "=======", ">>>>>>>"} {
		if hasPrefixAt(f.Src, start, marker) {
			offset = start
			message = "this is a merge conflict marker; resolve the conflict first"
		}
	}
	line, column := f.Position(offset)
	return &Error{
		Path: f.Path, Line: line, Column: column,
		Message:    message,
		SourceLine: clip(f.Src[start:lineEnd(f.Src, start)]),
	}
}

// isUTF16 looks for a byte order mark, or for the zero in every other byte of
// mostly ASCII text.
func isUTF16(src []byte) bool {
	if hasPrefixAt(src, 0, "\xff\xfe") || hasPrefixAt(src, 0, "\xfe\xff") {
		return true
	}
	head := src[:min(len(src), 256)]
	zeros := bytes.Count(head, []byte{0})
	return zeros > len(head)/4 && zeros <= len(head)/2+len(head)/8
}

// invalidUTF8 returns the offset of the first byte that is not UTF-8, or -1.
func invalidUTF8(text []byte) int {
	if utf8.Valid(text) {
		return -1
	}
	for pos := 0; ; {
		char, size := utf8.DecodeRune(text[pos:])
		if char == utf8.RuneError && size == 1 {
			return pos
		}
		pos += size
	}
}

func clip(text []byte) string { return printable(text, maxShownCharacters) }

// printable shortens text and replaces what a terminal would act on.
func printable(text []byte, limit int) string {
	var shown strings.Builder
	for ; len(text) > 0 && limit > 0; limit-- {
		char, size := utf8.DecodeRune(text)
		if (char != '\t' && unicode.IsControl(char)) || unicode.Is(unicode.Bidi_Control, char) {
			char = utf8.RuneError
		}
		shown.WriteRune(char)
		text = text[size:]
	}
	if len(text) > 0 {
		shown.WriteString("...")
	}
	return shown.String()
}

// unclosedBrace returns the offset of the "{" that most likely lacks its "}",
// given the block that is open at the end of the file. When an inner brace is
// missing, the inner item takes the outer one, which is indented less.
func unclosedBrace(block *Block) int {
	src := block.File.Src
	closedTooFarLeft := func(item Span) bool {
		return src[item.End-1] == '}' && indentation(src, item.End-1) < indentation(src, item.Start)
	}
	for _, inner := range block.Blocks {
		if closedTooFarLeft(inner.Span) {
			return unclosedBrace(inner)
		}
	}
	for _, attr := range block.Attrs {
		if closedTooFarLeft(attr.Span) {
			return attr.Value.Start + bytes.IndexByte(attr.Text(), '{')
		}
	}
	return block.Open
}

// indentation returns the number of blanks that begin the line of pos.
func indentation(src []byte, pos int) int {
	line := src[lineStart(src, pos):pos]
	return len(line) - len(bytes.TrimLeft(line, " \t"))
}
