package eval

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

func (f *frame) traverse(v *Value, steps hcl.Traversal) *Value {
	f.entry.read(v)
	for _, step := range steps {
		if index, ok := step.(hcl.TraverseIndex); ok {
			v = f.index(v, f.fromCty(index.Key, Place{}))
		} else if name, ok := syntax.StepName(step); ok && v.Kind != List && f.spend(1) {
			v = f.index(v, &Value{Kind: Scalar, text: cty.NormalizeString(name)}) // unlike Text, this stays on the stack
		} else {
			return f.doubt().marked(v.ownMarks())
		}
	}
	return v
}

func (f *frame) index(v, key *Value) *Value {
	if v.Kind == failed || v.Kind == Null || v.Kind == Scalar || key.Kind == failed {
		return failure().marked(v.ownMarks())
	}
	element, sure := f.element(v, key)
	if element.Kind != failed && (!sure || v.MaybeNull) {
		f.doubts++
	}
	return element.within(v).marked(key.ownMarks())
}

// element returns what a collection holds for a key, and whether it is sure to hold something.
func (f *frame) element(v, key *Value) (element *Value, sure bool) {
	name, known := key.String()
	switch {
	case v.Kind == Map && known:
		if e, found := v.Entry(name); found {
			return e.Value, !e.Maybe
		} else if !v.Open {
			return failure(), false
		}
	// With a key that is not known, it is one of the values.
	case v.Kind == Map && !v.Open && len(v.Entries) > 0:
		if element := f.anyOf(v.Entries); element != nil {
			return element, false
		}
	case v.Kind == List && !v.Open && !v.set:
		if i, ok := key.whole(); ok && (i < 0 || i >= int64(len(v.Items))) {
			return failure(), false
		} else if ok {
			return v.Items[i], true
		}
		element = failure()
		if f.spend(8 * len(v.Items)) {
			for _, item := range v.Items {
				element = f.either(element, item)
			}
			return element, false
		}
	}
	if known && v.Kind == Map {
		return orUnknown(v.rest), false
	}
	return orUnknown(f.sample(v)), false
}

// anyOf returns what is known of a value that is one of a map's, or nil if that is too dear.
// Code that picks its settings by an unknown workspace asks this of one map at each reference, so the answer is kept.
func (f *frame) anyOf(entries []Entry) *Value {
	list := entryList{&entries[0], len(entries)}
	if v, done := f.entry.anyOf.get(list); done {
		return v
	}
	cuts := f.entry.cuts
	if !f.spend(8 * len(entries)) {
		return nil
	}
	v := failure()
	for _, e := range entries {
		v = f.either(v, e.Value)
	}
	if f.entry.cuts == cuts {
		f.entry.anyOf.set(list, v)
	}
	return v
}

// An entryList tells the entries of a map, and of its copies, from all others.
type entryList struct {
	first *Entry
	count int
}

func (f *frame) splat(e *hclsyntax.SplatExpr) *Value {
	source := f.eval(e.Source)

	// If the elements are not known, only the marks of the result can be told.
	if source.Kind != List || source.MaybeNull || !f.spend(len(source.Items)) {
		sample := f.sample(source)
		if source.Kind == Map { // it stands for a list of itself
			sample = f.shadow(source)
		}
		return f.doubt().holding(f.splatShadow(e, sample)).marked(source.ownMarks())
	}
	if source.Open {
		f.doubts++
	}

	list := &Value{Kind: List, Open: source.Open, rest: f.splatShadow(e, source.rest)}
	list.mark(source.ownMarks())
	for _, item := range source.Items {
		v := f.splatItem(e, item.inside(source))
		if v.Kind == failed {
			return v
		}
		list.Items = append(list.Items, v)
	}
	return list
}

func (f *frame) splatItem(e *hclsyntax.SplatExpr, item *Value) *Value {
	if f.items == nil {
		f.items = map[*hclsyntax.AnonSymbolExpr]*Value{}
	}
	f.items[e.Item] = item
	return f.eval(e.Each)
}

// splatShadow returns the shadow of what a splat takes from the elements that sample stands for.
func (f *frame) splatShadow(e *hclsyntax.SplatExpr, sample *Value) *Value {
	if sample == nil {
		return nil
	}
	return f.shadow(f.splatItem(e, sample))
}
