package eval

import (
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/project"
	"github.com/tagfix/tagfix/internal/syntax"
)

func (f *frame) reference(t hcl.Traversal) *Value {
	for b := f.bindings; b != nil; b = b.outer {
		if b.name == t.RootName() {
			return f.traverse(b.value, t[1:])
		}
	}
	ref, rest, ok := project.SplitRef(t)
	switch {
	case !ok:
		return f.doubt()
	case ref.Root == "var" || ref.Root == "local":
		return f.traverse(f.Named(ref), rest)
	case ref.Root == "path":
		return f.traverse(f.path(ref.Name), rest)
	case ref.Root == "module" && f.Module.Call(ref.Name) != nil:
		return f.module(f.Module.Call(ref.Name), rest)
	case f.Module.Resource(ref) != nil && len(rest) > 0:
		name, _ := project.StepName(rest[0])
		return f.traverse(f.resource(f.Module.Resource(ref), name), rest[1:])
	}
	return f.doubt()
}

// resource returns an attribute of another resource, which is known only for its tags.
func (f *frame) resource(r *project.Resource, name string) *Value {
	switch {
	case r.Attr("count") != nil || r.Attr("for_each") != nil:
	case name == "tags" && catalog.ReadsDefaults(r.Type):
		if f.spend(maxTags) {
			return f.Defaults(r.ProviderName()).loosen(true)
		}
	case !r.Data && (name == "tags" || name == "labels") && r.Attr(name) != nil && r.Lifecycle("ignore_changes") == nil:
		if v := f.shared(r.Attr(name)); v.Kind == Map && len(v.Entries) > 0 && f.spend(min(len(v.Entries), maxTags)) {
			return v.Tags().with(func(c *Value) { c.MaybeNull, c.loose = v.MaybeNull, true })
		}
	}
	return f.doubt()
}

func (f *frame) module(c *project.Call, rest hcl.Traversal) *Value {
	children := f.Children(c)
	if len(children) == 0 {
		return f.doubt()
	}
	child := children[0]
	if c.Attr("for_each") != nil || c.Attr("count") != nil {
		if f.doubts++; len(rest) == 0 {
			return unknown()
		}
		if c.Attr("for_each") != nil {
			child = keyed(children, rest[0])
		}
		if rest = rest[1:]; child == nil || f.Absent(c.Decl) {
			return unknown()
		}
	}
	if len(rest) > 0 {
		name, _ := project.StepName(rest[0])
		if child.Module.Outputs[name] == nil {
			return f.doubt()
		}
		return f.traverse(child.output(name), rest[1:])
	}
	if !f.spend(len(child.Module.Outputs)) {
		return f.doubt()
	}
	all := &Value{Kind: Map, Open: child.Module.Broken()}
	for _, name := range slices.Sorted(maps.Keys(child.Module.Outputs)) {
		all.Entries = append(all.Entries, Entry{Key: name, Value: child.output(name)})
	}
	return all
}

// keyed returns the instance of a for_each that a step picks, or nil.
func keyed(children []*Instance, step hcl.Traverser) *Instance {
	key, ok := project.StepName(step)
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
	return in.shared(output.Attr("value")).secret(in.withholds(output))
}

// withholds reports whether a variable or output may be marked as not to be shown.
func (in *Instance) withholds(d *project.Decl) bool {
	return slices.ContainsFunc([]string{"sensitive", "ephemeral"}, func(name string) bool {
		if d.Attr(name) == nil {
			return false
		}
		marked, known := in.shared(d.Attr(name)).Bool()
		return marked || !known
	})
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
	if v := in.Scope().frame(nil).reference(traversal); v.Kind != failed {
		return v
	}
	return unknown()
}

// Named returns the value of a variable or local.
func (in *Instance) Named(ref syntax.Ref) *Value {
	if ref.Root == "local" {
		if a := in.Module.Locals[ref.Name]; a != nil {
			return in.shared(a)
		}
		return unknown()
	}
	d := in.Module.Variable(ref.Name)
	if d == nil {
		return unknown()
	}
	if v := in.variables[d]; v != nil {
		return v
	}
	in.variables[d] = unknown() // ends cycles
	v := in.conform(d, in.given(d)).secret(in.withholds(d))
	in.variables[d] = v
	return v
}

// shared evaluates an argument that does not depend on each or count, once.
func (in *Instance) shared(a *syntax.Attr) *Value {
	if v := in.values[a]; v != nil {
		return v
	}
	in.values[a] = unknown() // ends cycles
	v := in.Scope().Eval(a)
	in.values[a] = v
	return v
}
