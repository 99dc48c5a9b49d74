package module

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tagfix/tagfix/internal/parallel"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// discoverCalls finds the directories that each module calls, and lists those
// that the walk left out. It parses only files that may hold a local source.
func (l *loader) discoverCalls() {
	for done := 0; done < len(l.listed); {
		batch := l.listed[done:]
		done = len(l.listed)
		dirs := make([]map[string]string, len(batch))
		parallel.Each(len(batch), func(i int) {
			dirs[i] = map[string]string{}
			sources := batch[i].computeSources()
			for _, f := range batch[i].Files {
				sources = append(sources, f.findCalls().local...)
			}
			for _, source := range sources {
				if dirs[i][source] == "" {
					dirs[i][source] = l.resolve(filepath.Join(batch[i].Code().Dir, strings.ReplaceAll(source, `\`, "/")))
				}
			}
		})
		for i, m := range batch {
			m.reachable = map[string]*Module{}
			for _, source := range slices.Sorted(maps.Keys(dirs[i])) {
				m.reachable[source] = l.module(dirs[i][source])
			}
		}
	}
}

// closure returns the given modules, and all that next leads to from them.
func closure(start []*Module, next func(*Module) []*Module) []*Module {
	var all []*Module
	seen := map[*Module]bool{nil: true}
	for queue := slices.Clone(start); len(queue) > 0; queue = queue[1:] {
		if m := queue[0]; !seen[m] {
			seen[m], all, queue = true, append(all, m), append(queue, next(m)...)
		}
	}
	return all
}

func (m *Module) called() []*Module { return slices.Collect(maps.Values(m.reachable)) }

func (m *Module) sharers() []*Module {
	var all []*Module
	for _, f := range m.AllFiles() {
		if len(f.Modules) > 1 {
			all = append(all, f.Modules...)
		}
	}
	return all
}

// groups returns the modules that bear on the selected ones, in sets that calls and linked files join.
// Those are their callers at any height, and all that these call. A module's other callers are left out.
func (l *loader) groups() [][]*Module {
	callers := map[*Module][]*Module{}
	for _, m := range l.listed {
		for _, child := range m.reachable {
			callers[child] = append(callers[child], m)
		}
	}
	selected := slices.DeleteFunc(slices.Clone(l.listed), func(m *Module) bool { return !m.Selected })
	above := closure(selected, func(m *Module) []*Module { return slices.Concat(callers[m], m.sharers()) })
	needed := map[*Module]bool{}
	for _, m := range closure(above, (*Module).called) {
		needed[m] = true
	}
	var partial []*Module
	for m := range needed {
		for _, caller := range callers[m] {
			if !needed[caller] {
				partial, m.calledElsewhere = append(partial, m), m.calledElsewhere || !caller.demonstrates(m)
			}
		}
	}
	for _, m := range closure(partial, (*Module).called) {
		m.Partial = true
	}

	var groups [][]*Module
	grouped := map[*Module]bool{}
	for _, first := range selected {
		if grouped[first] {
			continue
		}
		group := closure([]*Module{first}, func(m *Module) []*Module {
			return slices.DeleteFunc(slices.Concat(callers[m], m.called(), m.sharers()), func(m *Module) bool { return !needed[m] })
		})
		for _, m := range group {
			grouped[m] = true
		}
		groups = append(groups, group)
	}
	return groups
}

// link connects the calls of a group to their modules, cuts cycles, and returns
// the group with callers before the modules that they call.
func (l *loader) link(modules []*Module) []*Module {
	var group []*Module
	installed := map[string]*Module{}
	for _, m := range modules {
		if m.Installed { // only an edited group starts with these
			installed[m.Dir] = m
			continue
		}
		group = append(group, m)
		for _, c := range m.Calls {
			if c.Local() {
				c.Child = m.reachable[c.Source]
			}
		}
		if m.Broken() {
			m.guessCalls()
		}
	}
	for _, m := range group {
		l.linkInstalled(m, installed)
	}
	var order []*Module
	const open, closed = 1, 2
	state := map[*Module]int{}
	var visit func(m *Module)
	visit = func(m *Module) {
		state[m] = open
		for _, c := range m.Calls {
			switch {
			case c.Child == nil:
			case state[c.Child] == open:
				c.Child, c.Cyclic = nil, true
			case state[c.Child] == 0:
				visit(c.Child)
			}
		}
		state[m] = closed
		order = append(order, m)
	}
	for _, m := range slices.Backward(group) {
		if state[m] == 0 {
			visit(m)
		}
	}
	slices.Reverse(order)
	for _, m := range order {
		for _, c := range m.Calls {
			if c.Child != nil {
				c.Child.Callers = append(c.Child.Callers, c)
			}
		}
	}
	return order
}

// guessCalls stands in for the calls in a module's unparsable files.
func (m *Module) guessCalls() {
	for _, source := range slices.Sorted(maps.Keys(m.reachable)) {
		child := m.reachable[source]
		if child != nil && !slices.ContainsFunc(m.Calls, func(c *Call) bool { return c.Child == child }) {
			d := &Decl{Module: m, Ref: syntax.Ref{Root: "module", Name: filepath.Base(child.Dir)}, Blocks: []*syntax.Block{{File: m.Files[0].File}}}
			d.Call = &Call{Decl: d, Child: child}
			m.Calls = append(m.Calls, d.Call)
		}
	}
}
