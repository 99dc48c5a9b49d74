package eval

import (
	"cmp"
	"slices"

	"github.com/tagfix/tagfix/internal/ordered"
)

// asMap reads v as an argument of merge: null is empty, and anything else but a map may hold any key.
func (v *Value) asMap() *Value {
	switch {
	case v.Kind == Null:
		return &Value{Kind: Map, Sensitive: v.Sensitive, marks: v.marks}
	case v.Kind != Map:
		return &Value{Kind: Map, Open: true, Sensitive: v.Sensitive, marks: v.marks, rest: v.rest}
	case !v.MaybeNull && !v.Withheld() && !v.loose:
		return v
	}
	return v.with(func(c *Value) {
		c.Entries = slices.Clone(v.Entries)
		c.MaybeNull = false
		c.loose = false
		for i, e := range c.Entries {
			c.Entries[i].Maybe = e.Maybe || v.MaybeNull
			c.Entries[i].Value = e.Value.inside(v)
		}
	})
}

// Tags reads v as a tag map, in which a null value sets no tag.
func (v *Value) Tags() *Value {
	v = v.bounded().asMap()
	if !v.HoldsNull() {
		return v
	}
	return v.with(func(c *Value) {
		c.Entries = nil
		for _, e := range v.Entries {
			e.Maybe = e.Maybe || e.Value.MaybeNull
			if e.Value.Kind != Null {
				c.Entries = append(c.Entries, e)
			}
		}
	})
}

// bounded forgets what no cloud would take in any case, so that the work done
// for each resource does not grow with a value that many of them share.
func (v *Value) bounded() *Value {
	long := func(e Entry) bool {
		return len(e.Value.text) > maxTagText || slices.ContainsFunc(e.Value.Choices, func(c *Value) bool { return len(c.text) > maxTagText })
	}
	if len(v.Entries) <= maxTags && !slices.ContainsFunc(v.Entries, long) {
		return v
	}
	return v.with(func(c *Value) {
		c.Entries = slices.Clone(v.Entries[:min(len(v.Entries), maxTags)])
		c.Open = v.Open || len(v.Entries) > maxTags
		for i, e := range c.Entries {
			if long(e) {
				c.Entries[i].Value = &Value{At: e.Value.At, MaybeNull: e.Value.MaybeNull}
				c.Entries[i].Value.mark(e.Value.ownMarks())
			}
		}
	})
}

// Merge is Terraform's merge function, for tag maps.
func Merge(maps ...*Value) *Value {
	return merge(ordered.Map(maps, (*Value).bounded), 0)
}

// merge joins the values of a key that may or may not be replaced down to a depth.
func merge(maps []*Value, depth int) *Value {
	merged := &Value{Kind: Map}
	for _, m := range maps {
		m = m.asMap()
		merged.Entries = mergeEntries(merged, m, depth)
		merged.Open = merged.Open || m.Open
		merged.Alternative = merged.Alternative || m.Alternative
		merged.rest = cmp.Or(m.rest, merged.rest)
		merged.mark(m.ownMarks())
		merged.Parts = joinParts(merged.Parts, m.Parts)
	}
	return merged
}

func mergeEntries(first, second *Value, depth int) []Entry {
	switch {
	case len(first.Entries) == 0 && !first.Open:
		return slices.Clip(second.Entries)
	case len(second.Entries) == 0 && !second.Open:
		return first.Entries
	}
	return zip(first.Entries, second.Entries, func(early, late *Entry) Entry {
		switch {
		// The second map may have this key too.
		case late == nil && second.Open:
			return overridable(*early)
		case late == nil:
			return *early
		// The later key may be absent, which leaves the earlier value.
		case late.Maybe && early != nil:
			return Entry{Key: late.Key, Value: join(early.Value, late.Value, depth), At: early.At, Maybe: early.Maybe}
		case late.Maybe && first.Open:
			return overridable(*late)
		}
		return *late
	})
}

