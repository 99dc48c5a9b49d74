package report

import (
	"fmt"
	"strings"

	"github.com/tagfix/tagfix/analyze"
)

// Compliance counts the resources that meet all requirements, and says how the others fall short.
func Compliance(all analyze.KeyCoverage) string {
	return fmt.Sprintf("%d of %d have all required keys and comply", all.Compliant(), all.Total()) + bracketed(shortfall(all))
}

// KeyPhrase counts the resources that have one required key.
func KeyPhrase(k analyze.KeyCoverage) string {
	phrase := fmt.Sprintf("%d of %d have %s", k.Present, k.Total(), k.Key)
	k.Missing = 0 // they are the rest
	return phrase + bracketed(shortfall(k))
}

// shortfall lists the ways in which resources do not comply, or are not known to.
func shortfall(k analyze.KeyCoverage) string {
	var parts []string
	names := []string{"missing", "invalid", "ignored", "unverified", "unknown"}
	for i, n := range []int{k.Missing, k.Invalid, k.Ignored, k.Unverified, k.Unknown} {
		if n > 0 {
			parts = append(parts, fmt.Sprint(n, " ", names[i]))
		}
	}
	return strings.Join(parts, ", ")
}

func bracketed(text string) string {
	if text == "" {
		return ""
	}
	return " (" + text + ")"
}

// Unseen says what the counts of resources leave out.
func (s Summary) Unseen() (phrases []string) {
	if s.Unchecked > 0 {
		phrases = append(phrases, Plural(s.Unchecked, "resource")+" not checked, for lack of a schema")
	}
	if s.UnreadCalls > 0 {
		phrases = append(phrases, Plural(s.UnreadCalls, "unread module call")+" may hide more resources")
	}
	return phrases
}
