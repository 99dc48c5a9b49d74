package syntax

import (
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

func TestVisitSeesTheBodyOfAForExpressionOnce(t *testing.T) {
	e, _ := hclsyntax.ParseExpression([]byte(`[for k in keys(m) : { A = k }]`), "", hcl.InitialPos)
	objects := 0
	Visit(e, func(inner hclsyntax.Expression) {
		if _, isObject := inner.(*hclsyntax.ObjectConsExpr); isObject {
			objects++
		}
	})
	if objects != 1 {
		t.Errorf("the object was visited %d times", objects)
	}
}
