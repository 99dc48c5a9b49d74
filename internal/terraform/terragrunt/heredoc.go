package terragrunt

import (
	"bytes"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tagfix/tagfix/internal/terraform/module"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// embedded returns the code in a heredoc as a file in which all stands at the same offset as in the Terragrunt file,
// and the rest is blank. So findings and edits need no translating.
func (u *unit) embedded(c *module.Config, a *syntax.Attr, template *hclsyntax.TemplateExpr) *module.File {
	e := embedding{unit: u, attr: a, src: c.Src, code: bytes.Repeat([]byte(" "), a.End), holes: map[int]module.Hole{}}
	for i, b := range c.Src[:a.End] {
		if b == '\n' || b == '\r' {
			e.code[i] = b
		}
	}
	e.add(template)

	// Units that come to the same code share one file.
	f := u.reader.virtual(c.File, nil, e.code)
	if f.Holes == nil {
		f.Holes = e.holes
		f.Host = c.File.File
	}
	return f
}

// An embedding is such a file while it is being made.
type embedding struct {
	unit  *unit
	attr  *syntax.Attr
	src   []byte // of the Terragrunt file
	code  []byte
	holes map[int]module.Hole

	quoted bool   // the code so far ends within a string
	braces []bool // for each that is open: whether it starts an object, rather than a block
	last   byte   // the last that is not blank
}

// add writes one part of a template into the code.
func (e *embedding) add(part hclsyntax.Expression) {
	span := syntax.SpanOf(part)
	isDirective := bytes.HasPrefix(e.src[span.Start:], []byte("%{"))
	isInterpolated := bytes.HasSuffix(bytes.TrimRight(e.src[:span.Start], " \t\r\n~"), []byte("${"))
	switch part := part.(type) {
	case *hclsyntax.TemplateExpr:
		if isQuotedValue := isInterpolated && e.src[span.Start] == '"'; !isQuotedValue {
			for _, inner := range part.Parts {
				e.add(inner)
			}
			return
		}
	case *hclsyntax.LiteralValueExpr:
		if !isInterpolated || span.Start == span.End {
			e.text(span)
			return
		}
	case *hclsyntax.ConditionalExpr:
		if isDirective {
			e.choose(part, span)
			return
		}
	}
	if isDirective {
		e.unknown(span)
	} else {
		e.hole(part, span)
	}
}

// text copies literal code, and keeps track of the strings and braces that it leaves open.
func (e *embedding) text(span syntax.Span) {
	// An escaped sequence is padded, so that all keeps its offset.
	text := e.code[span.Start:span.End]
	copy(text, strings.NewReplacer("$${", "${ ", "%%{", "%{ ").Replace(string(e.src[span.Start:span.End])))
	for i, b := range text {
		switch {
		case b == '\n':
			e.quoted = false
		case b == '"' && (i == 0 || text[i-1] != '\\'):
			e.quoted = !e.quoted
		case e.quoted:
		case b == '{':
			e.braces = append(e.braces, strings.IndexByte("=(,:?[", e.last) >= 0)
		case b == '}' && len(e.braces) > 0:
			e.braces = e.braces[:len(e.braces)-1]
		}
		if b > ' ' {
			e.last = b
		}
	}
}

// choose adds the branch of an if directive that applies. Where that is not known, whole blocks are all taken to be there.
func (e *embedding) choose(directive *hclsyntax.ConditionalExpr, span syntax.Span) {
	holds, known := e.unit.scope.EvalPart(e.attr, directive.Condition).Bool()
	switch {
	case known && holds:
		e.add(directive.TrueResult)
	case known:
		e.add(directive.FalseResult)
	case len(e.braces) == 0:
		e.add(directive.TrueResult)
		e.add(directive.FalseResult)
	default:
		e.unknown(span)
	}
}

// unknown stands in for a directive, or for an interpolation on a line of its own.
func (e *embedding) unknown(span syntax.Span) {
	const anyKey = "(_)=_,"
	inObject := len(e.braces) > 0 && e.braces[len(e.braces)-1]
	switch {
	case e.quoted:
		copy(e.code[span.Start:], "${_}")
	case e.last == '=':
		copy(e.code[span.Start:], "(_)")
	case inObject && span.End-span.Start >= len(anyKey):
		copy(e.code[span.Start:], anyKey)
	case len(e.braces) == 0 || bytes.Contains(e.src[span.Start:span.End], []byte("default_")):
		// It may stand for whole blocks, or for a provider's defaults.
		e.unit.Opaque = true
	}
}

// hole stands in for an interpolation.
func (e *embedding) hole(expr hclsyntax.Expression, span syntax.Span) {
	open := bytes.LastIndex(e.src[:span.Start], []byte("${"))
	end := span.End + bytes.IndexByte(e.src[span.End:], '}')
	if open < 0 || end < span.End {
		return
	}

	// On a line of its own, and where no value is due, it stands for any number of arguments or blocks.
	lineBefore := e.code[bytes.LastIndexByte(e.code[:open], '\n')+1 : open]
	lineAfter, _, _ := bytes.Cut(e.src[end+1:], []byte("\n"))
	alone := len(bytes.TrimSpace(lineBefore))+len(bytes.TrimSpace(lineAfter)) == 0
	if alone && !e.quoted && strings.IndexByte("=(,[", e.last) < 0 {
		e.unknown(syntax.Span{Start: open, End: end + 1})
		return
	}

	// Outside a string its text is code, which only JSON makes the same as a value.
	name := "_"
	call, isCall := syntax.Bare(expr).(*hclsyntax.FunctionCallExpr)
	isJSON := isCall && call.Name == "jsonencode" && len(call.Args) == 1
	hasRoom := span.End-span.Start >= len(module.HoleRef().String())
	if (e.quoted || isJSON) && hasRoom {
		name = module.HoleRef().String()
		if !e.quoted {
			expr = call.Args[0]
		}
		e.holes[span.Start] = module.Hole{Attr: e.attr, Expr: expr}
	}

	copy(e.code[span.Start:], name)
	e.last = ')'
	if e.quoted {
		copy(e.code[open:], "${")
		e.code[end] = '}'
	} else {
		e.code[open] = '('
		e.code[end] = ')'
	}
}
