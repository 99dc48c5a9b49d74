package syntax

import (
	"bytes"
	"sync"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tagfix/tagfix/internal/ordered"
)

// Attr is a name and its value.
type Attr struct {
	File   *File
	Parent *Block // nil at the top level, as in a .tfvars file
	Name   string
	Span        // from the name to the end of the value
	Value  Span // with any outer parentheses, without any comment or line end after it

	json     *jsonValue // nil in native syntax
	exprOnce sync.Once
	expr     hclsyntax.Expression
}

// Text returns the source of the value. The caller must not change it.
func (a *Attr) Text() []byte { return a.File.Src[a.Value.Start:a.Value.End:a.Value.End] }

// Expr returns the value, which is parsed on first use. It is never nil.
// The byte offsets in its ranges are offsets in the file; for lines and
// columns, use File.Position.
func (a *Attr) Expr() hclsyntax.Expression {
	a.exprOnce.Do(func() {
		if a.json != nil {
			a.expr = a.json.expression(a.File.Path)
		} else {
			a.expr = expressionAt(a.File.Src, a.Value, a.File.Path)
		}
	})
	return a.expr
}

// Literal returns the value if it is a string made only of constant text.
func (a *Attr) Literal() (string, bool) {
	text := a.Text()
	if a.json == nil {
		if value, ok := plainString(text); ok {
			return value, true
		}
	}
	if text[0] != '"' && text[0] != '<' && text[0] != '(' {
		return "", false
	}
	return constantString(a.Expr())
}

func position(offset int) hcl.Pos { return hcl.Pos{Line: 1, Column: 1, Byte: offset} }

// stringAt is Literal for any valid expression.
func stringAt(src []byte, span Span) (string, bool) {
	if value, ok := plainString(src[span.Start:span.End]); ok {
		return value, true
	}
	return constantString(expressionAt(src, span, ""))
}

// plainString decodes a quoted string that has no escapes or sequences.
func plainString(text []byte) (string, bool) {
	if !isPlainString(text) {
		return "", false
	}
	return cty.NormalizeString(string(text[1 : len(text)-1])), true
}

func isPlainString(text []byte) bool {
	quoted := len(text) >= 2 && text[0] == '"' && text[len(text)-1] == '"'
	return quoted && !bytes.ContainsAny(text[1:len(text)-1], `"\{`)
}

func constantString(expr hclsyntax.Expression) (string, bool) {
	if !isConstant(expr) {
		return "", false
	}
	value, diags := expr.Value(nil)
	if diags.HasErrors() {
		return "", false
	}
	return value.AsString(), true
}

// isConstant admits only what is cheap to evaluate: nested "for" expressions
// can take any time, even with no references, and numbers are slow to print.
func isConstant(expr hclsyntax.Expression) bool {
	switch expr := expr.(type) {
	case *hclsyntax.LiteralValueExpr:
		return expr.Val.Type() == cty.String
	case *hclsyntax.ParenthesesExpr:
		return isConstant(expr.Expression)
	case *hclsyntax.TemplateWrapExpr:
		return isConstant(expr.Wrapped)
	case *hclsyntax.TemplateExpr:
		return ordered.All(expr.Parts, isConstant)
	}
	return false
}
