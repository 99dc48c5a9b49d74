package syntax

import (
	"bytes"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// items takes expressions with commas between them, up to a closing bracket.
func (b *builder) items(closer token) (items []hclsyntax.Expression) {
	for b.token != closer {
		items = append(items, b.conditional())
		if !b.accept(',') {
			break
		}
	}
	return items
}

func (b *builder) tupleLiteral() hclsyntax.Expression {
	outer, open := b.open()
	if b.acceptKeyword("for") {
		return b.loop(open, ']', outer)
	}
	items := b.items(']')
	b.close(']', outer)
	return &hclsyntax.TupleConsExpr{Exprs: items, OpenRange: open, SrcRange: b.since(open.Start.Byte)}
}

func (b *builder) objectLiteral() hclsyntax.Expression {
	outer, open := b.open()
	if b.acceptKeyword("for") {
		return b.loop(open, '}', outer)
	}
	e := &hclsyntax.ObjectConsExpr{OpenRange: open}
	for b.skipNewlines = false; b.token != '}'; {
		if b.accept('\n') {
			continue
		}
		key := &hclsyntax.ObjectConsKeyExpr{ForceNonLiteral: b.token == '('}
		key.Wrapped = b.conditional()
		if !b.accept('=') {
			b.take(':')
		}
		e.Items = append(e.Items, hclsyntax.ObjectConsItem{KeyExpr: key, ValueExpr: b.conditional()})
		if !b.accept('\n') && !b.accept(',') {
			break
		}
	}
	b.close('}', outer)
	e.SrcRange = b.since(open.Start.Byte)
	return e
}

// loop takes what follows the word "for".
func (b *builder) loop(open hcl.Range, closer token, skippedBefore bool) hclsyntax.Expression {
	e := &hclsyntax.ForExpr{OpenRange: open, ValVar: b.name()}
	if b.accept(',') {
		e.KeyVar = e.ValVar
		e.ValVar = b.name()
	}
	b.take(tokenName) // in
	e.CollExpr = b.conditional()
	b.take(':')
	e.ValExpr = b.conditional()
	if b.accept(tokenArrow) {
		e.KeyExpr = e.ValExpr
		e.ValExpr = b.conditional()
	}
	e.Group = b.accept(tokenEllipsis)
	if b.acceptKeyword("if") {
		e.CondExpr = b.conditional()
	}
	e.CloseRange = b.close(closer, skippedBefore)
	e.SrcRange = b.since(open.Start.Byte)
	return e
}

// quoted takes a string of plain text and interpolations. It returns nil for one with an escape, a directive or a "~".
func (b *builder) quoted() hclsyntax.Expression {
	start := b.start
	outer := b.skipNewlines
	var parts []hclsyntax.Expression
	interpolations := 0
	for {
		length := bytes.IndexAny(b.src[b.end:], `"\$%`)
		if length < 0 {
			return nil
		}
		end := b.end + length
		if length > 0 {
			parts = append(parts, &hclsyntax.LiteralValueExpr{Val: cty.StringVal(string(b.src[b.end:end])), SrcRange: b.span(b.end, end)})
		}
		if b.src[end] == '"' {
			b.end = end + 1
			b.skipNewlines = outer
			break
		}
		if !hasPrefixAt(b.src, end, "${") || hasPrefixAt(b.src, end, "${~") {
			return nil
		}
		b.end = end + len("${")
		b.skipNewlines = true
		b.next()
		parts = append(parts, b.conditional())
		interpolations++
		if b.token != '}' {
			return nil
		}
	}
	if len(parts) == 0 { // hclsyntax puts this after the closing quote
		parts = append(parts, &hclsyntax.LiteralValueExpr{Val: cty.StringVal(""), SrcRange: b.span(b.end, b.end)})
	}
	b.next()
	if len(parts) == 1 && interpolations == 1 {
		return &hclsyntax.TemplateWrapExpr{Wrapped: parts[0], SrcRange: b.since(start)}
	}
	return &hclsyntax.TemplateExpr{Parts: parts, SrcRange: b.since(start)}
}
