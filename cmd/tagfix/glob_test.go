package main

import (
	"slices"
	"testing"
)

func TestRebaseGlob(t *testing.T) {
	for _, c := range []struct {
		glob, dir, root string
		want            []string
	}{
		{"a/*.tf", "/p", "/p", []string{"a/*.tf"}},
		{"a/*.tf", "/p/sub", "/p", []string{"sub/a/*.tf"}},
		{"a/b", "/p/x[1]", "/p", []string{`x\[1\]/a/b`}},
		{"a/b", "/p[1]", "/p[1]", []string{"a/b"}},
		{"a/b", "/", "/", []string{"a/b"}},
		{"../old", "/p/sub", "/p", []string{"./old"}},
		{"./old/...", "/p", "/p", []string{"./old"}},
		{"old", "/p/sub", "/p", []string{"old"}},
		{"**/old", "/p", "/q", []string{"**/old"}},
		{"teams/*/old/**", "/p", "/p/teams/a", []string{"old/**"}},
		{"teams/**/old", "/p", "/p/teams/a", []string{"**/old"}},
		{"teams/b/old", "/p", "/p/teams/a", nil},
		{"teams/*", "/p", "/p/teams/a", []string{"**"}},
		{"{a/{x,y},b/z}/*.tf", "/p", "/p/a", []string{"{x,y}/*.tf"}},
		{"a/[", "/p/sub", "/p", []string{"a/["}},
	} {
		if got := rebaseGlob(c.glob, c.dir, c.root); !slices.Equal(got, c.want) {
			t.Errorf("%q from %s to %s: got %q, want %q", c.glob, c.dir, c.root, got, c.want)
		}
	}
}
