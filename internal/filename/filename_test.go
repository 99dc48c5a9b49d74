package filename

import (
	"path/filepath"
	"testing"
)

func TestNamesThatOnlyStartAlikeAreApart(t *testing.T) {
	base := t.TempDir()
	dir := From(base, "app")
	for name, want := range map[string]struct {
		relative string
		within   bool
	}{
		"app":         {".", true},
		"app/a/b.tf":  {"a/b.tf", true},
		"app-2/b.tf":  {"../app-2/b.tf", false},
		"app/../b.tf": {"../b.tf", false},
	} {
		name = From(base, name)
		if Relative(dir, name) != want.relative || Within(dir, name) != want.within {
			t.Errorf("%s: got %q and %t, want %v", name, Relative(dir, name), Within(dir, name), want)
		}
	}
}

func TestNearest(t *testing.T) {
	base := t.TempDir()
	start := From(base, "x/a/x/b")
	named := func(name string) func(string) bool {
		return func(dir string) bool { return filepath.Base(dir) == name }
	}
	if got := Nearest(start, named("x")); got != From(base, "x/a/x") {
		t.Errorf("got %q", got)
	}
	if got := Nearest(start, named("no such directory")); got != "" {
		t.Errorf("got %q", got)
	}
}
