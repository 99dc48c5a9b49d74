package cfn

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/tagfix/tagfix/internal/ordered"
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

// Pair looks for each import of some resources among the candidates: by ID, and then by what else they have in common.
func Pair(resources []*Resource, candidates []Candidate) (pairings []Pairing) {
	taken := map[int]bool{}
	for _, r := range resources {
		for _, i := range r.Imports() {
			p := Pairing{Import: i}
			for n, c := range candidates {
				if i.hasIDOf(c) && !i.isElsewhere(c) {
					p.Candidates = append(p.Candidates, n)
					taken[n] = true
				}
			}
			pairings = append(pairings, p)
		}
	}
	// A resemblance proves one import only. The most exacting choose first: an outbound rule also resembles its inbound twin.
	var open []*Pairing
	for n := range pairings {
		if len(pairings[n].Candidates) == 0 {
			open = append(open, &pairings[n])
		}
	}
	slices.SortStableFunc(open, func(a, b *Pairing) int { return cmp.Compare(len(b.parts), len(a.parts)) })
	for _, p := range open {
		for n, c := range candidates {
			if !taken[n] && p.resembles(c) && !p.isElsewhere(c) {
				p.Candidates = []int{n}
				taken[n] = true
				break
			}
		}
	}
	return pairings
}

// fitsType matters since a bucket and its policy share one ID.
func (i Import) fitsType(c Candidate) bool {
	return slices.Contains(i.types, c.Type) || sameKind(i.Type, c.Type)
}

// regionSuffix may end any ID that is given to the aws provider.
var regionSuffix = regexp.MustCompile(`@[a-z]+(-[a-z]+)+-\d$`)

func (i Import) hasIDOf(c Candidate) bool {
	if !i.fitsType(c) {
		// An ARN shows its service, so only the kind is left to compare.
		_, kind := splitType(i.Type)
		return isARN(i.PhysicalID) && slices.Contains(c.IDs, i.PhysicalID) && kind != "" && strings.HasSuffix(squash(c.Type), kind)
	}
	return slices.ContainsFunc(c.IDs, func(id string) bool {
		id = regionSuffix.ReplaceAllString(id, "")
		return id != "" && (id == i.ID || (!i.oneOfSeveral && i.hasID(id)))
	})
}

func (i Import) resembles(c Candidate) bool {
	lacks := func(part string) bool { return !slices.Contains(c.Values, part) }
	switch {
	case !i.fitsType(c):
		return false
	case len(i.parts) > 1 && !slices.ContainsFunc(i.parts, lacks), i.Lookup != nil && !lacks(i.Lookup.Value):
		return true
	case c.Live: // Its name is whatever its author chose, which proves nothing.
		return i.ID == "" && !i.oneOfSeveral && !lacks(i.PhysicalID) && i.sharesTraits(c)
	}
	nothingToCompare := i.ID == "" || len(c.IDs) == 0
	return nothingToCompare && i.NamesMatch(c.Name)
}

// sharesTraits tells the resource from others with its physical ID, such as a DNS record of another type.
func (i Import) sharesTraits(c Candidate) bool {
	known := ordered.Without(i.traits, func(trait string) bool { return trait == "" })
	isShared := func(trait string) bool {
		return slices.ContainsFunc(c.Values, func(value string) bool { return strings.EqualFold(value, strings.TrimSuffix(trait, ".")) })
	}
	isUnique := len(i.traits) == 0 || isARN(i.PhysicalID) || slices.Contains(generatedChildIDs, i.Type)
	return isUnique || (len(known) > 0 && ordered.All(known, isShared))
}

// isElsewhere reports whether a candidate is a namesake in another region or account than the stack's.
func (i Import) isElsewhere(c Candidate) bool {
	if i.listing == nil || (isARN(i.PhysicalID) && slices.Contains(c.IDs, i.PhysicalID)) {
		return false
	}
	differs := func(theirs, pseudoParameter string) bool {
		ours := i.listing.pseudoParameter(pseudoParameter)
		return ours != "" && theirs != "" && ours != theirs
	}
	return c.Live && slices.ContainsFunc(c.IDs, func(id string) bool {
		fields := strings.Split(id, ":")
		return isARN(id) && (differs(fields[3], "Region") || differs(fields[4], "AccountId"))
	})
}

// NamesMatch reports whether a Terraform name is the logical ID, in any style.
func (r *Resource) NamesMatch(name string) bool {
	return strings.EqualFold(squash(name), squash(r.Name()))
}

// IsCalled reports whether the ID is a name, or an ARN or a URL that ends in it.
func (i Import) IsCalled(name string) bool {
	isPath := isARN(i.ID) || strings.HasPrefix(i.ID, "https://")
	return name != "" && (i.ID == name || (isPath && i.ID[strings.LastIndexAny(i.ID, ":/")+1:] == name))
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
