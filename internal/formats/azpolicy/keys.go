// Package azpolicy finds the tag keys that Azure Policy sets or requires.
package azpolicy

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tagfix/tagfix/internal/formats/policyfile"
	"github.com/tagfix/tagfix/internal/ordered"
)

// Keys is what a set of policies does to tags. All lists are sorted and free of repeats.
type Keys struct {
	Managed  []Managed
	Required []Required
	Dropped  []policyfile.Dropped
	Notes    []string // about what was passed, where no rule is known to be lost
}

// Managed is a key that a modify or an append effect sets.
type Managed struct {
	Key string
	Types
	Fills bool // it leaves alone a value that is there

	certain   bool // no resource that lacks the key escapes it,
	fromGroup bool // provided that its resource group has the key
}

// Required is a key without which a deny effect refuses a resource, or whose values it limits.
// Azure compares both the key and OneOf in any letter case.
type Required struct {
	Key string
	Types
	Optional bool // only its value is judged
	// A value must be one of these, or match one of these regular expressions. Any will do if both are empty.
	OneOf, Patterns []string

	binding bool // its assignment is known to hold for the code
}

// maxNotes keeps a tenant's worth of policies from burying the result.
const maxNotes = 10

type findings struct {
	Keys
	undefined map[string][]string // by file, what refers to a policy that was not given
	audited   []string            // the keys that only audit effects ask for
}

func newFindings(notes ...string) *findings {
	return &findings{Keys: Keys{Notes: slices.Clone(notes)}, undefined: map[string][]string{}}
}

func (f *findings) aboutTags() bool { return len(f.Managed)+len(f.Required)+len(f.Dropped) > 0 }

func (f *findings) lackDefinition(file, title string) {
	f.undefined[file] = append(f.undefined[file], title)
}

func (f *findings) note(sentence string) { f.Notes = append(f.Notes, sentence) }

func (f *findings) drop(file, format string, args ...any) {
	f.Dropped = append(f.Dropped, policyfile.Dropped{File: file, Message: fmt.Sprintf(format, args...)})
}

// require unites the values of equal requirements from assignments at different scopes, unless each is known to hold.
func (f *findings) require(r Required) {
	i := slices.IndexFunc(f.Required, func(have Required) bool {
		alike := strings.EqualFold(have.Key, r.Key) && have.Optional == r.Optional && have.compare(r.Types) == 0
		return alike && !have.binding && !r.binding
	})
	if i < 0 {
		i = len(f.Required)
		f.Required = append(f.Required, r)
	}
	have := &f.Required[i]
	have.Key = min(have.Key, r.Key)
	have.OneOf = ordered.Set(slices.Concat(have.OneOf, r.OneOf))
	have.Patterns = ordered.Set(slices.Concat(have.Patterns, r.Patterns))
}

func (f *findings) keys() Keys {
	for file, titles := range f.undefined {
		f.drop(file, "the definitions behind %s were not given; pass them too (%s)", policyfile.SomeOf(titles), listDefinitions)
	}
	if len(f.audited) > 0 {
		f.note(fmt.Sprintf("policies only audit %s; add --policy-audit to require that too", policyfile.SomeOf(f.audited)))
	}
	f.Managed = sortedBy(f.Managed, compareManaged)
	required := f.stillRequired()
	keys := Keys{Managed: f.notRequired(required), Required: sortedBy(required, compareRequired), Notes: ordered.Set(f.Notes)}
	keys.Dropped = slices.SortedFunc(slices.Values(ordered.Distinct(f.Dropped)), func(a, b policyfile.Dropped) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Message, b.Message))
	})
	if extra := len(keys.Notes) - maxNotes; extra > 1 {
		keys.Notes = append(keys.Notes[:maxNotes], fmt.Sprintf("%d more remarks on the policies; pass fewer policies to see them", extra))
	}
	return keys
}

// stillRequired leaves out the types on which policy is sure to set the key: Azure applies modify and append before deny.
func (f *findings) stillRequired() (required []Required) {
	for _, r := range f.Required {
		presence := r
		values := r
		values.Optional = true
		needsKey := !r.Optional
		limitsValues := len(r.OneOf)+len(r.Patterns) > 0
		for _, m := range f.Managed {
			if !strings.EqualFold(m.Key, r.Key) {
				continue
			}
			// Where the group's value replaces the code's, asking the code for one would be no use.
			mayFillNothing := m.Fills && m.fromGroup && !f.groupsHave(r.Key)
			if !m.certain || mayFillNothing {
				continue
			}
			needsKey = needsKey && presence.remove(m.Types)
			limitsValues = limitsValues && (m.Fills || values.remove(m.Types))
		}
		if needsKey {
			required = append(required, presence)
		}
		if limitsValues && (!needsKey || presence.compare(values.Types) != 0) {
			required = append(required, values)
		}
	}
	return required
}

// groupsHave reports whether policy sees to it that each resource group has a key.
func (f *findings) groupsHave(key string) bool {
	const group = "azurerm_resource_group"
	requires := func(r Required) bool { return strings.EqualFold(r.Key, key) && !r.Optional && r.has(group) }
	sets := func(m Managed) bool {
		return strings.EqualFold(m.Key, key) && m.certain && !m.fromGroup && m.has(group)
	}
	return slices.ContainsFunc(f.Required, requires) || slices.ContainsFunc(f.Managed, sets)
}

// notRequired leaves out the types on which the code must set a key, so that there is nothing to fill in.
func (f *findings) notRequired(required []Required) (managed []Managed) {
	for _, m := range f.Managed {
		remains := true
		for _, r := range required {
			if m.Fills && !r.Optional && strings.EqualFold(m.Key, r.Key) {
				remains = remains && m.remove(r.Types)
			}
		}
		if remains {
			managed = append(managed, Managed{Key: m.Key, Types: m.Types, Fills: m.Fills})
		}
	}
	return sortedBy(managed, compareManaged)
}

func compareManaged(a, b Managed) int {
	return cmp.Or(cmp.Compare(a.Key, b.Key), a.compare(b.Types),
		compareSwitches(a.Fills, b.Fills), compareSwitches(a.certain, b.certain), compareSwitches(a.fromGroup, b.fromGroup))
}

func compareRequired(a, b Required) int {
	return cmp.Or(cmp.Compare(a.Key, b.Key), compareSwitches(a.Optional, b.Optional), a.compare(b.Types),
		slices.Compare(a.OneOf, b.OneOf), slices.Compare(a.Patterns, b.Patterns))
}

func compareSwitches(a, b bool) int { return cmp.Compare(truthOf(a), truthOf(b)) }

func sortedBy[T any](list []T, compare func(a, b T) int) []T {
	return slices.CompactFunc(slices.SortedFunc(slices.Values(list), compare), func(a, b T) bool { return compare(a, b) == 0 })
}
