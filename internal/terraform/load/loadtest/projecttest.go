// Package loadtest loads projects from txtar archives in memory, for tests.
//
// Text before the first file marker is main.tf, so a test of one file needs no marker.
// The marker "-- name -> target --" makes a link, with a target relative to its directory.
package loadtest

import (
	"io/fs"
	"path"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/tagfix/tagfix/internal/terraform/load"
	"github.com/tagfix/tagfix/internal/terraform/module"
)

// Load returns the archive's project with its groups loaded. It sets the request's Dir and FS.
// Files that do not parse are left for the test to find in the groups' Errors.
func Load(t testing.TB, r load.Request, archive string) *load.Project {
	t.Helper()
	r.Dir = filepath.FromSlash(root)
	r.FS = newMemory(archive)
	p, err := load.Find(r)
	if err != nil {
		t.Fatal(err)
	}
	for _, g := range p.Groups {
		g.Load()
	}
	return p
}

// Group returns all modules of a valid archive as one group.
func Group(t testing.TB, archive string) *load.Group {
	t.Helper()
	g := Load(t, load.Request{Together: true}, archive).Groups[0]
	if len(g.Errors) > 0 {
		t.Fatal(g.Errors)
	}
	return g
}

// Module returns the group's module in a directory of the archive, such as "." or "modules/app".
func Module(t testing.TB, g *load.Group, name string) *module.Module {
	t.Helper()
	for _, m := range g.Modules {
		if m.Name == name {
			return m
		}
	}
	t.Fatalf("the group has no module %s", name)
	return nil
}

// root is where an archive's files lie. Names that start with "../" lie outside the project.
const root = "/project"

// memory is a project.FS. Its links must not form a cycle.
type memory struct{ files fstest.MapFS }

func newMemory(text string) memory {
	files := fstest.MapFS{key(root): {Mode: fs.ModeDir}}
	archive := txtar.Parse([]byte(text))
	if strings.TrimSpace(string(archive.Comment)) != "" {
		files[key(root+"/main.tf")] = &fstest.MapFile{Data: archive.Comment}
	}
	for _, f := range archive.Files {
		file := &fstest.MapFile{Data: f.Data}
		name, target, isLink := strings.Cut(f.Name, " -> ")
		if isLink {
			file = &fstest.MapFile{Data: []byte(target), Mode: fs.ModeSymlink}
		}
		files[key(root+"/"+name)] = file
	}
	return memory{files}
}

// key returns an absolute name in the form that io/fs wants.
func key(name string) string {
	return path.Join(".", filepath.ToSlash(name[len(filepath.VolumeName(name)):]))
}

func (m memory) ReadDir(name string) ([]fs.DirEntry, error) { return m.files.ReadDir(key(name)) }
func (m memory) ReadFile(name string) ([]byte, error)       { return m.files.ReadFile(key(name)) }
func (m memory) Stat(name string) (fs.FileInfo, error)      { return m.files.Stat(key(name)) }
func (m memory) ReadLink(name string) (string, error)       { return m.files.ReadLink(key(name)) }

func (m memory) EvalSymlinks(name string) (string, error) {
	if _, err := m.Stat(name); err != nil || key(name) == "." {
		return name, err
	}
	dir, err := m.EvalSymlinks(filepath.Dir(name))
	if target, notLink := m.ReadLink(name); notLink == nil {
		return m.EvalSymlinks(filepath.Join(dir, target))
	}
	return filepath.Join(dir, filepath.Base(name)), err
}
