package checks

import (
	"slices"

	"github.com/tagfix/tagfix/internal/diag"
	"github.com/tagfix/tagfix/internal/glob"
	"github.com/tagfix/tagfix/internal/plancheck"
	"github.com/tagfix/tagfix/internal/project"
	"github.com/tagfix/tagfix/internal/require"
	"github.com/tagfix/tagfix/internal/settings"
)

var UnexpectedChange = diag.NewRule("unexpected-change", diag.Error, "The plan changes more than tags.")

// VerifyPlan reads a saved plan instead of code, and so is not in the suite. It returns how many resources change
// in their tags alone, and a diagnostic for each other change and for each requirement that the planned tags break.
func VerifyPlan(s *settings.Settings, file string) (tagOnly int, found []*diag.Diagnostic, err error) {
	data, err := s.Read(file)
	if err != nil {
		return 0, nil, err
	}
	// A plan does not say which directory it is for.
	everywhere := slices.DeleteFunc(slices.Clone(s.Require), func(r require.Rule) bool { return r.Within != "" || len(r.Outside) > 0 })
	result, err := plancheck.Check(file, data, &s.Catalog, everywhere, func(resourceType, address string) bool {
		return glob.Type(s.Skip, resourceType) || glob.Address(s.Skip, address) || glob.Address(s.Skip, project.WithoutIndexes(address))
	})
	if err != nil {
		return 0, nil, err
	}
	add := func(rule *diag.Rule, p plancheck.Problem) {
		// No choice of rules lets a destroyed resource pass.
		if d := (&diag.Diagnostic{InputFile: file, Address: p.Address}); rule == UnexpectedChange || s.Enabled(rule) {
			found = append(found, d.Says(rule, "%s", p.Message).Affecting(diag.Affected{Entry: ".", Address: p.Address}))
		}
	}
	for _, p := range result.Problems {
		add(Find(p.Rule), p)
	}
	for _, p := range result.Unknown {
		add(diag.Unknown, p)
	}
	return result.TagOnly, found, nil
}
