package packaging

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tagfix/tagfix/internal/cli/usage"
)

func generated(t *testing.T, name string) string {
	t.Helper()
	dir := t.TempDir()
	if err := Run([]string{dir}); err != nil {
		t.Fatal(err)
	}
	content, err := os.ReadFile(filepath.Join(dir, name))
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func TestEveryFlagIsShipped(t *testing.T) {
	for name, prefix := range map[string]string{"tagfix.1": "--", "tagfix.bash": "--", "_tagfix": "--", "tagfix.fish": "-l "} {
		text := strings.ReplaceAll(generated(t, name), `\-`, "-")
		for _, g := range usage.Groups(&usage.Values{}) {
			for _, f := range g.Flags {
				if !strings.Contains(text, prefix+f.Name) {
					t.Errorf("%s lacks --%s", name, f.Name)
				}
			}
		}
	}
}

func TestBashCompletes(t *testing.T) {
	if _, err := exec.LookPath("bash"); err != nil {
		t.Skip("bash is not installed")
	}
	script := generated(t, "tagfix.bash")
	for typed, want := range map[string]string{
		"--ver":            "--verify-plan --verbose --version",
		"--format j":       "json junit",
		"--color =":        "auto always never",
		"--only = ignored": "ignored-tags",
		"main":             "",
	} {
		out, err := exec.Command("bash", "-c", script+"COMP_WORDS=(tagfix "+typed+`)
COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
_tagfix
echo "${COMPREPLY[*]}"`).CombinedOutput()
		if got := strings.TrimSpace(string(out)); err != nil || got != want {
			t.Errorf("%s: got %q, %v; want %q", typed, got, err, want)
		}
	}
}
