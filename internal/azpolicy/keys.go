// Package azpolicy finds the tag keys that Azure Policy sets or requires.
package azpolicy

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Keys is what a set of policies does to tags. All lists are sorted and free of repeats.
type Keys struct {
	// Managed holds the keys that a modify or an append effect sets.
	Managed []string
	// ManagedTypes lists the Terraform types of each managed key that is set
	// on only some, such as resource groups. Other keys have no entry.
	ManagedTypes map[string][]string
	Required     []Required
	// Unresolved holds one sentence for each thing that could not be worked
	// out: the file, the policy, the cause and what to pass.
	Unresolved []string
}

// Required is a key without which a deny effect refuses a resource.
// Azure compares both the key and its values in any letter case.
type Required struct {
	Key   string
	OneOf []string // any value will do if empty
	// The key is required of the Terraform types that match a glob in Types,
	// which is never empty, and none in Except.
	Types  []string
	Except []string
}

// maxUnresolved keeps a tenant's worth of policies from burying the result.
const maxUnresolved = 10

type findings struct {
	managed    map[string][]string // nil for all types
	required   []Required
	unresolved []string
	undefined  map[string][]string // by file, what refers to a policy that was not given
}

func newFindings(notes ...string) *findings {
	return &findings{managed: map[string][]string{}, unresolved: slices.Clone(notes), undefined: map[string][]string{}}
}

func (f *findings) lackDefinition(file, title string) {
	f.undefined[file] = append(f.undefined[file], title)
}

func (f *findings) note(sentence string) { f.unresolved = append(f.unresolved, sentence) }

func (f *findings) manage(key string, types []string) {
	if earlier, seen := f.managed[key]; types == nil || (seen && earlier == nil) {
		f.managed[key] = nil
	} else {
		f.managed[key] = sortedSet(slices.Concat(earlier, types))
	}
}

// require unites the values of equal requirements: they come from assignments
// at different scopes, and which one holds for the code is not known.
func (f *findings) require(r Required) {
	i := slices.IndexFunc(f.required, func(have Required) bool {
		return strings.EqualFold(have.Key, r.Key) && slices.Equal(have.Types, r.Types) && slices.Equal(have.Except, r.Except)
	})
	if i < 0 {
		i, f.required = len(f.required), append(f.required, r)
	}
	f.required[i].Key = min(f.required[i].Key, r.Key)
	f.required[i].OneOf = sortedSet(slices.Concat(f.required[i].OneOf, r.OneOf))
}

func (f *findings) keys() Keys {
	for file, titles := range f.undefined {
		f.note(located(file, "the definitions behind %s were not given; pass them too (%s)", someOf(titles), listDefinitions))
	}
	keys := Keys{Managed: slices.Sorted(maps.Keys(f.managed)), Required: f.required, Unresolved: sortedSet(f.unresolved)}
	maps.DeleteFunc(f.managed, func(_ string, types []string) bool { return types == nil })
	if len(f.managed) > 0 {
		keys.ManagedTypes = f.managed
	}
	slices.SortFunc(keys.Required, func(a, b Required) int {
		return cmp.Or(cmp.Compare(a.Key, b.Key), slices.Compare(a.Types, b.Types), slices.Compare(a.Except, b.Except))
	})
	if extra := len(keys.Unresolved) - maxUnresolved; extra > 1 {
		keys.Unresolved = append(keys.Unresolved[:maxUnresolved],
			fmt.Sprintf("%d more things in the policies could not be resolved; pass fewer policies to see them", extra))
	}
	return keys
}

func sortedSet(list []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(list)))
}

// someOf quotes the first few names and counts the rest.
func someOf(names []string) string {
	const shown = 3
	names = sortedSet(names)
	var quoted []string
	for _, name := range names[:min(shown, len(names))] {
		quoted = append(quoted, fmt.Sprintf("%q", name))
	}
	if len(names) > shown {
		return fmt.Sprintf("%s and %d more", strings.Join(quoted, ", "), len(names)-shown)
	}
	return strings.Join(quoted, ", ")
}
