package diff

import (
	"fmt"
	"strconv"
	"strings"
)

const contextLines = 3

// Unified returns a patch that "git apply" and "patch -p1" accept, or nil if no line changes.
// The path is slash-separated; created says that the file does not exist yet.
func (d *Diff) Unified(path string, created bool) []byte {
	if len(d.changes) == 0 {
		return nil
	}
	from := headerName("a/" + path)
	if created {
		from = "/dev/null"
	}
	out := fmt.Appendf(nil, "--- %s\n+++ %s\n", from, headerName("b/"+path))
	for rest := d.changes; len(rest) > 0; {
		n := 1
		for n < len(rest) && rest[n].start.old-rest[n-1].end.old <= 2*contextLines {
			n++
		}
		out = d.appendHunk(out, rest[:n])
		rest = rest[n:]
	}
	return out
}

func (d *Diff) appendHunk(out []byte, changes []change) []byte {
	first := changes[0].start
	last := changes[len(changes)-1].end
	above := min(contextLines, first.old)
	below := min(contextLines, len(d.old)-last.old)
	start := first.plus(-above, -above)
	end := last.plus(below, below)
	out = fmt.Appendf(out, "@@ -%s +%s @@\n", lineRange(start.old, end.old), lineRange(start.new, end.new))

	at := start.old
	for _, c := range changes {
		out = appendLines(out, ' ', d.old[at:c.start.old])
		out = appendLines(out, '-', d.old[c.start.old:c.end.old])
		out = appendLines(out, '+', d.new[c.start.new:c.end.new])
		at = c.end.old
	}
	return appendLines(out, ' ', d.old[at:end.old])
}

func lineRange(start, end int) string {
	switch end - start {
	case 0:
		return strconv.Itoa(start) + ",0" // An empty range is named by the line before it.
	case 1:
		return strconv.Itoa(end)
	}
	return strconv.Itoa(start+1) + "," + strconv.Itoa(end-start)
}

func appendLines(out []byte, mark byte, lines [][]byte) []byte {
	for _, line := range lines {
		out = append(append(out, mark), line...)
		if line[len(line)-1] != '\n' {
			out = append(out, "\n\\ No newline at end of file\n"...)
		}
	}
	return out
}

// headerName spells a name as git does with core.quotePath off. Quotes are the
// last resort, since not every patch program reads them.
func headerName(name string) string {
	special := func(r rune) bool { return r < ' ' || r == 0x7f || r == '"' || r == '\\' }
	if !strings.ContainsFunc(name, special) && !strings.HasSuffix(name, " ") {
		if strings.Contains(name, " ") {
			return name + "\t" // The tab shows where the name ends.
		}
		return name
	}
	quoted := []byte{'"'}
	for _, b := range []byte(name) {
		switch {
		case b == '"' || b == '\\':
			quoted = append(quoted, '\\', b)
		case special(rune(b)):
			quoted = fmt.Appendf(quoted, `\%03o`, b)
		default:
			quoted = append(quoted, b)
		}
	}
	return string(quoted) + `"`
}
