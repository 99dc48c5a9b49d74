package eval

import (
	"github.com/tagfix/tagfix/internal/terraform/module"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// Untouched says what some edits leave as it was. It is asked about the edited group, and answers in terms of the original.
type Untouched interface {
	Module(*module.Module) *module.Module
	// Argument returns nil if the value may differ in any instance, and so does Variable.
	Argument(*module.Module, *syntax.Attr) *syntax.Attr
	Variable(*module.Decl) *module.Decl
}

// Edited returns the tree of an edited copy of the group. It takes over the untouched values that t has worked out,
// so their places are in the original.
func (t *Tree) Edited(group []*module.Module, untouched Untouched) *Tree {
	edited := t.ofOther(group)
	if edited.mayMark == t.mayMark {
		edited.original, edited.untouched = t, untouched
	}
	edited.expand((*module.Module).Entry)
	return edited
}

// originalTop returns what an entry module's instance was before the edits, or nil.
func (t *Tree) originalTop(m *module.Module) *Instance {
	if t.original == nil {
		return nil
	}
	return t.original.Top(t.untouched.Module(m))
}

// originalChild returns what the nth instance of a call was before the edits, or nil.
func (in *Instance) originalChild(c *module.Call, n int, turn Scope) *Instance {
	if in.original == nil {
		return nil
	}
	children, _ := in.original.children.get(in.original.Module.Call(c.Ref.Name))
	if n >= len(children) || children[n].Merged || children[n].caller.Index() != turn.Index() {
		return nil
	}
	return children[n]
}

// untouchedArgument returns the value from before the edits, if it was worked out then and still holds.
func (in *Instance) untouchedArgument(a *syntax.Attr) (*Value, bool) {
	if !in.mayReuse() {
		return nil, false
	}
	before := in.entry.tree.untouched.Argument(in.Module, a)
	v, done := in.original.values.get(before)
	return v, done && before != nil
}

func (in *Instance) untouchedVariable(d *module.Decl) (*Value, bool) {
	if !in.mayReuse() {
		return nil, false
	}
	before := in.entry.tree.untouched.Variable(d)
	v, done := in.original.variables.get(before)
	return v, done && before != nil
}

func (in *Instance) mayReuse() bool { return in.original != nil && !in.original.entry.readsCode }
