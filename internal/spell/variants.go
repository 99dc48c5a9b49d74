package spell

import (
	"iter"
	"regexp"
	"slices"
	"strings"

	"github.com/agext/levenshtein"

	"github.com/tagfix/tagfix/internal/ordered"
)

// Variants yields each word that seems to be a spelling of a right one, or of an earlier word, together with that.
// Those that differ only in case and punctuation come first.
func Variants(right, words []string) iter.Seq2[string, string] {
	const most = 200 // each is compared with all before it
	return func(yield func(odd, usual string) bool) {
		left := slices.Concat(right, words[:min(len(words), most)])
		for _, resembles := range []func(a, b string) bool{Same, alike} {
			var usual []string
			for _, word := range ordered.Distinct(left) {
				other, found := ordered.Find(usual, func(other string) bool { return resembles(word, other) })
				if !found || slices.Contains(right, word) {
					usual = append(usual, word)
				} else if !yield(word, other) {
					return
				}
			}
			left = usual
		}
	}
}

// Same reports whether two words differ in no more than case and punctuation.
func Same(a, b string) bool {
	letters := lettersAndDigits(a)
	sameLetters := len(letters) > 0 && slices.Equal(letters, lettersAndDigits(b))
	return sameLetters && slices.Equal(number.FindAllString(a, -1), number.FindAllString(b, -1))
}

var (
	number     = regexp.MustCompile(`\d+`)
	wordInText = regexp.MustCompile(`\pL+|\d+`)
	// A shortening is a common short form, then the word in full.
	shortening = regexp.MustCompile(`^(app application|env environment|dev development|` +
		`(prod|prd) production|(stage|stg) staging|org organi.ation|dept department)$`)
)

// alike reports whether one text is short for another, or has a slip in one word.
func alike(a, b string) bool {
	if len(a) > len(b) {
		a, b = b, a
	}
	if shortening.MatchString(strings.ToLower(a + " " + b)) {
		return true
	}
	words := wordInText.FindAllString(a, -1)
	return len(words) > 0 && slices.EqualFunc(words, wordInText.FindAllString(b, -1), func(x, y string) bool {
		isCode := x == strings.ToUpper(x) // numbers and names in capitals come in whole series
		return strings.EqualFold(x, y) || (!isCode && isSlip(lettersAndDigits(x), lettersAndDigits(y)))
	})
}

// isSlip allows one other letter only in a long word: "role" is no slip for "rule".
func isSlip(a, b []rune) bool {
	shortest := 4
	if len(a) == len(b) && !swapped(a, b) {
		shortest = 6
	}
	return max(len(a), len(b)) >= shortest && (swapped(a, b) || levenshtein.Distance(string(a), string(b), nil) == 1)
}
