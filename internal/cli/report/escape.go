package report

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"
)

// Escape makes one line of text safe for a terminal. Control characters, those
// that reorder text, and bytes that are not UTF-8 are spelled as in a Go string.
func Escape(s string) string { return escapeBut(s, "") }

// escapeCode is Escape for a line of source, which keeps its tabs and loses its line end.
func escapeCode(line string) string {
	return escapeBut(strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r"), "\t")
}

func escapeBut(s, kept string) string {
	var out []byte
	copied := 0
	for i := 0; i < len(s); {
		r, size := utf8.DecodeRuneInString(s[i:])
		if invalid := r == utf8.RuneError && size == 1; invalid || (isControl(r) && !strings.ContainsRune(kept, r)) {
			quoted := fmt.Sprintf("%+q", s[i:i+size])
			out = append(append(out, s[copied:i]...), quoted[1:len(quoted)-1]...)
			copied = i + size
		}
		i += size
	}
	if out == nil {
		return s
	}
	return string(out) + s[copied:]
}

func isControl(r rune) bool {
	if r <= 0x9f {
		return r < ' ' || r >= 0x7f
	}
	// Besides bidi controls: the line and paragraph separators, and what XML forbids.
	return unicode.Is(unicode.Bidi_Control, r) || r == 0x2028 || r == 0x2029 || r == 0xfffe || r == 0xffff
}

// combines reports whether r adds to the character before it.
func combines(r rune) bool { return unicode.In(r, unicode.Mn, unicode.Me, unicode.Cf) && !isControl(r) }

// displayWidth is the number of terminal cells that escaped text takes.
func displayWidth(s string) int {
	cells := 0
	for _, r := range s {
		kind := width.LookupRune(r).Kind()
		switch {
		case combines(r):
		case kind == width.EastAsianWide || kind == width.EastAsianFullwidth:
			cells += 2
		default:
			cells++
		}
	}
	return cells
}

// shorten cuts s to at most limit bytes and a mark, between characters.
func shorten(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	for limit > 0 && !utf8.RuneStart(s[limit]) {
		limit--
	}
	return s[:limit] + "..."
}

// excerpt returns a source line that is safe to print, cut down to the part around
// a column if it is long, and the number of cells before that column.
func excerpt(line string, column int) (text string, indent int) {
	const maxBytes, lead = 160, 60
	line = strings.TrimRight(strings.TrimPrefix(line, "\ufeff"), " \t\r\n")

	// Find the byte at which the column starts.
	at := len(line)
	for i, r := range line {
		if combines(r) {
			continue
		}
		column--
		if column <= 0 {
			at = i
			break
		}
	}
	before := line[:at]
	after := line[at:]
	if len(line) > maxBytes && at > lead {
		start := at - lead
		for start < at && !utf8.RuneStart(line[start]) {
			start++
		}
		before = "..." + before[start:]
	}
	after = shorten(after, max(0, maxBytes-len(before)))
	show := func(s string) string { return Escape(strings.ReplaceAll(s, "\t", "  ")) }
	return show(before) + show(after), displayWidth(show(before))
}
