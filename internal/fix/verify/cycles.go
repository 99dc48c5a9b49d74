package verify

import (
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/tags/diag"
	"github.com/tagfix/tagfix/internal/terraform/eval"
	"github.com/tagfix/tagfix/internal/terraform/module"
	"github.com/tagfix/tagfix/internal/terraform/refs"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// A node is something that Terraform orders by its references. Besides what code can name, there are a module's
// outputs and providers, and two nodes with no name: a module's start, which all in it wait for, and its end.
type node struct {
	in  *eval.Instance
	ref syntax.Ref
}

func startOf(in *eval.Instance) node { return node{in, syntax.Ref{Root: "start"}} }
func endOf(in *eval.Instance) node   { return node{in, syntax.Ref{Root: "end"}} }

// A cycleFinder finds the strongly connected components of the code after the edits, as Tarjan's algorithm does.
// It visits only what the new references lead to.
type cycleFinder struct {
	comparison *comparison
	visits     map[node]visit
	members    map[int32][]node // of the components that have more than one
	stack      []node
}

type visit struct {
	order     int32 // when it was first visited, from 1
	component int32 // the order of its component's first node, once that is complete
}

// check fails each edited argument with a new reference that leads back to it.
func (f *cycleFinder) check(p pair) {
	for _, a := range f.comparison.editedInBlocks(p) {
		for _, ref := range a.newRefs() {
			for _, to := range awaited(p.after, a.after, ref) {
				if f.visits[to].order == 0 {
					f.visit(to)
				}
				component := f.visits[to].component
				inCycle := func(holder node) bool { return f.visits[holder].component == component }
				if slices.ContainsFunc(holders(p.after, a.after), inCycle) {
					f.fail(p, a, ref, append(slices.Clip(f.members[component]), to))
				}
			}
		}
	}
}

func (f *cycleFinder) fail(p pair, a *argument, ref syntax.Ref, members []node) {
	own := blockOf(p.after.Module, a.after)
	b := diag.HeldBack.Blocks("%s depends on it, so that would be a cycle; give it the tags that do not, by hand", ref)
	f.comparison.fail(p, "cycle "+own.address, b, func() []block {
		blocks := []block{own}
		for _, n := range members {
			blocks = append(blocks, block{n.in.Module.Dir, n.ref.String()})

			// The edit that gives a variable a new reference stands at the call.
			if n.ref.Root == "var" && n.in.Parent != nil {
				blocks = append(blocks, block{n.in.Parent.Module.Dir, n.in.Call.Address()})
			}
		}
		return blocks
	})
}

// visit returns the earliest node on the stack that n leads to.
func (f *cycleFinder) visit(n node) (earliest int32) {
	order := int32(len(f.visits) + 1)
	height := len(f.stack)
	f.visits[n] = visit{order: order}
	f.stack = append(f.stack, n)

	earliest = order
	for _, next := range dependencies(n) {
		seen := f.visits[next]
		if seen.order == 0 {
			earliest = min(earliest, f.visit(next))
		} else if onStack := seen.component == 0; onStack {
			earliest = min(earliest, seen.order)
		}
	}
	if earliest < order {
		return earliest
	}

	// Nothing leads further back, so n and all above it on the stack are one component.
	component := f.stack[height:]
	if len(component) > 1 {
		f.members[order] = slices.Clone(component)
	}
	for _, member := range component {
		f.visits[member] = visit{f.visits[member].order, order}
	}
	f.stack = f.stack[:height]
	return earliest
}

// holders returns the nodes that wait for an argument.
func holders(in *eval.Instance, a *syntax.Attr) (nodes []node) {
	d := in.Module.Owner(a)
	if d == nil {
		return []node{{in, syntax.Local(a.Name)}}
	}
	if d.Call == nil || d.Call.Child == nil {
		return []node{{in, d.Ref}}
	}
	for _, child := range in.Children(d.Call) {
		nodes = append(nodes, node{child, syntax.Var(a.Name)})
	}
	return nodes
}

// awaited returns the nodes that a reference in an argument waits for.
func awaited(in *eval.Instance, a *syntax.Attr, ref syntax.Ref) (nodes []node) {
	referent := refs.Resolve(in.Module, a, ref)
	block := referent.Block
	switch {
	case referent.Local == nil && (block == nil || ref.Root == "self"):
		return nil
	case block == nil || block.Call == nil || block.Call.Child == nil:
		return []node{{in, ref}}
	}

	// Only with a constant index does Terraform wait for one output of a repeated module.
	outputs, whole := refs.Attributes(in.Module, a, ref)
	whole = whole || (block.Repeated() && !indexesByConstants(a, ref))
	for _, child := range in.Children(block.Call) {
		if whole {
			nodes = append(nodes, endOf(child))
		}
		for _, name := range outputs {
			nodes = append(nodes, node{child, syntax.Ref{Root: "output", Name: name}})
		}
	}
	return nodes
}

// indexesByConstants reports whether each mention of a call in an argument is like module.name[0].output.
func indexesByConstants(a *syntax.Attr, call syntax.Ref) bool {
	return !slices.ContainsFunc(a.Expr().Variables(), func(t hcl.Traversal) bool {
		ref, rest, _ := syntax.SplitRef(t)
		return ref == call && len(rest) < 2
	})
}

// dependencies returns the nodes that one waits for.
func dependencies(n node) []node {
	in := n.in
	e := &edges{}
	switch n {
	case startOf(in):
		e.start(in)
		return e.nodes
	case endOf(in):
		e.wholeModule(in)
	}
	if in.Parent != nil {
		e.nodes = append(e.nodes, startOf(in))
	}

	// Even a variable's block may refer to other values, in a validation.
	d := in.Module.Declared(n.ref)
	if n.ref.Root == "provider" {
		d = in.Module.Provider(n.ref.Name).Decl
	}
	e.block(in, d)
	switch {
	case n.ref.Root == "local":
		e.attr(in, in.Module.Local(n.ref.Name))
	case n.ref.Root == "var" && in.Parent != nil:
		e.attr(in.Parent, in.Call.Attr(n.ref.Name))
	case d != nil && d.Resource != nil:
		e.provider(in, d.Resource.ProviderName())
	case d != nil && d.Call != nil:
		// Each output of a module that is not at hand may depend on all that it is given.
		for _, name := range append(d.Call.PassedProviders(), catalog.TypesWithDefaults()...) {
			e.provider(in, d.Call.Passes(name))
		}
	}
	return e.nodes
}

// edges collects what one node waits for.
type edges struct {
	nodes []node
}

func (e *edges) attr(in *eval.Instance, a *syntax.Attr) {
	if a == nil {
		return
	}
	for _, ref := range ordered.Distinct(a.Refs()) {
		e.nodes = append(e.nodes, awaited(in, a, ref)...)
	}
}

func (e *edges) block(in *eval.Instance, d *module.Decl) {
	if d == nil {
		return
	}
	for _, b := range d.Blocks {
		syntax.EachAttr(b, func(a *syntax.Attr) { e.attr(in, a) })
	}
}

func (e *edges) provider(in *eval.Instance, name string) {
	if p, holder := in.Provider(name); p != nil {
		e.nodes = append(e.nodes, node{holder, p.Ref})
	}
}

// start adds what decides whether a called module is there at all.
func (e *edges) start(in *eval.Instance) {
	call := in.Call
	for _, a := range []*syntax.Attr{call.Attr("for_each"), call.Attr("count"), call.Attr("depends_on"), call.Lifecycle("enabled")} {
		e.attr(in.Parent, a)
	}
	if in.Parent.Parent != nil {
		e.nodes = append(e.nodes, startOf(in.Parent))
	}
}

func (e *edges) wholeModule(in *eval.Instance) {
	for _, d := range slices.Concat(in.Module.Variables, slices.Collect(maps.Values(in.Module.Outputs))) {
		e.nodes = append(e.nodes, node{in, d.Ref})
	}
	for _, r := range in.Module.Resources {
		e.nodes = append(e.nodes, node{in, r.Ref})
	}
	for _, call := range in.Module.Calls {
		if call.Child == nil {
			e.nodes = append(e.nodes, node{in, call.Ref})
		}
		for _, child := range in.Children(call) {
			e.nodes = append(e.nodes, endOf(child))
		}
	}
}
