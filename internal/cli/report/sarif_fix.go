package report

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tagfix/tagfix/analyze"
	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

type sarifFix struct {
	Description sarifText     `json:"description"`
	Changes     []sarifChange `json:"artifactChanges"`
}

type sarifChange struct {
	Artifact     sarifArtifact      `json:"artifactLocation"`
	Replacements []sarifReplacement `json:"replacements"`
}

type sarifReplacement struct {
	Deleted  sarifRegion `json:"deletedRegion"`
	Inserted sarifText   `json:"insertedContent"`
}

// lineStarts remembers, by path, where the lines of each file start.
type lineStarts map[string]*syntax.File

func (l lineStarts) sarifFix(r *Report, edits []analyze.Edit) sarifFix {
	result := sarifFix{Description: sarifText{"Make the edit of tagfix -w."}}
	var file *analyze.File
	for _, e := range joinTouching(edits) {
		if e.File != file {
			file = e.File
			result.Changes = append(result.Changes, sarifChange{Artifact: newSARIFArtifact(r.fromTop(file.Path))})
		}
		if file.CRLF {
			e.Text = strings.ReplaceAll(strings.ReplaceAll(e.Text, "\r\n", "\n"), "\n", "\r\n")
		}
		var region sarifRegion
		region.StartLine, region.StartColumn = l.locate(file, e.Start)
		region.EndLine, region.EndColumn = l.locate(file, e.End)
		change := &result.Changes[len(result.Changes)-1]
		change.Replacements = append(change.Replacements, sarifReplacement{region, sarifText{e.Text}})
	}
	return result
}

// joinTouching orders edits, drops repeats and joins neighbours, so that the
// result is the same in whichever order a viewer applies them.
func joinTouching(edits []analyze.Edit) []analyze.Edit {
	var sorted, joined []analyze.Edit
	for _, e := range edits {
		// Edits that differ only in their hints to package rewrite are repeats here.
		sorted = append(sorted, analyze.Edit{File: e.File, Start: e.Start, End: e.End, Text: e.Text})
	}
	slices.SortStableFunc(sorted, func(a, b analyze.Edit) int {
		return cmp.Or(cmp.Compare(a.File.Path, b.File.Path), a.Start-b.Start, a.End-b.End)
	})
	for _, e := range ordered.Distinct(sorted) {
		if last := len(joined) - 1; last >= 0 && joined[last].File == e.File && joined[last].End == e.Start {
			joined[last].End = e.End
			joined[last].Text += e.Text
		} else {
			joined = append(joined, e)
		}
	}
	return joined
}

// locate turns a byte offset into a line and a column of UTF-16 code units. A byte order mark takes none.
func (l lineStarts) locate(file *analyze.File, offset int) (line, column int) {
	if l[file.Path] == nil {
		l[file.Path] = &syntax.File{Src: file.Content}
	}
	return l[file.Path].PositionUTF16(offset)
}
