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
		now := c.after.Module(m.Dir)
		redeclares := func(v *module.Decl) bool { return now.Variable(v.Ref.Name) != v }
		switch {
		case c.countResources(now) != c.countResources(m) || len(now.Calls) != len(m.Calls) || len(now.Outputs) != len(m.Outputs):
			c.failModule(m, "the edit would add or remove a block; "+isOurFault)
		case len(now.Variables) > len(m.Variables) && slices.ContainsFunc(now.Variables, redeclares):
			c.failModule(m, "a variable would be declared twice; remove one declaration")
		}
	}
}

// mayBeAdded holds for a reader of provider defaults, and with --imports for an import block and the data source that finds its ID.
func (c *comparison) mayBeAdded(b *syntax.Block) bool {
	isData := b.Type == "data" && len(b.Labels) > 0
	readsDefaults := isData && catalog.ReadsDefaults(b.Labels[0])
	servesImport := isData || b.Type == "import"
	return readsDefaults || (servesImport && c.before.Settings.Imports)
}

func (c *comparison) countResources(m *module.Module) (n int) {
	for _, r := range m.Resources {
		// One that is a single tag may go, and is judged by the loss of that tag.
		if _, isOneTag := c.before.TagSetter(r); !isOneTag && !c.mayBeAdded(r.Base()) {
			n++
		}
	}
	return n
}

// editedInBlocks returns the arguments of a module instance's own blocks that an edit writes.
func (c *comparison) editedInBlocks(p pair) []*argument {
	return ordered.Without(c.changes.affected[p.before.Module], func(a *argument) bool {
		return !a.edited || a.after == nil || a.after.Parent == nil || p.after.Module.ConfigOf(a.after.File) != nil
	})

}

// checkReferences fails an edited argument that names something which does not exist.
func (c *comparison) checkReferences(p pair) {
	m := p.after.Module
	for _, a := range c.editedInBlocks(p) {
		for _, ref := range a.newRefs() {
			if missing := unresolved(m, a.after, ref); missing != "" && !c.generated(p.before.Module, ref) {
				c.failArgument(p, a, "%s would refer to %s, which does not exist; declare it, or name another source", missing)
			}
		}
		if d := m.Owner(a.after); a.before == nil && d != nil && d.Call != nil && lacksInput(d.Call, a.after.Name) {
			c.failArgument(p, a, "%s is not an input of that module; declare it there")
		}
	}
}

// generated reports whether a module already relies on a name that it does not declare, and takes its tags from there.
func (c *comparison) generated(m *module.Module, ref syntax.Ref) bool {
	for f := range catalog.Families {
		s := c.plan.Before().Source(m, f)
		chosen := slices.ContainsFunc(s.Choices, func(choice reach.Choice) bool { return choice.Ref == ref })
		if chosen || (s.Generated && s.Ref == ref) {
			return len(m.Mentions(ref)) > 0 && !refs.Declares(m, ref)
		}
	}
	return false
}

// newRefs returns what an argument of a module refers to only after the edit. A call counts if other outputs of it are read.
func newRefs(m *module.Module, a *argument) []syntax.Ref {
	all := ordered.Distinct(a.after.Refs())
	if a.before == nil {
		return all
	}
	old := a.before.Refs()
	outputs := func(a *syntax.Attr, call syntax.Ref) []string {
		names, _ := refs.Attributes(m, a, call)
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
	// Any other root may be the variable of a for expression.
	mustBeDeclared := slices.Contains([]string{"var", "local", "module"}, ref.Root) || strings.HasPrefix(ref.Root, "data.")
	if mustBeDeclared && !refs.Declares(m, ref) {
		return ref.String()
	}
	if ref.Root != "module" {
		return ""
	}

	child := m.Call(ref.Name).Child
	outputs, _ := refs.Attributes(m, a, ref)
	for _, output := range outputs {
		if child != nil && !child.Broken() && child.Outputs[output] == nil {
			return ref.String() + "." + output
		}
	}
	return ""
}
