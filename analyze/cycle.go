package analyze

import (
	"github.com/tagfix/tagfix/internal/eval"
	"github.com/tagfix/tagfix/internal/project"
	"github.com/tagfix/tagfix/internal/syntax"
)

// A node is something that Terraform orders by its references.
type node struct {
	in  *eval.Instance
	ref syntax.Ref
}

// feedsSource reports whether the module's source depends on ref, so that giving ref the source would make a cycle.
func (g *group) feedsSource(m *project.Module, f family, ref syntax.Ref) bool {
	for _, in := range g.tree.Instances(m) {
		key := node{in, g.source(m, f).Ref}
		if g.dependencies[key] == nil {
			g.dependencies[key] = g.dependenciesOf(key)
		}
		if g.dependencies[key][node{in, ref}] {
			return true
		}
	}
	return false
}

// dependenciesOf errs on the side of too many: a module stands for all its outputs,
// and whatever an edit may give the source is taken to have it.
func (g *group) dependenciesOf(start node) map[node]bool {
	found, queue := map[node]bool{start: true}, []node{start}
	add := func(n node) {
		if !found[n] {
			found[n], queue = true, append(queue, n)
		}
	}
	for i := 0; i < len(queue); i++ {
		in, ref := queue[i].in, queue[i].ref
		attrs := func(in *eval.Instance, attrs ...*syntax.Attr) {
			for _, a := range attrs {
				if a != nil {
					for _, ref := range a.Refs() {
						add(node{in, ref})
					}
				}
			}
		}
		block := func(in *eval.Instance, d *project.Decl) {
			for _, b := range d.Blocks {
				project.EachAttr(b, func(a *syntax.Attr) { attrs(in, a) })
			}
		}
		provider := func(name string) {
			if p, holder := in.Provider(name); p != nil {
				add(node{holder, p.Ref})
				block(holder, p.Decl)
			}
		}
		sourceOf := func(in *eval.Instance, f family) { add(node{in, g.source(in.Module, f).Ref}) }
		switch m := in.Module; {
		case ref.Root == "local":
			attrs(in, m.Locals[ref.Name])
		case ref.Root == "var" && in.Parent != nil:
			attrs(in.Parent, in.Call.Attr(ref.Name), in.Call.Attr("for_each"), in.Call.Attr("count"), in.Call.Attr("depends_on"))
			for f := range families {
				if g.tagsBelow(m, f) && g.source(m, f).input == ref.Name {
					sourceOf(in.Parent, f)
				}
			}
		case ref.Root == "module" && m.Call(ref.Name) != nil:
			c := m.Call(ref.Name)
			attrs(in, c.Attr("for_each"), c.Attr("count"), c.Attr("depends_on"))
			for _, child := range in.Children(c) {
				for _, output := range child.Module.Outputs {
					block(child, output)
				}
			}
			if c.Child == nil {
				block(in, c.Decl)
				for _, name := range append(c.PassedProviders(), "aws", "google") {
					provider(c.Passes(name))
				}
			}
		case m.Resource(ref) != nil:
			block(in, m.Resource(ref).Decl)
			provider(m.Resource(ref).ProviderName())
			if t := g.targetOf[m.Resource(ref).Decl]; t != nil && !t.skipped {
				sourceOf(in, t.family)
			}
		}
	}
	return found
}
