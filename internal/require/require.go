// Package require compares tags with the keys and values that a project demands.
// The static checker and the plan checker share it, so that they agree.
package require

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/glob"
	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/spell"
)

// Rule is one required key.
type Rule struct {
	Key        string
	OneOf      []string       // the allowed values; empty allows any
	Pattern    *regexp.Regexp // matched as written, so not anchored; nil allows any
	Types      []string       // path.Match globs of resource types; empty means all
	Except     []string       // globs of types that are exempt
	TFLintRule string         // the tflint rule that asks for it, whose tflint-ignore comments then count
	FoldValues bool           // OneOf is compared in any letter case, as Azure Policy does
	Within     string         // a glob of directories; empty means all
	Outside    []string       // globs of the directories where a later rule takes its place
}

// HoldsIn reports whether the rule is the one for its key in the entry module of a directory of the project.
func (r Rule) HoldsIn(dir string) bool {
	fits := func(pattern string) bool {
		_, fits := glob.Dir(pattern, dir)
		return fits
	}
	return fits(r.Within) && !slices.ContainsFunc(r.Outside, fits)
}

// AppliesTo reports whether resources of a type must have the key.
func (r Rule) AppliesTo(resourceType string) bool {
	return (len(r.Types) == 0 || glob.Type(r.Types, resourceType)) && !glob.Type(r.Except, resourceType)
}

// KeyFor returns the key as a type must spell it: its legal form for Google labels, if it has one.
func (r Rule) KeyFor(t catalog.Type) string {
	return cmp.Or(t.Cloud.Provider().Family.Key(r.Key), r.Key)
}

// Find returns the one of keys that is the required key, compared as the type's cloud compares.
func (r Rule) Find(t catalog.Type, keys []string) (key string, found bool) {
	want := r.KeyFor(t)
	if slices.Contains(keys, want) {
		return want, true
	}
	if i := slices.IndexFunc(keys, func(key string) bool { return strings.EqualFold(key, want) }); i >= 0 && FoldsCase(t) {
		return keys[i], true
	}
	return "", false
}

// FoldsCase reports whether a type's keys are the same in any letter case.
func FoldsCase(t catalog.Type) bool { return t.Limits.FoldCase || t.Cloud.Provider().Limits.FoldCase }

// NearMiss returns the one of keys that looks like a slip for the required key,
// or "" if there is none or the key is there.
func (r Rule) NearMiss(t catalog.Type, keys []string) string {
	if _, found := r.Find(t, keys); found {
		return ""
	}
	return spell.NearMiss(r.KeyFor(t), keys)
}

// CheckValue returns what is wrong with a value, or "". The problem is a phrase that never holds the
// value, which may be secret. The suggestion is the allowed value that was probably meant, if any.
func (r Rule) CheckValue(t catalog.Type, value string) (problem, suggestion string) {
	if strings.TrimSpace(value) == "" {
		return "is blank", ""
	}
	allowed := r.valuesFor(t)
	same := func(other string) bool { return other == value || r.FoldValues && strings.EqualFold(other, value) }
	if len(allowed) > 0 && !slices.ContainsFunc(allowed, same) {
		meant := cmp.Or(spell.NearMiss(value, allowed), spell.Abbreviated(value, allowed))
		return "is not one of " + strings.Join(allowed, ", "), meant
	}
	if r.Pattern != nil && !r.matchesPattern(t, value) {
		return "does not match " + r.Pattern.String(), ""
	}
	return "", ""
}

// matchesPattern also accepts the legal form of an allowed value that matches:
// otherwise one_of ["Prod"] with pattern "^[A-Z]" could never be met by a label.
func (r Rule) matchesPattern(t catalog.Type, value string) bool {
	return r.Pattern.MatchString(value) || slices.ContainsFunc(r.OneOf, func(allowed string) bool {
		return t.Cloud.Provider().Family.Value(allowed) == value && r.Pattern.MatchString(allowed)
	})
}

func (r Rule) valuesFor(t catalog.Type) []string {
	values := slices.Clone(r.OneOf)
	for i, value := range values {
		values[i] = t.Cloud.Provider().Family.Value(value)
	}
	return ordered.Distinct(values)
}
