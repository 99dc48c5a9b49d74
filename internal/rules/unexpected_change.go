package rules

import (
	"slices"

	"github.com/tagfix/tagfix/internal/formats/plancheck"
	"github.com/tagfix/tagfix/internal/formats/require"
	"github.com/tagfix/tagfix/internal/glob"
	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/tags/diag"
	"github.com/tagfix/tagfix/internal/tags/settings"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

var UnexpectedChange = diag.NewRule("unexpected-change", diag.Error, "The plan changes more than tags.")

// A Verdict is what a saved plan shows.
type Verdict struct {
	TagOnly  int // resources that change in their tags alone
	Found    []*diag.Diagnostic
	Harmless []plancheck.Problem
	KeysOnly bool // other changes were not judged
}

// VerifyPlan reads a saved plan instead of code, and so is not in the suite. It finds each change that is more than tags,
// each requirement that the planned tags break, and whatever keeps a stack from being deleted.
func VerifyPlan(s *settings.Settings, file string) (Verdict, error) {
	data, err := s.Read(file)
	if err != nil {
		return Verdict{}, err
	}
	// A plan does not say which directory it is for.
	everywhere := ordered.Filter(s.Require, require.Rule.HoldsEverywhere)

	// Only a word on this very rule lets a destroyed resource pass, and only if there are keys to check and no stack is to be deleted.
	keysOnly := slices.Contains(s.Disable, UnexpectedChange.Name) && len(everywhere) > 0 && !s.Stacks.Given()
	result, err := plancheck.Check(file, data, &s.Catalog, everywhere, func(resourceType, address string) bool {
		return glob.Type(s.Skip, resourceType) || glob.Address(s.Skip, address) || glob.Address(s.Skip, syntax.WithoutIndexes(address))
	})
	if err != nil {
		return Verdict{}, err
	}
	var found []*diag.Diagnostic
	add := func(rule *diag.Rule, p plancheck.Problem) {
		isWanted := s.Enabled(rule) || (rule == UnexpectedChange && !keysOnly)
		if isWanted {
			d := (&diag.Diagnostic{InputFile: file, Address: p.Address}).Says(rule, "%s", p.Message)
			d.Failing(rule == diag.Unknown && s.FailOnUnknown)
			found = append(found, d.Affecting(diag.Affected{Entry: ".", Address: p.Address}))
		}
	}
	for _, p := range result.Problems {
		add(Find(p.Rule), p)
	}
	for _, p := range result.Unknown {
		add(diag.Unknown, p)
	}
	found = append(found, UncheckedPolicies(s)...)
	if s.Stacks.Given() {
		found = append(found, stackGate(s, file, result.Managed)...)
	}
	return Verdict{result.TagOnly, found, result.Harmless, keysOnly}, nil
}
