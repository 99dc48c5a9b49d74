package syntax

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// A builder makes the tree that hclsyntax would make of a valid expression, without its list of tokens,
// which is most of what parsing costs. An operand of a rarer kind is handed to hclsyntax.
type builder struct {
	recogniser
	path   string
	failed bool // it met something that only hclsyntax can read
}

// expressionAt parses an expression that is known to be valid.
func expressionAt(src []byte, span Span, path string) hclsyntax.Expression {
	b := builder{path: path}
	b.src = src[:span.End+newlineAt(src, span.End)]
	b.end = span.Start
	b.skipNewlines = true
	b.startValue()
	b.next()
	if e := b.conditional(); !b.failed && b.previousEnd == span.End {
		return e
	}
	return referredExpression(src, span, path)
}

func referredExpression(src []byte, span Span, path string) hclsyntax.Expression {
	end := span.End + newlineAt(src, span.End) // a heredoc needs its last line end
	expr, _ := hclsyntax.ParseExpression(src[span.Start:end], path, position(span.Start))
	return expr
}

func (b *builder) span(start, end int) hcl.Range {
	return hcl.Range{Filename: b.path, Start: position(start), End: position(end)}
}

// since returns the range from an offset to the end of the last token that was taken.
func (b *builder) since(start int) hcl.Range { return b.span(start, b.previousEnd) }

// take moves past a token that must come next, and returns its range.
func (b *builder) take(wanted token) hcl.Range {
	start := b.start
	if !b.accept(wanted) {
		b.fail()
	}
	return b.since(start)
}

// fail ends every loop, since no token is expected after it.
func (b *builder) fail() hclsyntax.Expression {
	b.failed = true
	b.token = tokenInvalid
	return &hclsyntax.LiteralValueExpr{Val: cty.DynamicVal}
}

func (b *builder) name() string {
	name := string(b.text())
	b.take(tokenName)
	return name
}

func (b *builder) conditional() hclsyntax.Expression {
	start := b.start
	condition := b.binary(1)
	if !b.accept('?') {
		return condition
	}
	e := &hclsyntax.ConditionalExpr{Condition: condition, TrueResult: b.conditional()}
	b.take(':')
	e.FalseResult = b.conditional()
	e.SrcRange = b.since(start)
	return e
}

// binary takes the operators of at least a precedence.
func (b *builder) binary(lowest int) hclsyntax.Expression {
	start := b.start
	e := b.term()
	for {
		op, precedence := b.operator()
		if precedence < lowest {
			return e
		}
		b.next()
		right := b.binary(precedence + 1)
		e = &hclsyntax.BinaryOpExpr{LHS: e, Op: op, RHS: right, SrcRange: b.since(start)}
	}
}

// operator describes the current token. The precedence is 0 if it is no binary operator.
func (b *builder) operator() (op *hclsyntax.Operation, precedence int) {
	if b.token != tokenOperator && b.token != '*' && b.token != '-' {
		return nil, 0
	}
	switch string(b.text()) {
	case "||":
		return hclsyntax.OpLogicalOr, 1
	case "&&":
		return hclsyntax.OpLogicalAnd, 2
	case "==":
		return hclsyntax.OpEqual, 3
	case "!=":
		return hclsyntax.OpNotEqual, 3
	case "<":
		return hclsyntax.OpLessThan, 4
	case "<=":
		return hclsyntax.OpLessThanOrEqual, 4
	case ">":
		return hclsyntax.OpGreaterThan, 4
	case ">=":
		return hclsyntax.OpGreaterThanOrEqual, 4
	case "+":
		return hclsyntax.OpAdd, 5
	case "-":
		return hclsyntax.OpSubtract, 5
	case "*":
		return hclsyntax.OpMultiply, 6
	case "/":
		return hclsyntax.OpDivide, 6
	}
	return hclsyntax.OpModulo, 6
}

// term takes an operand with its steps.
func (b *builder) term() hclsyntax.Expression {
	before := b.scanner
	if e := b.withSteps(before.start, b.bareTerm()); e != nil {
		return e
	}
	// Starting again at each level of nesting would take quadratic time, so the recogniser's limit on tokens runs on.
	before.tokens = b.tokens
	b.scanner = before
	if !b.operand() {
		return b.fail()
	}
	return referredExpression(b.src, Span{before.start, b.previousEnd}, b.path)
}

