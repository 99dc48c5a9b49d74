package analyze

import (
	"slices"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/rules"
	"github.com/tagfix/tagfix/internal/tags/reach"
	"github.com/tagfix/tagfix/internal/tags/settings"
	"github.com/tagfix/tagfix/internal/terraform/load"
)

// selectors are the places in the whole project that pick something by its tags.
type selectors struct {
	all      []settings.Selector
	warnings []Finding // one for each
}

// findSelectors reads the project again, all of it: what selects a resource need not be in a module that is joined to it.
func (r *run) findSelectors() (found selectors) {
	whole, err := load.Find(r.wholeProject())
	if err != nil { // the same request has just been met
		return found
	}

	kinds := catalog.Selectors()
	inGroups, _ := eachGroup(&run{settings: r.settings}, whole, func(before *reach.Reach) (s selectors) {
		for _, selection := range rules.Selectors(before.Table, kinds) {
			s.all = append(s.all, selection.Selector)
			s.warnings = append(s.warnings, placedFinding(before.Table, selection.Warning))
		}
		return s
	})
	for _, s := range inGroups {
		found.all = append(found.all, s.all...)
		found.warnings = append(found.warnings, s.warnings...)
	}
	return found
}

// keysInUse returns the warnings on the selectors that hold back an operation which the paths concern.
func (r *run) keysInUse(parts []part) (warnings []Finding) {
	var holding []int
	for _, p := range parts {
		for key, selectors := range p.holding {
			if slices.ContainsFunc(p.Findings, func(f Finding) bool { return f.Rule == HeldBack && f.Key == key }) {
				holding = append(holding, selectors...)
			}
		}
	}
	for _, n := range ordered.Set(holding) {
		warnings = append(warnings, r.selectors().warnings[n])
	}
	return warnings
}
