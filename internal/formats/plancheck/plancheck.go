// Package plancheck verifies that a plan changes nothing but tags, and that the
// planned tags hold the required keys.
//
// No message holds a value from the plan, not even a tag's: providers copy
// sensitive tags into tags_all without the mark.
package plancheck

import (
	"fmt"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/formats/require"
)

const (
	unexpectedChange = "unexpected-change"
	missingKey       = "missing-key"
	invalidKey       = "invalid-key"
	invalidValue     = "invalid-value"
)

// Problem is one finding about one resource instance.
type Problem struct {
	Rule    string // "unexpected-change", "missing-key", "invalid-key" or "invalid-value"
	Address string
	Message string // does not repeat the address
}

// Result lists its problems in the order of the plan.
type Result struct {
	TagOnly  int // resources whose change is tags only
	Problems []Problem
	Harmless []Problem // changes that only come of importing; they have no rule
	Managed  []Managed
	Unknown  []Problem // required keys or values that even the plan does not know
}

// Check reads the UTF-8 output of `show -json PLAN`; its errors start with name.
// Resources for which skip, which may be nil, returns true need no required keys.
func Check(name string, planJSON []byte, types *catalog.Catalog, rules []require.Rule,
	skip func(resourceType, address string) bool) (Result, error) {
	p, err := decode(name, planJSON)
	if err != nil {
		return Result{}, err
	}
	config := indexConfig(p.Configuration.Config)
	causes := findCauses(p.ResourceChanges)

	var result Result
	for _, change := range p.ResourceChanges {
		if change.Mode == tfjson.DataResourceMode || change.Mode == "ephemeral" {
			continue
		}
		r := newResource(change, types, config)
		if message, tagOnly := r.judge(causes); message != "" {
			result.Problems = append(result.Problems, Problem{unexpectedChange, change.Address, message})
		} else if tagOnly {
			result.TagOnly++
		}
		if len(r.excused) > 0 {
			result.Harmless = append(result.Harmless, Problem{Address: change.Address, Message: strings.Join(r.excused, ", ")})
		}
		if m, is := r.managed(); is {
			result.Managed = append(result.Managed, m)
		}
		if skip == nil || !skip(change.Type, change.Address) {
			r.checkRequired(rules, &result)
		}
	}
	for _, deferred := range p.DeferredChanges {
		if deferred.ResourceChange != nil {
			message := fmt.Sprintf("is deferred to a later plan (%s), so its change cannot be checked", deferred.Reason)
			result.Problems = append(result.Problems, Problem{unexpectedChange, deferred.ResourceChange.Address, message})
		}
	}
	for _, action := range p.ActionInvocations {
		result.Problems = append(result.Problems, Problem{unexpectedChange, action.Address, "will be invoked"})
	}
	return result, nil
}
