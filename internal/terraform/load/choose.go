package load

import (
	"bytes"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tagfix/tagfix/internal/filename"
	"github.com/tagfix/tagfix/internal/terraform/module"
	"github.com/tagfix/tagfix/internal/terraform/terragrunt"
)

// choose marks what one command-line path names.
func (l *loader) choose(arg string) error {
	name, hasDots := strings.CutSuffix(filepath.ToSlash(arg), "...")
	recursive := hasDots && (name == "" || strings.HasSuffix(name, "/"))
	if !recursive {
		name = arg
	}
	name = filename.From(l.Dir, name)
	info, err := l.FS.Stat(name)
	if err != nil {
		return fmt.Errorf("%s: no such file or directory; name a .tf file, a directory or dir/... for everything below it", arg)
	}

	// A linked file belongs to the module that holds the link, so only its directory is resolved.
	if !info.IsDir() {
		return l.chooseFile(arg, filepath.Join(l.resolve(filepath.Dir(name)), filepath.Base(name)))
	}

	dir := l.resolve(name)
	l.chosen = append(l.chosen, dir)
	stack := l.files[filepath.Join(dir, terragrunt.StackFile)]
	switch {
	case recursive:
		return l.chooseBelow(dir)
	case stack != nil:
		for _, m := range append(slices.Clone(stack.Modules), l.moduleIn(dir)) {
			if m != nil {
				l.chooseModule(m, dir)
			}
		}
	case l.moduleIn(dir) != nil:
		l.chooseModule(l.moduleIn(dir), dir)
	default:
		l.notice("%s holds no Terraform files; for the directories below it, write %s/...", arg, strings.TrimSuffix(arg, "/"))
	}
	return nil
}

func (l *loader) chooseBelow(dir string) error {
	// The directory may be hidden, or lie outside the project, so that the first walk did not see it.
	l.walk(dir, nil)
	if err := l.units.readFound(); err != nil {
		return err
	}

	below := func(name string) bool {
		return filename.Within(dir, name) && !slices.ContainsFunc(strings.Split(filename.Relative(dir, name), "/"), isHidden)
	}
	for _, m := range l.listed {
		if l.walked[m.Place()] && below(m.Place()) {
			l.chooseModule(m, dir)
		}
	}
	for _, sub := range l.subprojects {
		if below(sub) && !l.excluded(sub) {
			l.project.Subprojects = append(l.project.Subprojects, l.shown(sub))
		}
	}
	for name, err := range l.unreadable {
		if below(name) && !l.excluded(name) {
			l.project.Errors = append(l.project.Errors, err)
		}
	}
	return nil
}

// chooseModule selects a whole module. named is the path that does so.
func (l *loader) chooseModule(m *module.Module, named string) {
	excludedUnit := m.Unit != nil && m.Unit.Config.Excluded
	for _, f := range m.AllFiles() {
		if filename.Within(named, f.ID.Real) {
			f.Outside = false
			f.Named = true
		}
		if !f.Excluded && f.From == nil && !excludedUnit {
			f.Selected = true
			m.Selected = true
			l.notes[m].whole = true
		}
	}

	// To name a module's code, or a template, is to name the units that have it.
	for _, unit := range l.units.using(m) {
		if !l.notes[unit].whole {
			l.chooseModule(unit, named)
		}
	}
}

func (l *loader) chooseFile(arg, name string) error {
	isHCL := strings.HasSuffix(strings.TrimSuffix(name, ".json"), ".hcl")
	if _, ext := module.Stem(name); ext == "" && !module.IsVarFile(name) && !isHCL {
		return fmt.Errorf("%s: not a Terraform file; tagfix reads .tf, .tofu, .tfvars and Terragrunt's .hcl files, and their .json forms", arg)
	}
	m := l.moduleIn(filepath.Dir(name))
	f := l.file(name)
	switch {
	case f.Excluded:
		return nil
	case len(f.Modules) == 0 && isHCL:
		// A hook passes all .hcl files, so one that no unit has is not worth a remark.
		l.chosen = append(l.chosen, f.ID.Real)
		return nil
	case len(f.Modules) == 0:
		l.notice("%s is not part of any module, so it was left alone", arg)
		return nil
	}

	f.Selected = true
	f.Named = true
	f.Outside = false
	for _, unit := range f.Modules {
		if unit.Unit == nil || unit.Unit.Config.Excluded {
			continue
		}
		unit.Selected = true
		if bearsOnAll := isHCL || f.Template; bearsOnAll {
			l.chooseModule(unit, f.ID.Real)
		}
	}
	if !slices.Contains(f.Modules, m) {
		m = f.Modules[0]
	}
	m.Selected = true
	l.chosen = append(l.chosen, m.Dir)
	return nil
}

// narrowToChange leaves selected, of the modules that the paths name, those that have a changed file.
func (l *loader) narrowToChange() {
	changed := map[string]bool{}
	near := map[*module.Module]bool{}
	for _, name := range l.Changed {
		changed[name] = true

		// The file may have been deleted, or be one that an expression reads.
		near[l.nearestModule(name)] = true
	}

	for _, dir := range l.Earlier {
		near[l.modules[dir]] = true
	}

	isChanged := func(f *module.File) bool { return changed[f.ID.Real] }
	mayConcernAll := slices.ContainsFunc(l.strays, isChanged) || slices.ContainsFunc(l.given, isChanged)
	for _, m := range l.listed {
		concerned := mayConcernAll || near[m] || slices.ContainsFunc(m.AllFiles(), isChanged)
		m.Selected = (m.Selected && concerned) || slices.Contains(l.Also, m.Dir)
	}
}

// nearestModule returns the module in a file's directory or above it. That of the project's root has only its own directory.
func (l *loader) nearestModule(name string) *module.Module {
	dir := filepath.Dir(name)
	for l.modules[dir] == nil && filename.Within(l.Root, dir) && dir != l.Root && filepath.Dir(dir) != l.Root {
		dir = filepath.Dir(dir)
	}
	return l.modules[dir]
}

// selectWhole has a change answer for all that it bears on: its modules' callers, and what any of them calls.
func (l *loader) selectWhole(groups [][]*module.Module) {
	for _, m := range slices.Concat(groups...) {
		if l.owns(m.Dir) {
			l.chooseModule(m, l.Root)
		}
	}
}

// narrowToMentions leaves selected, of the modules that the paths name, those whose text holds a word.
func (l *loader) narrowToMentions() {
	mentions := func(f *module.File) bool { return bytes.Contains(f.Text.Content(), []byte(l.Mentioning)) }
	for _, m := range l.listed {
		depends := m.Unit != nil && len(m.Unit.Dependencies) > 0
		m.Selected = m.Selected && (depends || slices.ContainsFunc(m.Files, mentions))
	}
}
