package splice

import "bytes"

// lineStart and nextLine, unlike the methods of text, need no outline: they also serve bytes that were just edited.
func lineStart(src []byte, at int) int { return bytes.LastIndexByte(src[:at], '\n') + 1 }

func nextLine(src []byte, at int) int {
	if i := bytes.IndexByte(src[at:], '\n'); i >= 0 {
		return at + i + 1
	}
	return len(src)
}

func blank(line []byte) bool { return len(bytes.Trim(line, " \t\r\n")) == 0 }

// blankLinesAround widens a range of whole lines over the blank lines on either side.
func blankLinesAround(src []byte, start, end int) (int, int) {
	for start > 0 && blank(src[lineStart(src, start-1):start]) {
		start = lineStart(src, start-1)
	}
	for end < len(src) && blank(src[end:nextLine(src, end)]) {
		end = nextLine(src, end)
	}
	return start, end
}

// closeGaps tidies the blank lines at the given offsets of text, which stands between
// before and after: one is enough, and none is needed next to a bracket or at either end of the file.
func closeGaps(before, text, after []byte, gaps []int) []byte {
	if len(gaps) == 0 {
		return text
	}
	var tidy []byte
	done := 0
	for _, at := range gaps {
		if at < done {
			continue
		}

		// A gap within a line matters only if nothing follows it there.
		if at > 0 && text[at-1] != '\n' {
			if rest := bytes.TrimLeft(text[at:], " \t\r"); !bytes.HasPrefix(rest, []byte("\n")) {
				continue
			}
			at = nextLine(text, at)
		}
		start, end := blankLinesAround(text, at, at)
		if start < done || start == end {
			continue
		}

		// Keep one blank line, unless a bracket stands on either side.
		above := text[:start]
		below := text[end:]
		if start == 0 {
			above = before
		}
		if end == len(text) {
			below = after
		}
		tidy = append(tidy, text[done:start]...)
		done = end
		isBetweenLines := len(above) > 0 && len(below) > 0
		if isBetweenLines && !opens(above) && !closes(below) {
			tidy = append(tidy, text[start:nextLine(text, start)]...)
		}
	}
	return append(tidy, text[done:]...)
}

// opens reports whether the last of some lines ends with an opening bracket.
// One with a comment does not count, since the comment would have to be aligned anew.
func opens(lines []byte) bool {
	last := bytes.TrimSpace(lines[lineStart(lines, max(len(lines)-1, 0)):])
	return len(last) > 0 && bytes.ContainsAny(last[len(last)-1:], "{[(") && !bytes.ContainsAny(last, "#/")
}

// closes reports whether the first of some lines holds only closing brackets.
func closes(lines []byte) bool {
	first := lines[:nextLine(lines, 0)]
	return !blank(first) && len(bytes.Trim(first, "}]), \t\r\n")) == 0
}
