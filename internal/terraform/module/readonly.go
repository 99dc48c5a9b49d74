package module

import (
	"path/filepath"
	"slices"

	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// ReadOnly says why a file, or all of a directory, is read but never written.
// It is comparable, and equal for all files that one cause covers.
type ReadOnly struct {
	Path   string // of that file or directory
	Cause  string // follows the path in a sentence
	Remedy string
	nested bool // it is another repository
}

// Reason words the cause, then the way forward.
func (r *ReadOnly) Reason() string { return r.Path + " " + r.Cause + "; " + r.Remedy }

// ReadOnly returns why the file is someone else's to change, or nil.
func (f *File) ReadOnly() *ReadOnly {
	if f.uncommitted != nil {
		return f.uncommitted
	}
	return f.generated
}

// Local reports whether the file may be on this machine only: git ignores it, and no generator makes it again.
func (f *File) Local() bool {
	return f.uncommitted != nil && !f.uncommitted.nested && f.generated == nil
}

// IgnoresNewFiles reports whether git would probably ignore a new file in the module,
// as it does where the files that it tracks were added by force.
func (m *Module) IgnoresNewFiles() bool {
	return slices.ContainsFunc(m.Files, func(f *File) bool { return f.forced && filepath.Dir(f.real) == m.Dir })
}

// markUncommitted marks the modules and files in which an edit would not be part of the project's next commit.
func (l *loader) markUncommitted() {
	for _, m := range l.listed {
		m.ReadOnly = l.uncommitted(m.Dir, m.Dir)
	}
	for name, f := range l.files {
		dir := filepath.Dir(name)
		f.uncommitted = l.uncommitted(dir, name)
		f.forced = f.uncommitted == nil && within(l.Root, name) && l.ignoreList(l.repositoryOf(dir)).forced[name]
	}
}

// uncommitted judges name, which is dir or a file in it.
func (l *loader) uncommitted(dir, name string) *ReadOnly {
	if !within(l.Root, dir) {
		return nil
	}
	nested := l.nestedRepository(dir)
	if nested != "" {
		dir, name = filepath.Dir(nested), nested // it may be ignored as well
	}
	switch ignored := l.ignoredPart(dir, name); {
	case ignored != "":
		return &ReadOnly{
			Path: relative(l.Dir, ignored), Cause: "is ignored by git, so an edit there would not be committed",
			Remedy: "make it by hand or in the original, or have git track it",
		}
	case nested != "":
		return &ReadOnly{
			Path: relative(l.Dir, nested), Cause: "is another git repository, so an edit there would not be committed with this one",
			Remedy: "run tagfix in it first", nested: true,
		}
	}
	return nil
}

// forgetIgnored drops what the walk found in ignored directories, unless a path names it outright. Those are
// copies and caches, whose calls must not count. A module that the project calls is listed again by that call.
func (l *loader) forgetIgnored() {
	unwanted := func(dir string) bool {
		r := l.uncommitted(dir, dir)
		return r != nil && !r.nested && !l.namedBelow(l.absolute(r.Path), dir)
	}
	l.listed = slices.DeleteFunc(l.listed, func(m *Module) bool {
		if !unwanted(m.Dir) {
			return false
		}
		delete(l.modules, m.Dir)
		for _, f := range m.AllFiles() {
			if f.Modules = slices.DeleteFunc(f.Modules, func(other *Module) bool { return other == m }); len(f.Modules) == 0 {
				delete(l.files, f.real)
			}
		}
		return true
	})
	for dir, err := range l.unreadable {
		if l.uncommitted(dir, dir) != nil {
			l.project.Errors = slices.DeleteFunc(l.project.Errors, func(e *syntax.Error) bool { return e == err })
		}
	}
}

// dropSubprojects keeps a config file from making an ignored directory or another repository a project to be edited.
// No finding speaks for such a repository unless it is called, so it gets a remark.
func (l *loader) dropSubprojects() {
	l.project.Subprojects = slices.DeleteFunc(l.project.Subprojects, func(name string) bool {
		r := l.uncommitted(l.absolute(name), l.absolute(name))
		inIt := func(m *Module) bool { return m.ReadOnly != nil && *m.ReadOnly == *r }
		if r != nil && r.nested && !slices.ContainsFunc(l.listed, inIt) {
			l.project.Notices = append(l.project.Notices, r.Reason())
		}
		return r != nil
	})
}

// namedBelow reports whether a path that lies in top names dir, or a directory above it.
func (l *loader) namedBelow(top, dir string) bool {
	return slices.ContainsFunc(l.chosen, func(named string) bool { return within(top, named) && within(named, dir) })
}
