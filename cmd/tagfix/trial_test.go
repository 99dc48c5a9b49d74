package main

import (
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tagfix/tagfix/internal/tests/golden"
)

// A trial is a tree, and what an undisturbed -w makes of it.
type trial struct {
	*golden.Case
	want    map[string]string
	code    int
	changed []string // in the order of writing
	joined  map[string]bool
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func loadCases(t *testing.T, dir string) []*golden.Case {
	t.Helper()
	cases, err := golden.Load(dir)
	check(t, err)
	return cases
}

// monorepo is the case of that name, several times side by side.
func monorepo(t *testing.T, copies int) *trial {
	t.Helper()
	cases := loadCases(t, "testdata/faults")
	one := cases[slices.IndexFunc(cases, func(c *golden.Case) bool { return c.Name == "monorepo" })]
	all := &golden.Case{Args: one.Args, Files: map[string]string{}, Links: map[string]string{}}
	for i := range copies {
		dir := string(rune('a'+i)) + "/"
		for name, content := range one.Files {
			all.Files[dir+name] = content
		}
		for name, target := range one.Links {
			all.Links[dir+name] = target
		}
	}
	return newTrial(t, all)
}

func newTrial(t *testing.T, c *golden.Case) *trial {
	t.Helper()
	enterTree(t, c)
	tr := &trial{Case: c, joined: map[string]bool{}}
	_, outcomes := tr.plan(t)
	for _, o := range outcomes {
		for _, change := range o.changes {
			tr.changed = append(tr.changed, change.File.Path)
			tr.joined[change.File.Path] = change.Joined
		}
	}
	tr.code, _ = tr.write()
	tr.want = filesHere(t)
	return tr
}

// plan runs the command up to the moment at which -w starts to write.
func (tr *trial) plan(t *testing.T) (*command, []*outcome) {
	t.Helper()
	f, err := parseFlags(tr.Args)
	if err != nil {
		return nil, nil // Some cases are about bad usage.
	}
	c := newCommand(f, io.Discard, io.Discard)
	c.dir, err = workingDir()
	check(t, err)
	outcomes, _ := c.fix() // And some about bad input.
	return c, outcomes
}

func (tr *trial) write() (code int, stderr string) {
	var text strings.Builder
	return run(append([]string{"-w"}, tr.Args...), nil, io.Discard, &text), text.String()
}

func filesHere(t *testing.T) map[string]string {
	t.Helper()
	files := map[string]string{}
	check(t, filepath.WalkDir(".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			var content []byte
			content, err = os.ReadFile(name)
			files[filepath.ToSlash(name)] = string(content)
		}
		return err
	}))
	return files
}

// intact checks that each file is wholly old or wholly new, and the code as a whole valid. It counts the new files.
// Only a killed run may leave other files, and only ones that Terraform does not read.
func (tr *trial) intact(t *testing.T, killed bool) (written int) {
	t.Helper()
	files := filesHere(t)
	for name := range tr.Files {
		if _, kept := files[name]; !kept {
			t.Errorf("%s is gone", name)
		}
	}
	for name, content := range files {
		old, existed := tr.Files[name]
		want, wanted := tr.want[name]
		switch {
		case existed && content == old:
		case wanted && content == want:
			written++
		case wanted:
			t.Errorf("%s is neither old nor new:\n%s", name, content)
		case !killed || !strings.HasPrefix(path.Base(name), ".") || path.Ext(name) != ".tmp":
			t.Errorf("%s was left behind", name)
		}
	}
	before := undeclared(tr.Files, tr.Links)
	for _, use := range undeclared(files, tr.Links) {
		if !slices.Contains(before, use) {
			t.Errorf("%s is used before it is declared", use)
		}
	}
	return written
}

// completes checks that one more run ends where an undisturbed one does.
func (tr *trial) completes(t *testing.T) {
	t.Helper()
	if code, stderr := tr.write(); code != tr.code {
		t.Errorf("the next run exits with %d, want %d:\n%s", code, tr.code, stderr)
	}
	sameTree(t, "after the next run", tr.Case, tr.want)
}

// undeclared lists the variables, as "module/name", that are read or passed but not declared.
func undeclared(files, links map[string]string) []string {
	files = maps.Clone(files)
	for name, target := range links {
		files[name] = files[path.Join(path.Dir(name), target)]
	}
	var used []string
	declared := map[string]bool{}
	for name, content := range files {
		file, diags := hclsyntax.ParseConfig([]byte(content), name, hcl.InitialPos)
		if ext := path.Ext(name); diags.HasErrors() || ext != ".tf" && ext != ".tofu" {
			continue
		}
		dir := path.Dir(name)
		body := file.Body.(*hclsyntax.Body)
		_ = hclsyntax.VisitAll(body, func(node hclsyntax.Node) hcl.Diagnostics {
			if e, ok := node.(*hclsyntax.ScopeTraversalExpr); ok && len(e.Traversal) > 1 && e.Traversal.RootName() == "var" {
				if step, ok := e.Traversal[1].(hcl.TraverseAttr); ok {
					used = append(used, path.Join(dir, step.Name))
				}
			}
			return nil
		})
		for _, block := range body.Blocks {
			if block.Type == "variable" && len(block.Labels) == 1 {
				declared[path.Join(dir, block.Labels[0])] = true
			}
			if source := block.Body.Attributes["source"]; block.Type == "module" && source != nil {
				called := strings.Trim(string(source.Expr.Range().SliceBytes([]byte(content))), `"`)
				for input := range block.Body.Attributes {
					if strings.HasPrefix(called, ".") {
						used = append(used, path.Join(dir, called, input))
					}
				}
			}
		}
	}
	return slices.DeleteFunc(used, func(name string) bool { return declared[name] })
}
