package verify

import (
	"slices"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/terraform/eval"
	"github.com/tagfix/tagfix/internal/terraform/module"
	"github.com/tagfix/tagfix/internal/terraform/refs"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// causes returns the blocks on which the values of some arguments depend, by way of arguments that the edits affect.
func (c *comparison) causes(in *eval.Instance, attrs ...*syntax.Attr) (blocks []block) {
	var queue []definition
	for _, a := range attrs {
		queue = append(queue, definition{in, a})
	}
	seen := map[definition]bool{}
	for ; len(queue) > 0; queue = queue[1:] {
		d := queue[0]
		if seen[d] || !c.mayChange(d) {
			continue
		}
		seen[d], blocks = true, append(blocks, blockOf(d.in.Module, d.attr))
		if d.in.Module.ConfigOf(d.attr.File) != nil {
			continue // its names are not the module's
		}
		for _, ref := range c.refsOf(d.attr) {
			queue = append(queue, definitions(d, ref)...)
		}
	}
	return blocks
}

// A definition is an argument in one module instance.
type definition struct {
	in   *eval.Instance
	attr *syntax.Attr
}

// definitions returns the arguments that give a value to something that another argument refers to.
func definitions(reader definition, ref syntax.Ref) (all []definition) {
	in, m := reader.in, reader.in.Module
	add := func(in *eval.Instance, attrs ...*syntax.Attr) {
		for _, a := range attrs {
			all = append(all, definition{in, a})
		}
	}
	addDefaults := func(r *module.Resource) {
		if provider, holder := in.Provider(r.ProviderName()); provider != nil {
			add(holder, provider.Defaults())
		}
	}
	if (ref.Root == "var" || ref == module.HoleRef()) && m.Unit != nil {
		for _, config := range m.Unit.Configs {
			config.EachAttr(func(a *syntax.Attr) { add(in, a) })
		}
	}
	switch r := m.Resource(ref); {
	case ref.Root == "local":
		add(in, m.Local(ref.Name))
	case ref.Root == "var":
		if add(in, m.ValuesOf(ref.Name)...); in.Parent != nil {
			add(in.Parent, in.Call.Attr(ref.Name))
		}
	case ref.Root == "module" && m.Call(ref.Name) != nil:
		for _, child := range in.Children(m.Call(ref.Name)) {
			for name, output := range child.Module.Outputs {
				if mayRead(m, reader.attr, ref, name) {
					add(child, output.Attr("value"))
				}
			}
		}
	case ref.Root == "self" && m.Owner(reader.attr) != nil:
		self := m.Owner(reader.attr)
		add(in, self.Attr(ref.Name))
		if self.Resource != nil && (slices.Contains(mergedNames, ref.Name) || catalog.ReadsDefaults(self.Resource.Type)) {
			add(in, self.Attr(catalog.Tags.String()), self.Attr(catalog.Labels.String()))
			addDefaults(self.Resource)
		}
	case r != nil && r.Data:
		if catalog.ReadsDefaults(r.Type) {
			addDefaults(r)
		}
	case r != nil:
		add(in, r.Attr(catalog.Tags.String()), r.Attr(catalog.Labels.String()))
	default:
		add(in, refs.Iterated(m, reader.attr, ref.Root))
	}
	return all
}

// refsOf remembers the references of an argument.
func (c *comparison) refsOf(a *syntax.Attr) []syntax.Ref {
	refs, done := c.refs[a]
	if !done {
		refs = ordered.Distinct(references(a))
		c.refs[a] = refs
	}
	return refs
}

// mayChange reports whether an argument is edited, or reads a value that does change in this module instance.
// Most that depend on an edit do not, and this spares evaluating them.
func (c *comparison) mayChange(d definition) bool {
	a, affected := c.isAffected[d.attr]
	if !affected || a.edited() {
		return affected
	}
	return slices.ContainsFunc(c.refsOf(d.attr), func(ref syntax.Ref) bool {
		if ref.Root == "var" || ref.Root == "local" {
			return c.namedChanges(d.in, ref)
		}
		if ref == module.HoleRef() {
			return slices.ContainsFunc(definitions(d, ref), c.mayChange)
		}
		return slices.ContainsFunc(definitions(d, ref), c.valueChanges)
	})
}

func (c *comparison) namedChanges(in *eval.Instance, ref syntax.Ref) bool {
	return c.remembered(question{in: in, ref: ref}, func() bool {
		was := c.instanceBefore[in]
		if !slices.ContainsFunc(definitions(definition{in: in}, ref), c.mayChange) {
			return false
		}
		return was == nil || !eval.Identical(was.Named(ref), in.Named(ref))
	})
}

// valueChanges answers for an output, a resource's tags, a provider's defaults or a for_each.
func (c *comparison) valueChanges(d definition) bool {
	return c.isAffected[d.attr].after != nil && c.remembered(question{in: d.in, attr: d.attr}, func() bool {
		was, byTurn := c.instanceBefore[d.in], refs.Iterated(d.in.Module, d.attr, "each") != nil
		if !c.mayChange(d) {
			return false
		}
		return was == nil || byTurn || !eval.Identical(was.Scope().Once(c.isAffected[d.attr].before), d.in.Scope().Once(d.attr))
	})
}

// A question is whether a named value or an argument changes in one module instance.
type question struct {
	in   *eval.Instance
	ref  syntax.Ref
	attr *syntax.Attr
}

func (c *comparison) remembered(q question, answer func() bool) bool {
	if _, done := c.changed[q]; !done {
		c.changed[q] = true // ends cycles
		c.changed[q] = answer()
	}
	return c.changed[q]
}
