//go:build acceptance && unix

package acceptance

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/tagfix/tagfix/internal/terraform/eval"
	"github.com/tagfix/tagfix/internal/terraform/load"
)

// Each unit's inputs are those that Terragrunt itself works out.
func TestTerragruntInputs(t *testing.T) {
	t.Parallel()
	need(t, "terragrunt", "tofu", "git")
	const setting = "TAGFIX_TEST_WHO=me"
	archive, err := txtar.ParseFile("testdata/terragrunt.txtar")
	root, linkErr := filepath.EvalSymlinks(t.TempDir())
	if err := cmp.Or(err, linkErr, txtar.Write(archive, root), exec.Command("git", "init", "--quiet", root).Run()); err != nil {
		t.Fatal(err)
	}
	p, err := load.Find(load.Request{Dir: root, Environ: []string{setting}, Together: true})
	if err != nil {
		t.Fatal(err)
	}
	group := p.Groups[0]
	group.Load()
	if len(group.Modules) != 5 || len(group.Errors) > 0 {
		t.Fatalf("got %d modules and the errors %v, want the five units", len(group.Modules), group.Errors)
	}
	tree := eval.NewTree(group.Modules, root, nil)
	for _, m := range group.Modules {
		render := exec.Command("terragrunt", "render", "--json")
		var stderr strings.Builder
		render.Dir = m.Dir
		render.Env = append(os.Environ(), setting, "TG_TF_PATH=tofu")
		render.Stderr = &stderr
		out, err := render.Output()
		var rendered struct{ Inputs map[string]any }
		if err := cmp.Or(err, json.Unmarshal(out, &rendered)); err != nil {
			t.Fatalf("%s: %v\n%s", m.Name, err, &stderr)
		}
		got := printed(tree.Top(m).Inputs())
		want := fmt.Sprint(rendered.Inputs)
		if got != want {
			t.Errorf("%s:\ntagfix     %s\nTerragrunt %s", m.Name, got, want)
		}
	}
}

// printed shows a value as package fmt shows decoded JSON.
func printed(v *eval.Value) string {
	var parts []string
	for _, e := range v.Entries {
		parts = append(parts, e.Key+":"+printed(e.Value))
	}
	for _, item := range v.Items {
		parts = append(parts, printed(item))
	}
	text, known := v.String()
	switch {
	case known:
		return text
	case v.Open || v.Kind == eval.Unknown:
		return "(unknown)"
	case v.Kind == eval.Map:
		return "map[" + strings.Join(parts, " ") + "]"
	}
	return "[" + strings.Join(parts, " ") + "]"
}
