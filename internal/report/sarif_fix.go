package report

import (
	"bytes"
	"cmp"
	"slices"
	"sort"
	"strings"
	"unicode/utf16"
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

// lineStarts remembers, by file, the offset at which each line starts.
type lineStarts map[string][]int

func (l lineStarts) sarifFix(fixes []Fix) sarifFix {
	result := sarifFix{Description: sarifText{"Make the edit of tagfix -w."}}
	file := ""
	for i, fix := range joinTouching(fixes) {
		if i == 0 || fix.File != file {
			file = fix.File
			result.Changes = append(result.Changes, sarifChange{Artifact: newSARIFArtifact(file)})
		}
		if fix.CRLF {
			fix.Text = strings.ReplaceAll(strings.ReplaceAll(fix.Text, "\r\n", "\n"), "\n", "\r\n")
		}
		var region sarifRegion
		region.StartLine, region.StartColumn = l.locate(fix, fix.Start)
		region.EndLine, region.EndColumn = l.locate(fix, fix.End)
		change := &result.Changes[len(result.Changes)-1]
		change.Replacements = append(change.Replacements, sarifReplacement{region, sarifText{fix.Text}})
	}
	return result
}

// joinTouching orders fixes, drops repeats and joins neighbours, so that the
// result is the same in whichever order a viewer applies them.
func joinTouching(fixes []Fix) []Fix {
	sorted := slices.Clone(fixes)
	slices.SortStableFunc(sorted, func(a, b Fix) int {
		return cmp.Or(cmp.Compare(a.File, b.File), a.Start-b.Start, a.End-b.End)
	})
	type identity struct {
		file, text string
		start, end int
	}
	seen := map[identity]bool{}
	var joined []Fix
	for _, fix := range sorted {
		id := identity{fix.File, fix.Text, fix.Start, fix.End}
		if seen[id] {
			continue
		}
		seen[id] = true
		if last := len(joined) - 1; last >= 0 && joined[last].File == fix.File && joined[last].End == fix.Start {
			joined[last].End = fix.End
			joined[last].Text += fix.Text
		} else {
			joined = append(joined, fix)
		}
	}
	return joined
}

// locate turns a byte offset into a line and a column of UTF-16 code units. A byte order mark takes none.
func (l lineStarts) locate(fix Fix, offset int) (line, column int) {
	starts := l[fix.File]
	if starts == nil {
		starts = []int{len(fix.Content) - len(bytes.TrimPrefix(fix.Content, []byte("\ufeff")))}
		for i, b := range fix.Content {
			if b == '\n' {
				starts = append(starts, i+1)
			}
		}
		l[fix.File] = starts
	}
	offset = max(offset, starts[0])
	line, column = sort.SearchInts(starts, offset+1), 1
	for _, r := range string(fix.Content[starts[line-1]:offset]) {
		column += utf16.RuneLen(r)
	}
	return line, column
}
