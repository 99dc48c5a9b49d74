package main

import "maps"

// flow is how a value depends on the input being followed. The zero flow does
// not depend on it.
type flow struct {
	whole bool // a collection with an element for each of the input's entries
	part  bool // computed from the input in any other way
	drops bool // stands in for other tags that are used while the input is empty

	attrs map[string]flow // an object's attributes that are known by name
	each  *flow           // any other element
}

// own is the dependence of the value itself, leaving out what it holds.
func (f flow) own() flow {
	return flow{part: f.whole || f.part, drops: f.drops}
}

// flat is the dependence of something computed from all of the value.
func (f flow) flat() flow {
	out := f.own()
	for _, attr := range f.attrs {
		out = join(out, attr.flat())
	}
	if f.each != nil {
		out = join(out, f.each.flat())
	}
	return out
}

func (f flow) depends() bool { return f.flat().part }

// attr is the flow of one named element.
func (f flow) attr(name string) flow {
	out := join(f.own(), f.attrs[name])
	if f.each != nil {
		out = join(out, *f.each)
	}
	return out
}

// element is the flow of an element that could be any.
func (f flow) element() flow {
	out := f.attr("")
	for _, attr := range f.attrs {
		out = join(out, attr)
	}
	return out
}

// onlyUnder reports whether all that depends on the input lies in attributes of
// one name, at any depth.
func (f flow) onlyUnder(name string) bool {
	for key, attr := range f.attrs {
		if key != name && !attr.onlyUnder(name) {
			return false
		}
	}
	return !f.own().part && (f.each == nil || f.each.onlyUnder(name))
}

// holding is the flow of a collection of such elements.
func holding(element flow) flow {
	if !element.depends() {
		return flow{}
	}
	return flow{each: &element}
}

// join is the flow of a value that may be either, or that merges both.
func join(a, b flow) flow {
	out := flow{whole: a.whole || b.whole, part: a.part || b.part, drops: a.drops || b.drops, attrs: a.attrs, each: a.each}
	if len(b.attrs) > 0 {
		out.attrs = maps.Clone(b.attrs)
		for name, attr := range a.attrs {
			out.attrs[name] = join(attr, b.attrs[name])
		}
	}
	if b.each != nil {
		each := *b.each
		if a.each != nil {
			each = join(*a.each, each)
		}
		out.each = &each
	}
	return out
}
