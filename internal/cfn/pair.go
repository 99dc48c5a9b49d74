package cfn

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// A Candidate is a Terraform resource that may stand for one of a stack's.
type Candidate struct {
	Type, Name string
	IDs        []string // any that are known
	Values     []string // of its arguments, which may be what an ID is made of
	Live       bool     // the values come from the cloud, so they are all there are
}

// A Pairing is an import, and the indexes of the candidates that stand for it.
type Pairing struct {
	Import
	Candidates []int
}

// Pair looks for each import of some resources among the candidates.
func Pair(resources []*Resource, candidates []Candidate) (pairings []Pairing) {
	for _, r := range resources {
		imports := r.Imports()
		for _, i := range imports {
			p := Pairing{Import: i}
			for n, c := range candidates {
				if i.is(c, len(imports) == 1) {
					p.Candidates = append(p.Candidates, n)
				}
			}
			pairings = append(pairings, p)
		}
	}
	return pairings
}

// is requires that the types agree, since a bucket and its policy share one ID.
// alone says that the resource has no other import, so that its physical ID names this one.
func (i Import) is(c Candidate, alone bool) bool {
	if !slices.Contains(i.types, c.Type) && !sameKind(i.Type, c.Type) {
		// An ARN shows its service, so only the kind is left to compare.
		_, kind := splitType(i.Type)
		return isARN(i.PhysicalID) && slices.Contains(c.IDs, i.PhysicalID) && kind != "" && strings.HasSuffix(squash(c.Type), kind)
	}
	names := func(id string) bool { return id != "" && (id == i.ID || (alone && i.hasID(id))) }
	lacks := func(part string) bool { return !slices.Contains(c.Values, part) }
	switch {
	case slices.ContainsFunc(c.IDs, names), len(i.parts) > 1 && !slices.ContainsFunc(i.parts, lacks):
		return true
	case i.Lookup != nil && !lacks(i.Lookup.Value):
		return true
	case i.Lookup != nil && c.Live:
		return false
	}
	nothingToCompare := i.ID == "" || len(c.IDs) == 0
	return nothingToCompare && i.NamesMatch(c.Name)
}

// NamesMatch reports whether a Terraform name is the logical ID, in any style.
func (r *Resource) NamesMatch(name string) bool {
	return strings.EqualFold(squash(name), squash(r.Name()))
}

// Name returns the logical ID in Terraform's style: NATGateway0 gives nat_gateway0.
func (r *Resource) Name() string {
	name := wordStart.ReplaceAllString(acronymEnd.ReplaceAllString(r.LogicalID, "${1}_$2"), "${1}_$2")
	name = strings.ToLower(notInName.ReplaceAllString(name, "_"))
	if name == "" || unicode.IsDigit(rune(name[0])) {
		return "_" + name
	}
	return name
}

var (
	acronymEnd = regexp.MustCompile(`([A-Z])([A-Z][a-z])`)
	wordStart  = regexp.MustCompile(`([a-z0-9])([A-Z])`)
	notInName  = regexp.MustCompile(`\W+`)
)
