package syntax

import (
	"bytes"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

const (
	// uncheckedBytes is how far hclsyntax may read past the place where the
	// recogniser stopped. No text this short can crash or stall it.
	uncheckedBytes = 4096

	// maxReferrals keeps such texts from adding up in one file.
	maxReferrals = 20

	tooUnusual = "this syntax is too unusual to check at this length; correct it, or write it in a plainer form"
)

// refer has hclsyntax judge the item at start, in which the recogniser has
// stopped. Either the item is added and the scanner moved past it, or a problem
// is recorded.
func (o *outliner) refer(start int, body *Body, parent *Block) {
	o.referred++
	stop := o.start
	if bad := invalidUTF8(o.text()); bad >= 0 {
		o.refuse(stop+bad, notUTF8)
		return
	}
	if o.referred > maxReferrals {
		o.refuse(stop, tooUnusual)
		return
	}
	src := o.src[:min(len(o.src), stop+uncheckedBytes)]
	if hasPrefixAt(src, start, byteOrderMark) { // which hclsyntax would skip here
		o.refuse(start, "a byte order mark is allowed only at the start of the file; remove it")
		return
	}
	line, column := o.file.Position(start)
	pos := hcl.Pos{Line: line, Column: column, Byte: start}
	tokens, _ := hclsyntax.LexConfig(src[start:], "", pos)
	tokens = firstItem(tokens)
	last := tokens[len(tokens)-1]
	end := last.Range.End.Byte
	parsed, diags := hclsyntax.ParseConfig(src[start:end], o.file.Path, pos)
	switch {
	case diags.HasErrors():
		o.problem = earliestProblem(diags)
	case last.Type == hclsyntax.TokenEOF && end < len(o.src):
		o.refuse(stop, tooUnusual)
	case o.admit(tokens, o.depth):
		o.adopt(parsed.Body.(*hclsyntax.Body), body, parent)
		o.end = end
		o.next()
	}
}

// firstItem returns the tokens up to the first line end outside all brackets.
func firstItem(tokens hclsyntax.Tokens) hclsyntax.Tokens {
	depth := 0
	for i, token := range tokens {
		depth += depthChange(token.Type)
		endsLine := token.Type == hclsyntax.TokenNewline ||
			(token.Type == hclsyntax.TokenComment && bytes.HasSuffix(token.Bytes, []byte("\n")))
		if endsLine && depth <= 0 {
			return tokens[:i+1]
		}
	}
	return tokens
}

func depthChange(kind hclsyntax.TokenType) int {
	switch kind {
	case hclsyntax.TokenOBrace, hclsyntax.TokenOBrack, hclsyntax.TokenOParen,
		hclsyntax.TokenTemplateInterp, hclsyntax.TokenTemplateControl:
		return 1
	case hclsyntax.TokenCBrace, hclsyntax.TokenCBrack, hclsyntax.TokenCParen, hclsyntax.TokenTemplateSeqEnd:
		return -1
	}
	return 0
}

// admit records the comments of a valid item, and applies the limits that even
// a short text can break badly.
func (s *scanner) admit(tokens hclsyntax.Tokens, depth int) bool {
	for _, token := range tokens {
		span := Span{token.Range.Start.Byte, token.Range.End.Byte}
		depth += depthChange(token.Type)
		switch {
		case depth > MaxDepth:
			return s.exceed(span.Start, tooDeep)
		case token.Type == hclsyntax.TokenNumberLit && !numberFits(token.Bytes):
			return s.exceed(span.Start, numberTooLong)
		case token.Type == hclsyntax.TokenComment:
			if !bytes.HasPrefix(token.Bytes, []byte("/*")) {
				span.End = lineEnd(s.src, span.Start)
			}
			s.comments = append(s.comments, span)
		}
	}
	return true
}

// adopt adds to body what hclsyntax has parsed.
func (o *outliner) adopt(parsed *hclsyntax.Body, body *Body, parent *Block) {
	var attrs []*Attr
	for _, attr := range parsed.Attributes {
		span := Span{attr.SrcRange.Start.Byte, attr.SrcRange.End.Byte}
		attrs = append(attrs, &Attr{
			File: o.file, Parent: parent, Name: attr.Name,
			Span: span, Value: Span{attr.Expr.Range().Start.Byte, span.End},
		})
	}
	slices.SortFunc(attrs, func(a, b *Attr) int { return a.Start - b.Start })
	for _, attr := range attrs {
		o.addAttr(body, attr)
	}
	for _, from := range parsed.Blocks {
		block := &Block{
			File: o.file, Parent: parent, Type: from.Type, Labels: from.Labels,
			Span: Span{from.TypeRange.Start.Byte, from.CloseBraceRange.End.Byte}, Open: from.OpenBraceRange.Start.Byte,
		}
		o.adopt(from.Body, &block.Body, block)
		body.Blocks = append(body.Blocks, block)
	}
}

// earliestProblem picks the error that the others probably follow from.
func earliestProblem(diags hcl.Diagnostics) *problem {
	offset := func(diag *hcl.Diagnostic) int {
		if diag.Subject == nil {
			return MaxFileSize
		}
		return diag.Subject.Start.Byte
	}
	first := slices.MinFunc(diags, func(a, b *hcl.Diagnostic) int { return offset(a) - offset(b) })
	return &problem{offset(first), first.Summary + ": " + first.Detail}
}
