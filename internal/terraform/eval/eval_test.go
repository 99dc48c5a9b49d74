package eval_test

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/tagfix/tagfix/internal/terraform/eval"
	"github.com/tagfix/tagfix/internal/terraform/load"
	"github.com/tagfix/tagfix/internal/terraform/module"
)

type files = map[string]string

// prelude makes a root module with values that cannot be known, or shown.
const prelude = `
provider "aws" {}
variable "secret" {
  default   = "s"
  sensitive = true
}
locals {
  u     = data.x.y.value
  maybe = data.x.y.flag
}
`

// loadFiles returns the instance of the module at the top of the files.
func loadFiles(t testing.TB, tree files, environ ...string) *eval.Instance {
	t.Helper()
	base, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	request := load.Request{Dir: filepath.Join(base, "project")}
	for name, content := range tree {
		path := filepath.Join(request.Dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
		if name == "named.tfvars" {
			request.VarFiles = []string{name}
		}
	}
	p, err := load.Find(request)
	if err != nil || len(p.Errors) > 0 {
		t.Fatal(err, p.Errors)
	}
	for _, group := range p.Groups {
		group.Load()
		if len(group.Errors) > 0 {
			t.Fatal(group.Errors)
		}
		if i := slices.IndexFunc(group.Modules, func(m *module.Module) bool { return m.Dir == request.Dir }); i >= 0 {
			return eval.NewTree(group.Modules, p.Root, environ).Instances(group.Modules[i])[0]
		}
	}
	t.Fatal("no module at the top")
	return nil
}

func evaluate(t *testing.T, expression string) *eval.Value {
	t.Helper()
	return loadFiles(t, files{"main.tf": prelude + "locals {\n  it = " + expression + "\n}\n"}).Lookup("local.it")
}

// show writes ? for an unknown value, (a|b) for choices, key?= for a key that may be
// absent, ... for more that may follow, |null where it may be null, and ! if sensitive.
func show(v *eval.Value) string {
	var parts []string
	for _, e := range v.Entries {
		parts = append(parts, e.Key+map[bool]string{true: "?=", false: "="}[e.Maybe]+show(e.Value))
	}
	for _, item := range slices.Concat(v.Items, v.Choices) {
		parts = append(parts, show(item))
	}
	if v.Open {
		parts = append(parts, "...")
	}
	text := "?"
	switch {
	case v.Kind == eval.Null:
		text = "null"
	case v.IsString():
		text = strconv.Quote(v.ScalarText())
	case v.Kind == eval.Scalar:
		text = v.ScalarText()
	case v.Kind == eval.Map:
		text = "{" + strings.Join(parts, " ") + "}"
	case v.Kind == eval.List:
		text = "[" + strings.Join(parts, " ") + "]"
	case len(v.Choices) > 0:
		text = "(" + strings.Join(parts, "|") + ")"
	}
	if v.MaybeNull {
		text += "|null"
	}
	if v.Sensitive {
		text += "!"
	}
	return text
}

func expect(t *testing.T, what string, v *eval.Value, want string) {
	t.Helper()
	if got := show(v); got != want {
		t.Errorf("%s\n got %.300s\nwant %s", what, got, want)
	}
}
