package eval

import (
	"slices"
	"sync"

	"github.com/zclconf/go-cty/cty"
)

// A structural function can say something about partly known arguments.
// It returns nil to leave a call to the library.
type structural func(f *frame, args []*Value) *Value

var structurals = sync.OnceValue(func() map[string]structural {
	return map[string]structural{
		"alltrue":         unary(func(f *frame, v *Value) *Value { return f.quantify(v, false) }),
		"anytrue":         unary(func(f *frame, v *Value) *Value { return f.quantify(v, true) }),
		"coalesce":        (*frame).coalesce,
		"concat":          (*frame).concat,
		"contains":        binary((*frame).contains),
		"element":         binary((*frame).wrappedItem),
		"ephemeralasnull": unary(func(f *frame, v *Value) *Value { return f.ephemeralAsNull(v, maxNesting) }),
		"flatten":         unary((*frame).flattened),
		"index":           binary((*frame).position),
		"issensitive":     unary((*frame).isSensitive),
		"keys":            unary((*frame).keys),
		"length":          unary((*frame).length),
		"list":            (*frame).legacyList,
		"map":             (*frame).legacyMap,
		"matchkeys":       (*frame).matchKeys,
		"merge":           (*frame).merge,
		"nonsensitive":    unary((*frame).nonsensitive),
		"one":             unary((*frame).one),
		"reverse":         unary((*frame).reverse),
		"sensitive":       unary(func(_ *frame, v *Value) *Value { return v.marked(sensitive) }),
		"sum":             unary((*frame).sum),
		"tobool":          scalarConversion(cty.Bool),
		"tolist":          conversion(cty.DynamicPseudoType, (*frame).toList),
		"tomap":           conversion(cty.DynamicPseudoType, (*frame).toMap),
		"tonumber":        scalarConversion(cty.Number),
		"toset":           conversion(cty.DynamicPseudoType, (*frame).toSet),
		"tostring":        scalarConversion(cty.String),
		"transpose":       unary((*frame).transpose),
		"values":          unary((*frame).values),
		"zipmap":          binary((*frame).zipmap),
	}
})

func unary(impl func(*frame, *Value) *Value) structural {
	return func(f *frame, args []*Value) *Value {
		if len(args) != 1 {
			return nil
		}
		if args[0].vague() {
			f.doubts++
		}
		return impl(f, args[0])
	}
}

func binary(impl func(f *frame, a, b *Value) *Value) structural {
	return func(f *frame, args []*Value) *Value {
		if len(args) != 2 {
			return nil
		}
		return impl(f, args[0], args[1])
	}
}

// conversion is unary for a function that lets null through, and gives it a type.
func conversion(t cty.Type, impl func(*frame, *Value) *Value) structural {
	return unary(func(f *frame, v *Value) *Value {
		if v.Kind == Null {
			return v.nullOf(t)
		}
		return impl(f, v)
	})
}

func scalarConversion(t cty.Type) structural {
	return conversion(t, func(f *frame, v *Value) *Value { return f.toScalar(v, t) })
}

func (f *frame) toScalar(v *Value, t cty.Type) *Value {
	if !v.MaybeNull && v.isStringUnfitFor(t) {
		return failure()
	}
	return f.convertScalar(v, t)
}

func (f *frame) toMap(v *Value) *Value {
	switch v.Kind {
	case Unknown:
		f.doubts++
		return v.asMap()
	case Map:
		return f.toCollection(v)
	}
	return nil
}

func (f *frame) toList(v *Value) *Value {
	if v.Kind != List {
		return nil
	}
	return f.toCollection(v)
}

func (f *frame) toSet(v *Value) *Value {
	if v.Kind != List {
		return nil
	}
	return toSet(f.toCollection(v))
}

func (f *frame) toCollection(v *Value) *Value {
	return v.with(func(c *Value) {
		c.set = false
		c.shape = v.convertedShape()
	}).loosen(f.unify(v))
}

// legacyList evaluates list(a, b), which fails from Terraform 0.15 on.
func (f *frame) legacyList(args []*Value) *Value {
	f.doubts++
	return f.toCollection(&Value{Kind: List, Items: args, shape: literal})
}

// legacyMap evaluates map(key, value, ...), which fails from Terraform 0.15 on.
func (f *frame) legacyMap(args []*Value) *Value {
	f.doubts++
	if len(args)%2 != 0 {
		return failure()
	}
	keys := &Value{Kind: List}
	values := &Value{Kind: List, shape: literal}
	for pair := range slices.Chunk(args, 2) {
		keys.Items = append(keys.Items, pair[0])
		values.Items = append(values.Items, pair[1])
	}
	// The keys stand in no object literal, so there is none to which a key could be added.
	return f.toMap(f.zipmap(keys, values).with(func(c *Value) { c.Parts = nil }))
}

func (f *frame) nonsensitive(v *Value) *Value {
	f.doubts++ // older versions refuse a plain value
	return v.unmarked(sensitive)
}

func (f *frame) isSensitive(v *Value) *Value {
	if v.marks&sensitive != 0 {
		return boolean(true)
	}
	if v.Kind == Unknown || v.Open || v.MaybeNull {
		return unknown() // a provider may mark it
	}
	return boolean(false)
}

func (f *frame) ephemeralAsNull(v *Value, depth int) *Value {
	held := f.heldMarks(v)
	switch {
	case held&ephemeral == 0:
		return v
	case v.marks&ephemeral != 0:
		return (&Value{Kind: Null}).marked(v.marks & sensitive)
	case v.Kind == Unknown || v.Open || depth == 0 || !f.spend(v.count()):
		return unknown().marked(held & sensitive)
	}
	return v.with(func(c *Value) {
		c.Entries = slices.Clone(v.Entries)
		c.Items = slices.Clone(v.Items)
		for i, e := range v.Entries {
			c.Entries[i].Value = f.ephemeralAsNull(e.Value, depth-1)
		}
		for i, item := range v.Items {
			c.Items[i] = f.ephemeralAsNull(item, depth-1)
		}
	})
}
