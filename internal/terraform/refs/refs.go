// Package refs answers two questions about the names in a module's code: what does this name refer to, and who reads it?
//
// It knows every way in which one argument can read another, however that is spelled. It evaluates nothing,
// and parses an expression only where the text leaves a doubt.
package refs

import (
	"bytes"
	"slices"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/terraform/module"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// A Referent is what a name stands for. At most one field is set, and none if the module does not declare the name.
type Referent struct {
	Local   *syntax.Attr
	ForEach *syntax.Attr // for each, and for the iterator of a dynamic block
	Block   *module.Decl // a variable, resource, data source or call; for self, the block around the reference
}

// Resolve returns what a name stands for in an argument. With a nil argument, it answers for the top level of the module.
func Resolve(m *module.Module, a *syntax.Attr, ref syntax.Ref) Referent {
	if a != nil {
		// A Terragrunt file has locals of its own, and sees nothing of the module.
		if config := m.ConfigOf(a.File); config != nil && ref.Root == "local" {
			return Referent{Local: config.Locals[ref.Name]}
		} else if config != nil {
			return Referent{}
		}
		if forEach := Iterated(m, a, ref.Root); forEach != nil {
			return Referent{ForEach: forEach}
		}
		if ref.Root == "self" {
			return Referent{Block: m.Owner(a)}
		}
	}
	switch ref.Root {
	case "local":
		return Referent{Local: m.Local(ref.Name)}
	case "output", "provider":
		return Referent{} // the module files these under such names, but no expression can name them
	}
	return Referent{Block: m.Declared(ref)}
}

// Declares reports whether a name stands for something at the top level of a module.
func Declares(m *module.Module, ref syntax.Ref) bool { return Resolve(m, nil, ref) != Referent{} }

// Iterated returns the for_each argument behind a name such as each in a, or nil.
func Iterated(m *module.Module, a *syntax.Attr, root string) *syntax.Attr {
	// A dynamic block's own for_each lies outside the scope of its iterator.
	for b := a.Parent; b != nil; b = b.Parent {
		if b.Type == "dynamic" && b != a.Parent && syntax.Iterator(b) == root {
			return b.Attr("for_each")
		}
	}
	if root != "each" {
		return nil
	}
	if d := m.Owner(a); d != nil && d.Attr("for_each") != a {
		return d.Attr("for_each")
	}
	return nil
}

// ReadsEach reports whether an argument, which may be nil, depends on the turn of its block's for_each.
func ReadsEach(a *syntax.Attr) bool {
	return a != nil && bytes.Contains(a.Text(), []byte("each")) &&
		slices.ContainsFunc(a.Refs(), func(ref syntax.Ref) bool { return ref.Root == "each" })
}

// A Definition is an argument that gives a name its value, or a part of it.
type Definition struct {
	Module *module.Module
	Attr   *syntax.Attr // nil for a provider's defaults
	Up     *module.Call // it is an argument of this call of the reader's module
	Down   *module.Call // it is an output of the module that this call makes
	// Provider names the configuration whose defaults it is. Which block that is depends on the chain of calls.
	Provider string
}

// Definitions returns the arguments that may give a value to a name, as far as an argument reads it.
func Definitions(m *module.Module, a *syntax.Attr, ref syntax.Ref) (all []Definition) {
	add := func(attrs ...*syntax.Attr) {
		for _, attr := range attrs {
			if attr != nil {
				all = append(all, Definition{Module: m, Attr: attr})
			}
		}
	}

	// Any argument of a Terragrunt file may bear on any variable, and on all that is generated.
	if m.Unit != nil && (ref.Root == "var" || ref == module.HoleRef()) {
		add(m.Unit.Attrs()...)
	}

	referent := Resolve(m, a, ref)
	add(referent.Local, referent.ForEach)
	block := referent.Block
	switch {
	case ref.Root == "var":
		add(m.ValuesOf(ref.Name)...)
		if block != nil {
			add(block.Attr("type")) // it may hold defaults, and drop attributes
		}
		for _, call := range m.Callers {
			if passed := call.Attr(ref.Name); passed != nil {
				all = append(all, Definition{Module: call.Module, Attr: passed, Up: call})
			}
		}
	case block != nil && block.Call != nil:
		all = append(all, outputsRead(a, block.Call)...)
	case block != nil && block.Resource != nil:
		all = append(all, argumentsRead(a, ref, block.Resource)...)
	}
	return all
}

func outputsRead(a *syntax.Attr, call *module.Call) (all []Definition) {
	if call.Child == nil {
		return nil
	}
	names, whole := Attributes(call.Module, a, call.Ref)
	if whole {
		names = ordered.Keys(call.Child.Outputs)
	}
	for _, name := range names {
		if output := call.Child.Outputs[name]; output != nil && output.Attr("value") != nil {
			all = append(all, Definition{Module: call.Child, Attr: output.Attr("value"), Down: call})
		}
	}
	return all
}

// argumentsRead returns the arguments of a resource that show in the attributes which another argument reads.
func argumentsRead(a *syntax.Attr, ref syntax.Ref, r *module.Resource) (all []Definition) {
	names := []string{ref.Name}
	whole := false
	if ref.Root != "self" {
		names, whole = Attributes(r.Module, a, ref)
	}
	isRead := func(name string) bool { return whole || slices.Contains(names, name) }
	for _, b := range r.Blocks {
		for _, argument := range b.Attrs {
			if r.Attr(argument.Name) == argument && slices.ContainsFunc(attributesOf(argument.Name), isRead) {
				all = append(all, Definition{Module: r.Module, Attr: argument})
			}
		}
	}
	if slices.ContainsFunc(showingDefaults(r), isRead) {
		all = append(all, Definition{Module: r.Module, Provider: r.ProviderName()})
	}
	return all
}

// attributesOf returns the attributes in which a resource's argument shows. Its tags are part of tags_all too.
func attributesOf(argument string) []string {
	for f := range catalog.Families {
		if argument == f.String() {
			return append([]string{argument}, f.Merged()...)
		}
	}
	return []string{argument}
}

// showingDefaults returns the attributes of a resource in which its provider's defaults show.
func showingDefaults(r *module.Resource) []string {
	switch {
	case r.Data && catalog.ReadsDefaults(r.Type):
		return []string{"tags"}
	case r.Data:
		return nil
	}
	return catalog.CloudOf(r.Module.ProviderType(r.ProviderName())).Provider().Family.Merged()
}

// IsType reports whether an argument is the type of a variable.
func IsType(a *syntax.Attr) bool {
	return a.Name == "type" && a.Parent != nil && a.Parent.Type == "variable"
}
