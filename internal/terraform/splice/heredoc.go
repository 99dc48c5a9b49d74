package splice

import "bytes"

// shiftsIndent reports whether code may hold a heredoc with an interpolation or directive over several lines.
// The formatter miscounts the brackets of those, and indents the rest of the top-level block by less.
// So no part of such a block can be formatted by itself.
func shiftsIndent(code []byte) bool {
	_, rest, _ := bytes.Cut(code, []byte("<<"))
	for line := range bytes.Lines(rest) {
		if leavesTemplateOpen(line) {
			return true
		}
	}
	return false
}

// leavesTemplateOpen reports whether a line has a "${" or "%{" that it does not close.
func leavesTemplateOpen(line []byte) bool {
	depth := 0
	previous := byte(0)
	for _, c := range line {
		opensTemplate := previous == '$' || previous == '%'
		switch {
		case c == '{' && (depth > 0 || opensTemplate):
			depth++
		case c == '}' && depth > 0:
			depth--
		}
		previous = c
	}
	return depth > 0
}
