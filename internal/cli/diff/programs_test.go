//go:build acceptance && linux

package diff

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/tagfix/tagfix/rewrite"
)

func TestRealProgramsApplyThePatch(t *testing.T) {
	type file struct {
		path     string
		old, new []byte
		regions  []rewrite.Region
		created  bool
	}
	files := []file{
		{path: "empty.tf", new: []byte("a\n")},
		{path: "bom.tf", old: []byte("\ufeffa {}\r\n"), new: []byte("\ufeffa {\r\n}")},
	}
	for _, name := range []string{
		"plain.tf", "a b/c  d.tf", " lead.tf", "trail.tf ", `q"uote.tf`, "it's.tf", `back\slash.tf`, "тег/日本 é.tf",
		"tab\t.tf", "new\nline.tf", "esc\x1b 1.tf", "latin\xe9.tf", "-dash.tf", "a/b/c.tf", "x 2024-01-02",
	} {
		files = append(files,
			file{path: name, old: []byte("a\n"), new: []byte("b\n")},
			file{path: "new/" + name, new: []byte("b\r\n"), created: true})
	}
	random := rand.New(rand.NewPCG(3, 4))
	for i := range 300 {
		old, new, regions := randomEdit(random)
		files = append(files, file{path: fmt.Sprintf("random/%d.tf", i), old: old, new: new, regions: regions})
	}

	for _, command := range [][]string{{"git", "apply"}, {"patch", "-p1", "--batch", "--fuzz=0"}} {
		t.Run(command[0], func(t *testing.T) {
			dir := t.TempDir()
			var patch []byte
			for _, f := range files {
				patch = append(patch, New(f.old, f.new, f.regions).Unified(f.path, f.created)...)
				if f.created {
					continue
				}
				path := filepath.Join(dir, f.path)
				if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
					t.Fatal(err)
				}
				if err := os.WriteFile(path, f.old, 0o644); err != nil {
					t.Fatal(err)
				}
			}
			cmd := exec.Command(command[0], command[1:]...)
			cmd.Dir = dir
			cmd.Stdin = bytes.NewReader(patch)
			cmd.Env = append(os.Environ(), "GIT_CONFIG_GLOBAL=/dev/null", "GIT_CONFIG_NOSYSTEM=1")
			if out, err := cmd.CombinedOutput(); err != nil || bytes.Contains(out, []byte("offset")) {
				t.Fatalf("%v\n%s", err, out)
			}
			for _, f := range files {
				if got, err := os.ReadFile(filepath.Join(dir, f.path)); err != nil || !bytes.Equal(got, f.new) {
					t.Errorf("%q holds %q (%v), want %q", f.path, got, err, f.new)
				}
			}
		})
	}
}
