package syntax

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func mustParse(t *testing.T, path, src string) *File {
	t.Helper()
	file, err := Parse(path, []byte(src))
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func TestOutline(t *testing.T) {
	src := "\ufeffresource \"a\" b { # one\r\n  x = (1) // two\r\n  y = <<E\r\n é\r\nE\r\n  inner { z = 3 }\n}"
	file := mustParse(t, "x.tf", src)
	text := func(span Span) string { return src[span.Start:span.End] }
	block := file.Nested("resource")[0]
	got := []string{
		strings.Join(block.Labels, "."), text(block.Span), src[block.Open : block.Open+3],
		text(block.Attr("x").Span), string(block.Attr("y").Text()), text(block.Nested("inner")[0].Attr("z").Value),
		text(file.Comments[0]), text(file.Comments[1]),
	}
	want := []string{"a.b", src[3:], "{ #", "x = (1)", "<<E\r\n é\r\nE", "3", "# one", "// two"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if block.Attr("z") != nil || file.Nested("inner") != nil {
		t.Error("found an item of another body")
	}
}

func TestOnlyOddSyntaxIsReferred(t *testing.T) {
	for _, value := range values {
		o := outliner{file: &File{Src: []byte("a = " + value + "\n")}}
		if o.outline() == nil && (o.referred > 0) != strings.Contains(value, "1.e5") {
			t.Errorf("%q was referred to hclsyntax %d times", value, o.referred)
		}
	}
}

func TestLiteralAndRefs(t *testing.T) {
	for _, test := range []struct{ value, literal, refs string }{
		{`"a"`, "a", "[]"},
		{`("a\n$${b.c}")`, "a\n${b.c}", "[]"},
		{"<<-E\n  a\n  E", "a\n", "[]"},
		{`1`, "-", "[]"},
		{`"a" == "b"`, "-", "[]"},
		{`"${var.a}-%{if local.b}x%{endif}"`, "-", "[var.a local.b]"},
		{`merge(var["tags"], aws_vpc.v[0].tags, module.m.out)`, "-", "[var.tags aws_vpc.v module.m]"},
		{`[data.aws_vpc.x.id, ephemeral.a.b.c, each.value]`, "-", "[data.aws_vpc.x ephemeral.a.b each.value]"},
		{`a[b.c].d.e /* f.g */ + h().i.j`, "-", "[b.c]"},
		{`1.e5 + var.a`, "-", "[var.a]"},
	} {
		attr := mustParse(t, "x.tfvars", "a = "+test.value+"\n").Attrs[0]
		literal, ok := attr.Literal()
		if !ok {
			literal = "-"
		}
		if refs := fmt.Sprint(attr.Refs()); literal != test.literal || refs != test.refs {
			t.Errorf("%s: got %q and %s, want %q and %s", test.value, literal, refs, test.literal, test.refs)
		}
	}
}

func TestPositionAndLine(t *testing.T) {
	long := strings.Repeat("é", 3*countStride)
	file := &File{Src: []byte("\ufeffab\r\n\n" + long + "x\n")}
	for offset, want := range map[int][2]int{
		-1: {1, 1}, 0: {1, 1}, 3: {1, 1}, 5: {1, 3}, 7: {2, 1}, 10: {3, 2}, 8 + len(long): {3, 3*countStride + 1}, 1 << 20: {4, 1},
	} {
		if line, column := file.Position(offset); [2]int{line, column} != want {
			t.Errorf("offset %d is at %d:%d, want %v", offset, line, column, want)
		}
	}
	for line, want := range []string{"", "ab", "", long + "x", "", ""} {
		if got := file.Line(line); got != want {
			t.Errorf("line %d is %q, want %q", line, got, want)
		}
	}
}

func TestConcurrentUse(t *testing.T) {
	attr := mustParse(t, "x.tf", "\na = var.b\n").Attrs[0]
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() {
			expr := attr.Expr()
			if line, _ := attr.File.Position(expr.Range().Start.Byte); line != 2 || expr != attr.Expr() {
				t.Errorf("line %d, or a second tree", line)
			}
		})
	}
	group.Wait()
}

