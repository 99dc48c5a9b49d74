package eval

import (
	"github.com/tagfix/tagfix/internal/terraform/module"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// Early returns the scope of a module by itself, for the values that are needed before any module is connected:
// a call's source, and the paths in a Terragrunt file.
//
// Variables have their defaults, and path.module is ".". unsettled, which may be nil, names those of them that are unknown instead.
// root bounds the files that expressions may read.
func Early(m *module.Module, root string, unsettled func(syntax.Ref) bool) Scope {
	m.Root = true
	t := newTree([]*module.Module{m}, root)
	t.unsettled = unsettled
	t.expand(func(*module.Module) bool { return true })
	return t.Top(m).Scope()
}

// Alone returns a scope that belongs to no module, and has only some names. It reads no files.
func Alone(names map[string]*Value) Scope {
	scope := Early(&module.Module{}, "", nil)
	scope.entry.spare = spareAlone
	for name, value := range names {
		scope = scope.bind(name, value)
	}
	return scope
}

// ListOf returns a tuple of these items.
func ListOf(items []*Value) *Value { return &Value{Kind: List, Items: items, shape: literal} }

// isUnsettled reports whether a variable or path is unknown in an early scope.
func (t *Tree) isUnsettled(ref syntax.Ref) bool { return t.unsettled != nil && t.unsettled(ref) }
