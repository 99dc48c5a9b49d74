package eval

import (
	"slices"

	"github.com/zclconf/go-cty/cty"
)

// conform converts v to a variable's type, and fills in optional attributes.
func (f *frame) conform(v *Value, t *constraint) *Value {
	switch {
	case t.Type == cty.DynamicPseudoType:
		return v
	case v.Kind == Null:
		return v.nullOf(t.Type)
	case !f.spend(1 + v.count()):
	case t.IsPrimitiveType():
		return f.convertScalar(v, t.Type)

	// Even an unknown value of such a type is sure to be a map, or a list.
	case v.Kind == Unknown:
		return v.with(func(c *Value) {
			c.Kind = List
			if t.IsMapType() || t.IsObjectType() {
				c.Kind = Map
			}
			c.Open = true
			c.Choices = nil
		})
	case t.IsMapType() && t.element.Type == cty.String && v.isMapOfStrings():
		return v // as tags mostly are, from one module to the next
	case t.IsMapType() && v.Kind == Map:
		return v.with(func(c *Value) {
			c.Entries = slices.Clone(v.Entries)
			c.loose = t.HasDynamicTypes() && f.unify(v)
			c.shape = v.shapeAs(t.Type)
			for i, e := range c.Entries {
				c.Entries[i].Value = f.conform(e.Value, t.element)
			}
		})
	case t.IsObjectType() && v.Kind == Map && f.spend(len(t.attributes)):
		return f.conformObject(v, t)
	case (t.IsListType() || t.IsSetType()) && v.Kind == List:
		list := v.with(func(c *Value) {
			c.Items = make([]*Value, len(v.Items))
			c.set = false
			c.loose = t.HasDynamicTypes() && f.unify(v)
			c.shape = v.shapeAs(t.Type)
			for i, item := range v.Items {
				c.Items[i] = f.conform(item, t.element)
			}
		})
		if t.IsSetType() {
			return toSet(list).marked(f.heldMarks(list)) // the elements of a set cannot be marked
		}
		return list
	}

	return f.keeping(unknown(), v).marked(v.ownMarks())
}

// isMapOfStrings reports whether v has been converted to that type already.
func (v *Value) isMapOfStrings() bool {
	converts := func(e Entry) bool { return !e.Value.isString() || e.Value.loose }
	return v.Kind == Map && v.shape == ofStrings && !v.loose && !slices.ContainsFunc(v.Entries, converts)
}

func (f *frame) conformObject(v *Value, t *constraint) *Value {
	entries := make([]Entry, 0, len(t.attributes))
	for i := range t.attributes {
		a := &t.attributes[i]
		name := a.name
		absent := f.absent(a)

		// An attribute that is absent or null gets its default.
		e, found := v.Entry(name)
		switch {
		case !found && v.Open:
			e = Entry{Key: name, Value: orUnknown(v.rest).with(func(c *Value) { c.MaybeNull = t.AttributeOptional(name) }), At: v.At}
		case !found:
			entries = append(entries, Entry{Key: name, Value: absent, At: absent.At})
			continue
		case e.Value.Kind == Null:
			e = Entry{Key: name, Value: absent.marked(e.Value.ownMarks()), At: absent.At}
		case e.Maybe || e.Value.MaybeNull:
			e.Value = f.either(e.Value.notNull(), absent)
			e.Maybe = false
		}
		e.Value = f.conform(e.Value, a.constraint)
		entries = append(entries, e)
	}
	return v.with(func(c *Value) {
		c.Entries = entries
		c.Open = false
		c.MaybeNull = v.vague()
		c.loose = v.loose && t.HasDynamicTypes()
		c.rest = nil
		c.shape = literal
	})
}

// absent returns what an attribute is in an object that does not set it. That is the same in each instance.
func (f *frame) absent(a *attribute) *Value {
	if a.absent != nil {
		return a.absent
	}
	cuts := f.entry.cuts
	v := f.entry.tree.null
	if a.fallback.Type() != cty.NilType {
		v = f.fromCty(a.fallback, f.place(f.attr.Value.Start))
	}
	v = f.conform(v, a.constraint)
	if f.entry.cuts == cuts {
		a.absent = v
	}
	return v
}

// misfits reports whether a value is sure not to convert to a type, counting down the steps that are left.
func misfits(v *Value, t *constraint, steps *int) bool {
	*steps--
	switch {
	case *steps < 0 || t.Type == cty.DynamicPseudoType || v.Kind == Null || v.vague():
		return false
	case v.Kind == Scalar && t.IsPrimitiveType():
		return v.isStringUnfitFor(t.Type)
	case v.Kind == Map && t.IsMapType():
		return slices.ContainsFunc(v.Entries, func(e Entry) bool { return !e.Maybe && misfits(e.Value, t.element, steps) })
	case v.Kind == Map && t.IsObjectType():
		return slices.ContainsFunc(t.attributes, func(a attribute) bool {
			e, found := v.Entry(a.name)
			if !found {
				return !v.Open && !t.AttributeOptional(a.name)
			}
			return !e.Maybe && misfits(e.Value, a.constraint, steps)
		})
	case v.Kind == List && (t.IsListType() || t.IsSetType()):
		return slices.ContainsFunc(v.Items, func(item *Value) bool { return misfits(item, t.element, steps) })
	case v.Kind == List && t.IsTupleType():
		return false
	}
	return v.Kind != Unknown
}
