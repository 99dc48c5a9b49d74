package syntax

import (
	"bytes"
	"fmt"
	"strconv"
	"unicode/utf8"
)

// What hclsyntax spends on templates, as a number of bytes copied.
const (
	shiftCost = 4    // to move one piece
	lineCost  = 4096 // to measure the indentation of one line
)

type templateKind byte

const (
	quotedTemplate templateKind = iota
	heredocTemplate
	bareTemplate // the whole input, as in a JSON string
)

// templateState is what the recogniser knows inside one template.
type templateState struct {
	kind       templateKind
	start      int
	marker     []byte // ends a heredoc
	directives []byte // those that are open: 'i' for if, 'e' for else, 'f' for for
	cuts       int    // how many pieces of text hclsyntax will join
	textStart  int    // where the text since the last sequence began
}

// template takes the string or heredoc that the current token opens, and leaves
// its closing quote or marker as the current token.
func (r *recogniser) template() bool {
	t := templateState{start: r.start}
	if r.token == tokenHeredoc {
		t.kind = heredocTemplate
		t.marker = bytes.TrimRight(bytes.TrimLeft(r.text(), "<-"), "\r\n")
	}
	return r.templateBody(&t)
}

func (r *recogniser) templateBody(t *templateState) bool {
	src := r.src
	pos := r.end
	t.textStart = pos
	for atLineStart := true; ; {
		if atLineStart && t.kind == heredocTemplate {
			if end, closes := closesHeredoc(src, pos, t.marker); closes {
				return r.closeTemplate(t, pos, end)
			}
		}
		atLineStart = false
		for pos < len(src) && isPlainText(src[pos]) {
			pos++
		}
		r.start = pos
		r.end = pos // the place to blame
		if pos == len(src) {
			if t.kind == heredocTemplate {
				return r.refuse(t.start, fmt.Sprintf(
					"this heredoc is never closed; end it with %s on a line of its own, followed by a line end", clip(t.marker)))
			}
			return t.kind == bareTemplate && r.closeTemplate(t, pos, pos)
		}
		length := 1 // 0 for an error
		c := src[pos]
		switch {
		case c == '"' && t.kind == quotedTemplate:
			return r.closeTemplate(t, pos, pos+1)
		case c == '\\' && t.kind == quotedTemplate:
			length = escapeLength(src[pos:])
		case c == '\n' || c == '\r':
			length = newlineAt(src, pos)
			atLineStart = true
			if t.kind == quotedTemplate || !r.cutText(t, pos) || !r.addWork(t.start, lineCost) {
				return false
			}
		case c == '$' || c == '%':
			length = r.sequenceOrText(t, pos)
			if length == 0 {
				return false
			}
		case c >= utf8.RuneSelf:
			_, length = utf8.DecodeRune(src[pos:])
			if length == 1 {
				return r.refuse(pos, notUTF8)
			}
		}
		if length == 0 {
			return false
		}
		pos += length
	}
}

func isPlainText(c byte) bool {
	if c > '%' {
		return c != '\\' && c < utf8.RuneSelf
	}
	return c != '"' && c != '$' && c != '%' && c != '\n' && c != '\r'
}

func closesHeredoc(src []byte, pos int, marker []byte) (end int, closes bool) {
	end = lineEnd(src, pos)
	line := src[pos:end]
	return end, end < len(src) && bytes.Equal(bytes.TrimSpace(line), marker) && bytes.IndexByte(line, '\r') < 0
}

func (r *recogniser) closeTemplate(t *templateState, start, end int) bool {
	r.start = start
	r.end = end
	r.lastTemplate = Span{t.start, end}
	r.tokens++ // for the text
	return len(t.directives) == 0 && r.countToken()
}

// cutText accounts for a piece of text that hclsyntax will join to the last:
// it copies the text so far, and shifts the list of pieces.
func (r *recogniser) cutText(t *templateState, pos int) bool {
	t.cuts++
	return r.countToken() && r.addWork(t.start, pos-t.textStart+shiftCost*t.cuts)
}

// sequenceOrText takes what begins with the "$" or "%" at pos, and returns its
// length, or 0 for an error.
func (r *recogniser) sequenceOrText(t *templateState, pos int) int {
	if hasPrefixAt(r.src, pos+1, "{") {
		if !r.sequence(t, pos) {
			return 0
		}
		t.textStart = r.end
		return r.end - pos
	}
	// The character is a piece of its own, so there is a cut on each side.
	if !r.cutText(t, pos) || !r.cutText(t, pos+1) {
		return 0
	}
	if hasPrefixAt(r.src, pos+2, "{") && r.src[pos+1] == r.src[pos] {
		return len("$${")
	}
	return 1
}

// sequence takes "${...}" or "%{...}", and leaves its "}" as the current token.
func (r *recogniser) sequence(t *templateState, pos int) bool {
	r.sequences++
	r.tokens += 2 // the opening, and the text before it
	r.end = pos + len("${")
	if hasPrefixAt(r.src, r.end, "~") {
		r.end++
	}
	// Both lengthen the list that each earlier join shifts.
	if !r.enter() || !r.addWork(t.start, 2*shiftCost*t.cuts) {
		return false
	}
	outer := r.skipNewlines
	r.skipNewlines = true
	r.next()
	var ok bool
	if r.src[pos] == '$' {
		ok = r.expression()
	} else {
		ok = r.directive(t)
	}
	r.skipNewlines = outer
	r.depth--
	return ok && (r.token == '}' || r.token == tokenTrimmingBrace)
}

func (r *recogniser) directive(t *templateState) bool {
	var innermost byte
	last := len(t.directives) - 1
	if last >= 0 {
		innermost = t.directives[last]
	}
	switch {
	case r.acceptKeyword("if"):
		t.directives = append(t.directives, 'i')
		return r.enter() && r.expression()
	case r.acceptKeyword("for"):
		t.directives = append(t.directives, 'f')
		return r.enter() && r.forClause()
	case innermost == 'i' && r.acceptKeyword("else"):
		t.directives[last] = 'e'
		return true
	case innermost == 'f' && r.acceptKeyword("endfor"),
		(innermost == 'i' || innermost == 'e') && r.acceptKeyword("endif"):
		t.directives = t.directives[:last]
		r.depth--
		return true
	}
	return false
}

// escapeLength returns the length of the backslash escape that text begins
// with, or 0 if it is not valid.
func escapeLength(text []byte) int {
	if len(text) < 2 {
		return 0
	}
	length := len(`\u0000`)
	switch text[1] {
	case 'n', 'r', 't', '"', '\\':
		return 2
	case 'u':
	case 'U':
		length = len(`\U00000000`)
	default:
		return 0
	}
	if len(text) < length {
		return 0
	}
	code, err := strconv.ParseUint(string(text[2:length]), 16, 31)
	if err != nil || !utf8.ValidRune(rune(code)) {
		return 0
	}
	return length
}
