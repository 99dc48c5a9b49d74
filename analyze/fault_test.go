package analyze

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tagfix/tagfix/internal/tags/reach"
)

func TestPanicEndsOnlyItsGroup(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"bad", "good"} {
		if err := os.Mkdir(filepath.Join(dir, name), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(filepath.Join(dir, name, "main.tf"), []byte(`provider "aws" {}`), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	results, failed, err := onEachGroup(Options{Dir: dir}, func(r *reach.Reach) string {
		if r.Table.Modules[0].Name == "bad" {
			panic("on purpose")
		}
		return "done"
	})
	if err != nil || !slices.Equal(results, []string{"", "done"}) {
		t.Errorf("got %q and %v, want a result of the good group alone", results, err)
	}
	if len(failed) != 1 || failed[0].File != "bad" || !strings.Contains(failed[0].Message, "on purpose") {
		t.Errorf("got the errors %+v, want one that names the module and the cause", failed)
	}
}
