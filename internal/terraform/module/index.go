package module

import (
	"slices"
	"strings"

	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// Index parses the module's files, and fills in its declarations.
func (m *Module) Index() {
	m.Outputs = map[string]*Decl{}
	m.locals = map[string]*syntax.Attr{}
	m.declared = map[syntax.Ref]*Decl{}
	m.owners = map[*syntax.Block]*Decl{}
	m.requirements = map[string]requirement{}
	m.Root = m.Root || m.Unit != nil || m.Wrapper != nil
	if m.Unit != nil {
		m.Errors = slices.Clone(m.Unit.Errors)
	}

	for _, f := range m.Files {
		f.Load()
		if f.Text.Err != nil {
			m.Errors = append(m.Errors, f.Text.Err)
		}
		for _, b := range f.Blocks {
			m.indexBlock(b, IsOverride(m.Names[f]))
		}
	}

	// An override file may change a call's source, so sources are read last.
	for _, c := range m.Calls {
		c.Source = c.constant("source")
		c.Version = c.constant("version")
	}
}

func (m *Module) indexBlock(b *syntax.Block, inOverride bool) {
	ref, named := declares(b)
	base := m.declared[ref]
	switch {
	case !named:
		m.indexUnnamed(b)
	case inOverride && base != nil:
		base.Blocks = append(base.Blocks, b)
		m.owners[b] = base
	default:
		m.add(&Decl{Module: m, Ref: ref, Blocks: []*syntax.Block{b}})
	}
}

// declares returns the name by which code refers to a top-level block, if it has one.
func declares(b *syntax.Block) (syntax.Ref, bool) {
	switch {
	case len(b.Labels) == 2 && b.Type == "resource":
		return syntax.Ref{Root: b.Labels[0], Name: b.Labels[1]}, true
	case len(b.Labels) == 2 && (b.Type == "data" || b.Type == "ephemeral"):
		return syntax.Ref{Root: b.Type + "." + b.Labels[0], Name: b.Labels[1]}, true
	case len(b.Labels) != 1:
		return syntax.Ref{}, false
	case b.Type == "variable":
		return syntax.Var(b.Labels[0]), true
	case b.Type == "module" || b.Type == "output":
		return syntax.Ref{Root: b.Type, Name: b.Labels[0]}, true
	case b.Type == "provider":
		name := strings.TrimSuffix(b.Labels[0]+"."+syntax.Literal(b.Attr("alias")), ".")
		return syntax.Ref{Root: b.Type, Name: name}, true
	}
	return syntax.Ref{}, false
}

func (m *Module) add(d *Decl) {
	b := d.Base()
	if m.declared[d.Ref] != nil && (b.Type == "resource" || b.Type == "module") {
		m.repeated = append(m.repeated, d.Address())
	}
	m.declared[d.Ref] = d
	m.owners[b] = d
	switch b.Type {
	case "variable":
		m.Variables = append(m.Variables, d)
	case "output":
		m.Outputs[d.Ref.Name] = d
	case "module":
		d.Call = &Call{Decl: d}
		m.Calls = append(m.Calls, d.Call)
	case "provider":
		d.Provider = &Provider{Decl: d, Name: d.Ref.Name}
		m.Providers = append(m.Providers, d.Provider)
		m.Root = true
	case "ephemeral":
		// It can be referred to, but is never stored, so it has no tags and is not listed.
		d.Resource = &Resource{Decl: d, Type: b.Labels[0], Data: true}
	default:
		d.Resource = &Resource{Decl: d, Type: b.Labels[0], Data: b.Type == "data"}
		m.Resources = append(m.Resources, d.Resource)
	}
}

// DeclaresTwice reports whether two resources or calls have one address, and neither is an override.
func (m *Module) DeclaresTwice(address string) bool { return slices.Contains(m.repeated, address) }

func (m *Module) indexUnnamed(b *syntax.Block) {
	switch b.Type {
	case "locals":
		for _, a := range b.Attrs {
			m.locals[a.Name] = a
		}
	case "moved":
		m.Moves = append(m.Moves, b)
	case "import":
		m.Imports = append(m.Imports, b)
	case "terraform":
		keepsState := len(b.Nested("backend")) > 0 || len(b.Nested("cloud")) > 0
		m.Root = m.Root || keepsState
		for _, backend := range b.Nested("backend") {
			m.Backend = backend
		}
		for _, required := range b.Nested("required_providers") {
			for _, a := range required.Attrs {
				m.requirements[a.Name] = readRequirement(a)
			}
		}
	}
}