// overridable returns an entry whose value an unknown map may replace. The
// value that it had stays on as one choice.
func overridable(e Entry) Entry {
	was := e.Value
	isUnmarked := was.ownMarks() == 0 && !was.Fails
	isUntyped := was.span == nil && was.shape == 0 && !was.loose
	if was.Kind == Unknown && was.Open && isUnmarked && isUntyped {
		return e // it is that already
	}
	choices, _ := was.Possible()
	e.Value = &Value{Choices: choices, Open: true, At: was.At, MaybeNull: was.Nullable(), rest: was.rest}
	e.Value.mark(was.ownMarks())
	return e
}

// zip walks two sorted lists of entries together. One of combine's arguments may be nil.
func zip(a, b []Entry, combine func(a, b *Entry) Entry) []Entry {
	zipped := make([]Entry, 0, countKeys(a, b))
	for len(a) > 0 || len(b) > 0 {
		switch {
		case len(b) == 0 || len(a) > 0 && a[0].Key < b[0].Key:
			zipped = append(zipped, combine(&a[0], nil))
			a = a[1:]
		case len(a) == 0 || b[0].Key < a[0].Key:
			zipped = append(zipped, combine(nil, &b[0]))
			b = b[1:]
		default:
			zipped = append(zipped, combine(&a[0], &b[0]))
			a = a[1:]
			b = b[1:]
		}
	}
	return zipped
}

// countKeys counts the keys that are in either of two sorted lists.
func countKeys(a, b []Entry) (n int) {
	for ; len(a) > 0 && len(b) > 0; n++ {
		order := cmp.Compare(a[0].Key, b[0].Key)
		if order <= 0 {
			a = a[1:]
		}
		if order >= 0 {
			b = b[1:]
		}
	}
	return n + len(a) + len(b)
}

func joinParts(a, b []Place) []Place {
	if len(a) == 0 && len(b) <= maxParts {
		return b
	}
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
	case a == b || b.Kind == failed:
		return a
	case a.Kind == failed:
		return b
	case a.Kind == Null:
		return b.with(func(c *Value) { c.MaybeNull = b.Kind != Null }).marked(a.ownMarks())
	case b.Kind == Null:
		return join(b, a, depth)
	}
	joined := &Value{MaybeNull: a.MaybeNull || b.MaybeNull, At: a.At, loose: a.loose || b.loose}
	joined.mark(ownMarks(a, b))
	hasMap := a.Kind == Map || b.Kind == Map
	mayBeMaps := (a.Kind == Map || a.Kind == Unknown) && (b.Kind == Map || b.Kind == Unknown)
	switch {
	// The same text of two types, as with 1 and "1", may come out as either.
	case a.Kind == Scalar && b.Kind == Scalar && a.text == b.text:
		joined.Kind = Scalar
		joined.scalar = a.scalar
		joined.number = a.number
		joined.text = a.text
		if a.scalar != b.scalar {
			joined.loose = true
			if a.isString() {
				joined.scalar = b.scalar
				joined.number = b.number
			}
		}
	case a.Kind == List && b.Kind == List:
		joined.Kind = List
		joined.Open = true
	// A key that only one of two maps has is there only maybe.
	case depth > 0 && hasMap && mayBeMaps:
		a = a.asMap()
		b = b.asMap()
		joined.Kind = Map
		joined.Open = a.Open || b.Open
		joined.Alternative = true
		joined.Parts = joinParts(a.Parts, b.Parts)
		joined.Entries = zip(a.Entries, b.Entries, func(x, y *Entry) Entry {
			if x != nil && y != nil {
				return Entry{Key: x.Key, Value: join(x.Value, y.Value, depth-1), At: x.At, Maybe: x.Maybe || y.Maybe}
			}
			only := x
			other := b
			if x == nil {
				only = y
				other = a
			}
			e := *only
			e.Maybe = true
			if other.Open {
				return overridable(e)
			}
			return e
		})
	default:
		// Keep the scalars that it may be.
		first, allFirst := a.Possible()
		second, allSecond := b.Possible()
		joined.Choices = slices.Concat(first, second)
		joined.Open = !allFirst || !allSecond || len(joined.Choices) > maxChoices
		joined.Choices = joined.Choices[:min(len(joined.Choices), maxChoices)]
	}
	return joined
}
