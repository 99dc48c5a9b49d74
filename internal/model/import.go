package model

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tagfix/tagfix/internal/eval"
	"github.com/tagfix/tagfix/internal/project"
	"github.com/tagfix/tagfix/internal/syntax"
)

// An Import is one object that an import block brings in.
type Import struct {
	Block    *project.Decl // the resource, or the call that leads to it if others share its module
	Type, ID string
}

// Imports returns those of a module whose IDs are known.
func (c *Code) Imports(m *project.Module) (imports []Import) {
	for _, b := range m.Imports {
		d, resourceType := c.importedInto(m, b.Attr("to"))
		if d == nil {
			continue
		}
		for _, in := range c.Tree.Instances(m) {
			for _, scope := range in.Scope().Repeat(b.Attr("for_each"), "each") {
				for _, e := range append([]eval.Entry{{Value: scope.Eval(b.Attr("id"))}}, scope.Eval(b.Attr("identity")).Entries...) {
					if id, known := e.Value.String(); known {
						imports = append(imports, Import{d, resourceType, id})
					}
				}
			}
		}
	}
	return imports
}

func (c *Code) importedInto(m *project.Module, to *syntax.Attr) (d *project.Decl, resourceType string) {
	if to == nil {
		return nil, ""
	}
	names := attributeNames(to.Expr())
	for ; len(names) > 2 && names[0] == "module"; names = names[2:] {
		if m != nil && m.Call(names[1]) != nil {
			d, m = m.Call(names[1]).Decl, m.Call(names[1]).Child
		}
	}
	if len(names) != 2 {
		return nil, ""
	}
	if shared := d != nil && (m == nil || m.Installed || len(c.Tree.Instances(m)) > 1); shared {
		return d, names[0]
	}
	if r := m.Resource(syntax.Ref{Root: names[0], Name: names[1]}); r != nil {
		return r.Decl, r.Type
	}
	return nil, ""
}

// attributeNames returns the names in an address, without its indexes.
func attributeNames(e hclsyntax.Expression) (names []string) {
	var traversal hcl.Traversal
	switch e := project.Bare(e).(type) {
	case *hclsyntax.IndexExpr:
		return attributeNames(e.Collection)
	case *hclsyntax.RelativeTraversalExpr:
		names, traversal = attributeNames(e.Source), e.Traversal
	case *hclsyntax.ScopeTraversalExpr:
		traversal = e.Traversal
	}
	for _, step := range traversal {
		if _, isIndex := step.(hcl.TraverseIndex); !isIndex {
			name, _ := project.StepName(step)
			names = append(names, name)
		}
	}
	return names
}