// bareTerm returns nil for a term that is left to hclsyntax.
func (b *builder) bareTerm() hclsyntax.Expression {
	start := b.start
	switch b.token {
	case tokenName:
		return b.named()
	case tokenNumber:
		number, err := cty.ParseNumberVal(string(b.text()))
		if err != nil {
			return b.fail()
		}
		return &hclsyntax.LiteralValueExpr{Val: number, SrcRange: b.take(tokenNumber)}
	case '"':
		return b.quoted()
	case '!':
		symbol := b.take('!')
		operand := b.term()
		return &hclsyntax.UnaryOpExpr{Op: hclsyntax.OpLogicalNot, Val: operand, SymbolRange: symbol, SrcRange: b.since(start)}
	case '(':
		outer, _ := b.open()
		inner := b.conditional()
		b.close(')', outer)
		return &hclsyntax.ParenthesesExpr{Expression: inner, SrcRange: b.since(start)}
	case '[':
		return b.tupleLiteral()
	case '{':
		return b.objectLiteral()
	}
	return nil
}

// open takes a bracket, inside which line ends mean nothing.
func (b *builder) open() (skippedBefore bool, bracket hcl.Range) {
	skippedBefore = b.skipNewlines
	b.skipNewlines = true
	return skippedBefore, b.take(b.token)
}

func (b *builder) close(bracket token, skippedBefore bool) hcl.Range {
	b.skipNewlines = skippedBefore
	return b.take(bracket)
}

func (b *builder) named() hclsyntax.Expression {
	start := b.start
	name := b.name()
	at := b.since(start)
	switch {
	case b.token == tokenDoubleColon:
		return nil
	case b.token == '(':
		call := &hclsyntax.FunctionCallExpr{Name: name, NameRange: at}
		var outer bool
		outer, call.OpenParenRange = b.open()
		call.Args = b.items(')')
		call.ExpandFinal = b.accept(tokenEllipsis)
		call.CloseParenRange = b.close(')', outer)
		return call
	case name == "true", name == "false":
		return &hclsyntax.LiteralValueExpr{Val: cty.BoolVal(name == "true"), SrcRange: at}
	case name == "null":
		return &hclsyntax.LiteralValueExpr{Val: cty.NullVal(cty.DynamicPseudoType), SrcRange: at}
	}
	traversal := append(make(hcl.Traversal, 0, 3), hcl.TraverseRoot{Name: name, SrcRange: at})
	return &hclsyntax.ScopeTraversalExpr{Traversal: traversal, SrcRange: at}
}

// withSteps adds the attribute names and indexes after a term. It returns nil at a splat, or an index such as ".0".
func (b *builder) withSteps(start int, e hclsyntax.Expression) hclsyntax.Expression {
	for e != nil {
		stepStart := b.start
		switch {
		case b.accept('.'):
			if b.token != tokenName {
				return nil
			}
			name := b.name()
			e = extended(e, hcl.TraverseAttr{Name: name, SrcRange: b.since(stepStart)}, b.since(start))
		case b.token == '[':
			outer, open := b.open()
			if b.token == '*' {
				return nil
			}
			key := b.conditional()
			b.close(']', outer)
			if constant, ok := constantKey(key); ok {
				e = extended(e, hcl.TraverseIndex{Key: constant, SrcRange: b.since(stepStart)}, b.since(start))
			} else {
				e = &hclsyntax.IndexExpr{Collection: e, Key: key, OpenRange: open, BracketRange: b.since(stepStart), SrcRange: b.since(start)}
			}
		default:
			return e
		}
	}
	return nil
}

func constantKey(key hclsyntax.Expression) (cty.Value, bool) {
	switch key := key.(type) {
	case *hclsyntax.LiteralValueExpr:
		return key.Val, true
	case *hclsyntax.TemplateExpr:
		if key.IsStringLiteral() {
			text, _ := key.Value(nil)
			return text, true
		}
	}
	return cty.NilVal, false
}

func extended(e hclsyntax.Expression, step hcl.Traverser, whole hcl.Range) hclsyntax.Expression {
	switch e := e.(type) {
	case *hclsyntax.ScopeTraversalExpr:
		e.Traversal = append(e.Traversal, step)
		e.SrcRange = whole
		return e
	case *hclsyntax.RelativeTraversalExpr:
		e.Traversal = append(e.Traversal, step)
		e.SrcRange = whole
		return e
	}
	return &hclsyntax.RelativeTraversalExpr{Source: e, Traversal: hcl.Traversal{step}, SrcRange: whole}
}
