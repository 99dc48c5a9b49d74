package load

import (
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/tagfix/tagfix/internal/filename"
	"github.com/tagfix/tagfix/internal/glob"
	"github.com/tagfix/tagfix/internal/terraform/module"
)

// walk lists dir and the directories below it. It follows no link to a directory.
// owner is the nearest module above dir, which a variable file in a directory with no module belongs to.
func (l *loader) walk(dir string, owner *module.Module) {
	if l.walked[dir] {
		return
	}
	l.walked[dir] = true
	entries, err := l.FS.ReadDir(dir)
	if err != nil {
		l.unreadable[dir] = module.ReadError(l.shown(dir), err)
		return
	}
	l.git.note(dir, hasEntry(entries, ".git"))
	if dir != l.Root && l.Subproject != "" && hasEntry(entries, l.Subproject) {
		l.subprojects = append(l.subprojects, dir)
		return
	}

	if m := l.moduleOf(dir, entries); m != nil {
		owner = m
	}
	for _, e := range entries {
		name := e.Name()
		switch {
		case isHidden(name):
		case e.IsDir() && l.isDataDir(filepath.Join(dir, name)):
		case e.IsDir():
			l.walk(filepath.Join(dir, name), owner)
		case module.IsVarFile(name) && owner == nil:
			l.strays = append(l.strays, l.entry(dir, e))
		case module.IsVarFile(name) && owner.Dir != dir:
			l.addVarFile(owner, filepath.Join(dir, name), false)
		case isWrapperFile(name):
			l.wrappers = append(l.wrappers, l.entry(dir, e))
		default:
			l.units.see(dir, e)
		}
	}
}

// moduleIn returns the module in dir, or nil if it holds no configuration.
func (l *loader) moduleIn(dir string) *module.Module {
	if m, listed := l.modules[dir]; listed {
		return m
	}
	entries, _ := l.FS.ReadDir(dir) // a call of a missing directory is reported at the call
	return l.moduleOf(dir, entries)
}

// moduleOf is moduleIn for a directory that has been read.
func (l *loader) moduleOf(dir string, entries []fs.DirEntry) *module.Module {
	if m, listed := l.modules[dir]; listed {
		return m
	}
	m := l.newModule(dir)
	for _, e := range entries {
		if e.IsDir() || !module.IsConfiguration(e.Name()) {
			continue
		}
		m.Taken = append(m.Taken, e.Name())
		if !hasEntry(entries, module.HiddenBy(e.Name())) {
			m.AddFile(l.entry(dir, e), e.Name())
		}
	}
	if len(m.Files) == 0 {
		l.modules[dir] = nil
		return nil
	}
	l.addVarFiles(m, dir, entries)
	l.add(m)
	return m
}

func (l *loader) newModule(dir string) *module.Module {
	directory := module.Directory{Dir: dir, Name: filename.Relative(l.Root, dir), Path: l.shown(dir)}
	return &module.Module{Listing: module.Listing{Directory: directory, FS: l.FS, Names: map[*module.File]string{}}}
}

func (l *loader) add(m *module.Module) {
	l.modules[m.Dir] = m
	l.listed = append(l.listed, m)
	l.notes[m] = &notes{}
}

// entry is file for something that a directory lists, which mostly is no link.
func (l *loader) entry(dir string, e fs.DirEntry) *module.File {
	name := filepath.Join(dir, e.Name())
	if e.Type()&fs.ModeSymlink != 0 {
		return l.file(name)
	}
	return l.fileAt(name, name)
}

// file returns the one File for whatever name leads to.
func (l *loader) file(name string) *module.File { return l.fileAt(name, l.resolve(name)) }

func (l *loader) fileAt(name, real string) *module.File {
	f := l.files[real]
	if f == nil {
		id := module.TextID{Real: real, Path: l.shown(real), Name: filepath.Base(name)}
		f = &module.File{
			ID: id, Text: textIn(l.FS, id), DirName: filename.Relative(l.Root, filepath.Dir(real)),
			Standing: module.Standing{Outside: !l.owns(real), Excluded: l.excluded(real)}, EditGenerated: l.EditGenerated,
		}
		l.files[real] = f
	}

	// To exclude a link is to exclude what it leads to.
	if name != real && l.excluded(name) {
		f.Excluded = true
	}
	return f
}

// owns reports whether a name lies in the project, and in none that is nested in it.
func (l *loader) owns(name string) bool {
	return filename.Within(l.Root, name) && !slices.ContainsFunc(l.subprojects, func(dir string) bool { return filename.Within(dir, name) })
}

// excluded reports whether a glob fits an absolute name, or a directory above it.
func (r Request) excluded(name string) bool {
	return slices.ContainsFunc(r.Exclude, func(pattern string) bool {
		if filepath.IsAbs(pattern) {
			return glob.Path(pattern, filepath.ToSlash(name))
		}
		return glob.Path(pattern, filename.Relative(r.Root, name))
	})
}
