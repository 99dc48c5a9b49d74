// Package spell finds the word that a user probably meant.
package spell

import (
	"strings"

	"github.com/agext/levenshtein"
)

// Nearest returns the choice that word is most likely a slip for, or "" if none is close.
func Nearest(word string, choices []string) string {
	word = fold(word)
	best, least := "", min(3, max(1, len(word)/3+len(word)%3/2))+1
	for _, choice := range choices {
		folded := fold(choice)
		if len(word) > len(folded)+least {
			continue
		}
		distance := levenshtein.Distance(word, folded, nil)
		if swapped(word, folded) {
			distance = 1
		}
		if distance < least {
			best, least = choice, distance
		}
	}
	if best != "" || len(word) < 3 {
		return best
	}
	for _, choice := range choices {
		if strings.HasPrefix(fold(choice), word) {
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

func fold(word string) string {
	return strings.ReplaceAll(strings.ToLower(word), "_", "-")
}

// swapped reports whether a and b differ only in the order of two neighbouring letters.
func swapped(a, b string) bool {
	if len(a) != len(b) {
		return false
	}
	for i := 0; i+1 < len(a); i++ {
		if a[i] != b[i] {
			return a[i] == b[i+1] && a[i+1] == b[i] && a[i+2:] == b[i+2:]
		}
	}
	return false
}
