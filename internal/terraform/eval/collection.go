package eval

import "github.com/zclconf/go-cty/cty/function/stdlib"

func callKeys(f *frame, m *Value) *Value {
	return listOf(m, func(e element) *Value { return e.key })
}

func callValues(f *frame, m *Value) *Value {
	return listOf(m, func(e element) *Value { return e.value })
}

// listOf lists a part of each element of a map. A map gives a list, and an object a tuple.
func listOf(m *Value, part func(element) *Value) *Value {
	if m.Kind == Null {
		return failure()
	}
	if m.Kind != Map {
		return nil
	}
	all, open := elements(m, m.count())
	list := &Value{Kind: List, Open: open}
	if m.shape != ofNothing { // whose keys, unlike its values, are strings
		list.shape = m.knownShape()
	}
	for _, e := range all {
		if e.maybe {
			list.Open = true
		} else {
			list.Items = append(list.Items, part(e))
		}
	}
	return list
}

func callLength(f *frame, v *Value) *Value {
	switch {
	case v.Kind == Null:
		return failure()
	case v.isString():
		return f.apply(libraryFunction{impl: stdlib.StrlenFunc}, []*Value{v}, v.At)
	case v.vague() || (v.Kind != Map && v.Kind != List):
		return f.doubt()
	}

	// A length that is not known still has bounds, which may decide a comparison.
	size := v.size()
	if !size.exact() {
		return &Value{span: new(size)}
	}
	return integer(size.least)
}

func callMerge(f *frame, args []*Value) *Value {
	size := 0
	nulls := 0
	for _, arg := range args {
		if arg.Kind == Scalar || arg.Kind == List {
			return f.doubt() // it fails, unless an untyped null beside it turns the check off
		}
		if arg.Kind == Null || arg.MaybeNull {
			nulls++
		}
		if arg.Kind == Unknown || arg.notNull().vague() {
			f.doubts++
		}
		// Each argument copies all before it, and one with keys that may be absent joins their values.
		size += len(arg.Entries)
		if !f.spend(size / 8) {
			return f.doubt()
		}
		for _, e := range arg.Entries {
			if (e.Maybe || arg.MaybeNull) && !spendOnKey(f, args, e.Key) {
				return f.doubt()
			}
		}
	}

	merged := merge(args, 1)
	merged.shape = combinedShape(args)
	// Nulls of one map type merge to null, those of one object type fail, and others make an empty map.
	merged.MaybeNull = nulls > 0 && nulls == len(args)
	if merged.MaybeNull {
		f.doubts++
	}
	return merged
}

// spendOnKey pays for joining the values that some maps have for one key.
func spendOnKey(f *frame, maps []*Value, key string) bool {
	steps := len(maps) / 8
	for _, m := range maps {
		if e, found := m.Entry(key); found {
			steps += len(e.Value.Entries)
		}
	}
	return f.spend(steps)
}

func callConcat(f *frame, args []*Value) *Value {
	if len(args) == 0 {
		return nil
	}
	list := &Value{Kind: List, shape: combinedShape(args)}
	for _, arg := range args {
		if arg.Kind != List || arg.set || arg.vague() {
			f.doubts++
			list.Open = true
			continue
		}
		for _, item := range arg.Items {
			list.Items = append(list.Items, item.within(arg))
		}
		list.Open = list.Open || arg.Open
		list.Parts = joinParts(list.Parts, arg.Parts)
	}
	// Lists, unlike tuples, are given one type if they have one.
	doubts := f.doubts
	list.loose = f.unify(args...)
	f.doubts = doubts
	return list
}

func callFlatten(f *frame, list *Value) *Value {
	if list.Kind != List {
		return nil
	}
	flat := &Value{Kind: List, shape: literal}
	flattenInto(f, list, flat, maxNesting)
	return flat
}

func flattenInto(f *frame, list, flat *Value, depth int) {
	flat.mark(list.ownMarks())
	if list.Open || list.MaybeNull {
		flat.Open = true
		f.doubts++
	}
	if list.MaybeNull || depth == 0 || !f.spend(len(list.Items)) {
		flat.Open = true
		f.doubts++
		return
	}
	for _, item := range list.Items {
		item = item.within(list)
		switch {
		case item.Kind == List:
			flattenInto(f, item, flat, depth-1)
		case item.Kind == Null || item.vague():
			flat.Open = true
			f.doubts++
		default:
			flat.Items = append(flat.Items, item)
		}
	}
}

func callZipmap(f *frame, keys, values *Value) *Value {
	if keys.Kind != List || keys.Open || keys.Sensitive {
		return f.doubt()
	}
	known := values.Kind == List && !values.Open
	if known && len(values.Items) != len(keys.Items) {
		return failure()
	}
	if !known || values.set || keys.MaybeNull || values.MaybeNull {
		f.doubts++
	}

	var entries []Entry
	for i, key := range keys.Items {
		name, ok := key.key()
		if !ok {
			return f.doubt().marked(key.ownMarks())
		}
		value := unknown()
		if known {
			value = values.Items[i].within(values)
		}
		entries = append(entries, Entry{Key: name, Value: value, At: key.At})
	}
	m := MapOf(entries)
	m.mark(ownMarks(keys.Items...) & environmental)
	m.Parts = []Place{keys.At}
	m.shape = values.knownShape()
	return m
}

// toSet sorts a list of known strings and drops repeats. Any other set has elements in no known order.
func toSet(list *Value) *Value {
	var entries []Entry
	for _, item := range list.Items {
		s, known := item.key()
		if !known || !item.isString() {
			return list.with(func(c *Value) {
				c.set = true
				c.Open = true
			}).marked(ownMarks(list.Items...))
		}
		entries = append(entries, Entry{Key: s, Value: item})
	}
	return list.with(func(c *Value) {
		c.set = true
		c.Items = nil
		for _, e := range MapOf(entries).Entries {
			c.Items = append(c.Items, e.Value)
		}
	})
}
