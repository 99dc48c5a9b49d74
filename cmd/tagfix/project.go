package main

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tagfix/tagfix/analyze"
	"github.com/tagfix/tagfix/internal/cli/config"
	"github.com/tagfix/tagfix/internal/filename"
	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/terraform/git"
)

// A project is the paths that share a root, and so a config and one analysis.
type project struct {
	root    string // absolute
	targets []target
}

// A target is a path from the command line.
type target struct {
	path      string // as analyze takes it
	dir       string // absolute, with links resolved
	recursive bool
}

// findProjects groups the paths by project. The error names those that cannot be read.
func (c *command) findProjects() ([]project, error) {
	var projects []project
	var errs []error
	for _, arg := range c.flags.Paths {
		t, err := c.target(arg)
		if err != nil {
			errs = append(errs, err)
			continue
		}
		projects = addTarget(projects, c.rootOf(t.dir), t)
	}
	return projects, errors.Join(errs...)
}

// onlyProject is for the jobs that concern a single project.
func (c *command) onlyProject() (project, error) {
	projects, err := c.findProjects()
	if err != nil {
		return project{}, err
	}
	first, rest := takeFirst(projects)
	if len(rest) > 0 {
		return project{}, errors.New("the paths are in several projects; run this on one at a time")
	}
	return first, c.resume(context.Background(), first, first.dirs())
}

func (c *command) target(arg string) (target, error) {
	if arg == "-" {
		return target{path: stdinName, dir: c.dir}, nil
	}
	name := arg
	recursive := false
	if dir, last := filepath.Split(arg); last == "..." {
		name = dir + "."
		recursive = true
	}
	fail := func(err error) (target, error) {
		return target{}, analyze.FileError{File: arg, Message: filename.Cause(err).Error()}
	}
	info, err := os.Stat(name)
	if err != nil {
		return fail(err)
	}
	// A linked file belongs to the module that holds the link.
	dir := name
	file := ""
	if !info.IsDir() {
		dir, file = filepath.Split(name)
		dir += "."
	}
	dir, err = filepath.EvalSymlinks(dir)
	if err != nil {
		return fail(err)
	}
	dir = filename.From(c.dir, dir)
	if recursive {
		return c.everythingBelow(dir), nil
	}
	return target{path: c.relative(filepath.Join(dir, file)), dir: dir}, nil
}

func (c *command) everythingBelow(dir string) target {
	return target{path: c.relative(dir) + "/...", dir: dir, recursive: true}
}

func (c *command) rootOf(dir string) string {
	root := config.FindRoot(dir)
	if c.flags.Config != "" {
		root = filename.Nearest(dir, git.IsTop) // the config files on the way do not count
	}
	if root != "" {
		return root
	}
	if filename.Within(c.dir, dir) {
		return c.dir
	}
	return dir
}

func addTarget(projects []project, root string, t target) []project {
	i := slices.IndexFunc(projects, func(p project) bool { return p.root == root })
	if i < 0 {
		return append(projects, project{root: root, targets: []target{t}})
	}
	if !slices.Contains(projects[i].targets, t) {
		projects[i].targets = append(projects[i].targets, t)
	}
	return projects
}

// takeFirst removes the project to run next. Outer projects go first, since
// they may add paths to inner ones. An inner one with no config, such as a git
// submodule, joins the project whose walk enters it, so that no file is seen twice.
func takeFirst(projects []project) (first project, rest []project) {
	slices.SortFunc(projects, func(a, b project) int { return strings.Compare(a.root, b.root) })
	first = projects[0]
	for _, p := range projects[1:] {
		if first.covers(p.root) && !configBetween(first.root, p.root) {
			first.targets = append(first.targets, p.targets...)
		} else {
			rest = append(rest, p)
		}
	}
	return first, rest
}

func configBetween(outer, inner string) bool {
	return len(filename.Nearest(inner, config.Exists)) > len(outer)
}

// covers reports whether dir is below one of the project's "dir/..." paths.
func (p project) covers(dir string) bool {
	return slices.ContainsFunc(p.targets, func(t target) bool { return t.recursive && filename.Within(t.dir, dir) })
}

// namesWhole reports whether the paths name all the files of a directory.
func (p project) namesWhole(dir string) bool {
	return p.covers(dir) || slices.ContainsFunc(p.targets, func(t target) bool {
		info, err := os.Stat(t.path)
		return t.dir == dir && err == nil && info.IsDir()
	})
}

// dirs returns the directories of the project's paths.
func (p project) dirs() []string {
	return ordered.Map(p.targets, func(t target) string { return t.dir })
}

// commonDir returns the deepest directory that holds all the project's paths.
func (p project) commonDir() string {
	dir := p.targets[0].dir
	for _, t := range p.targets {
		for dir != p.root && !filename.Within(dir, t.dir) {
			dir = filepath.Dir(dir)
		}
	}
	return dir
}

// relative returns the name that users see for an absolute path.
func (c *command) relative(name string) string { return filename.Relative(c.dir, name) }
