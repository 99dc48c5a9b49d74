package syntax

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	hcljson "github.com/hashicorp/hcl/v2/json"
)

// equivalents pairs JSON with the native syntax that means the same.
var equivalents = []struct{ json, native string }{
	{"", ""},
	{"\ufeff{\"//\": \"c\", \"locals\": null}\r\n", ""},
	{
		`{"resource": {"a": {"b": {"//": {}, "tags": "${var.tags}", "n": [1.5, true, null]}, "c": {}}}}`,
		"resource a b {\n tags = var.tags\n n = [1.5, true, null]\n}\nresource a c {}",
	},
	{
		`[{"data": [{"a": [{"b": [{"x": 1}, {"x": 2}]}]}]}, {"provider": {"aws": [{}, {"default_tags": {"tags": {}}}]}}]`,
		"data a b { x = 1 }\ndata a b { x = 2 }\nprovider aws {}\nprovider aws {\n default_tags { tags = {} }\n}",
	},
	{
		`{"locals": {"lifecycle": {"a": "x-${b.c}", "//": "$${d}", "${e.f}": "\u00e9\n", "k${g}": "$5"}}}`,
		`locals { lifecycle = {"a" = "x-${b.c}", "//" = "$${d}", (e.f) = "é\n", "k${g}" = "$5"} }`,
	},
	{
		`{"variable": {"tags": {"type": "map(string)", "default": {"${a}": "${b}"}, "validation": {"condition": "${x}"}}}}`,
		"variable tags {\n type = map(string)\n default = {\"$${a}\" = \"$${b}\"}\n validation { condition = x }\n}",
	},
	{
		`{"module": {"m": {"providers": {"aws.a": "aws.b"}, "depends_on": ["a.b", "${c.d}"], "default_tags": {}, "type": "a.b"}}}`,
		"module m {\n providers = {aws.a = aws.b}\n depends_on = [a.b, c.d]\n default_tags = {}\n type = \"a.b\"\n}",
	},
	{
		`{"resource": {"a": {"b": {"provider": "aws.b", "content": {}, "settings": "x",
			"lifecycle": {"ignore_changes": ["tags[\"A\"]"], "replace_triggered_by": ["a.c"]}, "tag": [{"key": "a"}, {"provider": "b"}],
			"dynamic": {"tag": {"for_each": "${var.tags}", "iterator": "t", "content": {"key": "${t.key}"}}}}}}}`,
		`resource a b {
			provider = aws.b
			content = {}
			settings = "x"
			lifecycle {
				ignore_changes = [tags["A"]]
				replace_triggered_by = [a.c]
			}
			tag { key = "a" }
			tag { provider = "b" }
			dynamic tag {
				for_each = var.tags
				iterator = t
				content { key = t.key }
			}
		}`,
	},
	{
		`{"terraform": {"backend": {"s3": {}}, "required_providers": {"aws": {"version": "~> 5"}}}, "import": [{"to": "a.b[0]"}]}`,
		"terraform {\n backend s3 {}\n required_providers { aws = {\"version\" = \"~> 5\"} }\n}\nimport { to = a.b[0] }",
	},
}

// describe prints what a body means, without positions.
func describe(body *Body) string {
	var out strings.Builder
	for _, attr := range body.Attrs {
		literal, _ := attr.Literal()
		fmt.Fprintf(&out, "%s = %q %v", attr.Name, literal, treeRefs(attr.Expr()))
		_ = hclsyntax.VisitAll(attr.Expr(), func(node hclsyntax.Node) hcl.Diagnostics {
			fmt.Fprintf(&out, " %T", node)
			if value, ok := node.(*hclsyntax.LiteralValueExpr); ok {
				fmt.Fprintf(&out, " %#v", value.Val)
			}
			return nil
		})
		out.WriteString("\n")
	}
	for _, block := range body.Blocks {
		fmt.Fprintf(&out, "%s %q {\n%s}\n", block.Type, block.Labels, describe(&block.Body))
	}
	return out.String()
}

func TestJSONMatchesNativeSyntax(t *testing.T) {
	for _, pair := range equivalents {
		file := mustParse(t, "x.tf.json", pair.json)
		checkSpans(t, file, &file.Body)
		got := describe(&file.Body)
		want := describe(&mustParse(t, "x.tf", pair.native).Body)
		if got != want || !file.JSON {
			t.Errorf("%s gives\n%swant\n%s", pair.json, got, want)
		}
	}
}

