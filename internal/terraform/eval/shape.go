package eval

import (
	"slices"

	"github.com/zclconf/go-cty/cty"
)

// A shape is as much of a collection's type as == needs, to which a list never equals a tuple.
type shape uint8

const (
	anyShape  shape = iota // not followed
	literal                // a tuple or an object
	ofStrings              // a list, set or map of strings
	ofNothing              // an empty list, set or map with no type of element, such as toset([])
)

func shapeOf(t cty.Type) shape {
	switch {
	case t.IsTupleType() || t.IsObjectType():
		return literal
	case t.ElementType() == cty.String:
		return ofStrings
	case t.ElementType() == cty.DynamicPseudoType:
		return ofNothing
	}
	return anyShape
}

// keepsType reports whether v has a type that stays as it is when unified with another.
func (v *Value) keepsType() bool { return v.shape == ofStrings && !v.set }

// knownShape allows for the conversions that a loose value may have been through.
func (v *Value) knownShape() shape {
	if v.loose && !v.keepsType() {
		return anyShape
	}
	return v.shape
}

// unified returns v as it is once Terraform has given it one type with another value.
func (v *Value) unified() *Value {
	if v.shape == anyShape || v.keepsType() {
		return v
	}
	return v.with(func(c *Value) { c.shape = anyShape })
}

// convertedShape returns the shape that tolist, toset or tomap gives v.
func (v *Value) convertedShape() shape {
	other := func(element *Value) bool { return !element.isString() }
	was := v.knownShape()
	switch {
	case was == ofStrings || was == ofNothing:
		return was
	case v.Open, slices.ContainsFunc(v.Items, other):
	case slices.ContainsFunc(v.Entries, func(e Entry) bool { return e.Maybe || other(e.Value) }):
	case v.count() > 0:
		return ofStrings
	case was == literal:
		return ofNothing
	}
	return anyShape
}

// shapeAs returns the shape that v has in a variable of a collection type.
func (v *Value) shapeAs(t cty.Type) shape {
	if t.ElementType() == cty.DynamicPseudoType {
		return v.convertedShape()
	}
	return shapeOf(t)
}

// combinedShape returns the shape that merge or concat gives: that of its arguments if they agree, else a literal.
func combinedShape(args []*Value) shape {
	combined := ofStrings
	for _, arg := range args {
		switch arg.knownShape() {
		case literal:
			return literal
		case anyShape, ofNothing:
			combined = anyShape
		}
	}
	if len(args) == 0 {
		return literal
	}
	return combined
}

// forgetShapes changes a value that is still being made.
func (v *Value) forgetShapes() {
	v.shape = anyShape
	for _, e := range v.Entries {
		e.Value.forgetShapes()
	}
	for _, item := range v.Items {
		item.forgetShapes()
	}
}
