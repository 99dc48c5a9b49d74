package syntax

import (
	"errors"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// Parse checks src and returns its outline, which keeps src. The name decides
// the syntax: *.tf.json and *.tofu.json are JSON configuration, *.tfvars.json
// holds JSON values, and all else is native syntax.
func Parse(path string, src []byte) (*File, *Error) {
	if len(src) > MaxFileSize {
		return nil, &Error{Path: path, Line: 1, Column: 1, Message: fileTooLarge()}
	}
	values := strings.HasSuffix(path, ".tfvars.json")
	file := &File{
		Path: path, Src: src,
		JSON: values || strings.HasSuffix(path, ".tf.json") || strings.HasSuffix(path, ".tofu.json"),
	}
	var failure *problem
	if file.JSON {
		failure = outlineJSON(file, values)
	} else {
		failure = (&outliner{file: file}).outline()
	}
	if failure != nil {
		return nil, file.explain(failure)
	}
	return file, nil
}

// ParseExpr parses one short expression, such as a reference in a string.
func ParseExpr(src string) (hclsyntax.Expression, error) {
	if len(src) > MaxFileSize {
		return nil, errors.New(fileTooLarge())
	}
	var r recogniser
	text := []byte(src)
	valid := r.wholeExpression(text)
	if r.problem != nil {
		return nil, errors.New(r.problem.message)
	}
	if !valid {
		text = text[:min(len(text), r.start+uncheckedBytes)]
	}
	expr, diags := hclsyntax.ParseExpression(text, "", hcl.InitialPos)
	if diags.HasErrors() {
		return nil, errors.New(earliestProblem(diags).printableMessage())
	}
	if valid {
		return expr, nil
	}
	if len(text) < len(src) {
		return nil, errors.New(tooUnusual)
	}
	if tokens, _ := hclsyntax.LexExpression(text, "", hcl.InitialPos); !r.admit(tokens, 0) {
		return nil, errors.New(r.problem.message)
	}
	return expr, nil
}

// restart points r at a new text. What it has counted against the limits for a
// file carries over.
func (r *recogniser) restart(src []byte) {
	*r = recogniser{scanner: scanner{src: src, tokens: r.tokens, work: r.work, skipNewlines: true}}
	r.startValue()
}

func (r *recogniser) wholeExpression(src []byte) bool {
	r.restart(src)
	r.next()
	return r.expression() && r.token == tokenEOF
}

func (r *recogniser) wholeTemplate(src []byte) bool {
	r.restart(src)
	return r.templateBody(&templateState{kind: bareTemplate})
}
