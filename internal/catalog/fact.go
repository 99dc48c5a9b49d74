package catalog

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/tagfix/tagfix/internal/glob"
	"github.com/tagfix/tagfix/internal/ordered"
)

// An Effect is what a fact means for tags. data/services.txt describes each.
type Effect string

const (
	Disrupts   Effect = "disrupts"
	Refuses    Effect = "refuses"
	NoDefaults Effect = "no-defaults"
	Computed   Effect = "computed"
	HandsOn    Effect = "hands-on"
	Count      Effect = "count"
	Keys       Effect = "keys"
	NotKeys    Effect = "not-keys"
	Values     Effect = "values"
	Stamps     Effect = "stamps"
	TagsOther  Effect = "tags"
	Shares     Effect = "shares"
)

// A Fact is something that a single service refuses or redoes.
type Fact struct {
	Types   []string // globs
	When    []string // conditions, all of which must hold
	Effect  Effect
	Details []string // what follows the effect, on each line that has it
	Says    string
	Certain bool

	pattern func() *regexp.Regexp
}

// Rejects reports whether a fact about keys or values rules a text out.
func (f *Fact) Rejects(text string) bool {
	return f.pattern().MatchString(text) == (f.Effect == NotKeys)
}

var facts = sync.OnceValue(func() []*Fact { return parseFacts(servicesText + "\n" + awsCharactersText) })

func parseFacts(text string) (all []*Fact) {
	for paragraph := range strings.SplitSeq(strings.ReplaceAll(text, "\r", ""), "\n\n") {
		f := &Fact{}
		for line := range strings.Lines(paragraph) {
			word, rest, _ := strings.Cut(strings.TrimSpace(line), " ")
			rest = strings.TrimSpace(rest)
			switch word {
			case "#", "":
			case "types":
				f.Types = append(f.Types, strings.Fields(rest)...)
			case "when":
				f.When = append(f.When, rest)
			case "says":
				f.Says = rest
			case "certain":
				f.Certain = true
			default:
				f.Effect = Effect(word)
				f.Details = append(f.Details, rest)
			}
		}
		if f.Effect != "" {
			f.pattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(f.Details[0]) })
			all = append(all, f)
		}
	}
	return all
}

// Facts returns those about a resource type, or about one of its followers if setting is not empty.
// It is safe for concurrent use.
func (c *Catalog) Facts(resourceType, setting string) []*Fact {
	return c.facts.Of([2]string{resourceType, setting}, func() []*Fact {
		name := strings.TrimSuffix(resourceType+"."+setting, ".")

		// A glob of types does not speak for their followers.
		isAbout := func(f *Fact) bool {
			return slices.Contains(f.Types, name) || (setting == "" && glob.Type(f.Types, name))
		}
		return ordered.Filter(facts(), isAbout)
	})
}

// KeepsTagsWithoutArgument reports whether a type's deployed tags stay if its code stops setting any.
func KeepsTagsWithoutArgument(resourceType string) bool {
	return slices.ContainsFunc(facts(), func(f *Fact) bool { return f.Effect == Computed && glob.Type(f.Types, resourceType) })
}
