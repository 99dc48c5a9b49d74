package syntax

import (
	"slices"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

func TestVisitTakesTheLibrarysOrder(t *testing.T) {
	e, err := ParseExpr(`[(a), f(b...).c, !d ? e[g] : h[*].i, { j = 1, (k) = "${l}", "m${n}" = o + 1 },
		{ for p, q in r : p => q if s }, [for t in u : t], "%{for v in w}${v}%{endfor}"]`)
	if err != nil {
		t.Fatal(err)
	}
	var got, want []hclsyntax.Expression
	Visit(e, func(inner hclsyntax.Expression) { got = append(got, inner) })
	_ = hclsyntax.VisitAll(e, func(node hclsyntax.Node) hcl.Diagnostics {
		if inner, isExpression := node.(hclsyntax.Expression); isExpression {
			want = append(want, inner)
		}
		return nil
	})
	if !slices.Equal(got, want) {
		t.Errorf("got %d expressions, want %d in the same order", len(got), len(want))
	}
}
