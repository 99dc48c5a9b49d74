package verify

import (
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tagfix/tagfix/internal/catalog"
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

const moduleStart, moduleEnd = "start", "end"

// A cycleFinder finds the strongly connected components of the code after the edits, as Tarjan's algorithm does.
// It visits only what the new references lead to.
type cycleFinder struct {
	*comparison
	visits  map[node]visit
	members map[int32][]node // of the components that have more than one
	stack   []node
}

type visit struct {
	order     int32 // when it was first visited, from 1
	component int32 // the order of its component's first node, once that is complete
}

func newCycleFinder(c *comparison) *cycleFinder {
	return &cycleFinder{comparison: c, visits: map[node]visit{}, members: map[int32][]node{}}
}

// check fails each edited argument with a new reference that leads back to it.
func (f *cycleFinder) check(p pair) {
	for _, a := range f.affected[p.before.Module] {
		if a.after == nil || a.after.Parent == nil || !a.edited() {
			continue
		}
		for _, ref := range a.newRefs(p.after.Module) {
			for _, to := range targets(p.after, a.after, ref) {
				if f.visits[to].order == 0 {
					f.visit(to)
				}
				component := f.visits[to].component
				inCycle := func(holder node) bool { return f.visits[holder].component == component }
				if slices.ContainsFunc(holders(p.after, a.after), inCycle) {
					f.failCycle(p, a.argument, ref, append(slices.Clip(f.members[component]), to))
				}
			}
		}
	}
}

func (f *cycleFinder) failCycle(p pair, a argument, ref syntax.Ref, members []node) {
	own := blockOf(p.after.Module, a.after)
	b := diag.HeldBack.Blocks("%s.%s depends on it, so that would be a cycle; give it the tags that do not, by hand", ref.Root, ref.Name)
	f.fail(p, "cycle "+own.address, b, func() []block {
		blocks := []block{own}
		for _, n := range members {
			blocks = append(blocks, block{n.in.Module.Dir, n.ref.Root + "." + n.ref.Name})
			if n.ref.Root == "var" && n.in.Parent != nil {
				blocks = append(blocks, block{n.in.Parent.Module.Dir, n.in.Call.Address()})
			}
		}
		return blocks
	})
}

// visit returns the earliest node on the stack that n leads to.
func (f *cycleFinder) visit(n node) (earliest int32) {
	order, height := int32(len(f.visits)+1), len(f.stack)
	f.visits[n], f.stack, earliest = visit{order: order}, append(f.stack, n), order
	for _, next := range f.dependencies(n) {
		if seen := f.visits[next]; seen.order == 0 {
			earliest = min(earliest, f.visit(next))
		} else if onStack := seen.component == 0; onStack {
			earliest = min(earliest, seen.order)
		}
	}
	if earliest == order {
		if len(f.stack) > height+1 {
			f.members[order] = slices.Clone(f.stack[height:])
		}
		for _, member := range f.stack[height:] {
			f.visits[member] = visit{f.visits[member].order, order}
		}
		f.stack = f.stack[:height]
	}
	return earliest
}

// holders returns the nodes that wait for an argument.
func holders(in *eval.Instance, a *syntax.Attr) (nodes []node) {
	switch d := in.Module.Owner(a); {
	case d == nil:
		return []node{{in, syntax.Ref{Root: "local", Name: a.Name}}}
	case d.Call == nil || d.Call.Child == nil:
		return []node{{in, d.Ref}}
	default:
		for _, child := range in.Children(d.Call) {
			nodes = append(nodes, node{child, syntax.Ref{Root: "var", Name: a.Name}})
		}
		return nodes
	}
}

// targets returns the nodes that a reference in an argument waits for.
func targets(in *eval.Instance, a *syntax.Attr, ref syntax.Ref) (nodes []node) {
	call := in.Module.Call(ref.Name)
	if ref.Root != "module" || call == nil || call.Child == nil {
		return []node{{in, ref}}
	}
	outputs, whole := refs.Attributes(in.Module, a, ref)
	// Only with a constant index does Terraform wait for one output of a repeated module.
	repeated := call.Attr("count") != nil || call.Attr("for_each") != nil
	whole = whole || (repeated && !indexesByConstants(a, ref))
	for _, child := range in.Children(call) {
		if whole {
			nodes = append(nodes, node{child, syntax.Ref{Root: moduleEnd}})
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

func (f *cycleFinder) dependencies(n node) []node {
	e, in, m := &edges{cycleFinder: f}, n.in, n.in.Module
	if in.Parent != nil && n.ref.Root != moduleStart {
		e.nodes = append(e.nodes, node{in, syntax.Ref{Root: moduleStart}})
	}
	switch n.ref.Root {
	case "local":
		e.attr(in, m.Local(n.ref.Name))
	case "var":
		if e.block(in, m.Variable(n.ref.Name)); in.Parent != nil { // a validation may refer to other values
			e.attr(in.Parent, in.Call.Attr(n.ref.Name))
		}
	case "output":
		e.block(in, m.Outputs[n.ref.Name])
	case "provider":
		e.block(in, m.Provider(n.ref.Name).Decl)
	case "module":
		e.remoteCall(in, m.Call(n.ref.Name))
	case moduleStart:
		call := in.Call
		for _, a := range []*syntax.Attr{call.Attr("for_each"), call.Attr("count"), call.Attr("depends_on"), call.Lifecycle("enabled")} {
			e.attr(in.Parent, a)
		}
		if in.Parent.Parent != nil {
			e.nodes = append(e.nodes, node{in.Parent, n.ref})
		}
	case moduleEnd:
		e.wholeModule(in)
	default:
		if r := m.Resource(n.ref); r != nil {
			e.block(in, r.Decl)
			e.provider(in, r.ProviderName())
		} else if resourceType, ok := strings.CutPrefix(n.ref.Root, "ephemeral."); ok {
			e.ephemeral(in, resourceType, n.ref.Name)
		}
	}
	return e.nodes
}

// edges collects what one node waits for.
type edges struct {
	*cycleFinder
	nodes []node
}

func (e *edges) attr(in *eval.Instance, a *syntax.Attr) {
	if a == nil {
		return
	}
	for _, ref := range e.refsOf(a) {
		// An iterator may have any name, but cannot be told from a provider by it.
		if ref.Root != "provider" && ref.Root != moduleStart && ref.Root != moduleEnd {
			e.nodes = append(e.nodes, targets(in, a, ref)...)
		}
	}
}

func (e *edges) block(in *eval.Instance, d *module.Decl) {
	if d != nil {
		for _, b := range d.Blocks {
			syntax.EachAttr(b, func(a *syntax.Attr) { e.attr(in, a) })
		}
	}
}

func (e *edges) provider(in *eval.Instance, name string) {
	if p, holder := in.Provider(name); p != nil {
		e.nodes = append(e.nodes, node{holder, p.Ref})
	}
}

// ephemeral looks through the files, since a module does not list its ephemeral resources.
func (e *edges) ephemeral(in *eval.Instance, resourceType, name string) {
	for _, f := range in.Module.Files {
		for _, b := range f.Blocks {
			if b.Type != "ephemeral" || !slices.Equal(b.Labels, []string{resourceType, name}) {
				continue
			}
			syntax.EachAttr(b, func(a *syntax.Attr) { e.attr(in, a) })
			provider, _, _ := strings.Cut(resourceType, "_")
			if a := b.Attr("provider"); a != nil {
				provider = strings.Trim(string(a.Text()), `"`)
			}
			e.provider(in, provider)
		}
	}
}

// remoteCall takes every output of a module that is not at hand to depend on all that it is given.
func (e *edges) remoteCall(in *eval.Instance, call *module.Call) {
	if call == nil {
		return
	}
	e.block(in, call.Decl)
	for _, name := range append(call.PassedProviders(), catalog.TypesWithDefaults()...) {
		e.provider(in, call.Passes(name))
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
			e.nodes = append(e.nodes, node{child, syntax.Ref{Root: moduleEnd}})
		}
	}
}
