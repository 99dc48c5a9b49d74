package catalog

import (
	"cmp"
	"slices"
	"strings"
)

// replacement reads a row of data/replaced.txt.
func replacement(resourceType string, v Version) (always bool, unlessSet []string) {
	row, ok := replacedTable.Find(resourceType)
	if !ok {
		return false, nil
	}
	for field := range strings.FieldsSeq(row) {
		switch field[0] {
		case '>':
			if v.compareRelease(field[1:]) <= 0 {
				return false, nil
			}
		case '<':
			if v.compareRelease(field[1:]) >= 0 {
				return false, nil
			}
		default:
			unlessSet = append(unlessSet, field)
		}
	}
	return unlessSet == nil, unlessSet
}

// An Outcome is what an argument that is unknown until apply does to its resource.
type Outcome byte

// The outcomes, as data/unknowns.txt marks them.
const (
	NotKnown Outcome = '?'
	InPlace  Outcome = '='
	Replaces Outcome = '!'
)

// OnUnknown answers for the argument at a path. If the path ends at a block, it is the blocks themselves that are unknown.
func OnUnknown(resourceType string, path []string) Outcome {
	row, listed := unknownsTable.Find(resourceType)
	forAll, _ := unknownsTable.Find("*")
	fields := forAll + " " + row

	// The longest path that the row names decides.
	for steps := append(slices.Clip(path), "#"); len(steps) > 0; steps = steps[:len(steps)-1] {
		if outcome, found := outcomeOf(fields, strings.Join(steps, ".")); found {
			return outcome
		}
	}
	t, _ := New().Lookup(resourceType, Version{})
	isSafeTags := slices.Equal(t.Path, path) && !t.MayBeReplaced && !everReplaced(resourceType)
	if !listed && !isSafeTags {
		return NotKnown
	}
	forOthers, _ := outcomeOf(fields, "*")
	return cmp.Or(forOthers, InPlace)
}

// outcomeOf returns the sign in front of the first field that names a path.
func outcomeOf(fields, path string) (Outcome, bool) {
	for field := range strings.FieldsSeq(fields) {
		if field[1:] == path {
			return Outcome(field[0]), true
		}
	}
	return 0, false
}

// everReplaced reports whether a tag change replaces a type, or may, in any release.
func everReplaced(resourceType string) bool {
	_, listed := replacedTable.Find(resourceType)
	row, _ := sourceTypesTable.Find(resourceType)
	return listed || slices.ContainsFunc(parseHistory(row), func(s span) bool { return s.tags.Replaced || s.tags.MayBeReplaced })
}
