package azpolicy

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/tagfix/tagfix/internal/formats/policyfile"
)

const (
	listAssignments = "`az policy assignment list --disable-scope-strict-match`"
	listDefinitions = "`az policy definition list` and `az policy set-definition list`"
)

// Keys resolves the assignments. A policy that is assigned, or is part of an
// initiative, counts only with the values that it gets there. Any other counts
// with its defaults, unless it merely came along in a listing or a directory: a built-in one
// then never counts, and a custom one only if no assignments were given at all.
func (s *Set) Keys() Keys {
	r := resolver{byID: map[string][]*policy{}, byName: map[string][]*policy{}, used: map[*policy]bool{}}
	for _, p := range s.policies {
		if p.id != "" {
			r.byID[canonical(p.id)] = append(r.byID[canonical(p.id)], p)
		}
		if p.name != "" && !strings.HasPrefix(p.id, "/") {
			r.byName[strings.ToLower(p.name)] = append(r.byName[strings.ToLower(p.name)], p)
		}
	}
	found := newFindings(s.notes...)
	placer := newPlacer(s.Place, s.assignments)
	found.Dropped = slices.Clone(s.dropped)
	s.attachParameters(found)
	if remark := placer.remark(); remark != "" {
		found.note(remark)
	}
	for _, a := range s.assignments {
		u := use{file: a.file, label: fmt.Sprintf("assignment %q", a.title), assigned: true, audit: s.Audit, found: found}
		u.placement = placer.place(a)
		if a.dormant || u.placement == elsewhere { // It still keeps its policies from counting with their defaults.
			u.found = newFindings()
		}
		policies, ok := r.find(a.id)
		if !ok {
			u.found.lackDefinition(a.file, a.title)
		}
		for _, u.policy = range policies {
			r.apply(u, a)
		}
	}
	r.applyUnassigned(s, found)
	return found.keys()
}

type resolver struct {
	byID, byName map[string][]*policy
	used         map[*policy]bool
}

func (r *resolver) applyUnassigned(s *Set, found *findings) {
	idle := map[string][]string{}
	var listingOfBuiltIns string
	for _, initiatives := range []bool{true, false} { // Initiatives first: they use up definitions.
		for _, p := range s.policies {
			if p.initiative != initiatives || r.used[p] {
				continue
			}
			u := use{file: p.file, label: fmt.Sprintf("policy %q", p.title), policy: p, audit: s.Audit, placement: presumably, found: found}
			switch {
			case p.listed && p.builtIn:
				listingOfBuiltIns = p.file
			case p.listed && len(s.assignments) > 0:
				u.found = newFindings()
				r.apply(u, assignment{})
				if u.found.aboutTags() {
					idle[p.file] = append(idle[p.file], p.title)
				}
			default:
				r.apply(u, assignment{})
			}
		}
	}
	for file, titles := range idle {
		found.note(located(file, "no assignment was given for %s, so their tags are left out; %s also shows inherited ones",
			policyfile.SomeOf(titles), listAssignments))
	}
	if listingOfBuiltIns != "" && len(s.assignments) == 0 {
		found.note(located(listingOfBuiltIns, "built-in policies count only where they are assigned; pass the output of %s too",
			listAssignments))
	}
}

func (r *resolver) apply(u use, a assignment) {
	p := u.policy
	u.scope = &scope{declared: p.parameters, passed: a.values, opaque: a.opaque, run: &run{}}
	if !p.initiative {
		u.read(a.effectFor("", &u))
	}
	for _, member := range p.members {
		definitions, ok := r.find(member.id)
		if !ok {
			u.found.lackDefinition(p.file, p.title)
		}
		for _, definition := range definitions {
			inner := u
			inner.policy = definition
			inner.scope = &scope{declared: definition.parameters, passed: member.values, opaque: member.opaque}
			inner.scope.outer = u.scope
			inner.scope.run = u.scope.run
			inner.read(a.effectFor(member.memberID, &inner))
		}
	}
	if !u.scope.spend(0) {
		u.drop("takes more than the limit of %d steps to evaluate; name its keys with --ignore-key or --require", maxSteps)
	}
}

// find returns the policies with an ID, and marks them as used. A file in a
// repository has no ID yet, so it is found by the name in which the ID ends.
func (r *resolver) find(id string) (policies []*policy, ok bool) {
	id = canonical(id)
	policies = r.byID[id]
	if policies == nil {
		for _, p := range r.byName[path.Base(id)] {
			if p.initiative == strings.Contains(id, "/policysetdefinitions/") || !strings.Contains(id, "/") {
				policies = append(policies, p)
			}
		}
	}
	for _, p := range policies {
		r.used[p] = true
	}
	if policies == nil && isBuiltInID(id) {
		return builtIn(path.Base(id)), true
	}
	return policies, policies != nil
}

// canonical drops what Azure disregards in an ID: letter case and a version.
func canonical(id string) string {
	if !strings.HasPrefix(id, "/") {
		return id
	}
	id, _, _ = strings.Cut(strings.ToLower(id), "/versions/")
	return strings.TrimSuffix(id, "/")
}

// effectFor returns the effect that the assignment forces on a member, if any.
// An override that holds only in some regions makes the use partial instead.
func (a assignment) effectFor(memberID string, u *use) value {
	for _, override := range a.overrides {
		if !override.get("kind").is("policyEffect") {
			continue
		}
		selected := true
		regional := false
		for _, selector := range override.get("selectors", "selector").items() {
			switch {
			case !selector.get("kind").is("policyDefinitionReferenceId"):
				regional = true
			case len(selector.get("in").items()) > 0:
				selected = selected && compare(memberID, "in", selector.get("in")) == always
			default:
				selected = selected && compare(memberID, "in", selector.get("notIn")) != always
			}
		}
		if selected && !regional {
			return override.get("value")
		}
		if selected {
			u.placement = min(u.placement, partly)
		}
	}
	return value{}
}
