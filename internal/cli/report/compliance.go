package report

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tagfix/tagfix/analyze"
	"github.com/tagfix/tagfix/internal/ordered"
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

// A share is the compliance of some of the resources: those in a directory, or with one value of a key.
type share struct {
	Name string
	analyze.KeyCoverage
}

func (s share) Words() string {
	return fmt.Sprintf("%d of %d comply", s.Compliant(), s.Total()) + bracketed(shortfall(s.KeyCoverage))
}

// worstShares drops those with no resource, and puts first those with most that are known not to comply.
func worstShares(shares []share) []share {
	failing := func(s share) int { return s.Missing + s.Invalid + s.Ignored }
	shares = ordered.Without(shares, func(s share) bool { return s.Total() == 0 })
	slices.SortFunc(shares, func(a, b share) int {
		return cmp.Or(failing(b)-failing(a), b.Total()-a.Total(), strings.Compare(a.Name, b.Name))
	})
	return shares
}

// A split is the shares into which one thing parts the resources.
type split struct {
	By     string
	Shares []share
}

func (r Report) byKey() []share {
	return ordered.Map(r.Keys, func(k analyze.KeyCoverage) share { return share{k.Key, k} })
}

func (r Report) byDirectory() []share {
	return worstShares(ordered.Map(r.Modules, func(m analyze.ModuleCoverage) share { return share{m.Module, m.AllKeys} }))
}

var soundsLikeTeam = regexp.MustCompile(`(?i)team|owner|cost|unit|department`)

// byValue returns a split for the keys whose values are known on most resources. One that names a team counts twice.
func (r Report) byValue(mostKeys int) (splits []split) {
	const mostValues = 300 // with more, a key names single resources
	byKey := map[string][]share{}
	for tag, counts := range r.ByValue {
		s := share{tag.Value, counts}
		if tag.Value == "" {
			s = share{"(none known)", r.AllKeys.Without(counts)}
		}
		byKey[tag.Key] = append(byKey[tag.Key], s)
	}
	interest := func(key string) int {
		resources := r.ByValue[analyze.TagValue{Key: key}].Total() - r.ByValue[analyze.TagValue{Key: key, Value: "(unknown)"}].Total()
		if soundsLikeTeam.MatchString(key) {
			return 2 * resources
		}
		return resources
	}
	for _, key := range ordered.Keys(byKey) {
		if len(byKey[key]) <= mostValues && key != "Name" {
			splits = append(splits, split{key, worstShares(byKey[key])})
		}
	}
	slices.SortStableFunc(splits, func(a, b split) int { return interest(b.By) - interest(a.By) })
	return splits[:min(len(splits), mostKeys)]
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
