package syntax

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// values are the corners of the expression grammar, valid or not.
var values = []string{
	`1`, `1.5e-3`, `1.e5`, `1..2`, `1.2.3`, `1e`, `1e5e5`, `f(1...)`, `-1`, `!!a`, `- -a.b`, `a-b - c`, `true.x`,
	`a.b.c`, `a.0.b`, `a.0.1`, `a.0.e1`, `a.*.b`, `a.*.b.*`, `a.*.b[0].*.c`, `a.**2`, `a[*].b[*]`, "a[\n*]", "(a[\n*\n])", "a[\n1\n]",
	`a.`, `a[]`, `a[b.c].d`, `var["tags"]`, `var["t\u0061gs"].x`, `var["a${b.c}"]`, "var[<<E\nx\nE\n]", `var["a" == b.c]`, `(var).tags`,
	`data.aws_vpc.x.id`, `data["a"]["b"]`, `ephemeral.a.b`, `data.a`, "(var # c\n. /* d */ tags)",
	`a ? b : c ? d : e`, `a ? b ? c : d : e`, `a ? b`, `a ? b ::c`, `(a.b) ? (c) : (d)`, `a == b && c != d || e <= f % 2`, `a & b`, `a = b`, "a +\nb",
	`f()`, `f(a,)`, `f(,)`, `f(a...,)`, `f(a b)`, "f(\na,\nb...\n)", `p::q::f(a.b)`, `p::f`, `p::()`, `f (1).a[0]`,
	`[]`, `[a,]`, `[a b]`, `[a...]`, "[\na\n,\nb\n]", `[for]`, `[for x in y.z : x.a if x.b]`, `[for k, v in y : k => v]`, `[for x in y : x...]`,
	`{}`, `{a = 1, b : 2,}`, `{a = 1,,}`, `{a = 1 b = 2}`, "{\na = 1 # c\n\n(b.c) = 2,\n}", "{a = 1\n,b = 2}", "{a =\n1}", `{a.b = 1}`, `{for = 1}`,
	"{\nfor k, v in y :\nk => v... if v\n}", `{for x in y : x}`, `{a ? b : c : d}`, `{a = 1 ~}`, `{a = 1, for = 2}`,
	`""`, `"a"`, `("a")`, `"a" == "b"`, `"é"`, "\"e\u0301\"", `"\n\r\t\"\\\u00e9\U0001F600"`, `"\x"`, `"\u12"`, `"\ud800"`, `"\U00110000"`, `"\u+123"`,
	`"$"`, `"$$"`, `"$${a.b}"`, `"$$${a.b}"`, `"%%{a}"`, `"$%{if a}%{endif}"`, `"$${~"`, `"$\""`, `"100%"`, `"{}"`, `"a`, "\"a\nb\"", "\"\xff\"",
	`"${a.b}"`, `"${~ a ~}"`, `"${"a"}"`, `"a${1}"`, `"${}"`, `"${a b}"`, `"${{a = "${b.c}"}}"`, "\"${a # }\n}\"", `"${a`,
	`"%{if a.b}x%{else}y%{endif}"`, `"%{~ for k, v in a.b ~}${v}%{endfor}"`, `"%{if a}"`, `"%{else}"`, `"%{if a}%{endfor}"`,
	`"%{if a}%{else}%{else}%{endif}"`, `"%{for a in b}%{else}%{endfor}"`, `"%{what}"`,
	"<<E\nE", "<<E\na\n  E  ", "<<-E\n  a ${b.c}\n    d\n  E", "<<E\r\n$\r\n%x\r\nE\r", "<<E\n${a}E\n$E\n$\nE", "<<E\n\\ \" # /*\nE", "<<E\na\rb\nE",
	"<<E\n${<<F\nE\nF\n}\nE", "f(<<E\na\nE\n, b.c)", "<<E\na", "<<E \nE", "<<é\né", "<<--E\n-E", "<<1\n1", "a <<<E\nE", "<<E\n\u00a0E", "<<E\n%{if a}\nE",
	`é.ü`, `a.日本`, `a→b`, `“a”`, "a\u00a0", "\ufeffa", `'a'`, `a;`, "a /* b\nc */ + d", `a /*/ b`, "a // \xe9", "a\rb", "\xe8\x00\x00", "\"\xc1\xa9\"",
	"[1.e5, /* c */ a.b, # d\r\n]",
}

