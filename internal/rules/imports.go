package rules

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tagfix/tagfix/internal/tags/table"
	"github.com/tagfix/tagfix/internal/terraform/eval"
	"github.com/tagfix/tagfix/internal/terraform/module"
	"github.com/tagfix/tagfix/internal/terraform/refs"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// An importBlock is one object that an import block brings in.
type importBlock struct {
	To     syntax.Ref   // without the module calls that lead to it
	Block  *module.Decl // the resource, or the call that leads to it if others share its module; nil if it is not written yet
	IDs    []string     // none if they are not known
	Values []string     // the constant arguments of the resource, and of a data source that finds its ID
}

// importsOf returns those of a module.
func importsOf(tab *table.Table, m *module.Module) (imports []importBlock) {
	for _, b := range m.Imports {
		i := importedInto(tab, m, b.Attr("to"))
		if i.Block != nil && i.Block.Resource != nil {
			i.Values = constants(i.Block)
		}
		if id := b.Attr("id"); id != nil {
			if lookup, _ := refs.Attribute(m, id.Expr()); lookup != nil {
				i.Values = append(i.Values, constants(lookup.Decl)...)
			}
		}
		for _, in := range tab.Instances(m) {
			for _, scope := range in.Each(b.Attr("for_each")) {
				i.IDs = nil
				for _, e := range append([]eval.Entry{{Value: scope.Eval(b.Attr("id"))}}, scope.Eval(b.Attr("identity")).Entries...) {
					if id, known := e.Value.String(); known {
						i.IDs = append(i.IDs, id)
					}
				}
				imports = append(imports, i)
			}
		}
	}
	return imports
}

func constants(d *module.Decl) (values []string) {
	for _, a := range d.Base().Attrs {
		if value, constant := a.Literal(); constant {
			values = append(values, value)
		}
	}
	return values
}

func importedInto(tab *table.Table, m *module.Module, to *syntax.Attr) (i importBlock) {
	if to == nil {
		return i
	}
	names := attributeNames(to.Expr())
	for ; len(names) > 2 && names[0] == "module"; names = names[2:] {
		if m != nil && m.Call(names[1]) != nil {
			i.Block = m.Call(names[1]).Decl
			m = m.Call(names[1]).Child
		}
	}
	if len(names) != 2 {
		return importBlock{}
	}
	i.To = syntax.Ref{Root: names[0], Name: names[1]}
	if shared := i.Block != nil && (m == nil || m.Installed || len(tab.Instances(m)) > 1); shared {
		return i
	}
	if r := m.Resource(i.To); r != nil {
		return importBlock{To: i.To, Block: r.Decl}
	}
	return importBlock{To: i.To}
}

// attributeNames returns the names in an address, without its indexes.
func attributeNames(e hclsyntax.Expression) (names []string) {
	var traversal hcl.Traversal
	switch e := syntax.Bare(e).(type) {
	case *hclsyntax.IndexExpr:
		return attributeNames(e.Collection)
	case *hclsyntax.RelativeTraversalExpr:
		names = attributeNames(e.Source)
		traversal = e.Traversal
	case *hclsyntax.ScopeTraversalExpr:
		traversal = e.Traversal
	}
	for _, step := range traversal {
		if _, isIndex := step.(hcl.TraverseIndex); !isIndex {
			name, _ := syntax.StepName(step)
			names = append(names, name)
		}
	}
	return names
}
