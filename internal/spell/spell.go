// Package spell finds the word that a user probably meant, and words lists of names.
package spell

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/agext/levenshtein"
)

const (
	mostSlips      = 3
	shortestPrefix = 3
)

// Nearest returns the choice that word is most likely a slip for, or else the first that starts with it, or "".
// It is generous, since it is for a word that must be one of the choices, such as a flag.
func Nearest(word string, choices []string) string {
	allowed := min(mostSlips, max(1, (len(word)+1)/3))
	near := closest(word, choices, foldName, func(_, _ []rune, slips int) bool { return slips <= allowed })
	start := string(foldName(word))
	if near != "" || len(start) < shortestPrefix {
		return near
	}
	for _, choice := range choices {
		if strings.HasPrefix(string(foldName(choice)), start) {
			return choice
		}
	}
	return ""
}

// Hint returns the end of a message about an unknown word: the nearest choice, or else all of them.
func Hint(word string, choices []string) string {
	if near := Nearest(word, choices); near != "" {
		return `did you mean "` + near + `"?`
	}
	return "the choices are " + strings.Join(choices, ", ")
}

// NearMiss is a cautious [Nearest] for users' own words, such as tag keys and values: "dev" is no slip for "del".
// Ties go to the first in alphabetical order, so the order of choices does not matter.
func NearMiss(word string, choices []string) string {
	return closest(word, slices.Sorted(slices.Values(choices)), lettersAndDigits, func(a, b []rune, slips int) bool {
		length := max(len(a), len(b))
		switch slips {
		case 1:
			return length >= 4 || (length == 3 && swapped(a, b))
		case 2:
			return length >= 9
		}
		return slips == 0
	})
}

// Abbreviated returns the only choice that word shortens or extends, as "prod" and "prdo" do "production".
func Abbreviated(word string, choices []string) string {
	a := lettersAndDigits(word)
	match := ""
	for _, choice := range choices {
		b := lettersAndDigits(choice)
		n := min(len(a), len(b))
		startsAlike := slices.Equal(a[:n], b[:n]) || swapped(a[:n], b[:n])
		if n < shortestPrefix || !startsAlike {
			continue
		}
		if match != "" {
			return ""
		}
		match = choice
	}
	return match
}

// closest returns the first choice that is the fewest slips from word, of those that isNear accepts.
func closest(word string, choices []string, fold func(string) []rune, isNear func(a, b []rune, slips int) bool) string {
	a := fold(word)
	best := ""
	least := mostSlips + 1
	for _, choice := range choices {
		b := fold(choice)
		shorter := min(len(a), len(b))
		longer := max(len(a), len(b))
		if shorter == 0 || longer-shorter >= least {
			continue // this also spares measuring a huge word
		}
		slips := 1
		if !swapped(a, b) {
			slips = levenshtein.Distance(string(a), string(b), nil)
		}
		if slips < least && isNear(a, b, slips) {
			best = choice
			least = slips
		}
	}
	return best
}

// foldName keeps punctuation, which is much of what tells "no-ist" from "list".
func foldName(word string) []rune {
	return []rune(strings.ReplaceAll(strings.ToLower(word), "_", "-"))
}

// lettersAndDigits makes "CostCenter", "cost-center" and "cost_center" the same.
func lettersAndDigits(word string) []rune {
	return slices.DeleteFunc([]rune(strings.ToLower(word)), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsNumber(r)
	})
}

// swapped reports whether a and b differ only in the order of two neighbours.
// That is the commonest typing slip, and Levenshtein counts it as two.
func swapped(a, b []rune) bool {
	if len(a) != len(b) {
		return false
	}
	for i := range len(a) - 1 {
		if a[i] != b[i] {
			return a[i] == b[i+1] && a[i+1] == b[i] && slices.Equal(a[i+2:], b[i+2:])
		}
	}
	return false
}

// Some lists the first so many of some names, and counts the rest.
func Some(names []string, most int) string {
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}
