package eval

import (
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/tagfix/tagfix/internal/project"
	"github.com/tagfix/tagfix/internal/syntax"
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
	Module *project.Module
	Attr   *syntax.Attr // nil if it is written nowhere, as with a TF_VAR_ value
	Offset int
}

// A Value is what is known of an expression's result. Values are never changed once made.
type Value struct {
	Kind    Kind
	Entries []Entry  // of a map, by key
	Items   []*Value // of a list
	Choices []*Value // of an unknown value: the scalars that it may be
	// Open says that there may be more entries, items or choices.
	Open      bool
	MaybeNull bool
	Sensitive bool
	At        Place
	Parts     []Place // of a map: the literals that were merged to make it

	scalar cty.Value
	set    bool
}

// An Entry is one key of a map.
type Entry struct {
	Key   string
	Value *Value
	At    Place
	Maybe bool // it is there only under a condition that cannot be known
}

func unknown() *Value { return &Value{} }
func failure() *Value { return &Value{Kind: failed} }

// Text returns a known string.
func Text(s string) *Value { return &Value{Kind: Scalar, scalar: cty.StringVal(s)} }

func boolean(b bool) *Value { return &Value{Kind: Scalar, scalar: cty.BoolVal(b)} }

// MapOf returns a closed map. Of entries with one key, the last wins.
func MapOf(entries []Entry) *Value {
	slices.Reverse(entries)
	slices.SortStableFunc(entries, func(a, b Entry) int { return strings.Compare(a.Key, b.Key) })
	return &Value{Kind: Map, Entries: slices.CompactFunc(entries, func(a, b Entry) bool { return a.Key == b.Key })}
}

// String returns a known scalar as the string that a tag would hold.
func (v *Value) String() (string, bool) {
	s, ok := v.as(cty.String)
	if !ok {
		return "", false
	}
	return s.AsString(), true
}

// Bool returns a known condition.
func (v *Value) Bool() (value, known bool) {
	b, ok := v.as(cty.Bool)
	return ok && b.True(), ok
}

func (v *Value) as(t cty.Type) (cty.Value, bool) {
	if v.Kind != Scalar || v.MaybeNull {
		return cty.NilVal, false
	}
	converted, err := convert.Convert(v.scalar, t)
	return converted, err == nil && modest(converted)
}

// Possible returns the strings that a scalar may be, and whether those are all.
func (v *Value) Possible() (values []*Value, all bool) {
	if v.Kind == Scalar {
		return []*Value{v.with(func(c *Value) { c.MaybeNull = false })}, true
	}
	return v.Choices, len(v.Choices) > 0 && !v.Open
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
	keys := make([]string, len(v.Entries))
	for i, e := range v.Entries {
		keys[i] = e.Key
	}
	return keys
}

func (v *Value) with(change func(*Value)) *Value {
	changed := *v
	change(&changed)
	return &changed
}

func (v *Value) secret(sensitive bool) *Value {
	if !sensitive || v.Sensitive {
		return v
	}
	return v.with(func(c *Value) { c.Sensitive = true })
}

// asMap reads v as an argument of merge: null is empty, and anything else but a map may hold any key.
func (v *Value) asMap() *Value {
	switch {
	case v.Kind == Null:
		return &Value{Kind: Map}
	case v.Kind != Map:
		return &Value{Kind: Map, Open: true, Sensitive: v.Sensitive}
	case !v.MaybeNull && !v.Sensitive:
		return v
	}
	return v.with(func(c *Value) {
		c.Entries, c.MaybeNull = slices.Clone(v.Entries), false
		for i, e := range c.Entries {
			c.Entries[i].Maybe, c.Entries[i].Value = e.Maybe || v.MaybeNull, e.Value.secret(v.Sensitive)
		}
	})
}

// Tags reads v as a tag map, in which a null value sets no tag.
func (v *Value) Tags() *Value {
	v = v.asMap()
	if !slices.ContainsFunc(v.Entries, func(e Entry) bool { return e.Value.Kind == Null || e.Value.MaybeNull }) {
		return v
	}
	return v.with(func(c *Value) {
		c.Entries = nil
		for _, e := range v.Entries {
			if e.Maybe = e.Maybe || e.Value.MaybeNull; e.Value.Kind != Null {
				c.Entries = append(c.Entries, e)
			}
		}
	})
}

