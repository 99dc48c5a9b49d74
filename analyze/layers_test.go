package analyze

import (
	"go/ast"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/bmatcuk/doublestar/v4"
)

// Each group of packages imports only those before it, and the small leaves, which import none.
func TestImportsRunOneWay(t *testing.T) {
	const internal = "github.com/tagfix/tagfix/internal/"
	groups := strings.Fields("catalog terraform formats tags fix rules cli")
	groupOf := func(name string) int {
		first, _, _ := strings.Cut(name, "/")
		return slices.Index(groups, first)
	}
	files, err := doublestar.Glob(os.DirFS("../internal"), "**/*.go")
	if err != nil || len(files) == 0 {
		t.Fatalf("found %d files: %v", len(files), err)
	}
	for _, name := range files {
		if strings.HasPrefix(name, "tests/") {
			continue
		}
		eachNode(t, "../internal/"+name, func(_ string, node ast.Node) {
			spec, isImport := node.(*ast.ImportSpec)
			if !isImport {
				return
			}
			imported, isOurs := strings.CutPrefix(unquoted(spec.Path), internal)
			if isOurs && groupOf(imported) > groupOf(name) {
				t.Errorf("%s imports %s, which is in a later group", name, imported)
			}
		})
	}
}
