package flow

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/terraform/module"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// A link says that the part at From of the value named Ref turns up at At in an expression's value.
type link struct {
	At     Path
	Ref    syntax.Ref
	From   Path
	Traits Traits
	Beats  string                    // see End.Beats
	Object *hclsyntax.ObjectConsExpr // instead of Ref: a literal
}

// Traits qualify how a value gets from one place to another.
type Traits uint16

// The traits.
const (
	Derived       Traits = 1 << iota // something is computed from it; it is not copied
	Filtered                         // a for expression may drop keys
	Yields                           // a later argument of merge wins over it
	Switched                         // it is one branch of a conditional, try, coalesce or lookup
	Listlike                         // it is handed to a function that takes only lists
	OnlyEmptiness                    // what is derived from it depends only on whether it is empty
	soft                             // selected with a fallback, as by lookup or try
	partial                          // only in some elements of a collection
	Mapped                           // its keys and values are copied by a for expression, but not what lies deeper
	copied                           // one element, as part of such a copy
	splatted                         // the first step of From is a splat's
)

// Several is Beats for more than one value, or for one that has no name.
const Several = "?"

func bothBeaten(a, b string) string {
	switch {
	case a == "" || a == b:
		return b
	case b == "":
		return a
	}
	return Several
}

// maxLinks bounds one expression's links, which nested for expressions can multiply.
const maxLinks = 4096

// pick returns the links of one element of a value.
func pick(links []link, step string) []link {
	var picked []link
	for _, l := range links {
		if l, ok := l.pick(step); ok {
			picked = append(picked, l)
		}
	}
	return picked
}

func (l link) pick(step string) (link, bool) {
	l.Traits &^= copied // a copy that is taken apart is a use
	first, rest := l.At.split()
	switch {
	// The link stands inside the value, so the step leads to it or does not.
	case l.At != "" && !sameStep(first, step):
		return l, false
	case l.At != "":
		if step == anyStep && first != anyStep && first != everyStep {
			l.Traits |= partial
		}
		l.At = rest
		return l, true
	case l.Traits&Derived != 0:
		return l, true
	case l.Object != nil:
		return l, false
	case l.Traits&Mapped != 0:
		return l, false // the for expression gave links for its elements too
	}

	// The link is the value itself, so the step goes on into what it comes from.
	if step == anyStep && (l.Beats != "" || l.Traits&Yields != 0) {
		l.Traits |= partial
	}
	// A merge replaces elements whole, so its order says nothing about what is inside them.
	l.From += PathOf(step)
	l.Beats = ""
	l.Traits = l.Traits &^ (Yields | Filtered)
	return l, !l.From.tooDeep()
}

// splatElement returns the links of the element of a splat.
func splatElement(links []link) []link {
	links = slices.Clone(links)
	for i, l := range links {
		if l.At == "" && l.From == "" && l.Traits&Derived == 0 {
			links[i].Traits |= splatted
		}
	}
	return pick(links, anyStep)
}

// in corrects a link for what its reference names in m: a splat of a single resource or call selects nothing in it.
func (l link) in(m *module.Module) link {
	if l.Traits&splatted == 0 {
		return l
	}
	d := m.Declared(l.Ref)
	if d != nil && l.Ref.Root != "var" && !d.Repeated() {
		_, l.From = l.From.split()
	}
	return l
}

// place returns the links of a collection that holds a value at step.
func place(links []link, step string) []link {
	return ordered.Map(links, func(l link) link {
		l.At = PathOf(step) + l.At
		return l
	})
}

// derive returns the links of something that is computed from a value.
func derive(links []link) []link {
	var derived []link
	for _, l := range links {
		if l.Object == nil {
			derived = append(derived, link{Ref: l.Ref, From: l.From, Traits: Derived | l.Traits&(soft|copied|splatted|Listlike|OnlyEmptiness)})
		}
	}
	return slices.Compact(derived)
}

// keysOf returns the links of something that depends only on which elements a value has.
func keysOf(links []link) []link { return derive(pick(pick(links, anyStep), keyStep)) }

func with(links []link, traits Traits) []link {
	marked := slices.Clone(links)
	for i := range marked {
		marked[i].Traits |= traits
	}
	return marked
}
