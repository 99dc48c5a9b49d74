package eval

import (
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/terraform/module"
)

// A constraint is a variable's type, or a part of it.
type constraint struct {
	cty.Type
	element    *constraint // of a collection
	attributes []attribute // of an object, by name

}

// An attribute is one that an object type names.
type attribute struct {
	*constraint
	name     string
	fallback cty.Value // cty.NilVal if it has no default
	absent   *Value    // see frame.absent
}

// constraintOf returns a variable's type, or nil if it is not valid.
func (in *Instance) constraintOf(d *module.Decl) *constraint {
	c, done := in.entry.tree.types[d]
	if !done {
		if t, defaults := VariableType(d); t != cty.NilType {
			c = newConstraint(t, defaults)
		}
		in.entry.tree.types[d] = c
	}
	return c
}

func newConstraint(t cty.Type, defaults *typeexpr.Defaults) *constraint {
	if defaults == nil {
		defaults = &typeexpr.Defaults{}
	}
	c := &constraint{Type: t}
	switch {
	case t.IsCollectionType():
		c.element = newConstraint(t.ElementType(), defaults.Children[""])
	case t.IsObjectType():
		for _, name := range ordered.Keys(t.AttributeTypes()) {
			inner := newConstraint(t.AttributeType(name), defaults.Children[name])
			c.attributes = append(c.attributes, attribute{constraint: inner, name: name, fallback: defaults.DefaultValues[name]})
		}
	}
	return c
}

// VariableType returns a variable's type constraint, or cty.NilType if it is not valid.
func VariableType(d *module.Decl) (cty.Type, *typeexpr.Defaults) {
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
