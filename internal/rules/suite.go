// Package rules holds the rules, one to a file, and the loop that runs them.
package rules

import (
	"github.com/tagfix/tagfix/internal/ordered"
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
		outdatedValue, forbiddenKey, outdatedMap, ownTags,
		duplicateKey,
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
		notApplied,
	}
}

// A Check looks at one group of modules. It may propose edits, report on the table that they lead to, or both.
type Check struct {
	Propose  func(*Pass)
	Requires []*Check // they propose first, since it builds on their edits or results

	Report func(*Review)
}

// Rules lists every rule: errors, then warnings, then notes.
func Rules() []*diag.Rule {
	return []*diag.Rule{
		diag.MissingTags, diag.RenamedKey, diag.OutdatedValue, diag.ForbiddenKey, diag.OutdatedMap, DuplicateKey, diag.StackTags, diag.ReservedKey,
		diag.MissingIgnore, diag.InvalidValue, diag.MissingKey, InvalidKey, TooManyTags, diag.DraftedConfig, NotRetained, NotStaged,
		UnexpectedChange,

		diag.HeldBack, diag.ForcesReplacement, diag.DisruptiveUpdate, diag.SourceConflict, diag.UnknownModule, diag.NotRewritten, NotApplied,
		diag.KeyInUse, IgnoredTags, TwoOwners, diag.PartitionUnsupported, KnockOnReplacement, NotImported, UncheckedPolicy,

		diag.Unknown,
	}
}

// Find returns the rule of a name, or nil.
func Find(name string) *diag.Rule {
	return ordered.First(Rules(), func(rule *diag.Rule) bool { return rule.Name == name })
}
