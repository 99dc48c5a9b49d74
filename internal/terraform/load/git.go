package load

import (
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/tagfix/tagfix/internal/filename"
	"github.com/tagfix/tagfix/internal/terraform/git"
	"github.com/tagfix/tagfix/internal/terraform/module"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// repositories is what a run has found out about git.
type repositories struct {
	loader     *loader
	tops       map[string]string             // the answers of topOf
	ignores    map[string]func() git.Ignored // by the top of a repository
	sideBySide bool                          // the project is no repository, and no more than a directory of clones
}

// topOf returns the top of the nearest repository that holds dir, or "". In a submodule or worktree, .git is a file.
func (r *repositories) topOf(dir string) string {
	if _, known := r.tops[dir]; !known {
		_, err := r.loader.FS.Stat(filepath.Join(dir, ".git"))
		r.note(dir, err == nil)
	}
	return r.tops[dir]
}

// note records whether a directory is the top of a repository.
func (r *repositories) note(dir string, isTop bool) {
	parent := filepath.Dir(dir)
	switch {
	case isTop:
		r.tops[dir] = dir
	case parent == dir:
		r.tops[dir] = ""
	default:
		r.tops[dir] = r.topOf(parent)
	}
}

// noteClones finds out whether the project is no repository, and has no module outside of one. Its clones are then not nested.
func (r *repositories) noteClones() {
	inNone := func(m *module.Module) bool { return r.topOf(m.Dir) == "" }
	r.sideBySide = r.topOf(r.loader.Root) == "" && !slices.ContainsFunc(r.loader.listed, inNone)
}

// nested returns the outermost repository that holds dir and is not the user's own, or "".
// The user's own are the one around the project, and any that a path names outright or lies in.
func (r *repositories) nested(dir string) (nested string) {
	root := r.loader.Root
	for top := r.topOf(dir); top != root && filename.Within(root, top); top = r.topOf(filepath.Dir(top)) {
		outermost := r.topOf(filepath.Dir(top)) == ""
		if r.namedBelow(top, dir) || (outermost && r.sideBySide) {
			break
		}
		nested = top
	}
	return nested
}

// namedBelow reports whether a path that lies in top names dir, or a directory above it.
func (r *repositories) namedBelow(top, dir string) bool {
	return slices.ContainsFunc(r.loader.chosen, func(named string) bool { return filename.Within(top, named) && filename.Within(named, dir) })
}

// ignoredPart returns the outermost of name and the directories above it that git ignores, or "". name is dir, or lies in it.
func (r *repositories) ignoredPart(dir, name string) (ignored string) {
	top := r.topOf(dir)
	list := r.ignoredIn(top)
	for ; len(list.Names) > 0 && len(name) > len(top); name = filepath.Dir(name) {
		if list.Names[name] {
			ignored = name
		}
	}

	// One that holds the working directory or the project does not count, since the user has chosen to work there.
	if ignored != "" && (filename.Within(ignored, r.loader.Dir) || filename.Within(ignored, r.loader.Root)) {
		return ""
	}
	return ignored
}

// ignoredIn waits for git's answer. If git failed, that is worth a remark where there are patterns, once.
func (r *repositories) ignoredIn(top string) git.Ignored {
	list := r.ask(top)()
	if !list.Failed {
		return list
	}
	r.ignores[top] = func() git.Ignored { return git.Ignored{} }
	patterns := filepath.Join(top, ".gitignore")
	if _, err := r.loader.FS.Stat(patterns); err == nil {
		r.loader.notice("git could not list the files that %s ignores, so they are treated like any others; "+
			"see that git status works there, or leave them out with --exclude", r.loader.shown(patterns))
	}
	return list
}

// ask starts git once for each repository, and returns a function that waits for its answer.
func (r *repositories) ask(top string) func() git.Ignored {
	if r.ignores[top] != nil {
		return r.ignores[top]
	}

	// Only a view of the real files has anything that git knows of.
	list := func(_, _ string) git.Ignored { return git.Ignored{} }
	switch view := r.loader.FS.(type) {
	case disk:
		list = git.ListIgnored
	case revision:
		list = view.listIgnored
	}

	// git fails on a path deep inside an ignored directory, so it is asked about the outermost one that holds the project.
	part := "."
	if filename.Within(top, r.loader.Root) {
		part, _, _ = strings.Cut(filename.Relative(top, r.loader.Root), "/")
	}
	r.ignores[top] = sync.OnceValue(func() git.Ignored {
		if top == "" {
			return git.Ignored{}
		}
		return list(top, part)
	})
	go r.ignores[top]()
	return r.ignores[top]
}

// markUncommitted marks the modules and files in which an edit would not be part of the project's next commit.
func (r *repositories) markUncommitted() {
	for _, m := range r.loader.listed {
		m.ReadOnly = r.uncommitted(m.Place(), m.Place())
	}
	for name, f := range r.loader.files {
		dir := filepath.Dir(name)
		f.Uncommitted = r.uncommitted(dir, name)
		f.Forced = f.Uncommitted == nil && filename.Within(r.loader.Root, name) && r.ignoredIn(r.topOf(dir)).Forced[name]
	}
}

// uncommitted returns why an edit in name would not be committed, or nil. name is dir, or a file in it.
func (r *repositories) uncommitted(dir, name string) *module.ReadOnly {
	if !filename.Within(r.loader.Root, dir) {
		return nil
	}

	// A nested repository may be ignored as well.
	nested := r.nested(dir)
	if nested != "" {
		dir = filepath.Dir(nested)
		name = nested
	}
	if ignored := r.ignoredPart(dir, name); ignored != "" {
		return &module.ReadOnly{
			Path: r.loader.shown(ignored), Cause: "is ignored by git, so an edit there would not be committed",
			Remedy: "make it by hand or in the original, or have git track it",
		}
	}
	if nested != "" {
		return &module.ReadOnly{
			Path: r.loader.shown(nested), Cause: "is another git repository, so an edit there would not be committed with this one",
			Remedy: "run tagfix in it first", Nested: true,
		}
	}
	return nil
}

// forgetIgnored drops what the walk found in ignored directories, unless a path names it outright. Those are
// copies and caches, whose calls must not count. A module that the project calls is listed again by that call.
func (r *repositories) forgetIgnored() {
	l := r.loader
	l.listed = slices.DeleteFunc(l.listed, func(m *module.Module) bool {
		why := r.uncommitted(m.Place(), m.Place())
		if why == nil || why.Nested || r.namedBelow(filename.From(l.Dir, why.Path), m.Dir) {
			return false
		}
		delete(l.modules, m.Dir)
		for _, f := range m.AllFiles() {
			f.Leave(m)
			if len(f.Modules) == 0 {
				delete(l.files, f.ID.Real)
			}
		}
		return true
	})
	for dir, err := range l.unreadable {
		if r.uncommitted(dir, dir) != nil {
			l.project.Errors = slices.DeleteFunc(l.project.Errors, func(e *syntax.Error) bool { return e == err })
		}
	}
}

// dropSubprojects keeps a config file from making an ignored directory or another repository a project to be edited.
func (r *repositories) dropSubprojects() {
	l := r.loader
	l.project.Subprojects = slices.DeleteFunc(l.project.Subprojects, func(name string) bool {
		why := r.uncommitted(filename.From(l.Dir, name), filename.From(l.Dir, name))

		// No finding speaks for such a repository unless it is called, so it gets a remark.
		inIt := func(m *module.Module) bool { return m.ReadOnly != nil && *m.ReadOnly == *why }
		if why != nil && why.Nested && !slices.ContainsFunc(l.listed, inIt) {
			l.notice("%s", why.Reason())
		}
		return why != nil
	})
}
