package syntax

import (
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// stringMeaning is how a JSON string is read.
type stringMeaning byte

const (
	meansText stringMeaning = iota
	meansTemplate
	meansExpression
	// meansUnknown is a template that is not valid. That does not fail the
	// file, since Terraform reads some strings, as in a backend, as plain text.
	meansUnknown
)

// classify sets the meaning of each string in v, and applies the limits to it.
func (v *jsonValue) classify(c *snippetChecker, meaning stringMeaning) *problem {
	if meaning == meansText {
		return nil
	}
	for _, item := range v.items {
		if failure := item.classify(c, meaning); failure != nil {
			return failure
		}
	}
	switch {
	case v.kind != '"':
	case meaning == meansExpression && c.check([]byte(v.text), meansExpression) == nil:
		v.meaning = meansExpression
	case c.pastLimit:
	case !strings.Contains(v.text, "${") && !strings.Contains(v.text, "%{"):
		v.meaning = meansText
	case c.check([]byte(v.text), meansTemplate) == nil:
		v.meaning = meansTemplate
	default:
		v.meaning = meansUnknown
	}
	if c.pastLimit {
		return &problem{v.Start, c.problem.message}
	}
	return nil
}

// expression returns the tree that v would have in native syntax. Offsets inside
// a string are exact up to its first escape, and stay within it after that.
func (v *jsonValue) expression(path string) hclsyntax.Expression {
	whole := hcl.Range{Filename: path, Start: position(v.Start), End: position(v.End)}
	opening := hcl.Range{Filename: path, Start: whole.Start, End: position(v.Start + 1)}
	value := cty.NullVal(cty.DynamicPseudoType)
	switch v.kind {
	case '{':
		object := &hclsyntax.ObjectConsExpr{SrcRange: whole, OpenRange: opening}
		for i := 0; i < len(v.items); i += 2 {
			object.Items = append(object.Items, hclsyntax.ObjectConsItem{
				KeyExpr:   v.items[i].keyExpression(path),
				ValueExpr: v.items[i+1].expression(path),
			})
		}
		return object
	case '[':
		tuple := &hclsyntax.TupleConsExpr{SrcRange: whole, OpenRange: opening}
		for _, item := range v.items {
			tuple.Exprs = append(tuple.Exprs, item.expression(path))
		}
		return tuple
	case '"':
		return v.stringExpression(whole)
	case '0':
		value = cty.MustParseNumberVal(v.text) // valid, and within MaxNumberDigits
	case 't', 'f':
		value = cty.BoolVal(v.kind == 't')
	}
	return &hclsyntax.LiteralValueExpr{Val: value, SrcRange: whole}
}

func (v *jsonValue) keyExpression(path string) hclsyntax.Expression {
	key := &hclsyntax.ObjectConsKeyExpr{Wrapped: v.expression(path)}
	if _, isText := key.Wrapped.(*hclsyntax.TemplateExpr); !isText && v.meaning == meansTemplate {
		// "${name}" is (name), not the key name.
		key.Wrapped = &hclsyntax.ParenthesesExpr{Expression: key.Wrapped, SrcRange: key.Wrapped.Range()}
		key.ForceNonLiteral = true
	}
	return key
}

func (v *jsonValue) stringExpression(whole hcl.Range) hclsyntax.Expression {
	inside := hcl.Range{Filename: whole.Filename, Start: position(v.Start + 1), End: position(v.End - 1)}
	switch v.meaning {
	case meansText:
		text := &hclsyntax.LiteralValueExpr{Val: cty.StringVal(v.text), SrcRange: inside}
		return &hclsyntax.TemplateExpr{Parts: []hclsyntax.Expression{text}, SrcRange: whole}
	case meansExpression:
		if expr, diags := hclsyntax.ParseExpression([]byte(v.text), whole.Filename, inside.Start); !diags.HasErrors() {
			return expr
		}
	case meansTemplate:
		expr, diags := hclsyntax.ParseTemplate([]byte(v.text), whole.Filename, inside.Start)
		if diags.HasErrors() {
			break
		}
		switch expr := expr.(type) {
		case *hclsyntax.TemplateWrapExpr:
			return expr.Wrapped
		case *hclsyntax.TemplateExpr:
			expr.SrcRange = whole
		}
		return expr
	}
	return &hclsyntax.LiteralValueExpr{Val: cty.DynamicVal, SrcRange: whole}
}
