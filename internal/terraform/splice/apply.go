package splice

import (
	"bytes"
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// A Region pairs whole lines of the old content with the lines that replace them, as byte offsets.
type Region struct{ OldStart, OldEnd, NewStart, NewEnd int }

// A region is a run of whole lines and the edits in it.
type region struct {
	syntax.Span
	format, nested bool
	edits          []Patch
}

// Apply returns src with the edits made, and the places where the two may differ. Equal edits count once.
// An edit's Layout is formatted if it was formatted before, and new lines end with "\r\n" if crlf is set.
// The arguments stay as they are, and the result is not checked to be valid.
func Apply(src []byte, crlf bool, edits []Patch) (content []byte, regions []Region, err error) {
	for _, e := range edits {
		if e.Start < 0 || e.Start > e.End || e.End > len(src) || e.Layout.Start < 0 || e.Layout.End > len(src) {
			return nil, nil, errors.New("an edit lies outside it")
		}
	}

	edits = ordered.Distinct(slices.Clone(edits))
	slices.SortStableFunc(edits, compareEdits)

	// Copy the text between the regions as it is.
	content = make([]byte, 0, len(src)+64*len(edits))
	done := 0
	for _, p := range regionsOf(src, edits) {
		text, err := p.apply(src, crlf)
		if err != nil {
			return nil, nil, err
		}
		content = append(content, src[done:p.Start]...)
		regions = append(regions, Region{OldStart: p.Start, OldEnd: p.End, NewStart: len(content), NewEnd: len(content) + len(text)})
		content = append(content, text...)
		done = p.End
	}
	return append(content, src[done:]...), regions, nil
}

func compareEdits(a, b Patch) int {
	if a.Start != b.Start {
		return cmp.Compare(a.Start, b.Start)
	}
	if c := cmp.Compare(rank(a), rank(b)); c != 0 || !a.Paragraph {
		return c
	}
	return cmp.Compare(a.Text, b.Text)
}

// The kinds of edit, in the order that they take where several start at one place.
const (
	rankRestOfLine = iota
	rankArgument
	rankBlock
	rankLifecycle
	rankLineBreak
	rankDeletion
	rankReplacement
)

func rank(e Patch) int {
	code := strings.TrimSpace(e.Text)
	switch {
	case e.Text == "":
		return rankDeletion
	case e.Start < e.End:
		return rankReplacement
	case code == "":
		return rankLineBreak
	case e.Paragraph && strings.HasPrefix(code, "lifecycle "):
		return rankLifecycle
	case e.Paragraph:
		return rankBlock
	case e.Text[0] == '\n':
		return rankArgument
	}
	return rankRestOfLine
}

// regionsOf groups sorted edits whose lines overlap.
func regionsOf(src []byte, edits []Patch) []region {
	var all []region
	for _, e := range edits {
		p := newRegion(src, e)

		// Swallow the earlier regions that this one touches.
		for len(all) > 0 && (p.Start < all[len(all)-1].End || p.Start == all[len(all)-1].Start) {
			last := all[len(all)-1]
			all = all[:len(all)-1]
			if last.format && (last.Start <= p.Start || !p.format) {
				p.nested = last.nested
			}
			p.Start = min(p.Start, last.Start)
			p.End = max(p.End, last.End)
			p.format = p.format || last.format
			p.edits = append(last.edits, p.edits...)
		}
		all = append(all, p)
	}
	return all
}

// newRegion returns the lines that one edit may change. A deletion may also take blank lines with it.
func newRegion(src []byte, e Patch) region {
	p := region{Span: e.Layout, nested: e.Nested, format: e.Layout.Start < e.Layout.End, edits: []Patch{e}}
	if !p.format {
		p.Start = e.Start
		p.End = e.End
	}
	p.Start = lineStart(src, min(p.Start, e.Start))
	if p.End <= e.Start || p.End < e.End {
		p.End = nextLine(src, max(e.Start, e.End-1))
	}
	if e.Text == "" {
		p.Start, p.End = blankLinesAround(src, p.Start, p.End)
	}
	return p
}

// apply returns the region's lines with its edits made.
func (p region) apply(src []byte, crlf bool) ([]byte, error) {
	var text []byte
	var gaps []int // where in text something was taken out, and lines may have been put in
	done := p.Start
	deleted := p.Start
	for i, e := range p.edits {
		added := e.Text
		if i > 0 && p.edits[i-1].Start == e.Start {
			added = following(p.edits[i-1], e)
		}
		switch {
		// An edit may start inside an earlier one only if that is a deletion, and it adds whole lines or nothing.
		case e.Start >= done:
			text = append(text, src[done:e.Start]...)
		case deleted < done || (added != "" && added[0] != '\n'):
			return nil, errors.New("two edits overlap")
		case added != "" && src[done-1] == '\n':
			added = added[1:] + "\n" // it was to follow a line that is gone
		}

		if crlf {
			added = strings.ReplaceAll(strings.ReplaceAll(added, "\r\n", "\n"), "\n", "\r\n")
		}
		done = max(done, e.End)
		if e.Text == "" {
			gaps = append(gaps, len(text))
			deleted = done
		}
		text = append(text, added...)
	}

	text = closeGaps(src[:p.Start], append(text, src[done:p.End]...), src[p.End:], gaps)
	if !p.format || p.keepsLayout(src) {
		return text, nil
	}
	// Most edits leave their lines formatted, so the old lines need no second look.
	old := src[p.Start:p.End]
	formatted := format(text, p.nested)
	if !bytes.Equal(formatted, text) && bytes.Equal(format(old, p.nested), old) {
		return formatted, nil
	}
	return text, nil
}

// following returns e's text as it should stand after other text that is inserted at the same place.
func following(before, e Patch) string {
	lineEnds := len(before.Text) - len(strings.TrimRight(before.Text, "\n"))
	code := strings.TrimLeft(e.Text, "\n")
	switch {
	// A new block gets just one blank line before it.
	case e.Paragraph && rank(before) != rankRestOfLine:
		return strings.Repeat("\n", max(0, 2-lineEnds-(len(e.Text)-len(code)))) + e.Text
	case rank(before) == rankArgument && rank(e) == rankArgument && lineEnds == 0:
		return "\n" + code
	}
	return e.Text
}
