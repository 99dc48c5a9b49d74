package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tagfix/tagfix/internal/cli/usage"
)

// testdata/released holds what the first release offered, and what it wrote. Programs and stored files rely on all of it,
// so none of it may change.

func released(t *testing.T, name string) string {
	t.Helper()
	return readPage(t, filepath.Join("testdata", "released", name))
}

func wantLines(t *testing.T, file string, today []string) {
	t.Helper()
	for line := range strings.Lines(released(t, file)) {
		line = strings.TrimRight(line, "\r\n")
		if !slices.Contains(today, line) {
			t.Errorf("%s: this is gone: %s", file, line)
		}
	}
}

func TestReleasedFlagsAndHooks(t *testing.T) {
	var terms []string
	for _, f := range usage.Flags(&usage.Values{}) {
		terms = append(terms, f.Term(strings.Clone, strings.Clone))
	}
	wantLines(t, "flags.txt", terms)
	wantLines(t, "hooks.txt", strings.Split(readPage(t, "../../.pre-commit-hooks.yaml"), "\n"))
}

func TestReleasedAPI(t *testing.T) {
	wantLines(t, "api.txt", slices.Concat(exported(t, "../../analyze"), exported(t, "../../rewrite")))
}

// exported lists a package's functions, types, fields and constants, with their types and values as they are written.
func exported(t *testing.T, dir string) (lines []string) {
	t.Helper()
	names, _ := filepath.Glob(filepath.Join(dir, "*.go"))
	for _, name := range slices.DeleteFunc(names, func(name string) bool { return strings.HasSuffix(name, "_test.go") }) {
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.SkipObjectResolution)
		if err != nil {
			t.Fatal(err)
		}
		ast.FileExports(file)
		for node := range ast.Preorder(file) {
			for _, line := range declared(node) {
				lines = append(lines, file.Name.Name+"."+line)
			}
		}
	}
	return lines
}

func declared(node ast.Node) (lines []string) {
	switch d := node.(type) {
	case *ast.FuncDecl:
		d.Body = nil
		if receiver := typesOf(d.Recv); receiver == "" || ast.IsExported(strings.TrimPrefix(receiver, "*")) {
			return []string{fmt.Sprintf("%s(%s)(%s) (%s)", d.Name, receiver, typesOf(d.Type.Params), typesOf(d.Type.Results))}
		}
	case *ast.ValueSpec:
		return []string{fmt.Sprint(d.Names[0], " ", types.ExprString(d.Type), " = ", types.ExprString(d.Values[0]))}
	case *ast.TypeSpec:
		fields, isStruct := d.Type.(*ast.StructType)
		if !isStruct {
			return []string{d.Name.Name + " " + types.ExprString(d.Type)}
		}
		for _, field := range fields.Fields.List {
			for _, name := range field.Names {
				lines = append(lines, fmt.Sprint(d.Name, ".", name, " ", types.ExprString(field.Type)))
			}
		}
		return append(lines, d.Name.Name+" struct")
	}
	return lines
}

func typesOf(fields *ast.FieldList) string {
	var all []string
	for _, field := range cmp.Or(fields, &ast.FieldList{}).List {
		all = append(all, slices.Repeat([]string{types.ExprString(field.Type)}, max(1, len(field.Names)))...)
	}
	return strings.Join(all, ", ")
}

// inReleasedProject runs a command in a copy of the project that the release's outputs are of.
func inReleasedProject(t *testing.T, extra map[string]string, args ...string) (stdout string, code int) {
	t.Helper()
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS(filepath.Join("testdata", "released", "project"))); err != nil {
		t.Fatal(err)
	}
	for name, content := range extra {
		name = filepath.Join(dir, name)
		if err := cmp.Or(os.MkdirAll(filepath.Dir(name), 0o777), os.WriteFile(name, []byte(content), 0o666)); err != nil {
			t.Fatal(err)
		}
	}
	t.Run("run", func(t *testing.T) {
		t.Chdir(dir)
		var out, remarks strings.Builder
		code = run(args, nil, &out, &remarks)
		stdout = out.String()
		t.Log(&remarks)
	})
	return stdout, code
}

func TestReleasedDefaultsAndComments(t *testing.T) {
	diff, code := inReleasedProject(t, nil)
	sameText(t, "the diff", released(t, "default.diff"), diff)
	if code != exitFindings {
		t.Errorf("exit code %d", code)
	}
}

func TestReleasedJSON(t *testing.T) {
	broken := map[string]string{"bad/main.tf": "resource {\n"}
	for file, test := range map[string]struct {
		args string
		code int
	}{
		"report.json":  {"--require Stage=prod,test . bucket", exitFindings},
		"explain.json": {"--explain aws_sns_topic.alerts .", exitClean},
		"errors.json":  {"bad", exitTrouble},
	} {
		output, code := inReleasedProject(t, broken, strings.Fields("--format json "+test.args)...)
		today := jsonValues(t, output)
		for _, value := range jsonValues(t, released(t, file)) {
			if !slices.Contains(today, value) {
				t.Errorf("%s: this is gone: %s", file, value)
			}
		}
		if code != test.code {
			t.Errorf("%s: exit code %d, want %d", file, code, test.code)
		}
	}
}

// jsonValues returns each value with its path. A message is for people, so only its presence counts.
func jsonValues(t *testing.T, text string) (values []string) {
	t.Helper()
	var walk func(path string, value json.RawMessage)
	walk = func(path string, value json.RawMessage) {
		var object map[string]json.RawMessage
		var list []json.RawMessage
		switch {
		case strings.HasSuffix(path, ".message"):
			values = append(values, path)
		case json.Unmarshal(value, &object) == nil:
			for key, inner := range object {
				walk(path+"."+key, inner)
			}
		case json.Unmarshal(value, &list) == nil:
			for n, inner := range list {
				walk(fmt.Sprint(path, ".", n), inner)
			}
		default:
			values = append(values, path+" = "+string(value))
		}
	}
	walk("", json.RawMessage(text))
	return values
}

func TestReleasedBaseline(t *testing.T) {
	files := map[string]string{"baseline.json": released(t, "report.json")}
	args := strings.Fields("--check --strict --baseline baseline.json --require Stage=prod,test")
	if found, code := inReleasedProject(t, files, args...); code != exitClean {
		t.Errorf("the baseline does not cover:\n%s", found)
	}
	files["new.tf"] = `resource "aws_sqs_queue" "new" {}`
	if found, code := inReleasedProject(t, files, args...); code != exitFindings || strings.Contains(found, "aws_sqs_queue.jobs") {
		t.Errorf("with a new resource, exit code %d:\n%s", code, found)
	}
}

func TestReleasedConfig(t *testing.T) {
	files := map[string]string{
		".tagfix.hcl":      strings.Replace(released(t, "every-key.hcl"), "../schema.json", "schema.json", 1),
		"schema.json":      readPage(t, "../../internal/catalog/testdata/schema.json"),
		"baseline.json":    `{"version": 1, "findings": []}`,
		"policy/tags.json": `{"if": {"field": "tags['Team']", "exists": false}, "then": {"effect": "deny"}}`,
		"prod.tfvars":      "",
	}
	diff, code := inReleasedProject(t, files)
	for _, effect := range []string{`"Cost Centre" = "0420"`, "default_tags"} {
		if code != exitFindings || !strings.Contains(diff, effect) {
			t.Errorf("exit code %d, and the diff lacks %s:\n%s", code, effect, diff)
		}
	}
}