func TestErrors(t *testing.T) {
	utf16 := func(order unicode.Endianness, bom unicode.BOMPolicy, text string) string {
		encoded, err := unicode.UTF16(order, bom).NewEncoder().String(text)
		if err != nil {
			t.Fatal(err)
		}
		return encoded
	}
	for _, test := range []struct{ src, want string }{
		{"a = 1\nb = [1 2]\n", "x.tf:2:8: Missing item separator"},
		{"b {\n  é = \"x\n}\n", "x.tf:2:9: Invalid multi-line string"},
		{"b {\n  c { d = 1, e = 2 }\n}\n", "x.tf:2:12: Invalid single-argument block definition"},
		{"a = “x”\n", "x.tf:1:5: Invalid character: \"Curly quotes\""},
		{"a = 1\rb = 2\r", "x.tf:1:6: a carriage return alone"},
		{"a = 1\n}\n", "x.tf:2:1: Argument or block definition required"},
		{"b {\n}}\n", "x.tf:2:2: a block must be followed by a line end"},
		{"\na = 1\na = 2\n", `x.tf:3:1: "a" is already set on line 2`},
		{numbered("a%d = 1\n", 100) + "a7 = 2\n", `x.tf:101:1: "a7" is already set on line 8`},
		{"a {\n}\nb {\n  x = 1\n\nc {\n}\n", `x.tf:3:3: this "{" is never closed`},
		{"a {\n  b {\n    c {\n      x = 1\n  }\n}\nd {\n}\n", `x.tf:3:7: this "{" is never closed`},
		{"a {\n  tags = {\n    x = 1\n}\n", `x.tf:2:10: this "{" is never closed`},
		{"a = <<-EOT\n  text\n  EOF\n", "x.tf:1:5: this heredoc is never closed; end it with EOT"},
		{"a = 1\n/* b\n", "x.tf:2:1: this comment is never closed"},
		{"a = 1\nb = \"caf\xe9\"\n", "x.tf:2:9: this is not valid UTF-8"},
		{"caf\xe9 = 1\n", "x.tf:1:4: this is not valid UTF-8"},
		{"a = 1\n\ufeffb = 1\n", "x.tf:2:1: a byte order mark"},
		{"a = [\n<<<<<<< HEAD\n1\n=======\n2\n>>>>>>> x\n]\n", "x.tf:2:1: this is a merge conflict marker"},
		{"a = <<E\n=======\nE\nb = ]\n", "x.tf:4:5: Invalid expression"},
		{utf16(unicode.LittleEndian, unicode.UseBOM, "a = 1\n"), "x.tf:1:1: the file is encoded as UTF-16"},
		{utf16(unicode.BigEndian, unicode.IgnoreBOM, "a = 1\n"), "x.tf:1:1: the file is encoded as UTF-16"},
		{utf16(unicode.LittleEndian, unicode.IgnoreBOM, "# c\na = 1\n"), "x.tf:1:1: the file is encoded as UTF-16"},
		{utf16(unicode.LittleEndian, unicode.IgnoreBOM, "{}"), "x.tf.json:1:1: the file is encoded as UTF-16"},
		{"{\n<<<<<<< HEAD\n}", "x.tf.json:2:1: this is a merge conflict marker"},
		{"{\"locals\": {\n\"a\": 1,\n}}", "x.tf.json:3:1: invalid JSON"},
		{"{\"a\": \"\xe9\"}", "x.tfvars.json:1:8: this is not valid UTF-8"},
		{"{\"a\": 1,\n\"a\": 2}", `x.tfvars.json:2:1: "a" is already set on line 1`},
		{`{"resource": {"aws_vpc": 1}}`, `x.tofu.json:1:26: "aws_vpc" must hold a JSON object`},
		{`"text"`, `x.tf.json:1:1: the file must hold a JSON object`},
	} {
		path, _, _ := strings.Cut(test.want, ":")
		if _, err := Parse(path, []byte(test.src)); err == nil || !strings.HasPrefix(err.Error(), test.want) {
			t.Errorf("%q: got %v, want %s", test.src, err, test.want)
		}
	}
}

func TestSourceLineIsShortAndPrintable(t *testing.T) {
	_, err := Parse("x.tf", []byte("a = 1\r\nb = \x1b"+strings.Repeat("é", 500)+"\r\n"))
	if want := "b = \ufffd" + strings.Repeat("é", maxShownCharacters-5) + "..."; err == nil || err.SourceLine != want {
		t.Errorf("got %#v, want the line %q", err, want)
	}
}