// Merge is Terraform's merge function.
func Merge(maps ...*Value) *Value {
	merged := &Value{Kind: Map}
	for _, m := range maps {
		m = m.asMap()
		merged.Entries = zip(merged.Entries, m.Entries, func(early, late *Entry) Entry {
			switch {
			case late == nil && m.Open:
				return overridable(*early)
			case late == nil:
				return *early
			case late.Maybe && early != nil && m.Open:
				return overridable(*early)
			case late.Maybe && early != nil:
				return Entry{Key: late.Key, Value: join(early.Value, late.Value, 1), At: early.At, Maybe: early.Maybe}
			case late.Maybe && merged.Open:
				return overridable(*late)
			}
			return *late
		})
		merged.Open, merged.Sensitive = merged.Open || m.Open, merged.Sensitive || m.Sensitive
		merged.Parts = joinParts(merged.Parts, m.Parts)
	}
	return merged
}

// overridable returns an entry whose value an unknown map may replace. The
// value that it had stays on as one choice.
func overridable(e Entry) Entry {
	choices, _ := e.Value.Possible()
	e.Value = &Value{Choices: choices, Open: true, At: e.Value.At, Sensitive: e.Value.Sensitive, MaybeNull: e.Value.Kind == Null || e.Value.MaybeNull}
	return e
}

// zip walks two sorted lists of entries together. One of combine's arguments may be nil.
func zip(a, b []Entry, combine func(a, b *Entry) Entry) []Entry {
	zipped := make([]Entry, 0, max(len(a), len(b)))
	for len(a) > 0 || len(b) > 0 {
		switch {
		case len(b) == 0 || len(a) > 0 && a[0].Key < b[0].Key:
			zipped, a = append(zipped, combine(&a[0], nil)), a[1:]
		case len(a) == 0 || b[0].Key < a[0].Key:
			zipped, b = append(zipped, combine(nil, &b[0])), b[1:]
		default:
			zipped, a, b = append(zipped, combine(&a[0], &b[0])), a[1:], b[1:]
		}
	}
	return zipped
}

const (
	maxParts   = 16
	maxChoices = 16
	joinDepth  = 4 // below this, two values that differ are simply unknown
)

func joinParts(a, b []Place) []Place {
	a = slices.Clip(a)
	for _, p := range b {
		if len(a) < maxParts && !slices.Contains(a, p) {
			a = append(a, p)
		}
	}
	return a
}

// join returns what is known of a value that is one of a and b.
func join(a, b *Value, depth int) *Value {
	switch {
	case a == b || b.Kind == failed || a.Kind == Null && b.Kind == Null:
		return a
	case a.Kind == failed:
		return b
	case a.Kind == Null:
		return b.with(func(c *Value) { c.MaybeNull = true })
	case b.Kind == Null:
		return join(b, a, depth)
	}
	joined := &Value{MaybeNull: a.MaybeNull || b.MaybeNull, Sensitive: a.Sensitive || b.Sensitive, At: a.At}
	switch {
	case a.Kind == Scalar && b.Kind == Scalar && a.scalar.RawEquals(b.scalar):
		joined.Kind, joined.scalar = Scalar, a.scalar
	case a.Kind == List && b.Kind == List:
		joined.Kind, joined.Open = List, true
	case (a.Kind == Map || b.Kind == Map) && depth > 0:
		a, b = a.asMap(), b.asMap()
		joined.Kind, joined.Open, joined.Parts = Map, a.Open || b.Open, joinParts(a.Parts, b.Parts)
		joined.Entries = zip(a.Entries, b.Entries, func(x, y *Entry) Entry {
			if x != nil && y != nil {
				return Entry{Key: x.Key, Value: join(x.Value, y.Value, depth-1), At: x.At, Maybe: x.Maybe || y.Maybe}
			}
			only, other := x, b
			if x == nil {
				only, other = y, a
			}
			e := *only
			if e.Maybe = true; other.Open {
				return overridable(e)
			}
			return e
		})
	default:
		first, allFirst := a.Possible()
		second, allSecond := b.Possible()
		joined.Choices = slices.Concat(first, second)
		joined.Open = !allFirst || !allSecond || len(joined.Choices) > maxChoices
		joined.Choices = joined.Choices[:min(len(joined.Choices), maxChoices)]
	}
	return joined
}
