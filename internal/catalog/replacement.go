package catalog

import (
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

// UpdatesInPlace reports whether a top-level argument or block is known to change without
// replacing the resource. False means that it may replace it.
func UpdatesInPlace(resourceType, argument string) bool {
	provider, _, _ := strings.Cut(resourceType, "_")
	for _, key := range []string{resourceType, provider + "_*", "*"} {
		row, _ := inPlaceTable.Find(key)
		for field := range strings.FieldsSeq(row) {
			if name, exception := strings.CutPrefix(field, "!"); name == argument {
				return !exception
			}
		}
	}
	t, _ := New().Lookup(resourceType, Version{})
	return slices.Equal(t.Path, []string{argument}) && !t.MayBeReplaced && !everReplaced(resourceType)
}

// everReplaced reports whether a tag change replaces a type, or may, in any release.
func everReplaced(resourceType string) bool {
	_, listed := replacedTable.Find(resourceType)
	row, _ := sourceTypesTable.Find(resourceType)
	return listed || slices.ContainsFunc(parseHistory(row), func(s span) bool { return s.tags.Replaced || s.tags.MayBeReplaced })
}
