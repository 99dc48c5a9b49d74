package analyze_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tagfix/tagfix/analyze"
)

// A spelling is one way for a block to get at a value. VALUE stands for the value's own name.
type spelling struct {
	name    string
	beside  string // declared beside the block
	inBlock string
	reads   string
}

func spellings() []spelling {
	return []spelling{
		{name: "directly", reads: "VALUE"},
		{name: "in parentheses", reads: "(VALUE)"},
		{name: "through a local", beside: "locals { via = VALUE }", reads: "local.via"},
		{name: "through an attribute", beside: "locals { box = { inner = VALUE } }", reads: "local.box.inner"},
		{name: "through brackets", beside: "locals { box = { inner = VALUE } }", reads: `local.box["inner"]`},
		{name: "through an output", beside: "module \"pass\" {\nsource = \"./pass\"\ngiven = VALUE\n}", reads: "module.pass.same"},
		{name: "through each.value", inBlock: "for_each = { one = VALUE }", reads: "each.value"},
	}
}

// A hold is code in which an edit must not be made, because of a block that reads a value.
type hold struct {
	name    string
	options analyze.Options
	code    string
	value   string
	reader  string // REPEAT and READ are filled in from the spelling
	warning analyze.Rule
}

func holds() []hold {
	const shared = `
locals { tags = { Stage = "prd" } }
resource "aws_sqs_queue" "tagged" { tags = local.tags }`
	const bare = `
locals { tags = { Stage = "prd" } }
resource "aws_sqs_queue" "bare" { tags = { Own = "x" } }`
	sources := []string{"local.tags"}
	add := analyze.Options{Sources: sources, Tags: map[string]string{"New": "n"}}
	block := func(header, body string) string { return header + " {\nREPEAT\n" + body + "\n}" }
	other := func(body string) string { return block(`resource "terraform_data" "reader"`, body) }
	tagged := func(resourceType, tags string) string {
		return block(`resource "`+resourceType+`" "reader"`, "tags = "+tags)
	}
	nineKeys := "{ A = 1, B = 1, C = 1, D = 1, E = 1, F = 1, G = 1, H = 1, I = 1 }"

	return []hold{
		{"an argument reads the map", add, shared, "local.tags", other("input = jsonencode(READ)"), analyze.HeldBack},
		{
			"an argument reads a value",
			analyze.Options{Sources: sources, SetValues: map[string]string{"Stage": "prod"}},
			shared, "local.tags", other(`input = "app-${READ.Stage}"`), analyze.HeldBack,
		},
		{
			"an argument reads a resource's tags", analyze.Options{Sources: sources},
			bare, "aws_sqs_queue.bare.tags", other("input = length(READ)"), analyze.HeldBack,
		},
		{
			"a condition fails", add, shared, "local.tags",
			other("lifecycle {\nprecondition {\ncondition = length(READ) == 1\nerror_message = \"One.\"\n}\n}"), analyze.HeldBack,
		},
		{
			"blocks are repeated by it", add, shared, "local.tags",
			other("dynamic \"setting\" {\nfor_each = READ\ncontent { name = setting.key }\n}"), analyze.HeldBack,
		},
		{"a limit is reached", add, shared, "local.tags", tagged("aws_s3_object", "merge(READ, "+nineKeys+")"), analyze.HeldBack},
		{"a resource is replaced", add, shared, "local.tags", tagged("aws_inspector_resource_group", "READ"), analyze.HeldBack},
		{"a data source selects by the map", add, shared, "local.tags", block(`data "aws_vpc" "reader"`, "tags = READ"), analyze.HeldBack},
		{
			"a data source selects by a key",
			analyze.Options{Sources: sources, RenameKeys: map[string]string{"Stage": "Env"}},
			shared, `{ Stage = "prd" }`, block(`data "aws_sqs_queues" "reader"`, "tags = READ"), analyze.KeyInUse,
		},
		{
			"the source would depend on what it tags", analyze.Options{Sources: sources},
			`resource "aws_sqs_queue" "bare" {}
			locals { tags = { Made = jsonencode(terraform_data.reader) } }`,
			"aws_sqs_queue.bare.arn", other("input = READ"), analyze.HeldBack,
		},
		{
			"a volume is attached", analyze.Options{Sources: sources, Follow: []string{"volumes"}},
			shared + "\n" + `resource "aws_instance" "host" { tags = local.tags }`,
			"aws_instance.host.id", block(`resource "aws_volume_attachment" "reader"`, "instance_id = READ"), analyze.HeldBack,
		},
	}
}

// However a block gets at a value, the edit that would harm it is held back, under the same rule.
func TestSpellingDoesNotChangeAVerdict(t *testing.T) {
	for _, h := range holds() {
		if edits, _ := verdict(t, h.options, strings.ReplaceAll(h.code, "terraform_data.reader", "1")); edits == 0 {
			t.Errorf("%s: nothing is edited even without the reader", h.name)
		}
		var direct []analyze.Rule
		for i, s := range spellings() {
			reader := strings.NewReplacer("REPEAT", s.inBlock, "READ", s.reads).Replace(h.reader)
			code := strings.ReplaceAll(h.code+"\n"+s.beside+"\n"+reader, "VALUE", h.value)
			edits, warnings := verdict(t, h.options, code)
			if i == 0 {
				direct = warnings
			}
			if edits > 0 || !slices.Contains(warnings, h.warning) || !slices.Equal(warnings, direct) {
				t.Errorf("%s, %s: %d edits and the warnings %v; want no edit and %v, with %s\n%s",
					h.name, s.name, edits, warnings, direct, h.warning, code)
			}
		}
	}
}

// verdict returns how many findings on a root module are fixed, and the rules of its warnings.
func verdict(t *testing.T, o analyze.Options, code string) (edits int, warnings []analyze.Rule) {
	t.Helper()
	o.Dir = t.TempDir()
	o.Paths = []string{"."}
	for name, text := range map[string]string{
		"main.tf":      fmt.Sprintf("provider \"aws\" {}\n%s\n", code),
		"pass/main.tf": "variable \"given\" {}\noutput \"same\" { value = var.given }\n",
	} {
		path := filepath.Join(o.Dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	result, err := analyze.Run(o)
	if err != nil || len(result.Errors) > 0 {
		t.Fatalf("%v %v in\n%s", err, result.Errors, code)
	}
	for _, f := range result.Findings {
		if len(f.Edits) > 0 {
			edits++
		}
		if f.Severity == analyze.Warning && !slices.Contains(warnings, f.Rule) {
			warnings = append(warnings, f.Rule)
		}
	}
	return edits, warnings
}
