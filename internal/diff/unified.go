package diff

import (
	"bytes"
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
		for n < len(rest) && rest[n].old.line-rest[n-1].old.endLine() <= 2*contextLines {
			n++
		}
		out = d.appendHunk(out, rest[:n])
		rest = rest[n:]
	}
	return out
}

func (d *Diff) appendHunk(out []byte, changes []change) []byte {
	first, last := changes[0], changes[len(changes)-1]
	before, after := lastLines(d.old[:first.old.start]), firstLines(d.old[last.old.end:])
	above, below := countLines(before), countLines(after)
	out = fmt.Appendf(out, "@@ -%s +%s @@\n",
		lineRange(first.old.line-above, last.old.endLine()+below),
		lineRange(first.new.line-above, last.new.endLine()+below))

	at := first.old.start - len(before)
	for _, c := range changes {
		out = appendLines(out, ' ', d.old[at:c.old.start])
		out = appendLines(out, '-', d.old[c.old.start:c.old.end])
		out = appendLines(out, '+', d.new[c.new.start:c.new.end])
		at = c.old.end
	}
	return appendLines(out, ' ', after)
}

func firstLines(text []byte) []byte {
	end := 0
	for range contextLines {
		i := bytes.IndexByte(text[end:], '\n')
		if i < 0 {
			return text
		}
		end += i + 1
	}
	return text[:end]
}

func lastLines(text []byte) []byte {
	start := len(text)
	for n := 0; n < contextLines && start > 0; n++ {
		start = bytes.LastIndexByte(text[:start-1], '\n') + 1
	}
	return text[start:]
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

func appendLines(out []byte, mark byte, text []byte) []byte {
	for line := range bytes.Lines(text) {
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
