package module

import (
	"cmp"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// walk lists dir and the directories below it. It follows no link to a directory.
func (l *loader) walk(dir string, owner *Module) {
	if l.walked[dir] {
		return
	}
	l.walked[dir] = true
	entries, err := l.FS.ReadDir(dir)
	if err != nil {
		l.unreadable[dir] = readError(relative(l.Dir, dir), err)
		return
	}
	l.noteRepository(dir, hasEntry(entries, ".git"))
	if dir != l.Root && l.Subproject != "" && slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == l.Subproject }) {
		l.subprojects = append(l.subprojects, dir)
		return
	}
	if m := l.list(dir, entries); m != nil {
		owner = m
	}
	for _, e := range entries {
		name := e.Name()
		switch {
		case strings.HasPrefix(name, ".") || name == "node_modules":
		case e.IsDir() && l.isDataDir(filepath.Join(dir, name)):
		case e.IsDir():
			l.walk(filepath.Join(dir, name), owner)
		case isVarFile(name) && owner != nil && owner.Dir != dir:
			l.addVarFile(owner, filepath.Join(dir, name))
		case isVarFile(name) && owner == nil:
			l.strays = append(l.strays, l.entry(dir, e))
		case isUnitFile(name):
			l.unitFiles = append(l.unitFiles, filepath.Join(dir, name))
		case name == "terragrunt.stack.hcl":
			l.unread = append(l.unread, unreadFile{l.entry(dir, e), "tagfix does not make the units of a stack"})
		}
	}
}

// module returns the module in dir, or nil if it holds no configuration.
func (l *loader) module(dir string) *Module {
	if m, listed := l.modules[dir]; listed {
		return m
	}
	entries, _ := l.FS.ReadDir(dir) // a call of a missing directory is reported at the call
	return l.list(dir, entries)
}

func (l *loader) list(dir string, entries []fs.DirEntry) *Module {
	if m, listed := l.modules[dir]; listed {
		return m
	}
	l.modules[dir] = nil
	m := l.newModule(dir)
	for _, e := range entries {
		if e.IsDir() || !isConfiguration(e.Name()) {
			continue
		}
		m.taken = append(m.taken, e.Name())
		if !hasEntry(entries, hiddenBy(e.Name())) {
			m.addFile(l.entry(dir, e), e.Name())
		}
	}
	if len(m.Files) == 0 {
		return nil
	}
	l.addVarFiles(m, entries)
	l.modules[dir] = m
	l.listed = append(l.listed, m)
	return m
}

func (l *loader) newModule(dir string) *Module {
	return &Module{Dir: dir, Name: relative(l.Root, dir), Path: relative(l.Dir, dir), FS: l.FS, names: map[*File]string{}}
}

func (l *loader) addVarFiles(m *Module, entries []fs.DirEntry) {
	for _, e := range entries {
		if isVarFile(e.Name()) && !e.IsDir() && !strings.HasPrefix(e.Name(), ".#") {
			l.addVarFile(m, filepath.Join(m.Dir, e.Name()))
		}
	}
}

func hasEntry(entries []fs.DirEntry, name string) bool {
	_, found := slices.BinarySearchFunc(entries, name, func(e fs.DirEntry, name string) int { return cmp.Compare(e.Name(), name) })
	return found
}

// addFile keeps the files in the order that Terraform reads them: by name, with overrides last.
func (m *Module) addFile(f *File, name string) {
	if secondLink := m.names[f] != ""; secondLink {
		return
	}
	at := len(m.Files) // most come in order
	for at > 0 && readBefore(name, m.names[m.Files[at-1]]) {
		at--
	}
	m.names[f], m.Files, f.Modules = name, slices.Insert(m.Files, at, f), append(f.Modules, m)
}

func readBefore(a, b string) bool {
	if IsOverride(a) != IsOverride(b) {
		return IsOverride(b)
	}
	return a <= b
}

func (l *loader) entry(dir string, e fs.DirEntry) *File {
	name := filepath.Join(dir, e.Name())
	if e.Type()&fs.ModeSymlink != 0 {
		return l.file(name)
	}
	return l.fileAt(name, name)
}

// file returns the one File for whatever name leads to.
func (l *loader) file(name string) *File { return l.fileAt(name, l.resolve(name)) }

func (l *loader) fileAt(name, real string) *File {
	f := l.files[real]
	if f == nil {
		f = (&File{real: real, path: relative(l.Dir, real), name: filepath.Base(name), editGenerated: l.EditGenerated}).setText(l.FS)
		f.Outside, f.Excluded, f.dirName = !l.owns(real), l.excluded(real), relative(l.Root, filepath.Dir(real))
		l.files[real] = f
	}
	f.Excluded = f.Excluded || (name != real && l.excluded(name))
	return f
}

