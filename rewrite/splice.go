package rewrite

import (
	"bytes"
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclwrite"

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
	order := func(e analyze.Edit) string {
		if e.Paragraph {
			return "\n" + e.Text
		}
		return ""
	}
	return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(a.End, b.End), cmp.Compare(order(a), order(b)))
}

// patches groups sorted edits whose lines overlap.
func patches(src []byte, edits []analyze.Edit) []patch {
	var all []patch
	for _, e := range edits {
		p := patch{Region: e.Layout, format: e.Layout.Start < e.Layout.End, edits: []analyze.Edit{e}}
		if !p.format {
			p.Start, p.End = e.Start, e.End
		}
		p.Start = bytes.LastIndexByte(src[:min(p.Start, e.Start)], '\n') + 1
		if p.End <= e.Start || p.End < e.End {
			rest, _, found := bytes.Cut(src[e.End:], []byte("\n"))
			if p.End = e.End + len(rest); found {
				p.End++
			}
		}
		for len(all) > 0 && (p.Start < all[len(all)-1].End || p.Start == all[len(all)-1].Start) {
			last := all[len(all)-1]
			all = all[:len(all)-1]
			nested := (p.Nested || !p.format) && (last.Nested || !last.format)
			p.Region = analyze.Region{Start: min(p.Start, last.Start), End: max(p.End, last.End), Nested: nested}
			p.format, p.edits = p.format || last.format, append(last.edits, p.edits...)
		}
		all = append(all, p)
	}
	return all
}

func (p patch) apply(file *analyze.File) ([]byte, error) {
	src := file.Content
	var text []byte
	done := p.Start
	for i, e := range p.edits {
		if e.Start < done {
			if e.Text != "" || p.edits[i-1].Text != "" {
				return nil, errors.New("two edits overlap")
			}
			done = max(done, e.End) // deletions may share a blank line
			continue
		}
		added := e.Text
		if e.Paragraph && i > 0 && p.edits[i-1].Start == e.Start {
			before := p.edits[i-1].Text
			gap := len(before) - len(strings.TrimRight(before, "\n")) + len(added) - len(strings.TrimLeft(added, "\n"))
			added = strings.Repeat("\n", max(0, 2-gap)) + added
		}
		if file.CRLF {
			added = strings.ReplaceAll(strings.ReplaceAll(added, "\r\n", "\n"), "\n", "\r\n")
		}
		text, done = append(append(text, src[done:e.Start]...), added...), e.End
	}
	text = append(text, src[done:p.End]...)
	if !p.format {
		return text, nil
	}
	// Most edits leave their lines formatted, so the old lines need no second look.
	if formatted := format(text, p.Nested); !bytes.Equal(formatted, text) && bytes.Equal(format(src[p.Start:p.End], p.Nested), src[p.Start:p.End]) {
		return formatted, nil
	}
	return text, nil
}

// format formats whole lines as they would be in their file.
func format(lines []byte, nested bool) []byte {
	const bom, opening, closing = "\ufeff", "b {\n", "}\n"
	if rest, found := bytes.CutPrefix(lines, []byte(bom)); found {
		return append([]byte(bom), format(rest, nested)...) // hclwrite would drop it
	}
	if !nested {
		return hclwrite.Format(lines)
	}
	formatted := hclwrite.Format(slices.Concat([]byte(opening), lines, []byte(closing)))
	return bytes.TrimSuffix(bytes.TrimPrefix(formatted, []byte(opening)), []byte(closing))
}
