package syntax

import (
	"errors"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// ParseExpr parses one short expression, such as a reference in a string.
func ParseExpr(src string) (hclsyntax.Expression, error) {
	if len(src) > MaxFileSize {
		return nil, errors.New(fileTooLarge)
	}
	var checker snippetChecker
	if failure := checker.check([]byte(src), meansExpression); failure != nil {
		return nil, errors.New(failure.printableMessage())
	}
	return expressionAt([]byte(src), Span{0, len(src)}, ""), nil
}

// A snippetChecker checks expressions and templates that are held in strings.
// All that it is given counts against the limits for one file.
type snippetChecker struct {
	recogniser
	referred int
}

func (c *snippetChecker) check(src []byte, meaning stringMeaning) *problem {
	c.recogniser = recogniser{scanner: scanner{src: src, tokens: c.tokens, work: c.work, skipNewlines: true}}
	c.startValue()
	var valid bool
	if meaning == meansTemplate {
		valid = c.templateBody(&templateState{kind: bareTemplate})
	} else {
		c.next()
		valid = c.expression() && c.token == tokenEOF
	}
	if valid || c.problem != nil {
		return c.problem
	}
	return c.refer(meaning)
}

// refer has hclsyntax judge the snippet in which the recogniser has stopped.
func (c *snippetChecker) refer(meaning stringMeaning) *problem {
	c.referred++
	if c.referred > maxReferrals {
		return &problem{c.start, tooUnusual}
	}
	parse := hclsyntax.ParseExpression
	lex := hclsyntax.LexExpression
	if meaning == meansTemplate {
		parse = hclsyntax.ParseTemplate
		lex = hclsyntax.LexTemplate
	}
	src := c.src[:min(len(c.src), c.start+uncheckedBytes)]
	if _, diags := parse(src, "", hcl.InitialPos); diags.HasErrors() {
		return earliestProblem(diags)
	}
	if len(src) < len(c.src) {
		return &problem{c.start, tooUnusual}
	}
	tokens, _ := lex(src, "", hcl.InitialPos)
	c.admit(tokens, 0)
	return c.problem
}

// ParseTemplate parses the text of a template file.
func ParseTemplate(src string) (hclsyntax.Expression, error) {
	var checker snippetChecker
	if failure := checker.check([]byte(src), meansTemplate); failure != nil {
		return nil, errors.New(failure.printableMessage())
	}
	template, _ := hclsyntax.ParseTemplate([]byte(src), "", hcl.InitialPos)
	return template, nil
}
