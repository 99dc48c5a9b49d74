package analyze

import (
	"regexp"
	"slices"
	"strings"

	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/spell"
)

// A KeyUse counts the rows that have a key, and those that have each of its values, the commonest first.
type KeyUse struct {
	Key    string
	Rows   int
	Values []ValueUse
}

// A ValueUse counts the rows that have one value, as [Tag.Shown] gives it.
type ValueUse struct {
	Value string
	Rows  int
}

// CountKeys returns the keys of some rows, the commonest first.
func CountKeys(rows []Row) (uses []KeyUse) {
	byKey := map[string]map[string]int{}
	for _, row := range rows {
		for _, tag := range row.Tags {
			if byKey[tag.Key] == nil {
				byKey[tag.Key] = map[string]int{}
			}
			byKey[tag.Key][tag.Shown()]++
		}
	}
	for _, key := range ordered.Keys(byKey) {
		use := KeyUse{Key: key}
		for _, value := range ordered.Keys(byKey[key]) {
			use.Rows += byKey[key][value]
			use.Values = append(use.Values, ValueUse{value, byKey[key][value]})
		}
		slices.SortStableFunc(use.Values, func(a, b ValueUse) int { return b.Rows - a.Rows })
		uses = append(uses, use)
	}
	slices.SortStableFunc(uses, func(a, b KeyUse) int { return b.Rows - a.Rows })
	return uses
}

// A LookAlike is a key, or a value of one, that seems to be another spelling of a commoner one.
type LookAlike struct {
	Key        string // empty if Odd and Usual are keys
	Odd, Usual string
}

// LookAlikes finds those in some rows, keys first. What a requirement asks for counts as the usual spelling.
func LookAlikes(rows []Row, required []Requirement) []LookAlike {
	var keys, values []LookAlike

	// A label has to be in lower case, so it is no misspelt tag.
	families, byFamily := ordered.Group(rows, func(row Row) bool { return row.Labels })
	for _, isLabel := range families {
		rows := byFamily[isLabel]
		uses := CountKeys(rows)
		asked := map[string][]string{}
		for _, q := range required {
			if !isLabel {
				asked[q.Key] = append(asked[q.Key], q.OneOf...)
			}
		}

		for _, v := range spell.Variants(ordered.Keys(asked), ordered.Map(uses, func(use KeyUse) string { return use.Key })) {
			// Keys that stand side by side mean two things, unless only case and punctuation part them.
			hasBoth := func(row Row) bool { return row.has(v.Odd) && row.has(v.Usual) }
			if v.Sure || !slices.ContainsFunc(rows, hasBoth) {
				keys = append(keys, LookAlike{"", v.Odd, v.Usual})
			}
		}
		for _, use := range uses {
			if strings.EqualFold(use.Key, "Name") {
				continue // each resource has its own
			}
			written := ordered.Without(ordered.Map(use.Values, func(v ValueUse) string { return v.Value }), standIn.MatchString)
			for _, v := range spell.Variants(asked[use.Key], written) {
				values = append(values, LookAlike{use.Key, v.Odd, v.Usual})
			}
		}
	}
	return ordered.Distinct(append(keys, values...))
}

var standIn = regexp.MustCompile(`^\(.*\)$`)

func (row Row) has(key string) bool {
	return slices.ContainsFunc(row.Tags, func(tag Tag) bool { return tag.Key == key })
}
