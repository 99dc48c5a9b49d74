package reach

import (
	"slices"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/eval"
	"github.com/tagfix/tagfix/internal/project"
	"github.com/tagfix/tagfix/internal/syntax"
)

// A node is something that Terraform orders by its references.
type node struct {
	in  *eval.Instance
	ref syntax.Ref
}

// DependsOn reports whether a source depends on ref in its module, so that giving ref the source would make a cycle.
func (r *Reach) DependsOn(s *Source, ref syntax.Ref) bool {
	return slices.ContainsFunc(r.Code.Tree.Instances(s.Module), func(in *eval.Instance) bool {
		start := node{in, s.Ref}
		if r.dependencies[start] == nil {
			search := search{Reach: r, found: map[node]bool{start: true}, queue: []node{start}}
			for ; len(search.queue) > 0; search.queue = search.queue[1:] {
				search.visit(search.queue[0].in, search.queue[0].ref)
			}
			r.dependencies[start] = search.found
		}
		return r.dependencies[start][node{in, ref}]
	})
}

// A search errs on the side of too many dependencies: a module stands for all its
// outputs, and whatever an edit may give the source is taken to have it.
type search struct {
	*Reach
	found map[node]bool
	queue []node
}

func (s *search) visit(in *eval.Instance, ref syntax.Ref) {
	switch m := in.Module; {
	case ref.Root == "local":
		s.attr(in, m.Locals[ref.Name])
	case ref.Root == "var" && in.Parent != nil:
		s.attr(in.Parent, in.Call.Attr(ref.Name))
		s.metaArguments(in.Parent, in.Call)
		for f := range catalog.Families {
			if s.Code.TagsBelow(m, f) && s.Source(m, f).Input == ref.Name {
				s.add(in.Parent, s.Source(in.Parent.Module, f).Ref)
			}
		}
	case ref.Root == "module" && m.Call(ref.Name) != nil:
		s.call(in, m.Call(ref.Name))
	case m.Resource(ref) != nil:
		s.block(in, m.Resource(ref).Decl)
		s.provider(in, m.Resource(ref).ProviderName())
		if t := s.Code.Target(m.Resource(ref).Decl); t != nil && !t.Skipped {
			s.add(in, s.Source(m, t.Family).Ref)
		}
	}
}

func (s *search) call(in *eval.Instance, c *project.Call) {
	s.metaArguments(in, c)
	for _, child := range in.Children(c) {
		for _, output := range child.Module.Outputs {
			s.block(child, output)
		}
	}
	if c.Child == nil {
		s.block(in, c.Decl)
		for _, name := range append(c.PassedProviders(), catalog.TypesWithDefaults()...) {
			s.provider(in, c.Passes(name))
		}
	}
}

func (s *search) metaArguments(in *eval.Instance, c *project.Call) {
	for _, name := range []string{"for_each", "count", "depends_on"} {
		s.attr(in, c.Attr(name))
	}
}

func (s *search) provider(in *eval.Instance, name string) {
	if p, holder := in.Provider(name); p != nil {
		s.add(holder, p.Ref)
		s.block(holder, p.Decl)
	}
}

func (s *search) block(in *eval.Instance, d *project.Decl) {
	for _, b := range d.Blocks {
		project.EachAttr(b, func(a *syntax.Attr) { s.attr(in, a) })
	}
}

func (s *search) attr(in *eval.Instance, a *syntax.Attr) {
	if a != nil {
		for _, ref := range a.Refs() {
			s.add(in, ref)
		}
	}
}

func (s *search) add(in *eval.Instance, ref syntax.Ref) {
	if n := (node{in, ref}); !s.found[n] {
		s.found[n], s.queue = true, append(s.queue, n)
	}
}
