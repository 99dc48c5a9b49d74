package module

import (
	"slices"
	"strings"

	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// index fills in the module's declarations from its parsed files.
func (m *Module) index() {
	m.Locals = map[string]*syntax.Attr{}
	m.Outputs = map[string]*Decl{}
	m.requirements = map[string]requirement{}
	m.variables = map[string]*Decl{}
	m.resources = map[syntax.Ref]*Resource{}
	m.calls = map[string]*Call{}
	m.decls = map[*syntax.Block]*Decl{}

	m.declared = map[syntax.Ref]*Decl{}
	if m.Unit != nil {
		m.Root, m.Errors = true, slices.Clone(m.Unit.errors)
	}
	for _, f := range m.Files {
		if f.err != nil {
			m.Errors = append(m.Errors, f.err)
		}
		override := IsOverride(m.names[f])
		for _, b := range f.Blocks {
			ref, ok := declares(b)
			switch {
			case !ok:
				m.indexUnnamed(b)
			case override && m.declared[ref] != nil:
				m.declared[ref].Blocks = append(m.declared[ref].Blocks, b)
				m.decls[b] = m.declared[ref]
			default:
				m.declared[ref] = &Decl{Module: m, Ref: ref, Blocks: []*syntax.Block{b}}
				m.add(m.declared[ref])
			}
		}
	}
	for _, c := range m.Calls {
		c.Source, c.Version = c.constant("source"), c.constant("version")
	}
}

func declares(b *syntax.Block) (syntax.Ref, bool) {
	switch {
	case len(b.Labels) == 2 && b.Type == "resource":
		return syntax.Ref{Root: b.Labels[0], Name: b.Labels[1]}, true
	case len(b.Labels) == 2 && b.Type == "data":
		return syntax.Ref{Root: "data." + b.Labels[0], Name: b.Labels[1]}, true
	case len(b.Labels) != 1:
	case b.Type == "variable":
		return syntax.Ref{Root: "var", Name: b.Labels[0]}, true
	case b.Type == "module" || b.Type == "output":
		return syntax.Ref{Root: b.Type, Name: b.Labels[0]}, true
	case b.Type == "provider":
		return syntax.Ref{Root: b.Type, Name: strings.TrimSuffix(b.Labels[0]+"."+syntax.Literal(b.Attr("alias")), ".")}, true
	}
	return syntax.Ref{}, false
}

func (m *Module) add(d *Decl) {
	b := d.Base()
	m.decls[b] = d
	switch b.Type {
	case "variable":
		m.Variables = append(m.Variables, d)
		m.variables[d.Ref.Name] = d
	case "output":
		m.Outputs[d.Ref.Name] = d
	case "module":
		d.Call = &Call{Decl: d}
		m.Calls = append(m.Calls, d.Call)
		m.calls[d.Ref.Name] = d.Call
	case "provider":
		d.Provider = &Provider{Decl: d, Name: d.Ref.Name}
		m.Providers = append(m.Providers, d.Provider)
		m.Root = true
	default:
		d.Resource = &Resource{Decl: d, Type: b.Labels[0], Data: b.Type == "data"}
		m.Resources = append(m.Resources, d.Resource)
		m.resources[d.Ref] = d.Resource
	}
}

func (m *Module) indexUnnamed(b *syntax.Block) {
	switch b.Type {
	case "locals":
		for _, a := range b.Attrs {
			m.Locals[a.Name] = a
		}
	case "import":
		m.Imports = append(m.Imports, b)
	case "terraform":
		m.Root = m.Root || len(b.Nested("backend")) > 0 || len(b.Nested("cloud")) > 0
		for _, required := range b.Nested("required_providers") {
			for _, a := range required.Attrs {
				m.requirements[a.Name] = readRequirement(a)
			}
		}
	}
}
