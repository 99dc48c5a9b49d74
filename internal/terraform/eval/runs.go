package eval

import (
	"slices"

	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/terraform/module"
)

// Runs returns more trees, for the entry modules whose variables t leaves unknown since they may be run in several ways.
// In the first, each has only its defaults and the variable files that always apply. In each further tree, it also
// has one of its other variable files.
func (t *Tree) Runs() []*Tree {
	if t.runs != nil {
		return t.runs
	}
	t.runs = []*Tree{}

	// The nth tree has each module that has an nth way to be run.
	for n := 0; ; n++ {
		run := t.empty()
		run.assumed = map[*module.Module]*module.VarFile{}
		for _, m := range t.modules {
			if ways := waysToRun(m); n < len(ways) {
				run.assumed[m] = ways[n]
			}
		}
		if len(run.assumed) == 0 {
			return t.runs
		}
		run.expand(func(m *module.Module) bool { _, assumed := run.assumed[m]; return assumed })
		t.runs = append(t.runs, run)
	}
}

// waysToRun lists the variable files that a run of a module may add, after nil for none. It is empty if all is settled.
func waysToRun(m *module.Module) []*module.VarFile {
	ways := []*module.VarFile{nil}
	for _, f := range m.VarFiles {
		if !f.Auto && !f.Given && !f.Unreadable() {
			ways = append(ways, f)
		}
	}
	if settled := len(ways) == 1 && m.Root; settled || !m.Entry() || len(m.Variables) == 0 {
		return nil
	}

	// A variable that has no default, and that only these files set, makes one of them necessary.
	needsFile := func(v *module.Decl) bool {
		sets := func(f *module.VarFile) bool { return f.Attr(v.Ref.Name) != nil }
		values := m.ValuesOf(v.Ref.Name)
		return len(values) > 0 && len(values) == len(ordered.Filter(ways[1:], sets))
	}
	if slices.ContainsFunc(m.Variables, needsFile) {
		return ways[1:]
	}
	return ways
}

// Assumed reports whether the instance lies in one of the trees of Runs, and returns the variable file added there, or nil.
func (in *Instance) Assumed() (file *module.VarFile, assumed bool) {
	file, assumed = in.entry.tree.assumed[in.entry.module]
	return file, assumed
}
