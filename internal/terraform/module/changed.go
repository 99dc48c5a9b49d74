package module

import (
	"path/filepath"
	"slices"
)

// narrowToChange leaves selected, of the modules that the paths name, those that have a changed file.
func (l *loader) narrowToChange() {
	changed, near := map[string]bool{}, map[*Module]bool{}
	for _, name := range l.Changed {
		// It may have been deleted, or be one that an expression reads.
		changed[name], near[l.nearestModule(name)] = true, true
	}
	isChanged := func(f *File) bool { return changed[f.real] }
	inAnyModule := slices.ContainsFunc(l.strays, isChanged) || slices.ContainsFunc(l.named, isChanged)
	for _, m := range l.listed {
		m.Selected = m.Selected && (inAnyModule || near[m] || slices.ContainsFunc(m.AllFiles(), isChanged))
		m.Selected = m.Selected || slices.Contains(l.Also, m.Dir)
	}
}

// nearestModule returns the module in a file's directory or above it. That of the project's root has only its own directory.
func (l *loader) nearestModule(name string) *Module {
	dir := filepath.Dir(name)
	for l.modules[dir] == nil && within(l.Root, dir) && dir != l.Root && filepath.Dir(dir) != l.Root {
		dir = filepath.Dir(dir)
	}
	return l.modules[dir]
}

// selectWhole has a change answer for all that it bears on: its modules' callers, and what any of them calls.
func (l *loader) selectWhole(groups [][]*Module) {
	for _, m := range slices.Concat(groups...) {
		if l.owns(m.Dir) {
			l.chooseModule(m, l.Root)
		}
	}
}
