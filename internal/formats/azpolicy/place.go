package azpolicy

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/tagfix/tagfix/internal/formats/policyfile"
	"github.com/tagfix/tagfix/internal/ordered"
)

// placement says whether an assignment holds for the code.
type placement int

const (
	elsewhere  placement = iota
	partly               // for some of it at most
	perhaps              // it is for one of several subscriptions, and none was named
	presumably           // nothing says otherwise
	surely
)

const groupPrefix = "/providers/microsoft.management/managementgroups/"

var (
	scopeID        = regexp.MustCompile(`^(/subscriptions/[^/\s]+(/resourcegroups/[^/\s]+)?|` + regexp.QuoteMeta(groupPrefix) + `[^/\s]+)$`)
	subscriptionID = regexp.MustCompile(`^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$`)
)

// A Place is where the code deploys. The zero value says nothing about that.
// An ID does not show which management groups are above a subscription, so those are named too.
type Place struct{ scopes, groups []string }

// NewPlace takes the IDs of subscriptions, resource groups and management groups.
func NewPlace(ids []string) (Place, error) {
	var p Place
	for _, written := range ids {
		id := normal(written)
		if bare := id[1:]; subscriptionID.MatchString(bare) {
			id = "/subscriptions/" + bare
		}
		switch {
		case !scopeID.MatchString(id):
			return p, fmt.Errorf("policy scope %q: write /subscriptions/ID, /subscriptions/ID/resourceGroups/NAME "+
				"or /providers/Microsoft.Management/managementGroups/NAME", written)
		case isGroup(id):
			p.groups = append(p.groups, id)
		default:
			p.scopes = append(p.scopes, id)
		}
	}
	return p, nil
}

func normal(id string) string { return "/" + strings.Trim(strings.ToLower(id), "/ ") }

func isGroup(id string) bool { return strings.HasPrefix(id, groupPrefix) }

func within(id, outer string) bool { return id == outer || strings.HasPrefix(id, outer+"/") }

// scopeOf returns the scope in which a definition or an assignment is kept, or "".
func scopeOf(id string) string {
	scope, _, found := strings.Cut(normal(id), "/providers/microsoft.authorization/")
	if !found || !strings.HasPrefix(id, "/") {
		return ""
	}
	return scope
}

// A placer judges the assignments of one set.
type placer struct {
	Place
	subscriptions, assignedGroups []string // at which the set has assignments
}

func newPlacer(place Place, assignments []assignment) placer {
	p := placer{Place: Place{place.scopes, slices.Clone(place.groups)}}
	for _, a := range assignments {
		if isGroup(a.scope) {
			p.assignedGroups = append(p.assignedGroups, a.scope)
		} else if steps := strings.Split(a.scope, "/"); len(steps) > 2 {
			p.subscriptions = append(p.subscriptions, steps[2])
		}
		// Azure assigns a definition only at or below the group that keeps it.
		isOurs := slices.Contains(place.groups, a.scope) || slices.Contains(place.scopes, a.scope)
		if keeper := scopeOf(a.id); isOurs && isGroup(keeper) && len(place.groups) > 0 {
			p.groups = append(p.groups, keeper)
		}
	}
	p.subscriptions = ordered.Set(p.subscriptions)
	p.assignedGroups = ordered.Set(p.assignedGroups)
	return p
}

func (p placer) place(a assignment) (best placement) {
	switch {
	case len(p.scopes) > 0:
		for _, scope := range p.scopes {
			best = max(best, p.placeIn(scope, a))
		}
	case len(p.groups) > 0:
		best = p.placeIn("", a)
	case len(a.notScopes) > 0 || strings.Contains(a.scope, "/resourcegroups/"):
		best = partly
	case len(p.subscriptions) > 1 && a.scope != "" && !isGroup(a.scope):
		best = perhaps
	default:
		best = presumably
	}
	if a.selective {
		return min(best, partly)
	}
	return best
}

// placeIn answers for one subscription or resource group, or for the management groups alone if scope is empty.
// An exclusion further down is an exception, and does not count.
func (p placer) placeIn(scope string, a assignment) placement {
	holds := func(outer string) bool { return slices.Contains(p.groups, outer) || within(scope, outer) }
	groupsUnknown := len(p.groups) == 0
	switch {
	case slices.ContainsFunc(a.notScopes, holds):
		return elsewhere
	case isGroup(a.scope) && groupsUnknown && slices.ContainsFunc(a.notScopes, isGroup):
		return partly
	case a.scope == "", isGroup(a.scope) && groupsUnknown:
		return presumably
	case holds(a.scope):
		return surely
	case scope != "" && within(a.scope, scope):
		return partly
	}
	return elsewhere
}

// remark says what had to be assumed, or is "".
func (p placer) remark() string {
	var unnamed []string
	for _, group := range p.assignedGroups {
		if !slices.Contains(p.groups, group) {
			unnamed = append(unnamed, path.Base(group))
		}
	}
	switch {
	case len(p.scopes)+len(p.groups) == 0 && len(p.subscriptions) > 1:
		return fmt.Sprintf("the assignments are for %d subscriptions, and all count; name this code's with --policy-scope",
			len(p.subscriptions))
	case len(p.scopes) > 0 && len(p.groups) == 0 && len(unnamed) > 1:
		return fmt.Sprintf("the management groups %s all count; to choose, add a --policy-scope for each one above this code",
			policyfile.SomeOf(unnamed))
	case len(p.scopes) == 0 && len(p.groups) > 0 && len(unnamed) > 0:
		return fmt.Sprintf("the management groups %s are left out; add a --policy-scope for any that is above this code",
			policyfile.SomeOf(unnamed))
	}
	return ""
}
