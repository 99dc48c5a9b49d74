package eval

import (
	"slices"

	"github.com/tagfix/tagfix/internal/terraform/module"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// Untouched says what some edits leave as it was. It is asked about the original of an edited module.
type Untouched interface {
	// Argument returns what an argument was before the edits, or nil if its value may differ in any instance.
	Argument(original *module.Module, edited *syntax.Attr) *syntax.Attr
	// Variable reports whether a variable has the same value in every instance.
	Variable(original *module.Module, ref syntax.Ref) bool
}

// Edited returns the tree of an edited copy of the modules.
// It leaves each untouched value to t, so that is worked out only once, and its places lie in the original files.
func (t *Tree) Edited(modules []*module.Module, untouched Untouched) *Tree {
	edited := newTree(modules, t.root)
	edited.environment = t.environment
	edited.versions = t.versions
	edited.texts = t.texts
	if edited.possible == t.possible {
		edited.original = t
		edited.untouched = untouched
	}
	edited.expand((*module.Module).Entry)
	return edited
}

// Afresh returns a tree of the same modules that takes over no value, so that all its places lie in their files.
func (t *Tree) Afresh() *Tree {
	fresh := t.empty()
	fresh.expand((*module.Module).Entry)
	return fresh
}

// Same returns this tree's instance for one of the tree before or after some edits, or nil.
func (t *Tree) Same(other *Instance) *Instance {
	if other.Parent == nil {
		return t.Top(t.Module(other.Module.Dir))
	}
	return sameChild(t.Same(other.Parent), other, slices.Index(other.Parent.Children(other.Call), other))
}

// sameChild returns the instance below parent, which may be nil, that stands for the nth of another tree's call, or nil.
func sameChild(parent, other *Instance, n int) *Instance {
	if parent == nil || parent.Module.Call(other.Call.Ref.Name) == nil {
		return nil
	}
	children := parent.Children(parent.Module.Call(other.Call.Ref.Name))
	if n < 0 || n >= len(children) || children[n].caller.Index() != other.caller.Index() {
		return nil
	}
	return children[n]
}

// Module returns the module in a directory, or nil.
func (t *Tree) Module(dir string) *module.Module { return t.byDir[dir] }

// untouchedArgument returns the value of an argument from before the edits, or nil if it may differ.
func (in *Instance) untouchedArgument(a *syntax.Attr) *Value {
	if in.original == nil || in.original.Merged {
		return nil
	}
	if was := in.entry.tree.untouched.Argument(in.original.Module, a); was != nil {
		return in.original.shared(was)
	}
	return nil
}

// untouchedVariable is untouchedArgument for a variable.
func (in *Instance) untouchedVariable(ref syntax.Ref) *Value {
	if in.original == nil || in.original.Merged || !in.entry.tree.untouched.Variable(in.original.Module, ref) {
		return nil
	}
	return in.original.Named(ref)
}
