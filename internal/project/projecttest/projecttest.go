// Package projecttest loads projects from txtar archives in memory, for tests.
//
// Text before the first file marker is main.tf, so a test of one file needs no marker.
// The marker "-- name -> target --" makes a link, with a target relative to its directory.
package projecttest

import (
	"path/filepath"
	"testing"

	"github.com/tagfix/tagfix/internal/project"
)

// Load returns the archive's project with its groups loaded. It sets the request's Dir and FS.
// Files that do not parse are left for the test to find in the groups' Errors.
func Load(t testing.TB, r project.Request, archive string) *project.Project {
	t.Helper()
	r.Dir, r.FS = filepath.FromSlash(root), newMemory(archive)
	p, err := project.Find(r)
	if err != nil {
		t.Fatal(err)
	}
	for _, g := range p.Groups {
		g.Load()
	}
	return p
}

// Group returns all modules of a valid archive as one group.
func Group(t testing.TB, archive string) *project.Group {
	t.Helper()
	g := Load(t, project.Request{Together: true}, archive).Groups[0]
	if len(g.Errors) > 0 {
		t.Fatal(g.Errors)
	}
	return g
}

// Module returns the group's module in a directory of the archive, such as "." or "modules/app".
func Module(t testing.TB, g *project.Group, name string) *project.Module {
	t.Helper()
	for _, m := range g.Modules {
		if m.Name == name {
			return m
		}
	}
	t.Fatalf("the group has no module %s", name)
	return nil
}
