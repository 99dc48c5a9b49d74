package eval

import "github.com/zclconf/go-cty/cty"

// An export is the conversion of one call's arguments for a library function.
type export struct {
	*frame
	typed   bool // the function can tell a number from a string
	inexact bool // the types of the result may not be Terraform's
	marks   marks
	size    int // about the bytes that the values so far take to print
}

// toCty returns v for a library function, if it is wholly known.
func (x *export) toCty(v *Value, depth int) (cty.Value, bool) {
	x.marks |= v.ownMarks()
	x.size += len(v.text) + 1
	if depth == 0 || v.Open || v.MaybeNull || !x.spend(1+v.count()+len(v.text)/bytesPerStep) {
		return cty.NilVal, false
	}
	// Inner collections go out in whichever type is cheapest, and an empty one has no items to go by.
	if v.Kind == Map || v.Kind == List {
		x.inexact = x.inexact || depth < maxNesting || (v.count() == 0 && v.knownShape() == anyShape)
	}

	switch v.Kind {
	case Null:
		return cty.NullVal(cty.DynamicPseudoType), true
	case Scalar:
		if x.typed && v.loose {
			return cty.NilVal, false
		}
		_, whole := v.whole()
		return v.toCty(), whole || v.scalar != aNumber || x.spend(stepsPerFraction)
	case Map:
		attrs := make(map[string]cty.Value, len(v.Entries))
		for _, e := range v.Entries {
			attr, ok := x.toCty(e.Value.within(v), depth-1)
			x.size += len(e.Key)
			if !ok || e.Maybe || !x.spend(len(e.Key)/bytesPerStep) {
				return cty.NilVal, false
			}
			attrs[e.Key] = attr
		}
		return cty.ObjectVal(attrs), true
	case List:
		return x.list(v, depth)
	}
	return cty.NilVal, false
}

func (x *export) list(v *Value, depth int) (cty.Value, bool) {
	items := make([]cty.Value, len(v.Items))
	texts := len(v.Items) > 0
	for i, item := range v.Items {
		var ok bool
		items[i], ok = x.toCty(item.within(v), depth-1)
		if !ok {
			return cty.NilVal, false
		}
		texts = texts && item.isString()
	}
	switch {
	// Only a set of strings, or an empty one, is known well enough to be handed over.
	case v.set && texts:
		return cty.SetVal(items), x.spend(8 * len(items))
	case v.set && v.shape == ofNothing:
		return cty.SetValEmpty(cty.DynamicPseudoType), true
	case v.set:
		return cty.SetValEmpty(cty.String), len(items) == 0
	case len(items) == 0 && v.knownShape() == ofStrings:
		return cty.ListValEmpty(cty.String), true
	case texts:
		return cty.ListVal(items), true
	}
	// Making a list of a tuple compares each element's type with each other's.
	return cty.TupleVal(items), x.spend(len(items) * len(items) / 16)
}

func (f *frame) fromCty(v cty.Value, at Place) *Value {
	var converted *Value
	t := v.Type()
	switch {
	case !f.spend(1) || !v.IsKnown():
		return f.doubt()
	case v.IsNull():
		converted = &Value{Kind: Null}
	case t == cty.Bool:
		converted = boolean(v.True())
	case t == cty.Number:
		converted = f.number(v)
	case t == cty.String && len(v.AsString()) <= maxString:
		converted = &Value{Kind: Scalar, text: v.AsString()}
	case !v.CanIterateElements() || !f.spend(v.LengthInt()):
		return f.doubt()
	case t.IsMapType() || t.IsObjectType():
		converted = &Value{Kind: Map, Parts: []Place{at}, shape: shapeOf(t)}
		for key, element := range v.Elements() {
			if len(key.AsString()) > maxTagText {
				return f.doubt()
			}
			converted.Entries = append(converted.Entries, Entry{Key: key.AsString(), Value: f.fromCty(element, at), At: at})
		}
	default:
		converted = &Value{Kind: List, set: t.IsSetType(), shape: shapeOf(t)}
		for _, element := range v.Elements() {
			converted.Items = append(converted.Items, f.fromCty(element, at))
		}
	}
	converted.At = at
	return converted
}