var bodies = []string{
	"", "\n", "\ufeff", "\ufeffa = 1", "a = 1\n\ufeffb = 1", "# c", "# c\r", "#\r\n//\n/**/", "a = 1\r\nb = 2\n", "a = 1\na = 2", "a = 1, b = 2", "a", "a =", `"a" = 1`, "}",
	"b {}", "b {\n}", "b { }\n\n", "b {} c {}", "b\n{}", "b {", "b {\na = 1 }", "b { a = 1 }", "b { a = 1\n}", "b { a = 1, c = 2 }", "b { c {} }", "b { 1 }",
	"b { # c\n}", "b { /* c */ a = 1 /* d */ } # e", "b { a = <<E\nE\n}", "b {\nc {\n}}", "b {\nc {}\n}", "b x = 1", "b { a = 1.e5 }",
	`b x "y" "\"$${z}" "e` + "\u0301" + `" {}`, `b "${x}" {}`, `b "%" "" {}`, "b <<E\nE\n{}", "é ü {\nñ = 1\n}", "a = <<E\nE",
}

func addSeeds(f *testing.F) {
	for _, value := range values {
		f.Add([]byte("a = " + value + "\n"))
		f.Add([]byte("b \"c\" {\n  a = " + value + "\n  z = 1 # d\n}\n"))
	}
	for _, body := range bodies {
		f.Add([]byte(body))
	}
}

func FuzzNative(f *testing.F) {
	addSeeds(f)
	f.Fuzz(func(t *testing.T, src []byte) { compareWithHCL(t, src) })
}

