package eval

import (
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tagfix/tagfix/internal/project"
)

// conform converts v to a variable's type, and fills in optional attributes.
func (f *frame) conform(v *Value, t cty.Type, defaults *typeexpr.Defaults) *Value {
	switch {
	case t == cty.DynamicPseudoType || v.Kind == Null:
		return v
	case !f.spend(1 + v.count()):
	case t.IsPrimitiveType():
		return f.convertScalar(v, t)
	case v.Kind == Unknown && !t.IsMapType():
		return v
	case v.Kind == Unknown:
		return v.with(func(c *Value) { c.Kind, c.Open, c.Choices = Map, true, nil })
	case t.IsMapType() && v.Kind == Map:
		return v.with(func(c *Value) {
			c.Entries, c.loose = slices.Clone(v.Entries), t.HasDynamicTypes() && f.unify(v)
			c.shape = v.shapeAs(t)
			for i, e := range c.Entries {
				c.Entries[i].Value = f.conform(e.Value, t.ElementType(), child(defaults, ""))
			}
		})
	case t.IsObjectType() && v.Kind == Map && f.spend(len(t.AttributeTypes())):
		return f.conformObject(v, t, defaults)
	case (t.IsListType() || t.IsSetType()) && v.Kind == List:
		list := v.with(func(c *Value) {
			c.Items, c.set, c.loose = make([]*Value, len(v.Items)), false, t.HasDynamicTypes() && f.unify(v)
			c.shape = v.shapeAs(t)
			for i, item := range v.Items {
				c.Items[i] = f.conform(item, t.ElementType(), child(defaults, ""))
			}
		})
		if t.IsSetType() {
			return toSet(list).marked(f.heldMarks(list)) // the elements of a set cannot be marked
		}
		return list
	}
	return f.keeping(unknown(), v).marked(v.ownMarks())
}

func child(defaults *typeexpr.Defaults, name string) *typeexpr.Defaults {
	if defaults == nil {
		return nil
	}
	return defaults.Children[name]
}

func (f *frame) conformObject(v *Value, t cty.Type, defaults *typeexpr.Defaults) *Value {
	entries, null := make([]Entry, 0, len(t.AttributeTypes())), &Value{Kind: Null}
	for _, name := range slices.Sorted(maps.Keys(t.AttributeTypes())) {
		absent := null
		if defaults != nil {
			if value, ok := defaults.DefaultValues[name]; ok {
				absent = f.fromCty(value, f.place(f.attr.Value.Start))
			}
		}
		e, found := v.Entry(name)
		switch {
		case !found && v.Open:
			e = Entry{Key: name, Value: orUnknown(v.rest).with(func(c *Value) { c.MaybeNull = t.AttributeOptional(name) }), At: v.At}
		case !found:
			e = Entry{Key: name, Value: absent, At: absent.At}
		case e.Value.Kind == Null:
			e = Entry{Key: name, Value: absent.marked(e.Value.ownMarks()), At: absent.At}
		case e.Maybe || e.Value.MaybeNull:
			e.Value, e.Maybe = f.either(e.Value.notNull(), absent), false
		}
		e.Value = f.conform(e.Value, t.AttributeType(name), child(defaults, name))
		entries = append(entries, e)
	}
	return v.with(func(c *Value) {
		c.Entries, c.Open, c.MaybeNull, c.loose = entries, false, v.vague(), v.loose && t.HasDynamicTypes()
		c.rest, c.shape = nil, literal
	})
}

// misfits reports whether a value is sure not to convert to a type, counting down the steps that are left.
func misfits(v *Value, t cty.Type, steps *int) bool {
	switch *steps--; {
	case *steps < 0 || t == cty.DynamicPseudoType || v.Kind == Null || v.vague():
		return false
	case v.Kind == Scalar && t.IsPrimitiveType():
		return v.isString() && !hugeNumber(v.text) && !converts(v.scalar, t)
	case v.Kind == Map && t.IsMapType():
		return slices.ContainsFunc(v.Entries, func(e Entry) bool { return !e.Maybe && misfits(e.Value, t.ElementType(), steps) })
	case v.Kind == Map && t.IsObjectType():
		return slices.ContainsFunc(slices.Sorted(maps.Keys(t.AttributeTypes())), func(name string) bool {
			e, found := v.Entry(name)
			if !found {
				return !v.Open && !t.AttributeOptional(name)
			}
			return !e.Maybe && misfits(e.Value, t.AttributeType(name), steps)
		})
	case v.Kind == List && (t.IsListType() || t.IsSetType()):
		return slices.ContainsFunc(v.Items, func(item *Value) bool { return misfits(item, t.ElementType(), steps) })
	case v.Kind == List && t.IsTupleType():
		return false
	}
	return v.Kind != Unknown
}

// VariableType returns a variable's type constraint, or cty.NilType if it is not valid.
func VariableType(d *project.Decl) (cty.Type, *typeexpr.Defaults) {
	a := d.Attr("type")
	if a == nil {
		return cty.DynamicPseudoType, nil
	}
	switch strings.Trim(string(a.Text()), `"`) {
	case "map(string)": // by far the most common, so it is worth not parsing
		return cty.Map(cty.String), nil
	case "string":
		return cty.String, nil
	case "map":
		return cty.Map(cty.DynamicPseudoType), nil
	case "list":
		return cty.List(cty.DynamicPseudoType), nil
	}
	// Defaults in a type are evaluated by the library, which no limit of ours reaches.
	if hclsyntax.VisitAll(a.Expr(), refuseWork).HasErrors() {
		return cty.NilType, nil
	}
	t, defaults, diags := typeexpr.TypeConstraintWithDefaults(a.Expr())
	if diags.HasErrors() {
		return cty.NilType, nil
	}
	return t, defaults
}

func refuseWork(n hclsyntax.Node) hcl.Diagnostics {
	switch n.(type) {
	case *hclsyntax.ForExpr, *hclsyntax.BinaryOpExpr, *hclsyntax.ConditionalExpr, *hclsyntax.IndexExpr:
		return hcl.Diagnostics{{Severity: hcl.DiagError}}
	}
	return nil
}
