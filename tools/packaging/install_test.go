package packaging

import (
	"os/exec"
	"strings"
	"testing"
)

// pre-commit builds the hooks with "go install ./...", which installs every main package.
func TestOnlyTagfixIsInstalled(t *testing.T) {
	list := exec.Command("go", "list", "-f", `{{if eq .Name "main"}}{{.ImportPath}}{{end}}`, "./...")
	list.Dir = "../.."
	out, err := list.Output()
	if got := strings.TrimSpace(string(out)); err != nil || got != "github.com/tagfix/tagfix/cmd/tagfix" {
		t.Errorf("got %q, %v; run other programs through tools/main.go", got, err)
	}
}
