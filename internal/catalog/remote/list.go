package remote

import (
	_ "embed"
	"slices"
	"sort"
	"strings"
)

// modules is written by tools/modulegen. Its lines are sorted, with tabs between fields:
//
//	PACKAGE          VERSION=COMMIT VERSION=COMMIT ...
//	PACKAGE//SUBDIR  FIRST  LAST  PROVIDER  INPUT  "explicit"  CAUTION  KNOCK-ON
//
// The first form lists the releases that were checked, oldest first. The second
// holds for those from FIRST to LAST, and drops empty fields from its end.
//
//go:embed modules.txt
var modules string

// list is text in the format of modules.
type list string

// rows returns what follows the key on each line that has it.
func (l list) rows(key string) []string {
	text := string(l)
	key += "\t"
	lineStart := func(i int) int { return strings.LastIndexByte(text[:i], '\n') + 1 }
	first := sort.Search(len(text), func(i int) bool { return text[lineStart(i):] >= key })
	var rows []string
	for line := range strings.Lines(text[first:]) {
		row, ok := strings.CutPrefix(line, key)
		if !ok {
			break
		}
		rows = append(rows, strings.TrimRight(row, "\r\n"))
	}
	return rows
}

type release struct {
	version string
	commit  string // abbreviated
}

// releases returns the checked releases of a package, oldest first.
func (l list) releases(name string) []release {
	var releases []release
	for _, row := range l.rows(name) {
		for field := range strings.FieldsSeq(row) {
			version, commit, _ := strings.Cut(field, "=")
			releases = append(releases, release{version, commit})
		}
	}
	return releases
}

// span is a run of releases in which a module stayed the same.
type span struct {
	first, last string
	Module
}

// spans returns the history of one module, oldest first.
func (l list) spans(name, subdir string) []span {
	var spans []span
	for _, row := range l.rows(name + "//" + subdir) {
		var f [7]string
		copy(f[:], strings.Split(row, "\t"))
		spans = append(spans, span{f[0], f[1], Module{Provider: f[2], Input: f[3], Explicit: f[4] != "", Caution: f[5], KnockOn: f[6]}})
	}
	slices.SortFunc(spans, func(a, b span) int { return compare(a.first, b.first) })
	return spans
}
