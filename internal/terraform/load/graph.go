package load

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/parallel"
	"github.com/tagfix/tagfix/internal/terraform/module"
)

// discoverCalls finds the directories that each module calls, and lists those
// that the walk left out. It parses only files that may hold a local source.
func (l *loader) discoverCalls() {
	// A call may lead to a module that is not listed yet, whose own calls make the next batch.
	for done := 0; done < len(l.listed); {
		batch := l.listed[done:]
		done = len(l.listed)
		dirs := make([]map[string]string, len(batch))
		parallel.Each(len(batch), func(i int) { dirs[i] = l.calledDirs(batch[i]) })
		for i, m := range batch {
			reachable := map[string]*module.Module{}
			for _, source := range ordered.Keys(dirs[i]) {
				reachable[source] = l.moduleIn(dirs[i][source])
			}
			l.notes[m].reachable = reachable
		}
	}
}

// calledDirs returns the directory of each local source in a module's files.
func (l *loader) calledDirs(m *module.Module) map[string]string {
	sources := l.computeSources(m, nil)
	for _, f := range m.Files {
		sources = append(sources, f.Text.Calls().Local...)
	}
	dirs := map[string]string{}
	for _, source := range sources {
		if dirs[source] == "" {
			dirs[source] = l.resolve(filepath.Join(m.Code().Dir, strings.ReplaceAll(source, `\`, "/")))
		}
	}
	return dirs
}

// sharers returns the modules that have one of m's files too. It passes over the files that are seen, and adds the others.
func sharers(m *module.Module, seen map[*module.File]bool) []*module.Module {
	var all []*module.Module
	for _, f := range m.AllFiles() {
		if len(f.Modules) > 1 && !seen[f] {
			seen[f] = true
			all = append(all, f.Modules...)
		}
	}
	return all
}

// groups returns the modules that bear on the selected ones, in sets that calls and linked files join.
func (l *loader) groups() [][]*module.Module {
	called := func(m *module.Module) []*module.Module { return l.notes[m].called() }
	callers := map[*module.Module][]*module.Module{}
	for _, m := range l.listed {
		for _, child := range called(m) {
			callers[child] = append(callers[child], m)
		}
	}

	// A run needs the callers of the selected modules at any height, and all that those call.
	selected := ordered.Filter(l.listed, func(m *module.Module) bool { return m.Selected })
	seen := map[*module.File]bool{}
	above := ordered.Closure(selected, func(m *module.Module) []*module.Module { return slices.Concat(callers[m], sharers(m, seen)) })
	needed := map[*module.Module]bool{}
	for _, m := range ordered.Closure(above, called) {
		needed[m] = true
	}

	// The other callers of those modules are left out, so not all is known of them, nor of what they call.
	var partial []*module.Module
	for m := range needed {
		for _, caller := range callers[m] {
			if !needed[caller] {
				partial = append(partial, m)
				m.CalledElsewhere = m.CalledElsewhere || !caller.Demonstrates(m)
			}
		}
	}
	for _, m := range ordered.Closure(partial, called) {
		m.Partial = true
	}

	clear(seen)
	neighbours := func(m *module.Module) []*module.Module {
		return slices.DeleteFunc(slices.Concat(callers[m], called(m), sharers(m, seen)), func(m *module.Module) bool { return !needed[m] })
	}
	var groups [][]*module.Module
	grouped := map[*module.Module]bool{}
	for _, first := range selected {
		if grouped[first] {
			continue
		}
		group := ordered.Closure([]*module.Module{first}, neighbours)
		for _, m := range group {
			grouped[m] = true
		}
		groups = append(groups, group)
	}
	return groups
}

// markCalledBySubprojects finds the modules that nested projects call. It searches their text, since they are not loaded.
func (l *loader) markCalledBySubprojects() {
	for dirs := slices.Clone(l.subprojects); len(dirs) > 0; dirs = dirs[1:] {
		entries, _ := l.FS.ReadDir(dirs[0]) // the nested project's own run reports what cannot be read
		for _, e := range entries {
			name := filepath.Join(dirs[0], e.Name())
			if e.IsDir() && !isHidden(e.Name()) {
				dirs = append(dirs, name)
			}
			if e.IsDir() || !module.IsConfiguration(e.Name()) {
				continue
			}
			src, _ := l.FS.ReadFile(name)
			for _, source := range module.GuessSources(src) {
				if m := l.modules[l.resolve(filepath.Join(dirs[0], source))]; m != nil {
					m.CalledBySubproject = true
				}
			}
		}
	}
}