func TestJSONValuesAreText(t *testing.T) {
	attr := mustParse(t, "x.tfvars.json", `{"resource": "${a.b}"}`).Attr("resource")
	if text, _ := attr.Literal(); text != "${a.b}" || attr.Refs() != nil || attr.Parent != nil {
		t.Errorf("got %q and %v", text, attr.Refs())
	}
}

func TestJSONInvalidTemplateIsUnknown(t *testing.T) {
	attr := mustParse(t, "x.tf.json", `{"locals": {"a": "${"}}`).Blocks[0].Attrs[0]
	if value, _ := attr.Expr().Value(nil); value.IsKnown() {
		t.Errorf("got %#v", value)
	}
}

func TestJSONPositions(t *testing.T) {
	file := mustParse(t, "x.tf.json", "{\"resource\": {\"a\": {\n \"b\": {\n  \"tags\": {\n   \"k\": \"\\n\\n${var.x}\"}}}}}")
	tags := file.Blocks[0].Attr("tags")
	var lines []int
	for _, offset := range []int{file.Blocks[0].Start, tags.Start, tags.Expr().Variables()[0].SourceRange().Start.Byte} {
		line, _ := file.Position(offset)
		lines = append(lines, line)
	}
	if got := fmt.Sprint(lines, tags.Refs()); got != "[2 3 4] [var.x]" {
		t.Errorf("got %s", got)
	}
}

func checkSpans(t *testing.T, file *File, body *Body) {
	for _, attr := range body.Attrs {
		tree := spanOf(attr.Expr().Range())
		if !json.Valid(attr.Text()) || file.Src[attr.Start] != '"' || tree.Start < attr.Value.Start || tree.End > attr.Value.End {
			t.Fatalf("%q: %s has the spans %v, %v and %v", file.Src, attr.Name, attr.Span, attr.Value, tree)
		}
		attr.Refs()
		attr.Literal()
	}
	for _, block := range body.Blocks {
		if file.Src[block.Open] != '{' || !json.Valid(file.Src[block.Open:block.End]) || block.Start > block.Open {
			t.Fatalf("%q: %s has the span %v", file.Src, block.Type, block.Span)
		}
		checkSpans(t, file, &block.Body)
	}
}

func FuzzJSON(f *testing.F) {
	for _, pair := range equivalents {
		f.Add(pair.json)
	}
	for _, value := range values {
		quoted, _ := json.Marshal("${" + value + "}")
		f.Add(string(quoted))
	}
	f.Add(`{"a": [-0.5E+2, "\ud800\\", {}], "b": "%{if true}$${%{endif}$"}`)
	f.Add(`["\ufeff"]`)
	f.Add(`"${1}\r${a.b}"`)
	f.Fuzz(func(t *testing.T, src string) {
		for _, path := range []string{"x.tf.json", "x.tfvars.json"} {
			if file, err := Parse(path, []byte(src)); err != nil {
				checkError(t, err)
			} else {
				checkSpans(t, file, &file.Body)
			}
		}
		if file, err := Parse("x.tf.json", []byte(`{"locals": {"a": `+src+`}}`)); err == nil && json.Valid([]byte(src)) {
			compareWithHCLJSON(t, file.Blocks[0].Attrs[0])
		}
	})
}

// compareWithHCLJSON checks the references and value of an attribute against
// the reader that Terraform uses.
func compareWithHCLJSON(t *testing.T, attr *Attr) {
	want, diags := hcljson.ParseExpression(attr.Text(), "")
	// hclsyntax drops a byte order mark that begins a string.
	if diags.HasErrors() || strings.Contains(dumpTree(attr.Expr()), `\ufeff`) {
		return
	}
	wantValue, diags := want.Value(&hcl.EvalContext{})
	for _, diag := range diags {
		if diag.Summary != "Variables not allowed" {
			return
		}
	}
	if got, want := len(attr.Expr().Variables()), len(want.Variables()); got != want {
		t.Fatalf("%s: %d references, want %d", attr.Text(), got, want)
	}
	if diags.HasErrors() {
		return
	}
	if value, _ := attr.Expr().Value(&hcl.EvalContext{}); !value.RawEquals(wantValue) {
		t.Fatalf("%s: got %#v, want %#v", attr.Text(), value, wantValue)
	}
}
