package spell

import (
	"regexp"
	"slices"
	"strings"

	"github.com/agext/levenshtein"

	"github.com/tagfix/tagfix/internal/ordered"
)

// A Variant is a text that seems to be another spelling of the usual one.
type Variant struct {
	Odd, Usual string
	Sure       bool // they differ in no more than case and punctuation
}

// Variants returns the texts that seem to be spellings of a right one, or of an earlier text. The sure ones come first.
func Variants(right, texts []string) (found []Variant) {
	const most = 200 // each is compared with all before it
	left := ordered.Map(ordered.Distinct(slices.Concat(right, texts[:min(len(texts), most)])), newSpelling)
	for _, sure := range []bool{true, false} {
		var usual []spelling
		for _, s := range left {
			resembles := s.isNear
			if sure {
				resembles = s.isSame
			}
			other, isOdd := ordered.Find(usual, resembles)
			if isOdd && !slices.Contains(right, s.text) {
				found = append(found, Variant{s.text, other.text, sure})
			} else {
				usual = append(usual, s)
			}
		}
		left = usual
	}
	return found
}

// A spelling is a text, ready to be compared with many others.
type spelling struct {
	text    string
	meaning string // without case and punctuation, but for what parts two numbers
	words   []string
}

var (
	word          = regexp.MustCompile(`\pL+|\d+`)
	betweenDigits = regexp.MustCompile(`(\d)[^\pL\d]+(\d)`)
	inFull        = map[string]string{
		"app": "application", "env": "environment", "dev": "development", "prod": "production", "prd": "production",
		"stage": "staging", "stg": "staging", "org": "organization", "dept": "department",
	}
)

func newSpelling(text string) spelling {
	return spelling{text, string(lettersAndDigits(betweenDigits.ReplaceAllString(text, "${1}x$2"))), word.FindAllString(text, -1)}
}

func (s spelling) isSame(other spelling) bool { return s.meaning != "" && s.meaning == other.meaning }

// isNear reports whether one text is short for the other, or they differ only by slips in their words.
func (s spelling) isNear(other spelling) bool {
	if s.meaning == "" || other.meaning == "" {
		return false
	}
	isShortened := inFull[s.meaning] == other.meaning || inFull[other.meaning] == s.meaning
	return isShortened || slices.EqualFunc(s.words, other.words, func(a, b string) bool {
		isCode := a == strings.ToUpper(a) // numbers and names in capitals come in whole series
		return strings.EqualFold(a, b) || (!isCode && isSlip(lettersAndDigits(a), lettersAndDigits(b)))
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
