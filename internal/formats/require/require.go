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

// Rule is one required key, or one that must be right if it is present.
type Rule struct {
	Key        string
	Optional   bool           // the key may be absent
	OneOf      []string       // the allowed values; empty allows any
	Pattern    *regexp.Regexp // matched as written, so not anchored; nil allows any
	Types      []string       // path.Match globs of resource types; empty means all
	Except     []string       // globs of types that are exempt
	Cloud      catalog.Cloud  // the only one that it is for; empty means all
	TFLintRule string         // the tflint rule that asks for it, whose tflint-ignore comments then count
	FoldValues bool           // OneOf is compared in any letter case, as Azure Policy does
	Wildcards  bool           // a * in OneOf stands for any text, as in an AWS tag policy
	MayBeBlank bool           // a blank value is as good as any other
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

// HoldsEverywhere reports whether no path block limits the rule.
func (r Rule) HoldsEverywhere() bool { return r.Within == "" && len(r.Outside) == 0 }

// Covers reports whether the rule judges the key on resources of a type that have it.
func (r Rule) Covers(resourceType string) bool {
	provider, _, _ := strings.Cut(resourceType, "_")
	named := len(r.Types) == 0 || glob.Type(r.Types, resourceType)
	return named && !glob.Type(r.Except, resourceType) && r.IsFor(catalog.CloudOf(provider))
}

// IsFor reports whether the rule holds on a cloud.
func (r Rule) IsFor(cloud catalog.Cloud) bool { return r.Cloud == "" || r.Cloud == cloud }

// Misspelt reports whether a key is the rule's in another letter case, on a cloud where that can matter.
// Labels have a legal form of their own instead.
func (r Rule) Misspelt(t catalog.Type, key string) bool {
	cloud := t.Cloud.Provider()
	return key != r.Key && strings.EqualFold(key, r.Key) && !cloud.Limits.FoldCase && cloud.Family == catalog.Tags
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
	return ordered.Find(keys, func(key string) bool { return strings.EqualFold(key, want) && FoldsCase(t) })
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
	if strings.TrimSpace(value) == "" && !r.MayBeBlank {
		return "is blank", ""
	}
	allowed := r.valuesFor(t)
	isPattern := func(one string) bool { return r.Wildcards && strings.Contains(one, "*") }
	fits := func(one string) bool {
		return one == value || (r.FoldValues && strings.EqualFold(one, value)) || (isPattern(one) && glob.Value(one, value))
	}
	if len(allowed) > 0 && !slices.ContainsFunc(allowed, fits) {
		whole := ordered.Without(allowed, isPattern)
		meant := cmp.Or(spell.NearMiss(value, whole), spell.Abbreviated(value, whole))
		return "is not one of " + strings.Join(allowed, ", "), meant
	}
	if r.Pattern != nil && !r.matchesPattern(t, value) {
		return "does not match " + r.Pattern.String(), ""
	}
	return "", ""
}

// matchesPattern goes by any letter case for a label, whose value is always in lower case.
// It also accepts the legal form of an allowed value that matches.
func (r Rule) matchesPattern(t catalog.Type, value string) bool {
	family := t.Cloud.Provider().Family
	isFormOfAllowed := func(allowed string) bool { return family.Value(allowed) == value && r.Pattern.MatchString(allowed) }
	if r.Pattern.MatchString(value) || slices.ContainsFunc(r.OneOf, isFormOfAllowed) {
		return true
	}
	if family != catalog.Labels {
		return false
	}
	matches, _ := regexp.MatchString("(?i)"+r.Pattern.String(), value) // it has compiled before
	return matches
}

func (r Rule) valuesFor(t catalog.Type) []string {
	return ordered.Distinct(ordered.Map(r.OneOf, t.Cloud.Provider().Family.Value))
}
