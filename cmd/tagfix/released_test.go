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
	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/rules"
	"github.com/tagfix/tagfix/internal/tags/diag"
)

// testdata/released has a directory for each release, with what that offered and wrote. Programs and stored files rely on all of it,
// so none of it may change. The second is 2a22135, less analyze.VerifyPlan, which the changelog retires.

// eachRelease runs a test for the directory of each.
func eachRelease(t *testing.T, test func(t *testing.T, release string)) {
	t.Helper()
	for _, release := range []string{"first", "second"} {
		t.Run(release, func(t *testing.T) { test(t, release) })
	}
}

func released(t *testing.T, release, name string) string {
	t.Helper()
	return readPage(t, filepath.Join("testdata", "released", release, name))
}

func wantLines(t *testing.T, release, file string, today []string) {
	t.Helper()
	for line := range strings.Lines(released(t, release, file)) {
		line = strings.TrimRight(line, "\r\n")
		if !slices.Contains(today, line) {
			t.Errorf("%s: this is gone: %s", file, line)
		}
	}
}

func TestReleasedFlagsAndHooks(t *testing.T) { eachRelease(t, testFlagsAndHooks) }

func testFlagsAndHooks(t *testing.T, release string) {
	var terms []string
	for _, f := range usage.Flags(&usage.Values{}) {
		terms = append(terms, f.Term(strings.Clone, strings.Clone))
	}
	wantLines(t, release, "flags.txt", terms)
	wantLines(t, release, "hooks.txt", strings.Split(readPage(t, "../../.pre-commit-hooks.yaml"), "\n"))
}

func TestReleasedRules(t *testing.T) {
	wantLines(t, "second", "rules.txt", ordered.Map(rules.Rules(), func(r *diag.Rule) string { return r.Name + " " + string(r.Severity) }))
}

func TestReleasedAPI(t *testing.T) { eachRelease(t, testAPI) }

func testAPI(t *testing.T, release string) {
	wantLines(t, release, "api.txt", slices.Concat(exported(t, "../../analyze"), exported(t, "../../rewrite")))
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
func inReleasedProject(t *testing.T, release string, extra map[string]string, args ...string) (stdout string, code int) {
	t.Helper()
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS(filepath.Join("testdata", "released", release, "project"))); err != nil {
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

func TestReleasedDefaultsAndComments(t *testing.T) { eachRelease(t, testDefaultsAndComments) }

func testDefaultsAndComments(t *testing.T, release string) {
	diff, code := inReleasedProject(t, release, nil)
	sameText(t, "the diff", released(t, release, "default.diff"), diff)
	if code != exitFindings {
		t.Errorf("exit code %d", code)
	}
}

func TestReleasedJSON(t *testing.T) { eachRelease(t, testJSON) }

func testJSON(t *testing.T, release string) {
	broken := map[string]string{"bad/main.tf": "resource {\n"}
	tests := map[string]struct {
		args string
		code int
	}{
		"report.json":  {"--require Stage=prod,test . bucket", exitFindings},
		"explain.json": {"--explain aws_sns_topic.alerts .", exitClean},
		"errors.json":  {"bad", exitTrouble},
		"impact.json":  {"--impact --source local.tags --tag Team=web --replace-value env=prd=prod --remove-key Legacy live", exitFindings},
	}
	if release == "first" {
		delete(tests, "impact.json")
	}
	for file, test := range tests {
		output, code := inReleasedProject(t, release, broken, strings.Fields("--format json "+test.args)...)
		today := jsonValues(t, output)
		for _, value := range jsonValues(t, released(t, release, file)) {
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

func TestReleasedBaseline(t *testing.T) { eachRelease(t, testBaseline) }

func testBaseline(t *testing.T, release string) {
	files := map[string]string{"baseline.json": released(t, release, "report.json")}
	args := strings.Fields("--check --strict --baseline baseline.json --require Stage=prod,test . bucket")
	if found, code := inReleasedProject(t, release, files, args...); code != exitClean {
		t.Errorf("the baseline does not cover:\n%s", found)
	}
	files["new.tf"] = `resource "aws_sqs_queue" "new" {}`
	if found, code := inReleasedProject(t, release, files, args...); code != exitFindings || strings.Contains(found, "aws_sqs_queue.jobs") {
		t.Errorf("with a new resource, exit code %d:\n%s", code, found)
	}
}

// The release wrote this baseline with --write-baseline and the same flags.
func TestReleasedWrittenBaseline(t *testing.T) {
	files := map[string]string{"baseline.json": released(t, "second", "baseline.json")}
	args := strings.Fields("--strict --baseline baseline.json " +
		"--source auto --tag Team=web --require Stage=prod,test --rename-key env=Stage --remove-key Legacy")
	if found, code := inReleasedProject(t, "second", files, args...); code != exitClean || found != "" {
		t.Errorf("exit code %d, and the baseline does not cover:\n%s", code, found)
	}
}

func TestReleasedConfig(t *testing.T) { eachRelease(t, testConfig) }

func testConfig(t *testing.T, release string) {
	files := map[string]string{
		".tagfix.hcl":      strings.Replace(released(t, release, "every-key.hcl"), "../schema.json", "schema.json", 1),
		"schema.json":      readPage(t, "../../internal/catalog/testdata/schema.json"),
		"baseline.json":    `{"version": 1, "findings": []}`,
		"policy/tags.json": `{"if": {"field": "tags['Team']", "exists": false}, "then": {"effect": "deny"}}`,
		"prod.tfvars":      "",
	}
	diff, code := inReleasedProject(t, release, files)
	for _, effect := range []string{`"Cost Centre" = "0420"`, "default_tags"} {
		if code != exitFindings || !strings.Contains(diff, effect) {
			t.Errorf("exit code %d, and the diff lacks %s:\n%s", code, effect, diff)
		}
	}
}
