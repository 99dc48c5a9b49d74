// Package diff prints the difference between two versions of a file, given the regions that were edited.
package diff

import (
	"bytes"
	"slices"
	"sort"

	"github.com/tagfix/tagfix/rewrite"
)

// A Diff is the lines that differ between two versions of a file.
type Diff struct {
	old, new [][]byte
	changes  []change
}

// A pair is the index of a line in each version.
type pair struct{ old, new int }

func (p pair) plus(old, new int) pair { return pair{p.old + old, p.new + new} }

// A change replaces a run of old lines by a run of new ones. Either may be empty.
type change struct{ start, end pair }

// New compares old and new inside the regions, which are in order. If they do
// not account for every difference, it compares the whole files: slower, but right.
func New(old, new []byte, regions []rewrite.Region) *Diff {
	if !coverAll(old, new, regions) {
		regions = []rewrite.Region{{OldEnd: len(old), NewEnd: len(new)}}
	}
	d := &Diff{old: splitLines(old), new: splitLines(new)}
	end := pair{}
	offset := 0
	for _, r := range regions {
		between := countLines(old[offset:r.OldStart])
		start := end.plus(between, between)
		end = start.plus(countLines(old[r.OldStart:r.OldEnd]), countLines(new[r.NewStart:r.NewEnd]))
		offset = r.OldEnd

		from := start
		for _, common := range commonLines(d.old[start.old:end.old], d.new[start.new:end.new]) {
			kept := start.plus(common.old, common.new)
			d.add(from, kept)
			from = kept.plus(1, 1)
		}
		d.add(from, end)
	}
	return d
}

func (d *Diff) add(start, end pair) {
	if n := len(d.changes); n > 0 && d.changes[n-1].end == start {
		d.changes[n-1].end = end
	} else if start != end {
		d.changes = append(d.changes, change{start, end})
	}
}

// NewLine returns where an old line is in the new content. Lines count from 1.
// A changed line maps into its replacement, and a removed one to the line before it.
func (d *Diff) NewLine(oldLine int) int {
	i := sort.Search(len(d.changes), func(i int) bool { return d.changes[i].start.old >= oldLine })
	if i == 0 {
		return oldLine
	}
	c := d.changes[i-1]
	if oldLine > c.end.old {
		return oldLine - c.end.old + c.end.new
	}
	return max(1, min(oldLine-c.start.old+c.start.new, c.end.new))
}

// coverAll reports whether the regions are whole lines, in order, with equal text around them.
func coverAll(old, new []byte, regions []rewrite.Region) bool {
	var last rewrite.Region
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
	return slices.AppendSeq(make([][]byte, 0, countLines(text)), bytes.Lines(text))
}
