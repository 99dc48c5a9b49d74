// Package rules holds the rules, one to a file, and the loop that runs them.
package rules

import (
	"slices"

	"github.com/tagfix/tagfix/internal/tags/diag"
)

// suite lists every check, in the order in which they run unless Requires says otherwise.
func suite() []*Check {
	return []*Check{
		missingTags,
		leftAlone,
		propagation,
		unknowns,
		tagValues,
		findTags,
		renamedKey,
		outdatedValue,
		forbiddenKey,
		duplicateKey,
		keyInUse,
		stackOrigins,
		stackTags,
		listedTags,
		reservedKey,
		providerIgnore,
		missingIgnore,
		ignoredTags,
		twoOwners,
		invalidValue,
		missingKey,
		misspeltKey,
		invalidKey,
		tooManyTags,
		partitionUnsupported,
		knockOn,
		draftedConfig,
		notImported,
		notRetained,
		notStaged,
		comments,
		policiesInCode,
	}
}

// A Check looks at one group of modules. It may propose edits, report on the table that they lead to, or both.
type Check struct {
	Name  string
	Rules []*diag.Rule // those that it is the home of

	Propose  func(*Pass)
	Requires []*Check // they propose first, since it builds on their edits or results

	Report func(*Review)
}

// Rules lists every rule: errors, then warnings, then notes.
func Rules() []*diag.Rule {
	var all []*diag.Rule
	for _, c := range suite() {
		all = append(all, c.Rules...)
	}
	all = append(all, UnexpectedChange, UncheckedPolicy)
	rank := func(r *diag.Rule) int {
		return slices.Index([]diag.Severity{diag.Error, diag.Warning, diag.Note}, r.Severity)
	}
	slices.SortStableFunc(all, func(a, b *diag.Rule) int { return rank(a) - rank(b) })
	return all
}

// Find returns the rule of a name, or nil.
func Find(name string) *diag.Rule {
	for _, rule := range Rules() {
		if rule.Name == name {
			return rule
		}
	}
	return nil
}
