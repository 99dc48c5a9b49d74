package project

import (
	"bytes"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tagfix/tagfix/internal/parallel"
	"github.com/tagfix/tagfix/internal/syntax"
)

// discoverCalls finds the directories that each module calls, and lists those
// that the walk left out. It parses only files that may hold a local source.
func (l *loader) discoverCalls() {
	for done := 0; done < len(l.listed); {
		batch := l.listed[done:]
		done = len(l.listed)
		parallel.Each(len(batch), func(i int) {
			m := batch[i]
			for _, f := range m.Files {
				for _, source := range localSources(f) {
					m.reachable = append(m.reachable, childDir(m, source))
				}
			}
		})
		for _, m := range batch {
			for _, dir := range m.reachable {
				l.module(dir)
			}
		}
	}
}

func localSources(f *File) []string {
	sources := scanSources(f.content())
	if len(sources) == 0 {
		return nil
	}
	if f.load(); f.err != nil {
		return sources // a guess, so that what a broken file calls is not taken for an entry module
	}
	sources = nil
	for _, b := range f.Nested("module") {
		if source := Literal(b.Attr("source")); isLocal(source) {
			sources = append(sources, source)
		}
	}
	return sources
}

// scanSources returns the relative paths that follow `source =` anywhere in src, comments included.
func scanSources(src []byte) []string {
	var sources []string
	for at := 0; ; {
		i := bytes.Index(src[at:], []byte(`".`))
		if i < 0 {
			return sources
		}
		at += i + 1
		if bytes.HasSuffix(bytes.TrimRight(src[max(0, at-200):at-1], " \t\r\n=:\"("), []byte("source")) {
			source, _, _ := bytes.Cut(src[at:min(len(src), at+4096)], []byte(`"`))
			if isLocal(string(source)) {
				sources = append(sources, string(source))
			}
		}
	}
}

func childDir(m *Module, source string) string {
	return resolve(filepath.Join(m.Dir, strings.ReplaceAll(source, `\`, "/")))
}

// groups returns the sets of modules that calls and linked files join, for those that hold a selected module.
func (l *loader) groups() [][]*Module {
	neighbours := map[*Module][]*Module{}
	join := func(a, b *Module) {
		if b != nil && a != b {
			neighbours[a], neighbours[b] = append(neighbours[a], b), append(neighbours[b], a)
		}
	}
	for _, m := range l.listed {
		for _, dir := range m.reachable {
			join(m, l.modules[dir])
		}
		for _, f := range m.Files {
			join(m, f.Modules[0])
		}
		for _, v := range m.VarFiles {
			join(m, v.Modules[0])
		}
	}
	var groups [][]*Module
	seen := map[*Module]bool{}
	for _, first := range l.listed {
		if !first.Selected || seen[first] {
			continue
		}
		seen[first] = true
		group := []*Module{first}
		for i := 0; i < len(group); i++ {
			for _, m := range neighbours[group[i]] {
				if !seen[m] {
					seen[m] = true
					group = append(group, m)
				}
			}
		}
		slices.SortFunc(group, func(a, b *Module) int { return strings.Compare(a.Dir, b.Dir) })
		groups = append(groups, group)
	}
	return groups
}

// link connects the calls of a group to their modules, cuts cycles, and returns
// the group with callers before the modules that they call.
func (l *loader) link(group []*Module) []*Module {
	for _, m := range group {
		for _, c := range m.Calls {
			if c.Local() {
				c.Child = l.modules[childDir(m, c.Source)]
			}
		}
		if m.Broken() {
			l.guessCalls(m)
		}
	}
	installed := map[string]*Module{}
	for _, m := range group {
		if l.Text == nil {
			l.linkInstalled(m, installed)
		}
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
func (l *loader) guessCalls(m *Module) {
	for _, dir := range m.reachable {
		child := l.modules[dir]
		if child != nil && !slices.ContainsFunc(m.Calls, func(c *Call) bool { return c.Child == child }) {
			d := &Decl{Module: m, Ref: syntax.Ref{Root: "module", Name: filepath.Base(dir)}, Blocks: []*syntax.Block{{File: m.Files[0].File}}}
			d.Call = &Call{Decl: d, Child: child}
			m.Calls = append(m.Calls, d.Call)
		}
	}
}
