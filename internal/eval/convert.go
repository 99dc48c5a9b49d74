package eval

import (
	"slices"

	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/zclconf/go-cty/cty"
)

const maxString = 1 << 20

// modest reports whether a scalar is small enough to work with; 1e999999999 is not.
func modest(v cty.Value) bool {
	switch v.Type() {
	case cty.String:
		return len(v.AsString()) <= maxString
	case cty.Number:
		exponent := v.AsBigFloat().MantExp(nil)
		return -1024 < exponent && exponent < 1024
	}
	return true
}

// toCty returns v for a library function, if it is wholly known.
func (f *frame) toCty(v *Value) (cty.Value, bool) {
	if !f.spend(1) || v.Open || v.MaybeNull {
		return cty.NilVal, false
	}
	f.sensitive = f.sensitive || v.Sensitive
	switch v.Kind {
	case Null:
		return cty.NullVal(cty.DynamicPseudoType), true
	case Scalar:
		return v.scalar, v.scalar.Type() != cty.String || f.spend(len(v.scalar.AsString())/64)
	case Map:
		attrs := make(map[string]cty.Value, len(v.Entries))
		for _, e := range v.Entries {
			attr, ok := f.toCty(e.Value)
			if !ok || e.Maybe {
				return cty.NilVal, false
			}
			attrs[e.Key] = attr
		}
		return cty.ObjectVal(attrs), true
	case List:
		items := make([]cty.Value, len(v.Items))
		for i, item := range v.Items {
			var ok bool
			if items[i], ok = f.toCty(item); !ok {
				return cty.NilVal, false
			}
		}
		return cty.TupleVal(items), true
	}
	return cty.NilVal, false
}

func (f *frame) fromCty(v cty.Value, at Place) *Value {
	t := v.Type()
	switch {
	case !f.spend(1) || !v.IsKnown():
		return unknown()
	case v.IsNull():
		return &Value{Kind: Null, At: at}
	case t.IsPrimitiveType():
		if !modest(v) {
			return unknown()
		}
		return &Value{Kind: Scalar, scalar: v, At: at}
	case t.IsMapType() || t.IsObjectType():
		m := &Value{Kind: Map, At: at, Parts: []Place{at}}
		for key, element := range v.Elements() {
			m.Entries = append(m.Entries, Entry{Key: key.AsString(), Value: f.fromCty(element, at), At: at})
		}
		return m
	case v.CanIterateElements():
		list := &Value{Kind: List, At: at, set: t.IsSetType()}
		for _, element := range v.Elements() {
			list.Items = append(list.Items, f.fromCty(element, at))
		}
		return list
	}
	return unknown()
}

// conform converts v to a variable's type, and fills in optional attributes.
func (f *frame) conform(v *Value, t cty.Type, defaults *typeexpr.Defaults) *Value {
	switch {
	case !f.spend(1):
		return unknown()
	case t == cty.DynamicPseudoType || v.Kind == Null || v.Kind == Unknown && !t.IsMapType():
		return v
	case v.Kind == Unknown:
		return v.with(func(c *Value) { c.Kind, c.Open, c.Choices = Map, true, nil })
	case t.IsPrimitiveType() && v.Kind == Scalar:
		if scalar, ok := v.with(func(c *Value) { c.MaybeNull = false }).as(t); ok {
			return v.with(func(c *Value) { c.scalar = scalar })
		}
	case t.IsMapType() && v.Kind == Map:
		return v.with(func(c *Value) {
			c.Entries = slices.Clone(v.Entries)
			for i, e := range c.Entries {
				c.Entries[i].Value = f.conform(e.Value, t.ElementType(), child(defaults, ""))
			}
		})
	case t.IsObjectType() && v.Kind == Map:
		return f.conformObject(v, t, defaults)
	case (t.IsListType() || t.IsSetType()) && v.Kind == List:
		list := v.with(func(c *Value) {
			c.Items, c.set = make([]*Value, len(v.Items)), false
			for i, item := range v.Items {
				c.Items[i] = f.conform(item, t.ElementType(), child(defaults, ""))
			}
		})
		if t.IsSetType() {
			return toSet(list)
		}
		return list
	}
	return unknown()
}

func child(defaults *typeexpr.Defaults, name string) *typeexpr.Defaults {
	if defaults == nil {
		return nil
	}
	return defaults.Children[name]
}

func (f *frame) conformObject(v *Value, t cty.Type, defaults *typeexpr.Defaults) *Value {
	var entries []Entry
	for name, attrType := range t.AttributeTypes() {
		absent := &Value{Kind: Null}
		if defaults != nil {
			if value, ok := defaults.DefaultValues[name]; ok {
				absent = f.fromCty(value, f.place(f.attr.Value.Start))
			}
		}
		e, found := v.Entry(name)
		switch {
		case !found && v.Open:
			e = Entry{Key: name, Value: &Value{MaybeNull: t.AttributeOptional(name)}, At: v.At}
		case !found || e.Value.Kind == Null:
			e = Entry{Key: name, Value: absent, At: absent.At}
		case e.Maybe || e.Value.MaybeNull:
			e.Value, e.Maybe = join(e.Value.with(func(c *Value) { c.MaybeNull = false }), absent, joinDepth), false
		}
		e.Value = f.conform(e.Value, attrType, child(defaults, name))
		entries = append(entries, e)
	}
	return v.with(func(c *Value) { c.Entries, c.Open = MapOf(entries).Entries, false })
}

// toSet sorts a list of known strings and drops repeats. Any other set has elements in no known order.
func toSet(list *Value) *Value {
	var entries []Entry
	for _, item := range list.Items {
		s, known := item.String()
		if !known || item.scalar.Type() != cty.String {
			return list.with(func(c *Value) { c.set, c.Open = true, true })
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
