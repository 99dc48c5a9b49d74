package splice

import (
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// An example words edits for the first block of before.
type example struct {
	name, before string
	edit         func(b *syntax.Block) []Patch
	after        string
}

func check(t *testing.T, examples []example) {
	t.Helper()
	for _, tt := range examples {
		t.Run(tt.name, func(t *testing.T) {
			for _, lineEnd := range []string{"\n", "\r\n"} {
				f, invalid := syntax.Parse("main.tf", []byte(strings.ReplaceAll(tt.before, "\n", lineEnd)))
				if invalid != nil {
					t.Fatal(invalid)
				}
				got, _, err := Apply(f.Src, lineEnd == "\r\n", tt.edit(f.Blocks[0]))
				if want := strings.ReplaceAll(tt.after, "\n", lineEnd); err != nil || string(got) != want {
					t.Fatalf("got %q, %v\nwant %q", got, err, want)
				}
			}
		})
	}
}

// body returns a block with these lines.
func body(lines ...string) string {
	return strings.ReplaceAll("b {\n  "+strings.Join(lines, "\n  ")+"\n}\n", "\n  \n", "\n\n")
}

func TestAddArgument(t *testing.T) {
	add := func(b *syntax.Block) []Patch { return AddArgument(b, "tags", "var.tags") }
	twice := func(b *syntax.Block) []Patch { return append(add(b), add(b)...) }
	check(t, []example{
		{"aligned", body("bucket = 1"), add, body("bucket = 1", "tags   = var.tags")},
		{"apart, rather than move others", body("a = 1"), add, body("a = 1", "", "tags = var.tags")},
		{"apart from count", body("count = 1"), add, body("count = 1", "", "tags = var.tags")},
		{"before lifecycle", body("name = 1", "", "lifecycle {}"), add, body("name = 1", "tags = var.tags", "", "lifecycle {}")},
		{"after a comment", body("name = 1 # why"), add, body("name = 1 # why", "tags = var.tags")},
		{"to an empty block", "b {}\n", add, body("tags = var.tags")},
		{"to a one-line block", "b { a = 1 } # why\n", add, "b { # why\n  a    = 1\n  tags = var.tags\n}\n"},
		{"with tabs", "b {\n\tname = 1\n}\n", add, "b {\n\tname = 1\n\ttags = var.tags\n}\n"},
		{"equal edits count once", body("name = 1"), twice, body("name = 1", "tags = var.tags")},
	})
}

func TestBlocks(t *testing.T) {
	const lines = "n {\n  k = 1\n}"
	add := func(b *syntax.Block) []Patch { return AddBlock(b, lines) }
	last := func(b *syntax.Block) []Patch { return AddLastBlock(b, lines) }
	after := func(b *syntax.Block) []Patch { return AddBlockAfter(b.Blocks[0], lines) }
	replace := func(b *syntax.Block) []Patch { return ReplaceBlocks(b.Nested("x"), lines) }
	both := func(b *syntax.Block) []Patch { return append(add(b), AddArgument(b, "c", "2")...) }
	check(t, []example{
		{"add", body("a = 1", "", "timeouts {}"), add, body("a = 1", "", "n {", "  k = 1", "}", "", "timeouts {}")},
		{"add last", body("timeouts {}"), last, body("timeouts {}", "", "n {", "  k = 1", "}")},
		{"add after", body("x {}", "", "y {}"), after, body("x {}", "", "n {", "  k = 1", "}", "", "y {}")},
		{"replace", body("x {}", "", "y {}", "", "x {}"), replace, body("y {}", "", "n {", "  k = 1", "}")},
		{"an argument goes first", body("a = 1"), both, body("a = 1", "c = 2", "", "n {", "  k = 1", "}")},
	})
}

func TestArguments(t *testing.T) {
	remove := func(b *syntax.Block) []Patch { return Remove(b, b.Attr("tags").Span) }
	set := func(b *syntax.Block) []Patch { return SetValue(b.Attr("tags"), "new") }
	surround := func(b *syntax.Block) []Patch { return Surround(b.Attr("tags"), "f(", ")") }
	check(t, []example{
		{"remove and align", body("a    = 1", "tags = 2"), remove, body("a = 1")},
		{"remove from what was not formatted", body("a  = 1", "tags = 2"), remove, body("a  = 1")},
		{"remove a paragraph", body("a = 1", "", "tags = 2", "", "c = 3"), remove, body("a = 1", "", "c = 3")},
		{"remove the last paragraph", body("a = 1", "", "tags = 2"), remove, body("a = 1")},
		{"remove but for comments", body("tags = {", "  # why", "}"), remove, body("# why")},
		{"remove from one line", "b { tags = 2 }\n", remove, "b {}\n"},
		{"set", body("tags = old # why"), set, body("tags = new # why")},
		{"surround", body("tags = old"), surround, body("tags = f(old)")},
		{"surround a heredoc", body("tags = <<E\nx\nE"), surround, body("tags = f(<<E\nx\nE", ")")},
	})
}

func TestChangeMap(t *testing.T) {
	change := func(c MapChange) func(*syntax.Block) []Patch {
		return func(b *syntax.Block) []Patch { return ChangeMap(b.Attrs[0], c) }
	}
	// first is the first item of the last object in the value.
	first := func(b *syntax.Block) Item {
		e := b.Attrs[0].Expr()
		if merge := mergeCall(e); merge != nil {
			e = merge.Args[len(merge.Args)-1]
		}
		return Item{Object: e.(*hclsyntax.ObjectConsExpr)}
	}
	remove := func(b *syntax.Block) []Patch { return change(MapChange{Remove: []Item{first(b)}, Optional: true})(b) }
	set := func(b *syntax.Block) []Patch { return change(NewValue(first(b).Object.Items[0].ValueExpr, "${x}"))(b) }
	merge := change(MapChange{Merge: "v"})
	win := change(MapChange{Merge: "v", MergeWin: true})
	add := change(MapChange{Add: []Pair{{Key: "Key", Value: "x"}}})
	check(t, []example{
		{"merge", body("t = { A = 1 }"), merge, body("t = merge(v, { A = 1 })")},
		{"merge to win", body("t = { A = 1 }"), win, body("t = merge({ A = 1 }, v)")},
		{"merge into a merge", body("t = merge(a, b)"), merge, body("t = merge(v, a, b)")},
		{"merge into lines", body("t = merge(", "  a,", ")"), win, body("t = merge(", "  a,", "  v,", ")")},
		{"merge after an expansion", body("t = merge(a...)"), win, body("t = merge(merge(a...), v)")},
		{"merge into nothing", body("t = null"), merge, body("t = v")},
		{"add inline", body("t = { A = 1 }"), add, body(`t = { A = 1, Key = "x" }`)},
		{"add and align", body("t = {", "  A = 1", "}"), add, body("t = {", "  A   = 1", `  Key = "x"`, "}")},
		{"add quoted", body("t = {", `  "Abc" = 1`, "}"), add, body("t = {", `  "Abc" = 1`, `  "Key" = "x"`, "}")},
		{"add before a computed key", body("t = { (k) = 1 }"), add, body(`t = { Key = "x", (k) = 1 }`)},
		{"add to a reference", body("t = a"), add, body(`t = merge({ Key = "x" }, a)`)},
		{"add to nothing", body("t = {}"), add, body("t = {", `  Key = "x"`, "}")},
		{"set", body("t = { A = 1 }"), set, body(`t = { A = "$${x}" }`)},
		{"remove", body("t = { A = 1, B = 2 }"), remove, body("t = { B = 2 }")},
		{"remove and unwrap", body("t = merge(a, { A = 1 })"), remove, body("t = a")},
		{"remove the argument", body("t = { A = 1 }", "u = 1"), remove, body("u = 1")},
	})
}

func TestChangeList(t *testing.T) {
	change := func(c ListChange) func(*syntax.Block) []Patch {
		return func(b *syntax.Block) []Patch {
			return ChangeList(b.File, b.Attrs[0].Expr().(*hclsyntax.TupleConsExpr), c)
		}
	}
	add := change(ListChange{Add: []string{"x"}})
	remove := change(ListChange{Remove: []int{1}})
	check(t, []example{
		{"add to nothing", body("l = []"), add, body("l = [x]")},
		{"add inline", body("l = [a]"), add, body("l = [a, x]")},
		{"add a line", body("l = [", "  a # why", "]"), add, body("l = [", "  a, # why", "  x", "]")},
		{"remove the last", body("l = [a, b]"), remove, body("l = [a]")},
		{"remove a line", body("l = [", "  a,", "  b,", "]"), remove, body("l = [", "  a,", "]")},
		{"replace", body("l = [a, b]"), change(ListChange{Replace: map[int][]string{0: {"x", "y"}}}), body("l = [x, y, b]")},
		{"remove and add", body("l = [a, b]"), change(ListChange{Remove: []int{0}, Add: []string{"x"}}), body("l = [x, b]")},
	})
}

func TestTopLevel(t *testing.T) {
	variables := func(names string) string {
		return `variable "` + strings.Join(strings.Split(names, ""), "\" {}\n\nvariable \"") + "\" {}\n"
	}
	declare := func(b *syntax.Block) []Patch { return []Patch{AddVariable(b.File, "c", `variable "c" {}`, false)} }
	keepingEnd := func(b *syntax.Block) []Patch { return []Patch{AddVariable(b.File, "c", `variable "c" {}`, true)} }
	comment := func(b *syntax.Block) []Patch { return []Patch{AddComment(b, "one\nline")} }
	check(t, []example{
		{"a variable in order", variables("abde"), declare, variables("abcde")},
		{"first, above comments", "# d\n" + variables("defg"), declare, variables("c") + "\n# d\n" + variables("defg")},
		{"last, if there is no order", variables("edba") + "\nb {}\n", declare, variables("edbac") + "\nb {}\n"},
		{"away from the end", variables("edba"), keepingEnd, variables("edcba")},
		{"the only one", "b {}\n", declare, "b {}\n\n" + variables("c")},
		{"a comment", "# old\nb {}\n", comment, "# old\n# one line\nb {}\n"},
		{"above an exemption", "# tflint-ignore: x\nb {}\n", comment, "# one line\n# tflint-ignore: x\nb {}\n"},
	})
}

func TestApply(t *testing.T) {
	const src = "a = 1\nb = 2\nc = 3\n"
	edit := func(start, end int, text string) Patch {
		return Patch{Span: syntax.Span{Start: start, End: end}, Text: text}
	}
	formatted := edit(0, 1, "aa")
	formatted.Layout.End = len(src)
	for _, tt := range []struct {
		name    string
		edits   []Patch
		want    string // the content, or the error
		regions []Region
	}{
		{"no edits", nil, src, nil},
		{"no layout", []Patch{edit(12, 12, "c"), edit(0, 0, "a")}, "aa = 1\nb = 2\ncc = 3\n", []Region{{0, 6, 0, 7}, {12, 18, 13, 20}}},
		{"a layout", []Patch{formatted}, "aa = 1\nb  = 2\nc  = 3\n", []Region{{0, 18, 0, 21}}},
		{"overlap", []Patch{edit(0, 3, "x"), edit(2, 5, "y")}, "two edits overlap", nil},
		{"past the end", []Patch{edit(0, 19, "x")}, "an edit lies outside it", nil},
	} {
		given := slices.Clone(tt.edits)
		got, regions, err := Apply([]byte(src), false, given)
		if err != nil {
			got = []byte(err.Error())
		}
		if string(got) != tt.want || !slices.Equal(regions, tt.regions) {
			t.Errorf("%s: got %q in %v", tt.name, got, regions)
		}
		if !slices.Equal(given, tt.edits) {
			t.Errorf("%s: the edits became %v", tt.name, given)
		}
	}
}
