package analyze

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/bmatcuk/doublestar/v4"
)

// eachNode visits the syntax of the files that a glob names, other than tests.
func eachNode(t *testing.T, glob string, visit func(file string, n ast.Node)) {
	t.Helper()
	files, _ := doublestar.FilepathGlob(glob)
	if len(files) == 0 {
		t.Fatalf("there is no %s", glob)
	}
	for _, name := range slices.DeleteFunc(files, func(name string) bool { return strings.HasSuffix(name, "_test.go") }) {
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.SkipObjectResolution)
		if err != nil {
			t.Fatal(err)
		}
		for n := range ast.Preorder(file) {
			visit(name, n)
		}
	}
}

func unquoted(e ast.Expr) string { return strings.Trim(types.ExprString(e), `"`) }

func expectEachRuleOnce(t *testing.T, got []string) {
	t.Helper()
	want := slices.Sorted(slices.Values(names(Rules())))
	slices.Sort(got)
	if !slices.Equal(got, want) || len(slices.Compact(want)) != len(got) {
		t.Errorf("got %v, want each of %v once", got, Rules())
	}
}

func TestEachRuleHasOneConstant(t *testing.T) {
	var constants []string
	eachNode(t, "finding.go", func(_ string, n ast.Node) {
		if spec, ok := n.(*ast.ValueSpec); ok && spec.Type != nil && unquoted(spec.Type) == "Rule" && spec.Names[0].IsExported() {
			constants = append(constants, unquoted(spec.Values[0]))
		}
	})
	expectEachRuleOnce(t, constants)
}

func TestEachRuleIsDefinedOnce(t *testing.T) {
	var defined []string
	eachNode(t, "../internal/**/*.go", func(_ string, n ast.Node) {
		if call, ok := n.(*ast.CallExpr); ok && slices.Contains([]string{"NewRule", "diag.NewRule"}, unquoted(call.Fun)) {
			defined = append(defined, unquoted(call.Args[0]))
		}
	})
	expectEachRuleOnce(t, defined)
}

func TestEachRuleIsDocumented(t *testing.T) {
	manual, err := os.ReadFile("../docs/usage.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, rule := range Rules() {
		if !regexp.MustCompile("(?m)^\\| `" + string(rule) + "` \\| " + string(rule.Severity())).Match(manual) {
			t.Errorf("docs/usage.md has no row for %s with the severity %s", rule, rule.Severity())
		}
	}
}
