package module

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

// repositories is what a run has found out about git.
type repositories struct {
	tops       map[string]string            // the answers of repositoryOf
	ignores    map[string]func() ignoreList // by the top of a repository
	sideBySide bool                         // the project is no repository, and no more than a directory of clones
}

// An ignoreList holds the real names in one repository that its ignore patterns match.
type ignoreList struct {
	ignored map[string]bool // files, and directories with all that is in them
	forced  map[string]bool // files that are tracked all the same
	failed  bool
}

// repositoryOf returns the top of the nearest repository that holds dir, or "". In a submodule or worktree, .git is a file.
func (l *loader) repositoryOf(dir string) string {
	if _, known := l.git.tops[dir]; !known {
		_, err := l.FS.Stat(filepath.Join(dir, ".git"))
		l.noteRepository(dir, err == nil)
	}
	return l.git.tops[dir]
}

func (l *loader) noteRepository(dir string, isTop bool) {
	switch parent := filepath.Dir(dir); {
	case isTop:
		l.git.tops[dir] = dir
	case parent == dir:
		l.git.tops[dir] = ""
	default:
		l.git.tops[dir] = l.repositoryOf(parent)
	}
}

// nestedRepository returns the outermost repository that holds dir and is not the user's own, or "".
// The user's own are the one around the project, and any that a path names outright or lies in.
func (l *loader) nestedRepository(dir string) (nested string) {
	for top := l.repositoryOf(dir); top != l.Root && within(l.Root, top); top = l.repositoryOf(filepath.Dir(top)) {
		outermost := l.repositoryOf(filepath.Dir(top)) == ""
		if l.namedBelow(top, dir) || (outermost && l.git.sideBySide) {
			break
		}
		nested = top
	}
	return nested
}

// onlyClones reports whether the project is no repository, and has no module outside of one. Its clones are then not nested.
func (l *loader) onlyClones() bool {
	inNone := func(m *Module) bool { return l.repositoryOf(m.Dir) == "" }
	return l.repositoryOf(l.Root) == "" && !slices.ContainsFunc(l.listed, inNone)
}

// ignoredPart returns the outermost of name and the directories above it that git ignores, or "". name is dir, or lies in it.
// One that holds the working directory or the project does not count, since the user has chosen to work there.
func (l *loader) ignoredPart(dir, name string) (ignored string) {
	top := l.repositoryOf(dir)
	list := l.ignoreList(top)
	for ; len(list.ignored) > 0 && len(name) > len(top); name = filepath.Dir(name) {
		if list.ignored[name] {
			ignored = name
		}
	}
	if ignored != "" && (within(ignored, l.Dir) || within(ignored, l.Root)) {
		return ""
	}
	return ignored
}

func (l *loader) ignoreList(top string) ignoreList {
	list := l.askGit(top)()
	if list.failed {
		l.git.ignores[top] = func() ignoreList { return ignoreList{} }
		patterns := filepath.Join(top, ".gitignore")
		if _, err := l.FS.Stat(patterns); err == nil {
			l.project.Notices = append(l.project.Notices, "git could not list the files that "+relative(l.Dir, patterns)+
				" ignores, so they are treated like any others; see that git status works there, or leave them out with --exclude")
		}
	}
	return list
}

// askGit starts git once for each repository, and returns a function that waits for its answer.
func (l *loader) askGit(top string) func() ignoreList {
	if l.git.ignores[top] != nil {
		return l.git.ignores[top]
	}
	answer := make(chan ignoreList, 1)
	_, isDisk := l.FS.(disk)
	switch r, isRevision := l.FS.(revision); {
	case top != "" && isDisk:
		go func() { answer <- listIgnored(top, l.Root) }()
	case top != "" && isRevision:
		go func() { answer <- r.listIgnored(top, l.Root) }()
	default:
		answer <- ignoreList{}
	}
	l.git.ignores[top] = sync.OnceValue(func() ignoreList { return <-answer })
	return l.git.ignores[top]
}

// listIgnored asks about the part of a repository that holds root.
func listIgnored(top, root string) ignoreList {
	part := "."
	if within(top, root) {
		part, _, _ = strings.Cut(relative(top, root), "/") // git fails on a path deep inside an ignored directory
	}
	// core.fsmonitor could name a program, and looking at a repository must not run one.
	git := exec.Command("git", "-c", "core.fsmonitor=false", "--literal-pathspecs",
		"ls-files", "-z", "-t", "--cached", "--others", "--ignored", "--exclude-standard", "--directory", "--", part)
	git.Dir, git.Env = top, slices.DeleteFunc(os.Environ(), namesRepository)
	out, err := git.Output()
	if err != nil {
		return ignoreList{failed: true}
	}
	list := ignoreList{ignored: map[string]bool{}, forced: map[string]bool{}}
	for entry := range strings.SplitSeq(string(out), "\x00") {
		switch status, name, found := strings.Cut(entry, " "); {
		case status == "?":
			list.ignored[filepath.Join(top, name)] = true
		case found:
			list.forced[filepath.Join(top, name)] = true
		}
	}
	return list
}

// namesRepository reports whether an environment entry, such as a hook is given, would point git at some other repository.
func namesRepository(setting string) bool {
	name, _, _ := strings.Cut(setting, "=")
	return slices.Contains([]string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR"}, name)
}
