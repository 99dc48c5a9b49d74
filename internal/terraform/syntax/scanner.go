package syntax

import (
	"bytes"
	"unicode/utf8"

	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// A token is one of the constants below, or the character that it consists of.
type token byte

const (
	tokenInvalid token = 0x80 + iota // an error, or something left to hclsyntax
	tokenEOF
	tokenName
	tokenNumber
	tokenOperator // binary, other than "*" and "-"
	tokenHeredoc  // "<<EOT" and its line end
	tokenEllipsis
	tokenArrow
	tokenDoubleColon
	tokenTrimmingBrace // "~}"
)

// A scanner cuts native syntax into tokens exactly where hclsyntax does.
type scanner struct {
	src          []byte
	token        token
	start, end   int // of the current token
	previousEnd  int
	skipNewlines bool
	comments     []Span

	tokens     int // read so far
	tokenLimit int
	work       int // counted against MaxTemplateWork

	// problem is set for errors that hclsyntax is not asked about.
	problem   *problem
	pastLimit bool // whether problem is a limit
}

// refuse records a problem. It returns false for the caller to pass on.
func (s *scanner) refuse(offset int, message string) bool {
	if s.problem == nil {
		s.problem = &problem{offset, message}
	}
	return false
}

// exceed is refuse for a limit.
func (s *scanner) exceed(offset int, message string) bool {
	s.pastLimit = true
	return s.refuse(offset, message)
}

// startValue gives the next attribute its own allowance of tokens.
func (s *scanner) startValue() {
	s.tokenLimit = min(s.tokens+MaxValueTokens, MaxFileTokens)
}

func (s *scanner) countToken() bool {
	s.tokens++
	return s.tokens <= s.tokenLimit || s.refuseTokens()
}

func (s *scanner) refuseTokens() bool {
	if s.tokens > MaxFileTokens {
		return s.exceed(s.start, fileTooLong)
	}
	return s.exceed(s.start, valueTooLong)
}

func (s *scanner) addWork(offset, work int) bool {
	if work > MaxTemplateWork-s.work {
		return s.exceed(offset, tooMuchWork)
	}
	s.work += work
	return true
}

func (s *scanner) text() []byte { return s.src[s.start:s.end] }

func (s *scanner) atKeyword(word string) bool {
	return s.token == tokenName && string(s.text()) == word
}

// accept moves past the current token if it is the wanted one.
func (s *scanner) accept(wanted token) bool {
	if s.token != wanted {
		return false
	}
	s.next()
	return true
}

func (s *scanner) acceptKeyword(word string) bool {
	return s.atKeyword(word) && s.accept(tokenName)
}

// next moves to the next token that is not a comment or a skipped line end.
func (s *scanner) next() {
	s.previousEnd = s.end
	for {
		src := s.src
		pos := s.end
		for pos < len(src) && (src[pos] == ' ' || src[pos] == '\t') {
			pos++
		}
		s.start = pos
		s.end = pos
		switch {
		case !s.countToken():
			s.token = tokenInvalid
		case pos == len(src):
			s.token = tokenEOF
		default:
			s.token, s.end = s.scan(pos)
		}
		if s.token == '#' {
			s.comments = append(s.comments, Span{s.start, s.end})
		} else if s.token != '\n' || !s.skipNewlines {
			return
		}
	}
}

// scan returns the token at pos and its end. Any comment is '#'.
func (s *scanner) scan(pos int) (token, int) {
	c := s.src[pos]
	switch c {
	case '\n', '"', '{', '}', '[', ']', '(', ')', ',', '?', '*', '-':
		return token(c), pos + 1
	case '+', '%':
		return tokenOperator, pos + 1
	case '#':
		return '#', lineEnd(s.src, pos)
	}
	switch {
	case isDigit(c):
		return s.scanNumber(pos)
	case isNameByte(c):
		return s.scanName(pos)
	}
	return s.scanSymbol(pos)
}

// scanSymbol handles the characters that can begin a longer symbol.
func (s *scanner) scanSymbol(pos int) (token, int) {
	switch string(s.src[pos:min(pos+2, len(s.src))]) {
	case "\r\n":
		return '\n', pos + 2
	case "==", "!=", "<=", ">=", "&&", "||":
		return tokenOperator, pos + 2
	case "=>":
		return tokenArrow, pos + 2
	case "::":
		return tokenDoubleColon, pos + 2
	case "~}":
		return tokenTrimmingBrace, pos + 2
	case "..":
		if hasPrefixAt(s.src, pos, "...") {
			return tokenEllipsis, pos + 3
		}
	case "<<":
		if end, ok := s.scanHeredocOpening(pos + 2); ok {
			return tokenHeredoc, end
		}
	case "//":
		return '#', lineEnd(s.src, pos)
	case "/*":
		if length := bytes.Index(s.src[pos+2:], []byte("*/")); length >= 0 {
			return '#', pos + length + len("/**/")
		}
		s.refuse(pos, `this comment is never closed; end it with "*/"`)
		return tokenInvalid, pos + 2
	}
	c := s.src[pos]
	switch c {
	case '=', '.', ':', '!':
		return token(c), pos + 1
	case '<', '>', '/':
		return tokenOperator, pos + 1
	}
	return tokenInvalid, pos + 1
}

func (s *scanner) scanHeredocOpening(pos int) (end int, ok bool) {
	if hasPrefixAt(s.src, pos, "-") {
		pos++
	}
	if pos == len(s.src) || !isNameByte(s.src[pos]) || isDigit(s.src[pos]) || s.src[pos] == '-' {
		return 0, false
	}
	kind, end := s.scanName(pos)
	newline := newlineAt(s.src, end)
	return end + newline, kind == tokenName && newline > 0
}

func (s *scanner) scanName(pos int) (token, int) {
	src := s.src
	end := pos
	var seen byte
	for end < len(src) && isNameByte(src[end]) {
		seen |= src[end]
		end++
	}
	if seen >= utf8.RuneSelf && !isUnicodeName(src[pos:end]) {
		return tokenInvalid, end
	}
	return tokenName, end
}

func isUnicodeName(name []byte) bool {
	// ValidIdentifier overlooks a leading byte order mark and some bad UTF-8.
	return utf8.Valid(name) && textStart(name) == 0 && hclsyntax.ValidIdentifier(string(name))
}

// scanNumber takes the usual forms. hclsyntax makes one token of any run of
// digits, dots and exponents, so others, such as "1.e5", are left to it.
func (s *scanner) scanNumber(pos int) (token, int) {
	end := s.skipDigits(pos)
	if hasPrefixAt(s.src, end, ".") && s.skipDigits(end+1) > end+1 {
		end = s.skipDigits(end + 1)
	}
	end = s.skipExponent(end)
	rest := end
	for hasPrefixAt(s.src, rest, ".") {
		rest++
	}
	if !numberFits(s.src[pos:end]) {
		s.exceed(pos, numberTooLong)
		return tokenInvalid, end
	}
	if s.skipDigits(rest) > rest || s.skipExponent(rest) > rest {
		return tokenInvalid, end
	}
	return tokenNumber, end
}

func (s *scanner) skipDigits(pos int) int {
	for pos < len(s.src) && isDigit(s.src[pos]) {
		pos++
	}
	return pos
}

func (s *scanner) skipExponent(pos int) int {
	if !hasPrefixAt(s.src, pos, "e") && !hasPrefixAt(s.src, pos, "E") {
		return pos
	}
	digits := pos + 1
	if hasPrefixAt(s.src, digits, "+") || hasPrefixAt(s.src, digits, "-") {
		digits++
	}
	if end := s.skipDigits(digits); end > digits {
		return end
	}
	return pos
}

func isDigit(c byte) bool { return c-'0' < 10 }

// isNameByte takes every byte beyond ASCII: outside strings and comments,
// those are valid only in names.
func isNameByte(c byte) bool {
	return (c|0x20)-'a' < 26 || c == '_' || c == '-' || isDigit(c) || c >= utf8.RuneSelf
}

// StartsWithName reports whether the first byte of a text can be part of a name.
func StartsWithName(text []byte) bool { return len(text) > 0 && isNameByte(text[0]) }
