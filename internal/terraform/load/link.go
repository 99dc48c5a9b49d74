package load

import (
	"path/filepath"
	"slices"

	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/terraform/module"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// link connects the calls of the group to their modules, and puts callers before the modules that they call.
func (g *Group) link() {
	var own []*module.Module
	installed := map[string]*module.Module{}
	for _, m := range g.Modules {
		// Only an edited group starts with installed modules.
		if m.Installed {
			installed[m.Dir] = m
			continue
		}
		own = append(own, m)
		linked := map[*module.Module]bool{}
		for _, c := range m.Calls {
			if c.Local() {
				c.Child = g.notes[m].reachable[c.Source]
				linked[c.Child] = true
			}
		}
		guessCalls(m, g.notes[m].reachable, linked)
	}
	for _, m := range own {
		g.linkInstalled(m, installed)
	}

	g.Modules = callersFirst(own)
	for _, m := range g.Modules {
		for _, c := range m.Calls {
			if c.Child != nil {
				c.Child.Callers = append(c.Child.Callers, c)
			}
		}
	}
}

// callersFirst orders some modules and all that they call. It cuts the calls that would make a cycle.
func callersFirst(modules []*module.Module) []*module.Module {
	const unseen, open, closed = 0, 1, 2
	state := map[*module.Module]int{}
	var order []*module.Module
	var visit func(m *module.Module)
	visit = func(m *module.Module) {
		state[m] = open
		for _, c := range m.Calls {
			switch {
			case c.Child == nil:
			case state[c.Child] == open:
				c.Child = nil
				c.Cyclic = true
			case state[c.Child] == unseen:
				visit(c.Child)
			}
		}
		state[m] = closed
		order = append(order, m)
	}
	for _, m := range slices.Backward(modules) {
		if state[m] == unseen {
			visit(m)
		}
	}
	slices.Reverse(order)
	return order
}

// guessCalls stands in for the calls in the unparsable files of a module, to the reachable modules that are not linked.
func guessCalls(m *module.Module, reachable map[string]*module.Module, linked map[*module.Module]bool) {
	if !m.Broken() {
		return
	}
	var children []*module.Module
	for _, source := range ordered.Keys(reachable) {
		if child := reachable[source]; child != nil && !linked[child] {
			children = append(children, child)
		}
	}
	for _, child := range ordered.Distinct(children) {
		ref := syntax.Ref{Root: "module", Name: filepath.Base(child.Dir)}
		d := &module.Decl{Module: m, Ref: ref, Blocks: []*syntax.Block{{File: m.Files[0].File}}}
		d.Call = &module.Call{Decl: d, Child: child}
		m.Calls = append(m.Calls, d.Call)
	}
}
