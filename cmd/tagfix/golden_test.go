package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/terraform/load"
	"github.com/tagfix/tagfix/internal/tests/comparetest"
	"github.com/tagfix/tagfix/internal/tests/golden"
)

var update = flag.Bool("update", false, "rewrite the expectations in testdata/golden")

var closingFact = regexp.MustCompile(`(?m)^tagfix: (adds|changes|removes|renames|may change|shared tags|--[a-z-]+( .*)? (finds|edits)|\d+ (of|unread|resources? not)) .*\n`)

func TestGolden(t *testing.T) {
	dir, err := filepath.Abs("../../testdata/golden")
	if err != nil {
		t.Fatal(err)
	}
	cases, err := golden.Load(dir)
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range cases {
		t.Run(c.Name, func(t *testing.T) { runGolden(t, c) })
	}
}

func runGolden(t *testing.T, c *golden.Case) {
	enterTree(t, c)
	tagfix := func(mode ...string) (stdout, stderr string, code int) {
		var out, errs strings.Builder
		code = run(slices.Concat(mode, c.Args), nil, &out, &errs)
		return out.String(), errs.String(), code
	}

	patch, _, code := tagfix()
	findings, remarks, checkCode := tagfix("--format=json", "-v")
	if findings != "" {
		// The closing lines, and where lines break, are left to the script tests.
		remarks = strings.ReplaceAll(remarks, "\n        ", " ")
		remarks = closingFact.ReplaceAllString(remarks[:strings.LastIndex(remarks, "tagfix: ")], "")
	}
	report := fmt.Sprintf("exit %d\n%s%s", code, listFindings(t, findings), remarks)
	if *update {
		if err := c.Update(report, golden.Visible(patch)); err != nil {
			t.Fatal(err)
		}
	}
	sameText(t, "the report", c.Report, report)
	sameText(t, "the diff", c.Diff, golden.Visible(patch))
	if checkCode != code {
		t.Errorf("exit code %d with the findings, but %d with the diff", checkCode, code)
	}
	sameTree(t, "without -w", c, c.Files)

	want, err := golden.Patch(c.Files, patch)
	if err != nil {
		t.Fatalf("the diff does not apply: %v", err)
	}
	before := snapshot(t, c)
	left, _, writeCode := tagfix("-w", "--format=json")
	for _, harm := range comparetest.Harm(before, snapshot(t, c)) {
		t.Errorf("the check let this through: %s", harm)
	}
	sameTree(t, "after -w", c, want)
	for name, content := range want {
		if content != c.Files[name] {
			if err := golden.CheckRewrite(c.Files[name], content); err != nil {
				t.Errorf("%s: %v", name, err)
			}
		}
	}

	patch, remarks, code = tagfix()
	if patch != "" || code != writeCode {
		t.Errorf("-w exits with %d, and a second run with %d, after printing\n%s%s", writeCode, code, patch, remarks)
	}
	findings, _, _ = tagfix("--format=json")
	if strings.Contains(findings, `"fixable": true`) {
		t.Errorf("fixable findings remain after -w:\n%s", listFindings(t, findings))
	}
	if said, found := unfixedErrors(t, left), unfixedErrors(t, findings); !slices.Equal(said, found) {
		t.Errorf("-w says that these errors remain:\n%q\nand the next run finds:\n%q", said, found)
	}
}

// snapshot evaluates the whole working directory, with the variable files that the case names.
func snapshot(t *testing.T, c *golden.Case) comparetest.Snapshot {
	t.Helper()
	dir, err := filepath.EvalSymlinks(os.Getenv("PWD"))
	if err != nil {
		t.Fatal(err)
	}
	request := load.Request{Dir: dir, Paths: []string{"./..."}}
	for i, arg := range c.Args {
		if arg == "--var-file" {
			request.VarFiles = append(request.VarFiles, c.Args[i+1])
		}
	}
	return comparetest.Take(t, request)
}

// unfixedErrors lists each rule with each resource of which it says something that tagfix does not fix.
func unfixedErrors(t *testing.T, output string) (list []string) {
	t.Helper()
	for _, f := range decodeFindings(t, output) {
		if f.Severity != "error" || f.Fixable {
			continue
		}
		for _, address := range f.Affects {
			list = append(list, f.Rule+" "+address)
		}
	}
	return ordered.Set(list)
}

// enterTree writes the case's input as a project of its own, and makes that the working directory.
func enterTree(t *testing.T, c *golden.Case) {
	t.Helper()
	t.Chdir(t.TempDir())
	if err := os.Mkdir(".git", 0o777); err != nil {
		t.Fatal(err)
	}
	for _, name := range slices.Concat(slices.Collect(maps.Keys(c.Files)), slices.Collect(maps.Keys(c.Links))) {
		if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
			t.Fatal(err)
		}
	}
	for name, content := range c.Files {
		if err := os.WriteFile(name, []byte(content), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	for name, target := range c.Links {
		if err := os.Symlink(filepath.FromSlash(target), name); err != nil {
			t.Skipf("this system makes no links: %v", err)
		}
	}
}

func sameText(t *testing.T, what, want, got string) {
	t.Helper()
	if got != want {
		t.Errorf("%s differs:\n%s", what, diff.Diff("want", []byte(want), "got", []byte(got)))
	}
}

// sameTree checks that the working directory holds these files, the case's links and nothing else.
func sameTree(t *testing.T, when string, c *golden.Case, want map[string]string) {
	t.Helper()
	files := map[string]string{}
	links := map[string]string{}
	tree := os.DirFS(".")
	err := fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || entry.IsDir():
		case entry.Type() == fs.ModeSymlink:
			links[name], err = fs.ReadLink(tree, name)
			links[name] = filepath.ToSlash(links[name])
		default:
			var content []byte
			content, err = fs.ReadFile(tree, name)
			files[name] = string(content)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	if !maps.Equal(links, c.Links) {
		t.Errorf("%s, the links are %q", when, links)
	}
	if names := ordered.Keys(files); !slices.Equal(names, ordered.Keys(want)) {
		t.Errorf("%s, the files are %q", when, names)
	}
	for name := range want {
		sameText(t, when+", "+name, want[name], files[name])
	}
}

// A finding is what the tests read of one in the JSON report.
type finding struct {
	Rule, Severity, File, Address, Message string
	Line, Column                           int
	Fixable                                bool
	Affects                                []string
}

func decodeFindings(t *testing.T, output string) []finding {
	t.Helper()
	if output == "" {
		return nil
	}
	var doc struct{ Findings []finding }
	if err := json.Unmarshal([]byte(output), &doc); err != nil {
		t.Fatalf("%v in\n%s", err, output)
	}
	return doc.Findings
}

func listFindings(t *testing.T, output string) string {
	t.Helper()
	var list strings.Builder
	for _, f := range decodeFindings(t, output) {
		if f.Fixable {
			f.Severity += ", fixable"
		}
		fmt.Fprintf(&list, "%s:%d:%d: %s (%s) %s\n  %s\n", f.File, f.Line, f.Column, f.Rule, f.Severity, f.Address, f.Message)
		if len(f.Affects) > 0 {
			fmt.Fprintf(&list, "  affects %s\n", strings.Join(f.Affects, ", "))
		}
	}
	return list.String()
}
