package eval

// A shadow is a value that claims nothing but where the marks lie, so that a part of an unknown
// value is marked only if it should be: the tags of a resource, but not its id. Nil has no marks.

// shadowDepth is how deep the places of marks are told apart.
const shadowDepth = 6

func (f *frame) shadow(v *Value) *Value {
	if !f.tracksMarks() {
		return nil
	}
	return f.shadowTo(v, shadowDepth)
}

func (f *frame) shadowTo(v *Value, depth int) *Value {
	held := f.heldMarks(v)
	switch {
	case held == 0:
		return nil
	case v.marks != 0 || depth == 0 || !f.spend(v.count()):
		return unknown().marked(held)
	case v.Kind != Map:
		return unknown().holding(f.sampleTo(v, depth-1)).marked(v.ownMarks())
	}
	m := &Value{Kind: Map, Open: true, Sensitive: v.Sensitive, rest: v.rest}
	for _, e := range v.Entries {
		if inner := f.shadowTo(e.Value, depth-1); inner != nil {
			m.Entries = append(m.Entries, Entry{Key: e.Key, Value: inner, At: e.At, Maybe: true})
		}
	}
	return m
}

// sample returns a shadow that fits any element of the collections.
func (f *frame) sample(collections ...*Value) (sample *Value) {
	if !f.tracksMarks() {
		return nil
	}
	for _, v := range collections {
		if f.heldMarks(v) != 0 {
			sample = f.overlay(sample, f.sampleTo(v, shadowDepth))
		}
	}
	return sample
}

func (f *frame) sampleTo(v *Value, depth int) *Value {
	if !f.spend(v.count()) {
		return unknown().marked(f.heldMarks(v))
	}
	sample := v.rest
	for _, e := range v.Entries {
		sample = f.overlay(sample, f.shadowTo(e.Value, depth))
	}
	for _, item := range v.Items {
		sample = f.overlay(sample, f.shadowTo(item, depth))
	}
	return sample
}

// overlay returns a shadow with the marks of two others.
func (f *frame) overlay(a, b *Value) *Value {
	switch {
	case a == nil || a == b:
		return b
	case b == nil:
		return a
	case !f.spend(1 + a.count() + b.count()):
		return unknown().marked(ownMarks(a, b))
	}
	both := &Value{Kind: max(a.Kind, b.Kind), Open: a.Open || b.Open, rest: f.overlay(a.rest, b.rest)}
	both.mark(ownMarks(a, b))
	both.Entries = zip(a.Entries, b.Entries, func(x, y *Entry) Entry {
		switch {
		case x == nil:
			return *y
		case y == nil:
			return *x
		}
		return Entry{Key: x.Key, Value: f.overlay(x.Value, y.Value), At: x.At, Maybe: true}
	})
	return both
}

// holding returns v with a shadow for the elements that it does not list.
func (v *Value) holding(rest *Value) *Value {
	if rest == v.rest {
		return v
	}
	return v.with(func(c *Value) { c.rest = rest })
}

func orUnknown(shadow *Value) *Value {
	if shadow == nil {
		return unknown()
	}
	return shadow
}

// keeping gives a result that is not wholly known the marks of the collections whose elements it has.
func (f *frame) keeping(result *Value, collections ...*Value) *Value {
	listsAll := result.Kind != Unknown && !result.Open
	switch {
	case listsAll || !f.tracksMarks():
		return result
	case result.Kind != Map:
		return result.holding(f.overlay(result.rest, f.sample(collections...)))
	}
	// The keys that it lists have their own marks, which its other keys should not get.
	rest := result.rest
	for _, v := range collections {
		rest = f.overlay(rest, v.rest)
	}
	result = result.holding(rest)
	if lost := f.heldMarks(collections...) &^ f.heldMarks(result); lost != 0 {
		return result.holding(f.overlay(rest, unknown().marked(lost)))
	}
	return result
}

// markResult marks the result of a call. A function puts all its arguments' marks, from any
// depth, on its result, unless it only counts elements or moves them about.
func (f *frame) markResult(name string, result *Value, args []*Value) *Value {
	if !f.tracksMarks() || len(args) == 0 {
		return result
	}
	switch name {
	case "sensitive", "nonsensitive", "issensitive", "ephemeralasnull":
		return result
	case "keys", "length":
	case "lookup":
		// The fallback's marks come only with the fallback.
		return result.marked(ownMarks(args[:min(len(args), 2)]...) | (ownMarks(args...) & withheld))
	case "element", "one":
		if result.Kind == Unknown && len(result.Choices) == 0 {
			result = orUnknown(f.sample(args[0])).marked(result.ownMarks())
		}
	case "flatten":
		result = f.keeping(result, args...)
		for result.rest != nil && result.rest.Kind == Unknown && result.rest.rest != nil {
			result = result.holding(result.rest.rest).marked(result.rest.ownMarks())
		}
	case "merge", "concat", "values", "tomap", "tolist", "zipmap", "slice", "reverse", "coalescelist":
		result = f.keeping(result, args...)
	default:
		return result.marked(f.heldMarks(args...))
	}
	return result.marked(ownMarks(args...))
}
