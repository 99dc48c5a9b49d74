package module

import (
	"bytes"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// readGenerators reads what the generate blocks of some files write. Of two with one name, the later wins.
func (u *Unit) readGenerators(configs []*Config) {
	type generator struct {
		*Config
		block *syntax.Block
	}
	byName := map[string]generator{}
	for _, c := range configs {
		u.Opaque = u.Opaque || c.Attr("generate") != nil
		for _, b := range c.Nested("generate") {
			byName[strings.Join(b.Labels, "")] = generator{c, b}
		}
	}
	for _, label := range slices.Sorted(maps.Keys(byName)) {
		g := byName[label]
		name, named := g.text(g.block.Attr("path"))
		ifExists, _ := g.text(g.block.Attr("if_exists"))
		switch disabled := g.block.Attr("disable") != nil && g.attrValue(g.block.Attr("disable")).RawEquals(cty.True); {
		case disabled:
		case isVarFile(name):
			u.VarsElsewhere = true
		case named && (!isConfiguration(name) || strings.Contains(path.Clean(name), "/")):
		default:
			f := g.contents(g.block.Attr("contents"))
			if u.Opaque = u.Opaque || f == nil || !named; f != nil && named {
				u.generated = append(u.generated, generatedCode{name: path.Base(name), file: f, replaces: ifExists != "skip"})
			}
		}
	}
}

// contents returns the code that an argument stands for, or nil if it cannot be read.
func (c *Config) contents(a *syntax.Attr) *File {
	l := c.unit.loader
	if a == nil {
		return nil
	}
	if call, ok := syntax.Bare(a.Expr()).(*hclsyntax.FunctionCallExpr); ok && call.Name == "file" && len(call.Args) == 1 {
		name, known := stringOf(c.value(call.Args[0]))
		if !known || !l.isFile(c.Beside(name)) {
			return nil
		}
		f := l.file(c.Beside(name))
		f.template, f.editGenerated = true, true // a header in it is meant for the copy
		return f
	}
	var f *File
	if template, ok := a.Expr().(*hclsyntax.TemplateExpr); ok && bytes.HasPrefix(a.Text(), []byte("<<")) {
		f = c.embedded(a, template)
	} else if text, known := c.text(a); known {
		f = l.synthetic(c.File, a, text)
	}
	if f == nil || f.err != nil {
		return nil
	}
	return f
}

// A Hole is an interpolation in generated code, whose value comes from the Terragrunt file.
// In the code it reads as a reference to [HoleRef].
type Hole struct {
	Attr *syntax.Attr
	Expr hclsyntax.Expression
}

// HoleRef is what each hole refers to. Its place in the file says which it is.
func HoleRef() syntax.Ref { return syntax.Ref{Root: "_", Name: "h"} }

// Hole returns the one at an offset in one of the module's files.
func (m *Module) Hole(f *syntax.File, offset int) (Hole, bool) {
	for _, own := range m.Files {
		if own.File == f {
			hole, found := own.holes[offset]
			return hole, found
		}
	}
	return Hole{}, false
}

// embedded returns the code in a heredoc as a file in which all stands at the same offset as in the Terragrunt file,
// and the rest is blank. So findings and edits need no translating.
func (c *Config) embedded(a *syntax.Attr, template *hclsyntax.TemplateExpr) *File {
	e := embedding{Config: c, attr: a, code: bytes.Repeat([]byte(" "), a.End), holes: map[int]Hole{}}
	for i, b := range c.Src[:a.End] {
		if b == '\n' || b == '\r' {
			e.code[i] = b
		}
	}
	e.add(template)
	f := c.unit.loader.virtual(c.File, nil, e.code)
	if f.holes == nil {
		f.holes, f.Host = e.holes, c.File.File
	}
	return f
}

// An embedding is such a file while it is being made.
type embedding struct {
	*Config
	attr   *syntax.Attr
	code   []byte
	holes  map[int]Hole
	quoted bool   // the code so far ends within a string
	braces []bool // for each that is open: whether it starts an object, rather than a block
	last   byte   // the last that is not blank
}

func (e *embedding) add(part hclsyntax.Expression) {
	span := syntax.Span{Start: part.Range().Start.Byte, End: part.Range().End.Byte}
	isDirective := bytes.HasPrefix(e.Src[span.Start:], []byte("%{"))
	isInterpolated := bytes.HasSuffix(bytes.TrimRight(e.Src[:span.Start], " \t\r\n~"), []byte("${"))
	switch part := part.(type) {
	case *hclsyntax.TemplateExpr:
		if isInterpolated && e.Src[span.Start] == '"' {
			break
		}
		for _, inner := range part.Parts {
			e.add(inner)
		}
		return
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

func (e *embedding) text(span syntax.Span) {
	text := e.code[span.Start:span.End]
	copy(text, strings.NewReplacer("$${", "${ ", "%%{", "%{ ").Replace(string(e.Src[span.Start:span.End])))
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
	switch condition := e.value(directive.Condition); {
	case condition.RawEquals(cty.True):
		e.add(directive.TrueResult)
	case condition.RawEquals(cty.False):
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
	switch inObject := len(e.braces) > 0 && e.braces[len(e.braces)-1]; {
	case e.quoted:
		copy(e.code[span.Start:], "${_}")
	case e.last == '=':
		copy(e.code[span.Start:], "(_)")
	case inObject && span.End-span.Start >= len("(_)=_,"):
		copy(e.code[span.Start:], "(_)=_,") // any key
	default:
		e.unit.Opaque = e.unit.Opaque || len(e.braces) == 0 || bytes.Contains(e.Src[span.Start:span.End], []byte("default_"))
	}
}

func (e *embedding) hole(expr hclsyntax.Expression, span syntax.Span) {
	open, end := bytes.LastIndex(e.Src[:span.Start], []byte("${")), span.End+bytes.IndexByte(e.Src[span.End:], '}')
	if open < 0 || end < span.End {
		return
	}
	startsLine := len(bytes.TrimSpace(e.code[bytes.LastIndexByte(e.code[:open], '\n')+1:open])) == 0
	endsLine := len(bytes.TrimSpace(bytes.SplitN(e.Src[end+1:], []byte("\n"), 2)[0])) == 0
	if !e.quoted && startsLine && endsLine && strings.IndexByte("=(,[", e.last) < 0 {
		e.unknown(syntax.Span{Start: open, End: end + 1})
		return
	}
	name := "_"
	call, isCall := syntax.Bare(expr).(*hclsyntax.FunctionCallExpr)
	isJSON := isCall && call.Name == "jsonencode" && len(call.Args) == 1
	// Outside a string its text is code, which only JSON makes the same as a value.
	if ref := HoleRef(); (e.quoted || isJSON) && span.End-span.Start >= len("_.h") {
		if name = ref.Root + "." + ref.Name; !e.quoted {
			expr = call.Args[0]
		}
		e.holes[span.Start] = Hole{e.attr, expr}
	}
	copy(e.code[span.Start:], name)
	if e.code[open], e.code[end], e.last = '(', ')', ')'; e.quoted {
		copy(e.code[open:], "${")
		e.code[end] = '}'
	}
}

// synthetic returns a file of code that is not written anywhere as it stands. Its findings stand at an argument of host.
func (l *loader) synthetic(host *File, at *syntax.Attr, code string) *File {
	f := l.virtual(host, at, []byte(code))
	f.synthetic = true
	return f
}

// virtual returns the one File for some code that comes from another.
func (l *loader) virtual(host *File, at *syntax.Attr, code []byte) *File {
	key := virtualCode{host, at, string(code)}
	if l.virtuals[key] == nil {
		f := &File{real: host.real, path: host.path, name: "generated.tf", host: host, anchor: at, editGenerated: true}
		f.setContent(bytes.Clone(code)).load()
		l.virtuals[key] = f
	}
	return l.virtuals[key]
}

type virtualCode struct {
	host *File
	at   *syntax.Attr
	code string
}

// mirrorHost has a generated file treated as the one that it comes from.
func (f *File) mirrorHost() {
	h := f.host
	f.Selected, f.named, f.Excluded, f.Outside = h.Selected, h.named, h.Excluded, h.Outside
	f.uncommitted, f.generated = h.uncommitted, h.generated
}

// Shown returns the file and offset at which users find what is at an offset of f.
func (f *File) Shown(offset int) (*syntax.File, int) {
	switch {
	case f.host == nil:
		return f.File, offset
	case f.anchor != nil:
		return f.host.File, f.anchor.Start
	case f.synthetic:
		return f.host.File, 0
	}
	return f.host.File, offset
}
