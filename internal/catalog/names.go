package catalog

import (
	"slices"
	"strings"
	"unicode"
)

// These judge an argument by its name, where nothing else is known of it.

// HoldsTags reports whether an attribute is tags or labels by its name. That leaves out tags_all, which the provider computes.
func HoldsTags(name string) bool {
	return strings.HasSuffix(name, "tags") || strings.HasSuffix(name, "labels")
}

// NamesTags reports whether a name is likely to be that of tags or labels.
func NamesTags(name string) bool { return Tags.NamedBy(name) || Labels.NamedBy(name) }

// NamedBy reports whether an input of that name is likely to take the family, rather than select or check by it.
func (f Family) NamedBy(name string) bool {
	name = strings.ToLower(name)
	says := func(word string) bool { return strings.Contains(name, word) }
	plural := f.String()
	singular := strings.TrimSuffix(plural, "s")
	if !says(singular) {
		return false
	}

	// The singular counts only as a word of its own. There is a "tag" in stage_variables too.
	words := strings.FieldsFunc(name, func(r rune) bool { return !unicode.IsLetter(r) })
	startsWord := slices.ContainsFunc(words, func(word string) bool { return strings.HasPrefix(word, singular) })
	return (says(plural) || startsWord) && !slices.ContainsFunc([]string{
		"filter", "select", "match", "lookup", "search", "require", "mandatory", "allowed", "enforce", "exclude", "ignore", "condition",
	}, says)
}
