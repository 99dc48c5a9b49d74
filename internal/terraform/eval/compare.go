package eval

import (
	"cmp"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// EvalPart is Eval for an expression within an argument.
func (s Scope) EvalPart(a *syntax.Attr, e hclsyntax.Expression) *Value {
	return s.frame(a).eval(e).unlessFailed()
}

// A Comparison finds out whether what is known of a value changes.
type Comparison struct {
	// KnownOnly passes over what stops being known.
	KnownOnly bool
	// Ignore, if not nil, names the keys whose values are free to change, at any depth.
	Ignore func(key string) bool
}

// Differ reports whether something that was known of a value is no longer so, or a key has come that was not known.
func (c Comparison) Differ(before, after *Value) bool {
	return c.differ(before, after, new(maxCompared))
}

// maxCompared bounds a walk. Values share their parts, so one can be far longer than what made them.
const maxCompared = 100_000

// differ counts down the steps that are left. A value that is too long to walk counts as the same.
func (c Comparison) differ(before, after *Value, steps *int) bool {
	*steps--
	switch {
	case *steps < 0 || before == after:
		return false
	case before.Kind == Unknown:
		return len(after.Entries) > 0
	case after.Kind == Unknown:
		return !c.KnownOnly
	case before.Kind != after.Kind || before.text != after.text || len(before.Items) != len(after.Items):
		return true
	case after.Open && !before.Open && !c.KnownOnly:
		return true
	}
	for i, item := range before.Items {
		if c.differ(item, after.Items[i], steps) {
			return true
		}
	}

	differs := false
	zip(before.Entries, after.Entries, func(x, y *Entry) Entry {
		if ignored := c.Ignore != nil && c.Ignore(cmp.Or(x, y).Key); !ignored && !differs {
			differs = x == nil || y == nil || x.Maybe != y.Maybe || c.differ(x.Value, y.Value, steps)
		}
		return Entry{}
	})
	return differs
}

// Identical reports whether just the same is known of two values, wherever they are written.
func Identical(a, b *Value) bool { return identical(a, b, new(maxCompared)) }

func identical(a, b *Value, steps *int) bool {
	*steps--
	if a == b || a == nil || b == nil || *steps < 0 {
		return a == b
	}
	type facts struct {
		kind                                     Kind
		text                                     string
		open, maybeNull, fails, sensitive, isSet bool
		marks                                    marks
	}
	factsOf := func(v *Value) facts {
		return facts{v.Kind, v.text, v.Open, v.MaybeNull, v.Fails, v.Sensitive, v.set, v.marks}
	}
	parts := func(x, y *Value) bool { return identical(x, y, steps) }
	entries := func(x, y Entry) bool { return x.Key == y.Key && x.Maybe == y.Maybe && parts(x.Value, y.Value) }
	return factsOf(a) == factsOf(b) && parts(a.rest, b.rest) && slices.EqualFunc(a.Entries, b.Entries, entries) &&
		slices.EqualFunc(a.Items, b.Items, parts) && slices.EqualFunc(a.Choices, b.Choices, parts)
}

// Known reports whether all of a value is known.
func (v *Value) Known() bool {
	if v.Kind == Unknown || v.Open || v.MaybeNull {
		return false
	}
	// Looking no deeper than a map or list of scalars keeps this cheap.
	plain := func(part *Value) bool { return part.count() == 0 && part.Known() }
	return ordered.All(v.Items, plain) &&
		!slices.ContainsFunc(v.Entries, func(e Entry) bool { return e.Maybe || !plain(e.Value) })
}

// WhollyKnown is Known at any depth.
func (v *Value) WhollyKnown() bool { return v.knownWithin(new(maxCompared)) }

func (v *Value) knownWithin(steps *int) bool {
	*steps--
	if *steps <= 0 || v.Kind == Unknown || v.Open || v.MaybeNull {
		return false
	}
	isKnown := func(part *Value) bool { return part.knownWithin(steps) }
	return ordered.All(v.Items, isKnown) && ordered.All(v.Entries, func(e Entry) bool { return !e.Maybe && isKnown(e.Value) })
}
