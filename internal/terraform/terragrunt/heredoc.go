package terragrunt

import (
	"bytes"
	"cmp"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tagfix/tagfix/internal/terraform/eval"
	"github.com/tagfix/tagfix/internal/terraform/module"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// heredoc returns the code in a heredoc as a file in which all stands at the same offset as in the Terragrunt file,
// and the rest is blank. So findings and edits need no translating.
func (u *unit) heredoc(c *module.Config, a *syntax.Attr, template *hclsyntax.TemplateExpr) *module.File {
	e := u.embed(c.Src[:a.End], module.Hole{Attr: a}, template)
	u.Opaque = u.Opaque || e.opaque

	// Units that come to the same code share one file.
	f := u.reader.virtual(c.File, nil, e.code)
	if f.Holes == nil {
		f.Holes = e.holes
		f.Host = c.File.File
	}
	return f
}

// template returns the code that templatefile makes of a file, with holes that lead back to its variables.
// It returns nil if that would lose something, and the whole text is known.
func (u *unit) template(c *module.Config, in module.Hole, name string, textKnown bool) *module.File {
	src, readErr := u.files.FS.ReadFile(name)
	template, err := syntax.ParseTemplate(string(src))
	if readErr != nil || err != nil {
		return nil
	}
	e := u.embed(src, in, template)
	if e.lossy && textKnown {
		return nil
	}
	u.Opaque = u.Opaque || e.opaque
	f := u.reader.Synthetic(c.File, in.Attr, string(e.code))
	f.Holes = e.holes
	return f
}

func (u *unit) embed(src []byte, in module.Hole, template hclsyntax.Expression) *embedding {
	e := &embedding{scope: u.scope, in: in, src: src, code: bytes.Repeat([]byte(" "), len(src)), holes: map[int]module.Hole{}}
	for i, b := range src {
		if b == '\n' || b == '\r' {
			e.code[i] = b
		}
	}
	e.add(template)
	return e
}

// An embedding is such a file while it is being made.
type embedding struct {
	scope eval.Scope
	in    module.Hole // says where the template's expressions are evaluated
	src   []byte
	code  []byte
	holes map[int]module.Hole

	lossy  bool // some part is not known
	opaque bool // and may stand for whole blocks, or for a provider's defaults

	quoted bool   // the code so far ends within a string
	braces []bool // for each that is open: whether it starts an object, rather than a block
	last   byte   // the last that is not blank
}

func (e *embedding) holeOf(expr hclsyntax.Expression) module.Hole {
	return module.Hole{Attr: e.in.Attr, Expr: expr, Variables: e.in.Variables}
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
		e.unknown(part, span)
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
	holds, known := e.scope.Fill(e.holeOf(directive.Condition)).Bool()
	e.lossy = e.lossy || !known
	switch {
	case known && holds:
		e.add(directive.TrueResult)
	case known:
		e.add(directive.FalseResult)
	case len(e.braces) == 0:
		e.add(directive.TrueResult)
		e.add(directive.FalseResult)
	default:
		e.unknown(directive, span)
	}
}

// unknown stands in for a directive, or for an interpolation on a line of its own.
// In an object it becomes an item whose value is _, and whose key stands for a whole map of further items.
func (e *embedding) unknown(part hclsyntax.Expression, span syntax.Span) {
	const anyKey = "(_)=_,"
	inObject := len(e.braces) > 0 && e.braces[len(e.braces)-1]
	if whole := spelledOut(part); whole != nil && inObject && !e.quoted {
		copy(e.code[span.Start:], "("+module.HoleRef().String()+")=_,")
		e.holes[span.Start+len("(")] = e.holeOf(whole)
		return
	}

	e.lossy = true
	switch {
	case e.quoted:
		copy(e.code[span.Start:], "${_}")
	case e.last == '=':
		copy(e.code[span.Start:], "(_)")
	case inObject && span.End-span.Start >= len(anyKey):
		copy(e.code[span.Start:], anyKey)
	case len(e.braces) == 0 || bytes.Contains(e.src[span.Start:span.End], []byte("default_")):
		e.opaque = true
	}
}

// spelledOut returns the map that a part of a template writes as one item after another, or nil.
//
//	%{ for k, v in local.tags } ${k} = "${v}" %{ endfor }
//	${join("\n", [for k, v in local.tags : "${k} = \"${v}\""])}
func spelledOut(part hclsyntax.Expression) hclsyntax.Expression {
	var loop *hclsyntax.ForExpr
	switch part := part.(type) {
	case *hclsyntax.TemplateJoinExpr:
		loop, _ = part.Tuple.(*hclsyntax.ForExpr)
	case *hclsyntax.FunctionCallExpr:
		if part.Name == "join" && len(part.Args) == 2 {
			loop, _ = part.Args[1].(*hclsyntax.ForExpr)
		}
	}
	if loop == nil || loop.CondExpr != nil {
		return nil
	}

	// Write one item, with a mark for each name. Anything else that is computed spoils it.
	body, _ := loop.ValExpr.(*hclsyntax.TemplateExpr)
	item := ""
	for _, piece := range cmp.Or(body, &hclsyntax.TemplateExpr{}).Parts {
		text, _ := syntax.String(piece)
		item += cmp.Or(text, "<"+hcl.ExprAsKeyword(piece)+">")
	}
	item = strings.Trim(strings.Join(strings.Fields(item), ""), `",`)
	if strings.Replace(item, `"=`, "=", 1) != "<"+loop.KeyVar+`>="<`+loop.ValVar+">" {
		return nil
	}
	return loop.CollExpr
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
		e.unknown(expr, syntax.Span{Start: open, End: end + 1})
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
		e.holes[span.Start] = e.holeOf(expr)
	} else {
		e.lossy = true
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
