package project

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tagfix/tagfix/internal/syntax"
)

// NamedAttribute returns the resource that an expression selects from, and the first attribute that it names.
func (m *Module) NamedAttribute(e hclsyntax.Expression) (*Resource, string) {
	switch e := Bare(e).(type) {
	case *hclsyntax.IndexExpr:
		return m.NamedAttribute(e.Collection)
	case *hclsyntax.RelativeTraversalExpr:
		r, attribute := m.NamedAttribute(e.Source)
		return r, cmp.Or(attribute, FirstAttribute(e.Traversal))
	case *hclsyntax.ScopeTraversalExpr:
		if ref, rest, ok := SplitRef(e.Traversal); ok {
			return m.Resource(ref), FirstAttribute(rest)
		}
	}
	return nil, ""
}

// WithoutIndexes returns an address without its instance keys.
func WithoutIndexes(address string) string {
	before, rest, opened := strings.Cut(address, "[")
	if _, after, closed := strings.Cut(rest, "]"); opened && closed {
		return before + WithoutIndexes(after)
	}
	return address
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
