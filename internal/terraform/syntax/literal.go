package syntax

import (
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// Bare strips the parentheses and "${...}" wrappers around e.
func Bare(e hclsyntax.Expression) hclsyntax.Expression {
	for {
		switch wrapper := e.(type) {
		case *hclsyntax.ParenthesesExpr:
			e = wrapper.Expression
		case *hclsyntax.TemplateWrapExpr:
			e = wrapper.Wrapped
		default:
			return e
		}
	}
}

// String returns the value of a constant string, or of an object key that is a plain name.
func String(e hclsyntax.Expression) (string, bool) {
	switch e := Bare(e).(type) {
	case *hclsyntax.ObjectConsKeyExpr:
		if name := hcl.ExprAsKeyword(e.Wrapped); name != "" && !e.ForceNonLiteral {
			return name, true
		}
		return String(e.Wrapped)
	case *hclsyntax.LiteralValueExpr:
		if e.Val.Type() == cty.String && e.Val.IsKnown() && !e.Val.IsNull() {
			return e.Val.AsString(), true
		}
	case *hclsyntax.TemplateExpr:
		text := ""
		for _, part := range e.Parts {
			s, ok := String(part)
			if !ok {
				return "", false
			}
			text += s
		}
		return text, true
	}
	return "", false
}

// IsNull reports whether e is the literal null.
func IsNull(e hclsyntax.Expression) bool {
	literal, ok := Bare(e).(*hclsyntax.LiteralValueExpr)
	return ok && literal.Val.IsNull()
}

// IsEmpty reports whether e is null, {} or [].
func IsEmpty(e hclsyntax.Expression) bool {
	switch e := Bare(e).(type) {
	case *hclsyntax.ObjectConsExpr:
		return len(e.Items) == 0
	case *hclsyntax.TupleConsExpr:
		return len(e.Exprs) == 0
	case *hclsyntax.FunctionCallExpr:
		return e.Name == "tomap" && len(e.Args) == 1 && IsEmpty(e.Args[0])
	}
	return IsNull(e)
}

// IsTrue reports whether a is present and set to the literal true.
func IsTrue(a *Attr) bool {
	return a != nil && (string(a.Text()) == "true" || string(a.Text()) == `"true"`)
}

// Literal returns the value of a, if it is present and a constant string.
func Literal(a *Attr) string {
	if a == nil {
		return ""
	}
	s, _ := a.Literal()
	return s
}

// MergedParts returns the arguments of a call of merge, or else the expression alone.
func MergedParts(e hclsyntax.Expression) []hclsyntax.Expression {
	if call, ok := Bare(e).(*hclsyntax.FunctionCallExpr); ok && call.Name == "merge" && len(call.Args) > 0 && !call.ExpandFinal {
		return call.Args
	}
	return []hclsyntax.Expression{e}
}

// Visit calls visit for e and for each expression within it, outer ones first.
func Visit(e hclsyntax.Expression, visit func(hclsyntax.Expression)) {
	visit(e)
	inner := func(parts ...hclsyntax.Expression) {
		for _, part := range parts {
			if part != nil {
				Visit(part, visit)
			}
		}
	}

	// This is the order of hclsyntax.VisitAll, which allocates at every node and so takes several times as long.
	switch e := e.(type) {
	case *hclsyntax.ParenthesesExpr:
		inner(e.Expression)
	case *hclsyntax.RelativeTraversalExpr:
		inner(e.Source)
	case *hclsyntax.FunctionCallExpr:
		inner(e.Args...)
	case *hclsyntax.ConditionalExpr:
		inner(e.Condition, e.TrueResult, e.FalseResult)
	case *hclsyntax.IndexExpr:
		inner(e.Collection, e.Key)
	case *hclsyntax.TupleConsExpr:
		inner(e.Exprs...)
	case *hclsyntax.ObjectConsExpr:
		for _, item := range e.Items {
			inner(item.KeyExpr, item.ValueExpr)
		}
	case *hclsyntax.ObjectConsKeyExpr:
		if isName := hcl.ExprAsKeyword(e.Wrapped) != ""; !isName {
			inner(e.Wrapped)
		}
	case *hclsyntax.ForExpr:
		inner(e.CollExpr, e.KeyExpr, e.ValExpr, e.CondExpr)
	case *hclsyntax.SplatExpr:
		inner(e.Source, e.Each)
	case *hclsyntax.BinaryOpExpr:
		inner(e.LHS, e.RHS)
	case *hclsyntax.UnaryOpExpr:
		inner(e.Val)
	case *hclsyntax.TemplateExpr:
		inner(e.Parts...)
	case *hclsyntax.TemplateJoinExpr:
		inner(e.Tuple)
	case *hclsyntax.TemplateWrapExpr:
		inner(e.Wrapped)
	}
}

// SpanOf returns where an expression stands in its file.
func SpanOf(e hclsyntax.Expression) Span { return Span{e.Range().Start.Byte, e.Range().End.Byte} }

// Item returns the value of an object's key, in any letter case, or nil.
func Item(object *hclsyntax.ObjectConsExpr, name string) hclsyntax.Expression {
	for _, item := range object.Items {
		if key, _ := String(item.KeyExpr); strings.EqualFold(key, name) {
			return item.ValueExpr
		}
	}
	return nil
}

// Words returns the tokens of an expression, less its line ends and comments.
func Words(f *File, e hclsyntax.Expression) (words []string) {
	tokens, _ := hclsyntax.LexExpression(e.Range().SliceBytes(f.Src), "", hcl.InitialPos)
	for _, token := range tokens {
		if token.Type != hclsyntax.TokenNewline && token.Type != hclsyntax.TokenComment {
			words = append(words, string(token.Bytes))
		}
	}
	return words
}