func (l *loader) owns(name string) bool {
	return within(l.Root, name) && !slices.ContainsFunc(l.subprojects, func(dir string) bool { return within(dir, name) })
}

// excluded matches name and the directories above it. A glob without a slash matches at any depth.
func (l *loader) excluded(name string) bool {
	if len(l.Exclude) == 0 {
		return false
	}
	for rel := relative(l.Root, name); rel != "." && rel != "/"; rel = path.Dir(rel) {
		for _, glob := range l.Exclude {
			glob = filepath.ToSlash(glob)
			anywhere := !strings.Contains(strings.TrimSuffix(glob, "/"), "/")
			glob = strings.TrimSuffix(path.Clean(glob), "/...")
			if doublestar.MatchUnvalidated(glob, rel) || (anywhere && doublestar.MatchUnvalidated(glob, path.Base(rel))) {
				return true
			}
		}
	}
	return false
}

// choose marks what one command-line path names.
func (l *loader) choose(arg string) error {
	name, recursive := strings.CutSuffix(filepath.ToSlash(arg), "...")
	if recursive = recursive && (name == "" || strings.HasSuffix(name, "/")); !recursive {
		name = arg
	}
	name = l.absolute(name)
	info, err := l.FS.Stat(name)
	switch {
	case err != nil:
		return fmt.Errorf("%s: no such file or directory; name a .tf file, a directory or dir/... for everything below it", arg)
	case !info.IsDir():
		return l.chooseFile(arg, filepath.Join(l.resolve(filepath.Dir(name)), filepath.Base(name)))
	}
	dir := l.resolve(name)
	l.chosen = append(l.chosen, dir)
	if !recursive {
		if m := l.module(dir); m != nil {
			l.chooseModule(m, dir)
			return nil
		}
		l.project.Notices = append(l.project.Notices,
			fmt.Sprintf("%s holds no Terraform files; for the directories below it, write %s/...", arg, strings.TrimSuffix(arg, "/")))
		return nil
	}
	l.walk(dir, nil)
	l.findUnits()
	below := func(name string) bool {
		return within(dir, name) && !slices.ContainsFunc(strings.Split(relative(dir, name), "/"), func(part string) bool {
			return (part != "." && strings.HasPrefix(part, ".")) || part == "node_modules"
		})
	}
	for _, m := range l.listed {
		if l.walked[m.Dir] && below(m.Dir) {
			l.chooseModule(m, dir)
		}
	}
	for _, sub := range l.subprojects {
		if below(sub) && !l.excluded(sub) {
			l.project.Subprojects = append(l.project.Subprojects, relative(l.Dir, sub))
		}
	}
	for name, err := range l.unreadable {
		if below(name) && !l.excluded(name) {
			l.project.Errors = append(l.project.Errors, err)
		}
	}
	return nil
}

func (l *loader) chooseModule(m *Module, named string) {
	for _, f := range m.AllFiles() {
		f.Outside, f.named = f.Outside && !within(named, f.real), f.named || within(named, f.real)
		if !f.Excluded && f.host == nil && (m.Unit == nil || !m.Unit.Config.Excluded) {
			f.Selected, m.Selected, m.whole = true, true, true
		}
	}
	// To name a module's code, or a template, is to name the units that have it.
	for _, unit := range m.units() {
		if !unit.whole {
			l.chooseModule(unit, named)
		}
	}
}

func (l *loader) chooseFile(arg, name string) error {
	isHCL := strings.HasSuffix(strings.TrimSuffix(name, ".json"), ".hcl")
	if _, ext := stem(name); ext == "" && !isVarFile(name) && !isHCL {
		return fmt.Errorf("%s: not a Terraform file; tagfix reads .tf, .tofu, .tfvars and Terragrunt's .hcl files, and their .json forms", arg)
	}
	m, f := l.module(filepath.Dir(name)), l.file(name)
	switch {
	case f.Excluded:
		return nil
	case len(f.Modules) == 0 && isHCL: // a hook passes all of them
		l.chosen = append(l.chosen, f.real)
		return nil
	case len(f.Modules) == 0:
		l.project.Notices = append(l.project.Notices, arg+" is not part of any module, so it was left alone")
		return nil
	}
	f.Selected, f.named, f.Outside = true, true, false
	for _, unit := range f.Modules {
		if unit.Unit != nil && !unit.Unit.Config.Excluded && (isHCL || f.template) {
			l.chooseModule(unit, f.real) // it bears on all of the unit
		}
		unit.Selected = unit.Selected || (unit.Unit != nil && !unit.Unit.Config.Excluded)
	}
	if m == nil || !slices.Contains(f.Modules, m) {
		m = f.Modules[0]
	}
	m.Selected, l.chosen = true, append(l.chosen, m.Dir)
	return nil
}

func (l *loader) absolute(name string) string {
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(l.Dir, name)
}
