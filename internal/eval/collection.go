package eval

// list evaluates keys, values and length.
func (f *frame) list(name string, v *Value) *Value {
	all, open := elements(v, v.count())
	list := &Value{Kind: List, Open: open}
	for _, e := range all {
		switch {
		case e.maybe:
			list.Open = true
		case name == "keys":
			list.Items = append(list.Items, e.key)
		default:
			list.Items = append(list.Items, e.value)
		}
	}
	switch {
	case name != "length":
		return list
	case list.Open || v.MaybeNull:
		return f.doubt()
	}
	return integer(int64(len(all)))
}

func (f *frame) merge(args []*Value) *Value {
	size, nulls := 0, 0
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
		if size += len(arg.Entries); !f.spend(size / 8) {
			return f.doubt()
		}
		for _, e := range arg.Entries {
			if (e.Maybe || arg.MaybeNull) && !f.spendOnKey(args, e.Key) {
				return f.doubt()
			}
		}
	}
	merged := merge(args, 1)
	// Nulls of one map type merge to null, those of one object type fail, and others make an empty map.
	if merged.MaybeNull = nulls > 0 && nulls == len(args); merged.MaybeNull {
		f.doubts++
	}
	return merged
}

func (f *frame) spendOnKey(maps []*Value, key string) bool {
	steps := len(maps) / 8
	for _, m := range maps {
		if e, found := m.Entry(key); found {
			steps += len(e.Value.Entries)
		}
	}
	return f.spend(steps)
}

func (f *frame) concat(args []*Value) *Value {
	list := &Value{Kind: List}
	for _, arg := range args {
		if arg.Kind != List || arg.set || arg.vague() {
			f.doubts++
			list.Open = true
			continue
		}
		for _, item := range arg.Items {
			list.Items = append(list.Items, item.within(arg))
		}
		list.Open, list.Parts = list.Open || arg.Open, joinParts(list.Parts, arg.Parts)
	}
	// Lists, unlike tuples, are given one type if they have one.
	doubts := f.doubts
	list.loose, f.doubts = f.unify(args...), doubts
	return list
}

func (f *frame) flatten(list, flat *Value, depth int) {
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
		switch item = item.within(list); {
		case item.Kind == List:
			f.flatten(item, flat, depth-1)
		case item.Kind == Null || item.vague():
			flat.Open = true
			f.doubts++
		default:
			flat.Items = append(flat.Items, item)
		}
	}
}

func (f *frame) zipmap(keys, values *Value) *Value {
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
	m.Parts = []Place{keys.At}
	return m
}

// toSet sorts a list of known strings and drops repeats. Any other set has elements in no known order.
func toSet(list *Value) *Value {
	var entries []Entry
	for _, item := range list.Items {
		s, known := item.key()
		if !known || !item.isString() {
			return list.with(func(c *Value) { c.set, c.Open = true, true }).marked(ownMarks(list.Items...))
		}
		entries = append(entries, Entry{Key: s, Value: item})
	}
	return list.with(func(c *Value) {
		c.set, c.Items = true, nil
		for _, e := range MapOf(entries).Entries {
			c.Items = append(c.Items, e.Value)
		}
	})
}
