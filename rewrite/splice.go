package rewrite

import (
	"bytes"
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/tagfix/tagfix/analyze"
)

// A patch is a run of whole lines and the edits in it.
type patch struct {
	analyze.Region
	format bool
	edits  []analyze.Edit
}

func splice(file *analyze.File, edits []analyze.Edit) (content []byte, regions []Region, err error) {
	src := file.Content
	for _, e := range edits {
		if e.Start < 0 || e.Start > e.End || e.End > len(src) || e.Layout.Start < 0 || e.Layout.End > len(src) {
			return nil, nil, errors.New("an edit lies outside it")
		}
	}
	slices.SortStableFunc(edits, compareEdits)
	content = make([]byte, 0, len(src)+64*len(edits))
	done := 0
	for _, p := range patches(src, edits) {
		text, err := p.apply(file)
		if err != nil {
			return nil, nil, err
		}
		content = append(content, src[done:p.Start]...)
		regions = append(regions, Region{OldStart: p.Start, OldEnd: p.End, NewStart: len(content), NewEnd: len(content) + len(text)})
		content, done = append(content, text...), p.End
	}
	return append(content, src[done:]...), regions, nil
}

func compareEdits(a, b analyze.Edit) int {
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
	restOfLine = iota
	argument
	block
	lifecycle
	lineBreak
	deletion
	replacement
)

func rank(e analyze.Edit) int {
	switch code := strings.TrimSpace(e.Text); {
	case e.Text == "":
		return deletion
	case e.Start < e.End:
		return replacement
	case code == "":
		return lineBreak
	case e.Paragraph && strings.HasPrefix(code, "lifecycle "):
		return lifecycle
	case e.Paragraph:
		return block
	case e.Text[0] == '\n':
		return argument
	}
	return restOfLine
}

// patches groups sorted edits whose lines overlap.
func patches(src []byte, edits []analyze.Edit) []patch {
	var all []patch
	for _, e := range edits {
		p := newPatch(src, e)
		for len(all) > 0 && (p.Start < all[len(all)-1].End || p.Start == all[len(all)-1].Start) {
			last := all[len(all)-1]
			all = all[:len(all)-1]
			if last.format && (last.Start <= p.Start || !p.format) {
				p.Nested = last.Nested
			}
			p.Start, p.End = min(p.Start, last.Start), max(p.End, last.End)
			p.format, p.edits = p.format || last.format, append(last.edits, p.edits...)
		}
		all = append(all, p)
	}
	return all
}

func newPatch(src []byte, e analyze.Edit) patch {
	p := patch{Region: e.Layout, format: e.Layout.Start < e.Layout.End, edits: []analyze.Edit{e}}
	if !p.format {
		p.Start, p.End = e.Start, e.End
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

func (p patch) apply(file *analyze.File) ([]byte, error) {
	src := file.Content
	var text []byte
	var gaps []int // where in text something was taken out, and lines may have been put in
	done, deleted := p.Start, p.Start
	for i, e := range p.edits {
		added := e.Text
		if i > 0 && p.edits[i-1].Start == e.Start {
			added = following(p.edits[i-1], e)
		}
		switch {
		case e.Start >= done:
			text = append(text, src[done:e.Start]...)
		case deleted < done || added != "" && added[0] != '\n':
			return nil, errors.New("two edits overlap")
		case added != "" && src[done-1] == '\n':
			added = added[1:] + "\n" // it was to follow a line that is gone
		}
		if file.CRLF {
			added = strings.ReplaceAll(strings.ReplaceAll(added, "\r\n", "\n"), "\n", "\r\n")
		}
		if done = max(done, e.End); e.Text == "" {
			gaps, deleted = append(gaps, len(text)), done
		}
		text = append(text, added...)
	}
	text = closeGaps(src[:p.Start], append(text, src[done:p.End]...), src[p.End:], gaps)
	if !p.format || p.keepsLayout(src) {
		return text, nil
	}
	// Most edits leave their lines formatted, so the old lines need no second look.
	if formatted := format(text, p.Nested); !bytes.Equal(formatted, text) && bytes.Equal(format(src[p.Start:p.End], p.Nested), src[p.Start:p.End]) {
		return formatted, nil
	}
	return text, nil
}

// following returns e's text as it should stand after other text that is inserted at the same place.
func following(before, e analyze.Edit) string {
	lineEnds := len(before.Text) - len(strings.TrimRight(before.Text, "\n"))
	switch code := strings.TrimLeft(e.Text, "\n"); {
	case e.Paragraph && rank(before) != restOfLine:
		return strings.Repeat("\n", max(0, 2-lineEnds-(len(e.Text)-len(code)))) + e.Text
	case rank(before) == argument && rank(e) == argument && lineEnds == 0:
		return "\n" + code
	}
	return e.Text
}
