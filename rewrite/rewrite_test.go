package rewrite_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tagfix/tagfix/analyze"
	"github.com/tagfix/tagfix/rewrite"
)

func insertion(path, text string, prerequisite bool) analyze.Edit {
	return analyze.Edit{File: &analyze.File{Path: path, Content: []byte("a = 1\n")}, Text: text, Prerequisite: prerequisite}
}

func finding(edits ...analyze.Edit) analyze.Finding { return analyze.Finding{Edits: edits} }

func written(changes []rewrite.Change) []string {
	var list []string
	for _, c := range changes {
		list = append(list, fmt.Sprint(c.File.Path, c.Needs))
	}
	return list
}

func TestPrerequisitesComeFirst(t *testing.T) {
	use := insertion("a.tf", "b = 2\n", false)
	declare := insertion("z.tf", "b = 2\n", true)
	changes, err := rewrite.Apply([]analyze.Finding{finding(use, declare)})
	if got := written(changes); err != nil || !slices.Equal(got, []string{"z.tf[]", "a.tf[z.tf]"}) {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestFilesThatNeedEachOtherAreBothChanged(t *testing.T) {
	changes, err := rewrite.Apply([]analyze.Finding{
		finding(insertion("a.tf", "b = 2\n", false), insertion("z.tf", "b = 2\n", true)),
		finding(insertion("a.tf", "c = 3\n", true), insertion("z.tf", "c = 3\n", false)),
	})
	if got := written(changes); err != nil || !slices.Equal(got, []string{"z.tf[]", "a.tf[z.tf]"}) {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestBadFileIsLeftOutWithThoseThatNeedIt(t *testing.T) {
	bad := insertion("z.tf", "", true)
	edit := func(start, end int, text string) analyze.Edit {
		return analyze.Edit{File: bad.File, Start: start, End: end, Text: text, Prerequisite: true}
	}
	for cause, edits := range map[string][]analyze.Edit{
		"would not parse": {edit(0, 0, "{")},
		"lies outside":    {edit(0, 7, "b = 2\n")},
		"overlap":         {edit(0, 3, "b ="), edit(2, 5, "= 2")},
	} {
		changes, err := rewrite.Apply([]analyze.Finding{
			finding(append(edits, insertion("a.tf", "b = 2\n", false))...),
			finding(insertion("other.tf", "b = 2\n", false)),
		})
		if message := fmt.Sprint(err); !strings.Contains(message, cause) || !strings.Contains(message, "a.tf: left alone, since it needs the change to z.tf") {
			t.Errorf("%s: the error is %v", cause, err)
		}
		if got := written(changes); !slices.Equal(got, []string{"other.tf[]"}) {
			t.Errorf("%s: got %q", cause, got)
		}
	}
}

// crowds are files with n of one thing, in the layouts that tempt an edit to look at all the others.
func crowds(n int) map[string]string {
	each := func(format string) string {
		var text strings.Builder
		for i := range n {
			fmt.Fprintf(&text, format, 100000+i)
		}
		return text.String()
	}
	return map[string]string{
		"resources": each("resource \"aws_vpc\" \"r%d\" {\n  cidr_block = \"x\"\n}\n\n"),
		"one-line":  each("resource \"aws_vpc\" \"r%d\" { tags = { A = 1 } } # note\n"),
		"locals": "locals {\n" + each("  l%d = { A = 1 } # note\n") + "}\n" +
			each("\nresource \"aws_vpc\" \"a%d\" { tags = local.l%[1]d }\n\nresource \"aws_vpc\" \"b%[1]d\" { tags = local.l%[1]d }\n"),
	}
}

func TestLongParagraphsStayFormatted(t *testing.T) {
	for name, src := range crowds(100) {
		if !checkPromises(t, t.TempDir(), src, 0) {
			t.Errorf("%s: nothing changed", name)
		}
	}
}

// BenchmarkCrowdedFile should take ten times as long for ten times as much.
func BenchmarkCrowdedFile(b *testing.B) {
	for _, name := range []string{"resources", "one-line", "locals"} {
		for _, n := range []int{2000, 20000} {
			b.Run(fmt.Sprint(name, "/", n), func(b *testing.B) {
				o := options(b.TempDir(), 0)
				src := crowds(n)[name]
				for b.Loop() {
					if c, err := rewriteText(o, src); c == nil {
						b.Fatalf("nothing changed: %v", err)
					}
				}
			})
		}
	}
}
