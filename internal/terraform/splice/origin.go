package splice

import (
	"bytes"
	"slices"
	"sort"

	"github.com/tagfix/tagfix/internal/ordered"
)

// Origins leads from offsets in an edited file back to the original.
type Origins []piece

// A piece is a stretch of the edited file: text that was kept, or the text of one patch.
type piece struct {
	start, original int
	kept, inserted  bool
}

// OriginsOf lines up the result of [Apply] with the patches that made it. They must have had no Layout.
func OriginsOf(src, content []byte, patches []Patch) (origins Origins) {
	patches = ordered.Distinct(slices.Clone(patches))
	slices.SortStableFunc(patches, compareEdits)

	// Apply adds and removes blank lines around a patch, so each piece is searched for without the blanks around it.
	cursor := 0
	add := func(text []byte, p piece) {
		trimmed := bytes.TrimSpace(text)
		at := bytes.Index(content[cursor:], trimmed)
		if len(trimmed) == 0 || at < 0 {
			return
		}
		if p.kept {
			p.original += bytes.Index(text, trimmed)
		}
		p.start = cursor + at
		origins = append(origins, p)
		cursor = p.start + len(trimmed)
	}
	done := 0
	for _, p := range patches {
		add(src[done:max(done, p.Start)], piece{original: done, kept: true})
		add([]byte(p.Text), piece{original: p.Start, inserted: p.Start == p.End})
		done = max(done, p.End)
	}
	add(src[done:], piece{original: done, kept: true})
	return origins
}

// Of returns the original offset of what stands at an offset of the edited file. Text that replaces other text has its offset.
// found is false for text that was inserted.
func (o Origins) Of(offset int) (original int, found bool) {
	n := sort.Search(len(o), func(i int) bool { return o[i].start > offset })
	if n == 0 {
		return 0, true
	}
	p := o[n-1]
	if p.kept {
		return p.original + offset - p.start, true
	}
	return p.original, !p.inserted
}
