package eval

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/terraform/module"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// Kind is the shape of a value.
type Kind uint8

// The kinds.
const (
	Unknown Kind = iota
	Null
	Scalar
	Map
	List
	failed // the expression is certain to fail; only try and can tell this from Unknown
)

// A Place is where a value or key is written.
type Place struct {
	Module *module.Module
	Attr   *syntax.Attr // nil if it is written nowhere, as with a TF_VAR_ value
	Offset int
}

// A Value is what is known of an expression's result. Values are never changed once made.
type Value struct {
	Entries []Entry  // of a map, by key
	Items   []*Value // of a list
	Choices []*Value // of an unknown value: the scalars that it may be
	At      Place
	Parts   []Place // of a map: the literals that were merged to make it

	text   string     // the scalar as a string
	number *cty.Value // of a number, which has the precision that a division goes by
	rest   *Value     // a shadow of the elements that are not listed; nil if they have no marks
	span   *span      // of an unknown length

	Kind Kind
	// Open says that there may be more entries, items or choices.
	Open      bool
	MaybeNull bool
	// Alternative says that some of Parts is only one of several choices, or a fallback.
	Alternative bool
	Fails       bool // it is unknown since its argument is certain to fail
	// CutShort says that a limit on evaluation kept some part of an argument or variable from being known.
	CutShort bool
	// Sensitive says that it must never be shown. For how Terraform marks it, see HoldsSensitive and HoldsEphemeral.
	Sensitive bool
	marks     marks
	shape     shape
	scalar    scalar
	set       bool
	typedNull bool // it is a null of the type in scalar
	// loose says that Terraform may have turned the numbers and bools in the value
	// into strings, to give it one type with another.
	loose bool
}

// An Entry is one key of a map.
type Entry struct {
	Key   string
	Value *Value
	At    Place
	Maybe bool // it is there only under a condition that cannot be known
}

// Written returns the expression that stands behind the entry's key, or nil.
func (e Entry) Written() (found hclsyntax.Expression) {
	a := e.At.Attr
	if a == nil {
		return nil
	}
	if e.At.Offset == a.Start {
		return a.Expr()
	}
	syntax.Visit(a.Expr(), func(node hclsyntax.Expression) {
		object, _ := node.(*hclsyntax.ObjectConsExpr)
		for _, item := range cmp.Or(object, &hclsyntax.ObjectConsExpr{}).Items {
			if item.KeyExpr.Range().Start.Byte == e.At.Offset {
				found = item.ValueExpr
			}
		}
	})
	return found
}

func unknown() *Value { return &Value{} }
func failure() *Value { return &Value{Kind: failed} }

// MapOf returns a closed map. Of entries with one key, the last wins.
func MapOf(entries []Entry) *Value {
	slices.Reverse(entries)
	slices.SortStableFunc(entries, func(a, b Entry) int { return strings.Compare(a.Key, b.Key) })
	return &Value{Kind: Map, Entries: slices.CompactFunc(entries, func(a, b Entry) bool { return a.Key == b.Key })}
}

// Entry returns a map's entry for a key.
func (v *Value) Entry(key string) (Entry, bool) {
	i, found := slices.BinarySearchFunc(v.Entries, key, func(e Entry, key string) int { return strings.Compare(e.Key, key) })
	if !found {
		return Entry{}, false
	}
	return v.Entries[i], true
}

// Keys returns a map's known keys.
func (v *Value) Keys() []string {
	return ordered.Map(v.Entries, func(e Entry) string { return e.Key })
}

// Nullable reports whether the value is null, or may be.
func (v *Value) Nullable() bool { return v.Kind == Null || v.MaybeNull }

// HoldsNull reports whether one of a map's values is null, or may be.
func (v *Value) HoldsNull() bool {
	return slices.ContainsFunc(v.Entries, func(e Entry) bool { return e.Value.Nullable() })
}

// Has reports whether a map is sure to have a key.
func (v *Value) Has(key string) bool {
	e, found := v.Entry(key)
	return found && !e.Maybe
}

// MayHave reports whether a map has a key, or has keys that are not known.
func (v *Value) MayHave(key string) bool { return v.Open || v.Get(key) != nil }

// Same reports whether two scalars are sure to be equal: both are known, or come from one place.
func (v *Value) Same(other *Value) bool {
	x, xKnown := v.String()
	y, yKnown := other.String()
	return (xKnown && yKnown && x == y) || (v.At == other.At && v.At.Attr != nil)
}

// Without returns a map less some of its keys.
func (v *Value) Without(drop func(key string) bool) *Value {
	dropped := func(e Entry) bool { return drop(e.Key) }
	if v.Kind == Map && !slices.ContainsFunc(v.Entries, dropped) {
		return v
	}
	entries := ordered.Without(v.Entries, dropped)
	return &Value{Kind: Map, Entries: entries, Open: v.Open, Sensitive: v.Sensitive, marks: v.marks, rest: v.rest}
}

// AsWritten orders the entries of one literal.
func AsWritten(a, b Entry) int { return a.At.Offset - b.At.Offset }

func (v *Value) with(change func(*Value)) *Value {
	changed := *v
	change(&changed)
	return &changed
}

// Possible returns the strings that a scalar may be, and whether those are all.
func (v *Value) Possible() (values []*Value, all bool) {
	if v.Kind == Scalar {
		return []*Value{v.notNull()}, true
	}
	for _, choice := range v.Choices {
		values = append(values, choice.within(v))
	}
	return values, len(values) > 0 && !v.Open
}

func (v *Value) notNull() *Value {
	if !v.MaybeNull {
		return v
	}
	return v.with(func(c *Value) { c.MaybeNull = false })
}

// vague reports whether v may be null or of another kind, for all that is known.
// An open map that is not sure of any key may stand for a wholly unknown value.
func (v *Value) vague() bool {
	switch {
	case v.MaybeNull:
		return true
	case v.Kind == Unknown:
		return v.Open || len(v.Choices) == 0
	}
	return v.Open && len(v.Items) == 0 && ordered.All(v.Entries, func(e Entry) bool { return e.Maybe })
}

func (v *Value) loosen(loose bool) *Value {
	if !loose || v.loose || v.isString() {
		return v
	}
	return v.with(func(c *Value) { c.loose = true })
}

// within returns v with the marks of the collection from which it is taken.
func (v *Value) within(collection *Value) *Value {
	return v.marked(collection.ownMarks()).loosen(collection.loose)
}

// inside is within for an element that goes into another collection, which takes the marks as a whole.
func (v *Value) inside(collection *Value) *Value {
	return v.marked(collection.ownMarks() & (withheld | environmental)).loosen(collection.loose)
}

// Get returns a map's value for a key, or nil.
func (v *Value) Get(key string) *Value {
	e, _ := v.Entry(key)
	return e.Value
}

// PlaceOf returns where a part of an argument starts.
func PlaceOf(m *module.Module, a *syntax.Attr, e hclsyntax.Expression) Place {
	return Place{m, a, e.Range().Start.Byte}
}

// unlessFailed returns an unknown value in the place of one that is certain to fail.
func (v *Value) unlessFailed() *Value {
	if v.Kind == failed {
		return unknown()
	}
	return v
}
