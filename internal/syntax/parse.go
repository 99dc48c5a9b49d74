package syntax

import (
	"errors"
	"fmt"
	"os"
	"sort"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// MaxFileSize is the size of the largest file that is read.
const MaxFileSize = 16 << 20

// Attr is a name and its value.
type Attr struct {
	File   *File
	Parent *Block
	Name   string
	Span
	Value Span
	expr  hclsyntax.Expression
}

// Expr returns the parsed value.
func (a *Attr) Expr() hclsyntax.Expression { return a.expr }

// Text returns the value's source.
func (a *Attr) Text() []byte { return a.File.Src[a.Value.Start:a.Value.End] }

// Literal returns the value if it is a constant string.
func (a *Attr) Literal() (string, bool) {
	v, diags := a.expr.Value(nil)
	if diags.HasErrors() || v.IsNull() || !v.IsKnown() || v.Type() != cty.String {
		return "", false
	}
	return v.AsString(), true
}

// Ref is the first two names of a reference.
type Ref struct{ Root, Name string }

// Refs returns the references in the value.
func (a *Attr) Refs() []Ref {
	var refs []Ref
	for _, t := range a.expr.Variables() {
		names := []string{t.RootName()}
		for _, step := range t[1:] {
			if s, ok := step.(hcl.TraverseAttr); ok {
				names = append(names, s.Name)
			} else if s, ok := step.(hcl.TraverseIndex); ok && s.Key.Type() == cty.String {
				names = append(names, s.Key.AsString())
			} else {
				break
			}
		}
		if len(names) > 2 && (names[0] == "data" || names[0] == "ephemeral") {
			refs = append(refs, Ref{names[0] + "." + names[1], names[2]})
		} else if len(names) > 1 {
			refs = append(refs, Ref{names[0], names[1]})
		}
	}
	return refs
}

// Error says why a file cannot be parsed.
type Error struct {
	Path         string
	Line, Column int
	Message      string
	SourceLine   string
}

func (e *Error) Error() string {
	return fmt.Sprintf("%s:%d:%d: %s", e.Path, e.Line, e.Column, e.Message)
}

// ReadFile reads a file.
func ReadFile(path string) ([]byte, error) { return os.ReadFile(path) }

// ParseExpr parses one expression.
func ParseExpr(src string) (hclsyntax.Expression, error) {
	expr, diags := hclsyntax.ParseExpression([]byte(src), "", hcl.InitialPos)
	if diags.HasErrors() {
		return nil, errors.New(diags[0].Summary)
	}
	return expr, nil
}

// Parse outlines a file.
func Parse(path string, src []byte) (*File, *Error) {
	f := &File{Path: path, Src: src, JSON: strings.HasSuffix(path, ".json")}
	parsed, diags := hclsyntax.ParseConfig(src, path, hcl.InitialPos)
	if diags.HasErrors() {
		line, column := f.Position(diags[0].Subject.Start.Byte)
		return nil, &Error{path, line, column, diags[0].Summary + ": " + diags[0].Detail, f.Line(line)}
	}
	tokens, _ := hclsyntax.LexConfig(src, path, hcl.InitialPos)
	for _, t := range tokens {
		if t.Type == hclsyntax.TokenComment {
			f.Comments = append(f.Comments, Span{t.Range.Start.Byte, t.Range.Start.Byte + len(strings.TrimRight(string(t.Bytes), "\r\n"))})
		}
	}
	f.Body = outline(f, nil, parsed.Body.(*hclsyntax.Body))
	return f, nil
}

func outline(f *File, parent *Block, from *hclsyntax.Body) (body Body) {
	for _, a := range from.Attributes {
		end := a.SrcRange.End.Byte
		body.Attrs = append(body.Attrs, &Attr{f, parent, a.Name, Span{a.SrcRange.Start.Byte, end}, Span{a.Expr.Range().Start.Byte, end}, a.Expr})
	}
	sort.Slice(body.Attrs, func(i, j int) bool { return body.Attrs[i].Start < body.Attrs[j].Start })
	for _, b := range from.Blocks {
		block := &Block{File: f, Parent: parent, Type: b.Type, Labels: b.Labels, Span: Span{b.TypeRange.Start.Byte, b.CloseBraceRange.End.Byte}, Open: b.OpenBraceRange.Start.Byte}
		block.Body = outline(f, block, b.Body)
		body.Blocks = append(body.Blocks, block)
	}
	return body
}
