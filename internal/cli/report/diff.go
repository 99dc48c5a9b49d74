package report

import (
	"io"
	"iter"
	"strconv"
	"strings"
)

// WriteDiff prints a unified diff: byte for byte unless o.Color or o.Terminal is set.
func WriteDiff(w io.Writer, diff []byte, o Options) error {
	if !o.Color && !o.Terminal {
		_, err := w.Write(diff)
		return err
	}
	p := newPrinter(w, o)
	styles := [...]string{headerLine: bold, hunkLine: cyan, addedLine: green, removedLine: red, contextLine: ""}
	for kind, line := range diffLines(diff) {
		p.put(p.paint(styles[kind], line), "\n")
	}
	return p.out.Flush()
}

type lineKind int

const (
	headerLine lineKind = iota
	hunkLine
	addedLine
	removedLine
	contextLine
)

// diffLines yields the escaped lines of a unified diff. It counts each hunk's
// lines, since one that adds "++ x" looks just like a header.
func diffLines(diff []byte) iter.Seq2[lineKind, string] {
	return func(yield func(lineKind, string) bool) {
		left := 0 // old and new lines together
		for line := range strings.Lines(string(diff)) {
			kind := contextLine
			switch {
			case line[0] == '\\':
			case line[0] == '@':
				kind = hunkLine
				left = hunkLength(line)
			case left <= 0:
				kind = headerLine
			case line[0] == '+':
				kind = addedLine
				left--
			case line[0] == '-':
				kind = removedLine
				left--
			default:
				left -= 2
			}
			if !yield(kind, escapeCode(line)) {
				return
			}
		}
	}
}

// hunkLength adds up the lengths in "@@ -1,3 +1,4 @@".
func hunkLength(header string) int {
	total := 0
	for lines := range strings.FieldsSeq(strings.Trim(header, "@ \n")) {
		n := 1
		if _, length, found := strings.Cut(lines, ","); found {
			n, _ = strconv.Atoi(length)
		}
		total += n
	}
	return total
}