// FuzzFragments reaches deeper into the grammar than mutated text does: each
// byte picks a whole token.
func FuzzFragments(f *testing.F) {
	fragments := []string{
		"a", "b.c", "data", "1", "e1", " ", "\n", "\r\n", "\r", ".", ",", "*", "-", "!", "+", "<", "?", ":", "::", "=", "=>", "...",
		"(", ")", "[", "]", "{", "}", "~", `"`, `"x"`, `\`, "$", "%", "${", "%{", "<<E\n", "<<-E\r\n", "E", "\nE\n", "#", "/*", "*/", "é",
		"for k in ", " if ", "%{if a}", "%{else}", "%{endif}", "%{for k in a}", "%{endfor}", "\nb {\n", "\n}\n", "\nz = ",
	}
	f.Add([]byte{1})
	f.Add([]byte{29, 34, 1, 27, 29})
	f.Add([]byte{36, 32, 0, 39})
	f.Fuzz(func(t *testing.T, picks []byte) {
		src := []byte("a = ")
		for _, pick := range picks {
			src = append(src, fragments[int(pick)%len(fragments)]...)
		}
		compareWithHCL(t, src)
	})
}

// TestCorpus compares every file below $TAGFIX_CORPUS with hclsyntax.
func TestCorpus(t *testing.T) {
	var files, referred, invalid int
	for path, src := range corpus(t, ".tf", ".tofu", ".tfvars", ".hcl") {
		t.Run(path, func(t *testing.T) { compareWithHCL(t, src) })
		o := outliner{file: &File{Src: src}}
		if failure := o.outline(); failure != nil {
			invalid++
			t.Logf("%s: %s", path, failure.message)
		} else if o.referred > 0 {
			referred++
		}
		files++
	}
	t.Logf("%d files, %d invalid, %d valid but referred to hclsyntax", files, invalid, referred)
}

func corpus(t testing.TB, extensions ...string) map[string][]byte {
	root := os.Getenv("TAGFIX_CORPUS")
	if root == "" {
		t.Skip("set TAGFIX_CORPUS to a directory of Terraform code")
	}
	files := map[string][]byte{}
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && slices.Contains(extensions, filepath.Ext(path)) {
			files[path], err = ReadFile(path)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func compareWithHCL(t *testing.T, src []byte) {
	file, err := Parse("x.tf", src)
	if err != nil {
		checkError(t, err)
		if mayBeStricter(err.Message, src) {
			return
		}
	}
	want, diags := hclsyntax.ParseConfig(src, "x.tf", hcl.InitialPos)
	if diags.HasErrors() != (err != nil) {
		t.Fatalf("%q: got error %v, hclsyntax has %v", src, err, diags)
	}
	if err != nil {
		return
	}
	compareBody(t, file, nil, &file.Body, want.Body.(*hclsyntax.Body))

	var comments []Span
	tokens, _ := hclsyntax.LexConfig(src, "", hcl.InitialPos)
	for _, token := range tokens {
		if token.Type == hclsyntax.TokenComment {
			text, cut := bytes.CutSuffix(token.Bytes, []byte("\n"))
			if cut {
				text = bytes.TrimSuffix(text, []byte("\r"))
			}
			comments = append(comments, Span{token.Range.Start.Byte, token.Range.Start.Byte + len(text)})
		}
	}
	if !slices.Equal(file.Comments, comments) {
		t.Fatalf("%q: comments %v, want %v", src, file.Comments, comments)
	}
}

// mayBeStricter allows for hclsyntax having no limits, and letting some
// malformed UTF-8 through.
func mayBeStricter(message string, src []byte) bool {
	return strings.Contains(message, " limit ") || message == tooUnusual || !utf8.Valid(src)
}

func checkError(t *testing.T, err *Error) {
	shown := err.Message + err.SourceLine
	if err.Line < 1 || err.Column < 1 || err.Message == "" || !utf8.ValidString(shown) || strings.ContainsAny(shown, "\n\r\x1b") {
		t.Fatalf("malformed error %#v", err)
	}
}

func compareBody(t *testing.T, file *File, parent *Block, got *Body, want *hclsyntax.Body) {
	if len(got.Attrs) != len(want.Attributes) || len(got.Blocks) != len(want.Blocks) {
		t.Fatalf("%q: %d attributes and %d blocks, want %d and %d",
			file.Src, len(got.Attrs), len(got.Blocks), len(want.Attributes), len(want.Blocks))
	}
	for i, attr := range got.Attrs {
		if attr.File != file || attr.Parent != parent || got.Attr(attr.Name) != attr || i > 0 && attr.Start < got.Attrs[i-1].End {
			t.Fatalf("%q: %s is out of place", file.Src, attr.Name)
		}
		compareAttr(t, attr, want.Attributes[attr.Name])
	}
	for i, block := range got.Blocks {
		other := want.Blocks[i]
		if block.File != file || block.Parent != parent || block.Type != other.Type || !slices.Equal(block.Labels, other.Labels) ||
			block.Span != spanOf(other.Range()) || block.Open != other.OpenBraceRange.Start.Byte {
			t.Fatalf("%q: block %+v, want %+v", file.Src, block, other)
		}
		compareBody(t, file, block, &block.Body, other.Body)
	}
}

func compareAttr(t *testing.T, got *Attr, want *hclsyntax.Attribute) {
	if got.Span != spanOf(want.SrcRange) || got.Value != spanOf(want.Expr.Range()) {
		t.Fatalf("%q: spans %v %v, want %v %v", got.Text(), got.Span, got.Value, spanOf(want.SrcRange), spanOf(want.Expr.Range()))
	}
	refs := got.Refs()
	for _, ref := range treeRefs(want.Expr) {
		if !slices.Contains(refs, ref) {
			t.Fatalf("%q: references %v lack %v", got.Text(), refs, ref)
		}
	}
	text, ok := got.Literal()
	if wantText, wantOK := constantString(want.Expr); text != wantText || ok != wantOK {
		t.Fatalf("%q: literal %q %v, want %q %v", got.Text(), text, ok, wantText, wantOK)
	}
	tree := dumpTree(got.Expr())
	wantTree := dumpTree(want.Expr)
	if tree != wantTree {
		t.Fatalf("%q: tree\n%s\nwant\n%s", got.Text(), tree, wantTree)
	}
}

func spanOf(r hcl.Range) Span { return Span{r.Start.Byte, r.End.Byte} }

// dumpTree prints every exported field of a tree, but no lines or columns.
func dumpTree(expr hclsyntax.Expression) string {
	var out strings.Builder
	var dump func(reflect.Value)
	dump = func(v reflect.Value) {
		switch value := v.Interface().(type) {
		case hcl.Range:
			fmt.Fprint(&out, spanOf(value))
		case cty.Value:
			fmt.Fprintf(&out, "%#v", value)
		case *hclsyntax.Operation:
			fmt.Fprintf(&out, "%p", value)
		case string, bool, nil:
			fmt.Fprintf(&out, "%#v,", value)
		default:
			out.WriteString(v.Type().String() + "(")
			switch v.Kind() {
			case reflect.Pointer, reflect.Interface:
				dump(v.Elem())
			case reflect.Slice:
				for i := range v.Len() {
					dump(v.Index(i))
				}
			default:
				for i := range v.NumField() {
					if v.Type().Field(i).IsExported() {
						dump(v.Field(i))
					}
				}
			}
			out.WriteString(")")
		}
	}
	dump(reflect.ValueOf(expr))
	return out.String()
}

func FuzzParseExpr(f *testing.F) {
	for _, value := range values {
		f.Add(value)
	}
	f.Fuzz(func(t *testing.T, src string) {
		got, err := ParseExpr(src)
		if err != nil && mayBeStricter(err.Error(), []byte(src)) {
			return
		}
		want, diags := hclsyntax.ParseExpression([]byte(src), "", hcl.InitialPos)
		if diags.HasErrors() != (err != nil) || err == nil && dumpTree(got) != dumpTree(want) {
			t.Fatalf("%q: got %v, hclsyntax has %v", src, err, diags)
		}
	})
}
