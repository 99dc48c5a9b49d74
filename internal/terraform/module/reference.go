package module

import (
	"cmp"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// NamedAttribute returns the resource that an expression selects from, and the first attribute that it names.
func (m *Module) NamedAttribute(e hclsyntax.Expression) (*Resource, string) {
	switch e := syntax.Bare(e).(type) {
	case *hclsyntax.IndexExpr:
		return m.NamedAttribute(e.Collection)
	case *hclsyntax.RelativeTraversalExpr:
		r, attribute := m.NamedAttribute(e.Source)
		return r, cmp.Or(attribute, syntax.FirstAttribute(e.Traversal))
	case *hclsyntax.ScopeTraversalExpr:
		if ref, rest, ok := syntax.SplitRef(e.Traversal); ok {
			return m.Resource(ref), syntax.FirstAttribute(rest)
		}
	}
	return nil, ""
}

// Declaration returns m's resource, call, provider, variable or output that has the name of d, which may be nil or of another module.
func (m *Module) Declaration(d *Decl) *Decl {
	if d == nil {
		return nil
	}
	return m.declared[d.Ref]
}

// Iterated returns the for_each argument behind a name such as each in a, or nil.
func (m *Module) Iterated(a *syntax.Attr, root string) *syntax.Attr {
	for b := a.Parent; b != nil; b = b.Parent {
		if b.Type == "dynamic" && b != a.Parent && syntax.Iterator(b) == root {
			return b.Attr("for_each")
		}
	}
	if d := m.Owner(a); root == "each" && d != nil && d.Attr("for_each") != a {
		return d.Attr("for_each")
	}
	return nil
}

// ValuesOf returns the arguments that may give a variable its value: its default, then those in variable files.
func (m *Module) ValuesOf(variable string) []*syntax.Attr {
	var all []*syntax.Attr
	if v := m.Variable(variable); v != nil {
		all = append(all, v.Attr("default"))
	}
	for _, file := range m.VarFiles {
		all = append(all, file.Attr(variable))
	}
	return slices.DeleteFunc(all, func(a *syntax.Attr) bool { return a == nil })
}
