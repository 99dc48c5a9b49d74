package verify

import (
	"slices"
	"strings"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/tags/reach"
	"github.com/tagfix/tagfix/internal/terraform/module"
	"github.com/tagfix/tagfix/internal/terraform/refs"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// checkBlocks fails a module that loses a block, or gains one that is not a variable declared once, and may not be added.
func (c *comparison) checkBlocks() {
	for _, m := range c.before.Modules {
		now := c.modules[m]
		redeclares := func(v *module.Decl) bool { return now.Variable(v.Ref.Name) != v }
		switch {
		case c.resources(now) != c.resources(m) || len(now.Calls) != len(m.Calls) || len(now.Outputs) != len(m.Outputs):
			c.failModule(m, "the edit would add or remove a block; this is a fault in tagfix: please report it")
		case len(now.Variables) > len(m.Variables) && slices.ContainsFunc(now.Variables, redeclares):
			c.failModule(m, "a variable would be declared twice; remove one declaration")
		}
	}
}

// mayBeAdded holds for a reader of provider defaults, and with --imports for an import block and the data source that finds its ID.
func (c *comparison) mayBeAdded(b *syntax.Block) bool {
	isData := b.Type == "data" && len(b.Labels) > 0
	return (isData && catalog.ReadsDefaults(b.Labels[0])) || (c.before.Settings.Imports && (isData || b.Type == "import"))
}

func (c *comparison) resources(m *module.Module) (n int) {
	for _, r := range m.Resources {
		if !c.mayBeAdded(r.Base()) {
			n++
		}
	}
	return n
}

// checkReferences fails an edited argument that names something which does not exist.
func (c *comparison) checkReferences(p pair) {
	m := p.after.Module
	for _, a := range c.affected[p.before.Module] {
		if a.after == nil || a.after.Parent == nil || !a.edited() || m.ConfigOf(a.after.File) != nil {
			continue
		}
		for _, ref := range a.newRefs(m) {
			if missing := unresolved(m, a.after, ref); missing != "" && !c.generated(p.before.Module, ref) {
				c.failArgument(p, a.argument, "%s would refer to %s, which does not exist; declare it, or name another source", missing)
			}
		}
		if d := m.Owner(a.after); a.before == nil && d != nil && d.Call != nil && lacksInput(d.Call, a.after.Name) {
			c.failArgument(p, a.argument, "%s is not an input of that module; declare it there")
		}
	}
}

// generated reports whether a module already relies on a name that it does not declare, and takes its tags from there.
func (c *comparison) generated(m *module.Module, ref syntax.Ref) bool {
	for f := range catalog.Families {
		s := c.plan.Before().Source(m, f)
		if (s.Generated && s.Ref == ref) || slices.ContainsFunc(s.Choices, func(choice reach.Choice) bool { return choice.Ref == ref }) {
			return len(m.Mentions(ref)) > 0 && reach.Declaration(m, ref) == nil
		}
	}
	return false
}

// newRefs returns what an argument refers to only after the edit.
func (a argument) newRefs(m *module.Module) []syntax.Ref {
	all := ordered.Distinct(a.after.Refs())
	if a.before == nil {
		return all
	}
	old := a.before.Refs()
	outputs := func(a *syntax.Attr, ref syntax.Ref) []string {
		names, _ := refs.Attributes(m, a, ref)
		return names
	}
	return slices.DeleteFunc(all, func(ref syntax.Ref) bool {
		return slices.Contains(old, ref) && (ref.Root != "module" || slices.Equal(outputs(a.before, ref), outputs(a.after, ref)))
	})
}

func lacksInput(call *module.Call, name string) bool {
	return call.Child != nil && !call.Child.Broken() && !module.IsMetaArgument(name) && call.Child.Variable(name) == nil
}

// unresolved returns what a reference names, if that does not exist.
func unresolved(m *module.Module, a *syntax.Attr, ref syntax.Ref) string {
	name, call := ref.Root+"."+ref.Name, m.Call(ref.Name)
	switch {
	case ref.Root == "var" && m.Variable(ref.Name) == nil, ref.Root == "local" && m.Local(ref.Name) == nil:
		return name
	case strings.HasPrefix(ref.Root, "data.") && catalog.ReadsDefaults(ref.Root[len("data."):]) && m.Resource(ref) == nil:
		return name
	case ref.Root != "module":
	case call == nil:
		return name
	case call.Child != nil && !call.Child.Broken():
		outputs, _ := refs.Attributes(m, a, ref)
		if n := slices.IndexFunc(outputs, func(output string) bool { return call.Child.Outputs[output] == nil }); n >= 0 {
			return name + "." + outputs[n]
		}
	}
	return ""
}
