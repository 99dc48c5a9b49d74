package eval

import (
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/terraform/module"
	"github.com/tagfix/tagfix/internal/terraform/refs"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

func (f *frame) reference(t hcl.Traversal) *Value {
	// The names of for expressions and for_each hide all others.
	for b := f.bindings; b != nil; b = b.outer {
		if b.name == t.RootName() {
			return f.traverse(b.value, t[1:])
		}
	}
	if c := f.config(); c != nil && (t.RootName() != "local" || len(t) == 1) {
		return f.terragruntName(c, t)
	}

	ref, rest, ok := syntax.SplitRef(t)
	switch {
	case !ok:
		return f.doubt()
	case ref == module.HoleRef() && f.attr != nil:
		return f.hole(t)
	case ref.Root == "path":
		return f.traverse(f.path(ref), rest)
	case ref.Name == "workspace" && (ref.Root == "terraform" || ref.Root == "tofu") && f.workspace().Known():
		return f.traverse(f.workspace(), rest)
	case ref.Root == "var":
		return f.traverse(f.Named(ref), rest)
	case strings.HasPrefix(ref.Root, "ephemeral."):
		return f.doubt().marked(ephemeral)
	}

	referent := refs.Resolve(f.Module, f.attr, ref)
	switch {
	case referent.Local != nil:
		return f.traverse(f.shared(referent.Local), rest)
	case referent.Block == nil || ref.Root == "self":
		return f.doubt()
	case referent.Block.Call != nil:
		return f.module(referent.Block.Call, rest)
	}
	return f.resource(referent.Block.Resource, rest)
}

func (f *frame) module(c *module.Call, steps hcl.Traversal) *Value {
	// A call that is switched off is null, and has no outputs.
	if len(steps) > 0 && !c.Repeated() && f.switchedOffBy(c.Decl) != nil {
		return failure()
	}
	children := f.Children(c)
	if len(children) == 0 && f.leavesOut(c) {
		return f.doubt()
	}
	if len(children) == 0 {
		return f.traverse(f.remoteOutputs(c), steps)
	}

	// In a repeated call, the first step picks the instance.
	child := children[0]
	rest := steps
	if c.Repeated() {
		f.doubts++
		if len(steps) == 0 {
			return f.callShadow(c)
		}
		if c.Attr("for_each") != nil {
			child = keyed(children, steps[0])
		}
		if child == nil {
			return f.traverse(f.callShadow(c), steps)
		}
		rest = steps[1:]
		if f.Absent(c.Decl) {
			return unknown()
		}
	}
	if f.mayBeDisabled(c.Decl) {
		f.doubts++
		if f.Absent(c.Decl) {
			return unknown()
		}
	}

	if len(rest) == 0 {
		return f.outputs(child).with(func(all *Value) { all.MaybeNull = f.mayBeDisabled(c.Decl) })
	}
	name, _ := syntax.StepName(rest[0])
	if child.Module.Outputs[name] == nil {
		return f.doubt()
	}
	return f.traverse(child.output(name), rest[1:])
}

// outputs returns an instance of a module as one object.
func (f *frame) outputs(child *Instance) *Value {
	if !f.spend(len(child.Module.Outputs)) {
		return f.doubt()
	}
	all := &Value{Kind: Map, Open: child.Module.Broken()}
	for _, name := range ordered.Keys(child.Module.Outputs) {
		all.Entries = append(all.Entries, Entry{Key: name, Value: child.output(name)})
	}
	return all
}

// callShadow stands for all the instances of a call with count or for_each.
func (f *frame) callShadow(c *module.Call) *Value {
	if !f.tracksSecrets() {
		return unknown()
	}
	return f.shadowOnce(c.Decl, func() (shadow *Value) {
		for _, child := range f.Children(c) {
			shadow = f.overlay(shadow, f.shadow(f.outputs(child)))
		}
		return shadow
	})
}

// keyed returns the instance of a for_each that a step picks, or nil.
func keyed(children []*Instance, step hcl.Traverser) *Instance {
	key, ok := syntax.StepName(step)
	for _, child := range children {
		if own, known := child.caller.key(); ok && known && own == key && !child.Merged {
			return child
		}
	}
	return nil
}

func (in *Instance) output(name string) *Value {
	output := in.Module.Outputs[name]
	if output == nil || output.Attr("value") == nil {
		return unknown()
	}
	return in.shared(output.Attr("value")).marked(in.declaredMarks(output))
}

// Lookup returns the value of a dotted reference, such as "local.tags".
func (in *Instance) Lookup(reference string) *Value {
	var traversal hcl.Traversal
	for name := range strings.SplitSeq(reference, ".") {
		if traversal == nil {
			traversal = append(traversal, hcl.TraverseRoot{Name: name})
		} else {
			traversal = append(traversal, hcl.TraverseAttr{Name: name})
		}
	}
	return in.Scope().frame(nil).reference(traversal).unlessFailed()
}

// Named returns the value of a variable or local.
func (in *Instance) Named(ref syntax.Ref) *Value {
	referent := refs.Resolve(in.Module, nil, ref)
	if referent.Local != nil {
		return in.shared(referent.Local)
	}
	d := referent.Block
	if d == nil || in.entry.tree.isUnsettled(ref) {
		return unknown()
	}
	if v := in.untouchedVariable(ref); v != nil {
		return v
	}
	if v, done := in.variables.get(d); done {
		return v
	}
	in.variables.set(d, in.entry.tree.pending) // ends cycles
	cuts := in.entry.cuts
	v := in.conform(d, in.entry.read(in.given(d))).marked(in.declaredMarks(d))
	v = in.entry.since(cuts, v)
	in.variables.set(d, v)
	return v
}

// shared evaluates an argument that does not depend on each or count, once.
func (in *Instance) shared(a *syntax.Attr) *Value {
	if v, done := in.values.get(a); done {
		return v
	}
	if v := in.untouchedArgument(a); v != nil {
		return v
	}
	in.values.set(a, in.entry.tree.pending) // ends cycles
	v := in.Eval(a)
	if a != nil && in.Module.MayLack(a.File) {
		v = join(v, unknown(), joinDepth)
	}
	in.values.set(a, v)
	return v
}
