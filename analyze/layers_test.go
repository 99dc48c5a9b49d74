package analyze

import (
	"go/ast"
	"path"
	"slices"
	"strings"
	"testing"
)

func TestImportsRunOneWay(t *testing.T) {
	layers := strings.Fields("diag settings model reach edit guard propagate verify checks analyze")
	for n, layer := range layers[:len(layers)-1] {
		eachNode(t, "../internal/"+layer+"/*.go", func(file string, node ast.Node) {
			if spec, ok := node.(*ast.ImportSpec); ok {
				imported := unquoted(spec.Path)
				if strings.HasPrefix(imported, "github.com/tagfix/tagfix/") && slices.Index(layers, path.Base(imported)) > n {
					t.Errorf("%s imports %s, which is a later layer", file, imported)
				}
			}
		})
	}
}
