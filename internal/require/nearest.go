package require

import (
	"slices"
	"strings"
	"unicode"

	"github.com/agext/levenshtein"
)

// nearest returns the candidate that differs from text by the least slip, or "" if none is close.
// Ties go to the first in alphabetical order, so the order of candidates does not matter.
func nearest(text string, candidates []string) string {
	word := lettersAndDigits(text)
	best, least := "", 0
	for _, candidate := range candidates {
		slips, near := distance(word, lettersAndDigits(candidate))
		if near && (best == "" || slips < least || slips == least && candidate < best) {
			best, least = candidate, slips
		}
	}
	return best
}

// abbreviated returns the only candidate that text shortens or extends, as "prod" and "prdo" do "production".
func abbreviated(text string, candidates []string) string {
	word, match := lettersAndDigits(text), ""
	for _, candidate := range candidates {
		other := lettersAndDigits(candidate)
		n := min(len(word), len(other))
		if n < 3 || !slices.Equal(word[:n], other[:n]) && !swapsNeighbors(word[:n], other[:n]) {
			continue
		}
		if match != "" {
			return ""
		}
		match = candidate
	}
	return match
}

// lettersAndDigits makes "CostCenter", "cost-center" and "cost_center" the same.
func lettersAndDigits(text string) []rune {
	return slices.DeleteFunc([]rune(strings.ToLower(text)), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsNumber(r)
	})
}

// distance allows longer words more slips: "dev" and "del" are different words.
func distance(a, b []rune) (slips int, near bool) {
	shorter, longer := min(len(a), len(b)), max(len(a), len(b))
	switch {
	case shorter == 0 || longer-shorter > 2:
		return 0, false
	case slices.Equal(a, b):
		return 0, true
	case shorter >= 3 && swapsNeighbors(a, b):
		return 1, true
	}
	slips = levenshtein.Distance(string(a), string(b), nil)
	return slips, slips == 1 && longer >= 4 || slips == 2 && longer >= 9
}

// swapsNeighbors finds the commonest typing slip, which Levenshtein counts as two.
func swapsNeighbors(a, b []rune) bool {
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
