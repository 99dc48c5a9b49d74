package diff

import (
	"fmt"
	"regexp"
	"slices"
)

// word matches a quoted text, or else a run of anything but spaces and the punctuation of HCL and JSON.
var word = regexp.MustCompile(`"(\\.|[^"\\\n])*"|[^\s"=:,(){}\[\]]+`)

// Masked is Unified for a file in which anything may be a secret: it shows only the words that go or come.
// Lines that have none are left out, such as those that are only realigned. The result is no patch.
func (d *Diff) Masked(path string) []byte {
	inOld := map[string]bool{}
	inNew := map[string]bool{}
	for _, c := range d.changes {
		addWords(inOld, d.old[c.start.old:c.end.old])
		addWords(inNew, d.new[c.start.new:c.end.new])
	}
	out := fmt.Appendf(nil, "--- %s\n+++ %s\n", headerName("a/"+path), headerName("b/"+path))
	for _, c := range d.changes {
		removed := mask(d.old[c.start.old:c.end.old], inNew)
		added := mask(d.new[c.start.new:c.end.new], inOld)
		if len(removed)+len(added) > 0 {
			end := c.start.plus(len(removed), len(added))
			out = fmt.Appendf(out, "@@ -%s +%s @@\n", lineRange(c.start.old, end.old), lineRange(c.start.new, end.new))
			out = appendLines(out, '-', removed)
			out = appendLines(out, '+', added)
		}
	}
	return out
}

func addWords(words map[string]bool, lines [][]byte) {
	for _, found := range word.FindAll(slices.Concat(lines...), -1) {
		words[string(found)] = true
	}
}

// mask returns the lines that have a word which is not kept, with a mark in the place of each that is.
func mask(lines [][]byte, kept map[string]bool) (masked [][]byte) {
	for _, line := range lines {
		changes := false
		line = word.ReplaceAllFunc(line, func(found []byte) []byte {
			if kept[string(found)] {
				return []byte("...")
			}
			changes = true
			return found
		})
		if changes {
			masked = append(masked, line)
		}
	}
	return masked
}
