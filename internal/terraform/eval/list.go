package eval

import (
	"slices"

	"github.com/zclconf/go-cty/cty/function/stdlib"
)

// These are the structural functions that search or rearrange one list.

// closedList reports whether v is sure to be a list, set or tuple of just its items.
func (v *Value) closedList() bool { return v.Kind == List && !v.Open && !v.MaybeNull }

// quantify evaluates anytrue, which one true item decides, or alltrue, which one false item does.
func quantify(f *frame, list *Value, decisive bool) *Value {
	decided := false
	allKnown := list.closedList()
	for _, item := range list.Items {
		holds, known := item.Bool()
		known = known || item.Kind == Null // which counts as false
		decided = decided || (known && holds == decisive)
		allKnown = allKnown && known
	}
	if !allKnown {
		f.doubts++
	}
	switch {
	case decided:
		return boolean(decisive)
	case allKnown:
		return boolean(!decisive)
	}
	return unknown()
}

func callContains(f *frame, list, wanted *Value) *Value {
	if list.Kind != List || list.MaybeNull || wanted.Kind == Null {
		return nil
	}
	if list.Open || wanted.vague() {
		f.doubts++
	}
	absent := !list.Open
	for _, item := range list.Items {
		same, known := f.same(item.inside(list), wanted, maxNesting)
		if same && known {
			return boolean(true)
		}
		absent = absent && known
	}
	if absent {
		return boolean(false)
	}
	return f.doubt()
}

// callIndex evaluates index.
func callIndex(f *frame, list, wanted *Value) *Value {
	if !list.closedList() || wanted.Kind == Null {
		return nil
	}
	if list.set {
		return failure()
	}
	for i, item := range list.Items {
		if same, known := f.same(item.inside(list), wanted, maxNesting); !known {
			return nil
		} else if same {
			return integer(int64(i))
		}
	}
	return failure()
}

// callElement evaluates element.
func callElement(f *frame, list, index *Value) *Value {
	i, whole := index.whole()
	hasKnownItems := list.closedList() && !list.set && len(list.Items) > 0
	if !hasKnownItems || !whole || i < 0 {
		return nil
	}
	return list.Items[i%int64(len(list.Items))].within(list)
}

func callOne(f *frame, list *Value) *Value {
	switch {
	case list.Kind != List || list.Open:
		return nil
	case len(list.Items) == 0:
		return &Value{Kind: Null}
	case len(list.Items) == 1:
		return list.Items[0].within(list)
	}
	return failure()
}

func callReverse(f *frame, list *Value) *Value {
	if !list.closedList() {
		return nil
	}
	items := slices.Clone(list.Items)
	slices.Reverse(items)
	return list.with(func(c *Value) {
		c.Items = items
		c.set = false
		c.shape = list.knownShape()
	})
}

func callSum(f *frame, list *Value) *Value {
	if !list.closedList() {
		return nil
	}
	if len(list.Items) == 0 {
		return failure()
	}
	total := integer(0)
	for _, item := range list.Items {
		total = f.apply(libraryFunction{impl: stdlib.AddFunc}, []*Value{total, item}, Place{})
	}
	return total
}

// strings returns the items of a list of known strings.
func (v *Value) strings() (texts []string, known bool) {
	for _, item := range v.Items {
		text, known := item.key()
		if !known || !item.isString() {
			return nil, false
		}
		texts = append(texts, text)
	}
	return texts, v.closedList()
}

func callMatchKeys(f *frame, args []*Value) *Value {
	if len(args) != 3 || !args[0].closedList() {
		return nil
	}
	values := toCollection(f, args[0])
	keys, keysKnown := args[1].strings()
	wanted, wantedKnown := args[2].strings()
	switch {
	case !keysKnown || !wantedKnown || !f.spend(len(keys)*len(wanted)/16):
		return nil
	case len(keys) != len(values.Items):
		return failure()
	}
	matched := &Value{Kind: List, shape: values.shape, loose: values.loose}
	for i, key := range keys {
		if slices.Contains(wanted, key) {
			matched.Items = append(matched.Items, values.Items[i])
		}
	}
	return matched
}

func callTranspose(f *frame, m *Value) *Value {
	if m.Kind != Map || m.MaybeNull || !m.size().exact() {
		return nil
	}
	var swapped []Entry
	for _, e := range m.Entries {
		if !f.spend(e.Value.count()) {
			return nil
		}
		keys, known := e.Value.strings()
		if !known {
			return nil
		}
		for i, key := range keys {
			swapped = append(swapped, Entry{Key: key, Value: Text(e.Key), At: e.Value.Items[i].At})
		}
	}
	transposed := &Value{Kind: Map, Entries: grouped(swapped, false)}
	for _, e := range transposed.Entries {
		e.Value.shape = ofStrings
	}
	return transposed
}
