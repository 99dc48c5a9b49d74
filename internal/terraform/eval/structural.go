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
		"alltrue":         unary(func(f *frame, v *Value) *Value { return quantify(f, v, false) }),
		"anytrue":         unary(func(f *frame, v *Value) *Value { return quantify(f, v, true) }),
		"coalesce":        callCoalesce,
		"concat":          callConcat,
		"contains":        binary(callContains),
		"element":         binary(callElement),
		"ephemeralasnull": unary(func(f *frame, v *Value) *Value { return callEphemeralAsNull(f, v, maxNesting) }),
		"flatten":         unary(callFlatten),
		"index":           binary(callIndex),
		"issensitive":     unary(callIsSensitive),
		"keys":            unary(callKeys),
		"length":          unary(callLength),
		"list":            callList,
		"map":             callMap,
		"matchkeys":       callMatchKeys,
		"merge":           callMerge,
		"nonsensitive":    unary(callNonsensitive),
		"one":             unary(callOne),
		"reverse":         unary(callReverse),
		"sensitive":       unary(func(_ *frame, v *Value) *Value { return v.marked(sensitive) }),
		"sum":             unary(callSum),
		"tobool":          scalarConversion(cty.Bool),
		"tolist":          conversion(cty.DynamicPseudoType, callToList),
		"tomap":           conversion(cty.DynamicPseudoType, callToMap),
		"tonumber":        scalarConversion(cty.Number),
		"toset":           conversion(cty.DynamicPseudoType, callToSet),
		"tostring":        scalarConversion(cty.String),
		"transpose":       unary(callTranspose),
		"values":          unary(callValues),
		"zipmap":          binary(callZipmap),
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
	return conversion(t, func(f *frame, v *Value) *Value { return toScalar(f, v, t) })
}

func toScalar(f *frame, v *Value, t cty.Type) *Value {
	if !v.MaybeNull && v.isStringUnfitFor(t) {
		return failure()
	}
	return f.convertScalar(v, t)
}

func callToMap(f *frame, v *Value) *Value {
	switch v.Kind {
	case Unknown:
		f.doubts++
		return v.asMap()
	case Map:
		return toCollection(f, v)
	}
	return nil
}

func callToList(f *frame, v *Value) *Value {
	if v.Kind != List {
		return nil
	}
	return toCollection(f, v)
}

func callToSet(f *frame, v *Value) *Value {
	if v.Kind != List {
		return nil
	}
	return toSet(toCollection(f, v))
}

func toCollection(f *frame, v *Value) *Value {
	return v.with(func(c *Value) {
		c.set = false
		c.shape = v.convertedShape()
	}).loosen(f.unify(v))
}

// callList evaluates list(a, b), which fails from Terraform 0.15 on.
func callList(f *frame, args []*Value) *Value {
	f.doubts++
	return toCollection(f, &Value{Kind: List, Items: args, shape: literal})
}

// callMap evaluates map(key, value, ...), which fails from Terraform 0.15 on.
func callMap(f *frame, args []*Value) *Value {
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
	return callToMap(f, callZipmap(f, keys, values).with(func(c *Value) { c.Parts = nil }))
}

func callNonsensitive(f *frame, v *Value) *Value {
	f.doubts++ // older versions refuse a plain value
	return v.unmarked(sensitive)
}

func callIsSensitive(f *frame, v *Value) *Value {
	if v.marks&sensitive != 0 {
		return boolean(true)
	}
	if v.Kind == Unknown || v.Open || v.MaybeNull {
		return unknown() // a provider may mark it
	}
	return boolean(false)
}

func callEphemeralAsNull(f *frame, v *Value, depth int) *Value {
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
			c.Entries[i].Value = callEphemeralAsNull(f, e.Value, depth-1)
		}
		for i, item := range v.Items {
			c.Items[i] = callEphemeralAsNull(f, item, depth-1)
		}
	})
}
