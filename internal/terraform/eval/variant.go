package eval

import (
	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/terraform/module"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// variant returns a tree of the instance's entry module alone, which adjust makes differ from the instance's own.
// The instances below the top are made only when they are asked for, since most questions concern few.
func (in *Instance) variant(adjust func(*Tree)) *Tree {
	t := in.entry.tree.empty()
	t.assumed = in.entry.tree.assumed
	adjust(t)
	t.addEntry(in.Entry())
	return t
}

// Overridden returns a tree of the instance's entry module in which its variables are unknown
// if they have only their defaults, since a run may set them.
func (in *Instance) Overridden() *Tree {
	return in.variant(func(t *Tree) { t.overridden = true })
}

// Deferring returns a tree of the instance's entry module in which Terraform learns the attributes of some resources
// only at apply. With no attributes named, those are all that a resource's code does not set.
func (in *Instance) Deferring(isLate func(*Instance, *module.Resource) bool, attributes ...string) *Tree {
	return in.variant(func(t *Tree) {
		t.possible |= deferred
		t.late = func(in *Instance, r *module.Resource) *Value {
			if !isLate(in, r) {
				return nil
			}
			return lateResource(r, attributes)
		}
	})
}

func lateResource(r *module.Resource, attributes []string) *Value {
	named := unknown().marked(deferred)
	var rest *Value
	if len(attributes) == 0 {
		attributes = ordered.Map(r.Base().Attrs, func(a *syntax.Attr) string { return a.Name })
		rest = named
		named = unknown()
	}
	object := MapOf(ordered.Map(attributes, func(name string) Entry { return Entry{Key: name, Value: named} }))
	object.Open = true
	object.rest = rest
	if r.Repeated() {
		return unknown().holding(object)
	}
	return object
}

// Deferred reports whether Terraform learns some part of a value only at apply, in a tree of [Instance.Deferring].
func (v *Value) Deferred() bool {
	return !v.Known() && v.deepMarks(new(maxVisits), maxNesting)&deferred != 0
}

// KeysDeferred is Deferred for the keys of a map or set, or for a number.
func (v *Value) KeysDeferred() bool { return !v.Known() && v.marks&deferred != 0 }
