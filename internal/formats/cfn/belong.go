package cfn

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tagfix/tagfix/internal/ordered"
)

// Neither list-stack-resources nor a template says which stack it is of. This file works that out.

const nestedStackType = "AWS::CloudFormation::Stack"

// nestedStack returns the name of the stack that a resource is, or "".
func (r *Resource) nestedStack() string {
	if r.Type != nestedStackType {
		return ""
	}
	if parts := strings.Split(r.PhysicalID, "/"); isARN(r.PhysicalID) && len(parts) > 1 {
		return parts[1]
	}
	return r.PhysicalID
}

func (r *reader) children() (names []string) {
	for _, l := range r.listings {
		for _, resource := range l.resources {
			if name := resource.nestedStack(); name != "" {
				names = append(names, name)
			}
		}
	}
	return names
}

func (r *reader) isListed(stack string) bool {
	return slices.ContainsFunc(r.listings, func(l *listing) bool { return l.stack == stack })
}

// unlisted returns the stacks, described or nested, that no listing is known to be of.
func (r *reader) unlisted() []string {
	return ordered.Without(ordered.Set(append(r.children(), ordered.Keys(r.stacks)...)), r.isListed)
}

// unnamed returns the listings whose stack is not known, less one that can only be of a top stack that was not described.
func (r *reader) unnamed() []*listing {
	open := ordered.Without(r.listings, func(l *listing) bool { return l.stack != "" })
	children := r.children()
	isTop := func(name string) bool { return name != "" && !slices.Contains(children, name) }
	topIsKnown := slices.ContainsFunc(r.unlisted(), isTop) || slices.ContainsFunc(r.listings, func(l *listing) bool { return isTop(l.stack) })
	if n := slices.IndexFunc(open, (*listing).hasNestedStack); n >= 0 && !topIsKnown {
		return slices.Delete(open, n, n+1)
	}
	return open
}

func (l *listing) hasNestedStack() bool {
	return slices.ContainsFunc(l.resources, func(r *Resource) bool { return r.Type == nestedStackType })
}

// nameListings goes by what the listings hold, then by the order of the files, then by what is left.
func (r *reader) nameListings() {
	for _, l := range r.listings {
		if l.stack == "" {
			l.stack = r.stackShownBy(l)
		}
	}

	for n, name := range r.alternating() {
		if l := r.listings[n]; l.stack == "" && !r.isListed(name) && !l.nests(name) {
			l.stack = name
		}
	}
	for _, l := range r.listings {
		// If one stack and one listing are left, they belong together.
		left := slices.DeleteFunc(r.unlisted(), l.nests)
		if open := r.unnamed(); len(left) == 1 && len(open) == 1 && open[0] == l {
			l.stack = left[0]
			l.guessed = true
		}
	}
}

func (l *listing) nests(stack string) bool {
	return slices.ContainsFunc(l.resources, func(r *Resource) bool { return r.nestedStack() == stack })
}

// stackShownBy looks for the parent of a nested stack, and for a name that CloudFormation made up: STACK-LogicalID-RANDOM.
func (r *reader) stackShownBy(l *listing) (found string) {
	for _, name := range r.unlisted() {
		shows := func(resource *Resource) bool {
			parent := r.stacks[resource.nestedStack()].parentARN
			physical := "/" + strings.ReplaceAll(resource.PhysicalID, ":", "/")
			madeUp := "/" + name + "-" + resource.LogicalID + "-"
			return (parent != "" && parent == r.stacks[name].arn) || strings.Contains(strings.ToLower(physical), strings.ToLower(madeUp))
		}
		if slices.ContainsFunc(l.resources, shows) {
			found = name
		}
	}
	return found
}

// alternating returns the stack of each listing, if descriptions and listings were given in pairs.
func (r *reader) alternating() (names []string) {
	for pair := range slices.Chunk(r.order, 2) {
		if len(pair) != 2 || (pair[0] == "") == (pair[1] == "") {
			return nil
		}
		names = append(names, pair[0]+pair[1])
	}
	return names
}

// matchTemplates gives each listing the templates that fit it best.
func (r *reader) matchTemplates() {
	onlyPair := len(r.listings) == 1 && len(r.templates) == 1
	for _, l := range r.listings {
		var best fit
		for _, t := range r.templates {
			f := t.fit(l)
			switch {
			case !f.plausible && !onlyPair:
			case len(l.templates) == 0 || f.beats(best):
				best = f
				l.templates = []*Template{t}
			case !best.beats(f):
				l.templates = append(l.templates, t)
			}
		}
		for _, t := range l.templates {
			t.listings = append(t.listings, l)
		}
	}
	// Twins go by the order of the files. Each stays judged for Retain, in case that order is wrong.
	for _, l := range r.listings {
		if len(l.templates) == 0 {
			continue
		}
		if twins := l.templates[0].listings; len(twins) == len(l.templates) {
			own := slices.Index(twins, l)
			l.templates[0], l.templates[own] = l.templates[own], l.templates[0]
		}
	}
}

// A fit says how well a template and a listing agree.
type fit struct {
	shared, unlisted int // resources of the template
	plausible        bool
}

func (f fit) beats(other fit) bool {
	return cmp.Or(cmp.Compare(f.shared, other.shared), cmp.Compare(other.unlisted, f.unlisted)) > 0
}

func (t *Template) fit(l *listing) (f fit) {
	for _, r := range l.resources {
		if t.declarationOf(r) != nil {
			f.shared++
		}
	}
	f.unlisted = len(t.declared) - f.shared
	// A transform adds resources. Otherwise a template that lacks one is of another stack, whose Retain would prove nothing.
	f.plausible = f.shared == len(l.resources) || (t.transformed && f.shared > 0)
	return f
}
