// Package diff prints the difference between two versions of a file, given the regions that were edited.
package diff

import (
	"bytes"
	"sort"
)

// A Region pairs whole lines of the old content with the lines that replace them, as byte offsets.
type Region struct{ OldStart, OldEnd, NewStart, NewEnd int }

// A Diff is the lines that differ between two versions of a file.
type Diff struct {
	old, new []byte
	changes  []change
}

// A change replaces a run of old lines by a run of new ones. Either may be empty.
type change struct{ old, new span }

// A span is a run of whole lines.
type span struct {
	start, end  int // bytes
	line, lines int // the first, from 0, and how many
}

func (s span) endLine() int { return s.line + s.lines }

// New compares old and new inside the regions, which are in order. If they do
// not account for every difference, it compares the whole files: slower, but right.
func New(old, new []byte, regions []Region) *Diff {
	if !coverAll(old, new, regions) {
		regions = []Region{{OldEnd: len(old), NewEnd: len(new)}}
	}
	d := &Diff{old: old, new: new}
	var oldAt, newAt span
	for _, r := range regions {
		between := countLines(old[oldAt.end:r.OldStart])
		oldAt = span{start: r.OldStart, end: r.OldStart, line: oldAt.line + between}
		newAt = span{start: r.NewStart, end: r.NewStart, line: newAt.line + between}

		oldLines, newLines := splitLines(old[r.OldStart:r.OldEnd]), splitLines(new[r.NewStart:r.NewEnd])
		var from pair
		for _, kept := range commonLines(oldLines, newLines) {
			d.add(change{oldAt.take(oldLines[from.old:kept.old]), newAt.take(newLines[from.new:kept.new])})
			from = pair{kept.old + 1, kept.new + 1}
			oldAt.take(oldLines[kept.old:from.old])
			newAt.take(newLines[kept.new:from.new])
		}
		d.add(change{oldAt.take(oldLines[from.old:]), newAt.take(newLines[from.new:])})
	}
	return d
}

// take moves the empty span s past lines, and returns the span that they fill.
func (s *span) take(lines [][]byte) span {
	taken := *s
	taken.lines = len(lines)
	for _, line := range lines {
		taken.end += len(line)
	}
	*s = span{start: taken.end, end: taken.end, line: taken.endLine()}
	return taken
}

func (d *Diff) add(c change) {
	if c.old.lines == 0 && c.new.lines == 0 {
		return
	}
	if n := len(d.changes); n > 0 && d.changes[n-1].old.end == c.old.start {
		last := &d.changes[n-1]
		last.old.end, last.old.lines = c.old.end, last.old.lines+c.old.lines
		last.new.end, last.new.lines = c.new.end, last.new.lines+c.new.lines
		return
	}
	d.changes = append(d.changes, c)
}

// NewLine returns where an old line is in the new content. Lines count from 1.
// A changed line maps into its replacement, and a removed one to the line before it.
func (d *Diff) NewLine(oldLine int) int {
	i := sort.Search(len(d.changes), func(i int) bool { return d.changes[i].old.line >= oldLine })
	if i == 0 {
		return oldLine
	}
	c := d.changes[i-1]
	if oldLine > c.old.endLine() {
		return oldLine - c.old.endLine() + c.new.endLine()
	}
	return max(1, c.new.line+min(oldLine-c.old.line, c.new.lines))
}

// coverAll reports whether the regions are whole lines, in order, with equal text around them.
func coverAll(old, new []byte, regions []Region) bool {
	var last Region
	for _, r := range regions {
		if !wholeLines(old, last.OldEnd, r.OldStart, r.OldEnd) || !wholeLines(new, last.NewEnd, r.NewStart, r.NewEnd) ||
			!bytes.Equal(old[last.OldEnd:r.OldStart], new[last.NewEnd:r.NewStart]) {
			return false
		}
		last = r
	}
	return bytes.Equal(old[last.OldEnd:], new[last.NewEnd:])
}

func wholeLines(text []byte, after, start, end int) bool {
	startsLine := func(offset int) bool { return offset == 0 || text[offset-1] == '\n' }
	return after <= start && start <= end && end <= len(text) && startsLine(start) && (end == len(text) || startsLine(end))
}

func countLines(text []byte) int {
	n := bytes.Count(text, []byte{'\n'})
	if len(text) > 0 && text[len(text)-1] != '\n' {
		n++
	}
	return n
}

func splitLines(text []byte) [][]byte {
	lines := make([][]byte, 0, countLines(text))
	for line := range bytes.Lines(text) {
		lines = append(lines, line)
	}
	return lines
}
