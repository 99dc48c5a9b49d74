package module

import (
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/tagfix/tagfix/internal/catalog/remote/modsource"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

func TestDirectives(t *testing.T) {
	const block = "resource \"a\" \"b\" {\n  x = 1\n}"
	for _, tt := range []struct {
		name, src, covers string
		rules             []string
		until             string
	}{
		{"above", "# tagfix:ignore\n" + block, block, nil, ""},
		{"above other comments", "// tagfix:ignore a, b -- c, d\n# more\n" + block, block, []string{"a", "b"}, ""},
		{"after a BOM", "\ufeff# tagfix:ignore\r\n" + block, block, nil, ""},
		{"on the first line", "resource \"a\" \"b\" { /* tagfix:ignore */ }\n", "resource \"a\" \"b\" { /* tagfix:ignore */ }", nil, ""},
		{"on an argument", "locals {\n  # tagfix:ignore until=2030-01-31\n  x = 1\n  y = 2\n}\n", "x = 1", nil, "2030-01-31"},
		{"in a map", "x = {\n  # tagfix:ignore\n  k = 1\n  l = 2\n}\n", "k = 1", nil, ""},
		{"of tflint", "# tflint-ignore: one,two # why\n" + block, block, []string{"one", "two"}, ""},
	} {
		f, err := syntax.Parse("main.tf", []byte(tt.src))
		if err != nil {
			t.Fatal(err)
		}
		found := readDirectives(f)
		if len(found) != 1 {
			t.Fatalf("%s: %d directives", tt.name, len(found))
		}
		d := found[0]
		until, _ := time.Parse(time.DateOnly, tt.until)
		if covers := tt.src[d.Covers.Start:d.Covers.End]; covers != tt.covers || !reflect.DeepEqual(d.Rules, tt.rules) || !d.Until.Equal(until) {
			t.Errorf("%s: covers %q for %q until %v", tt.name, covers, d.Rules, d.Until)
		}
	}
}

func TestGuessSources(t *testing.T) {
	src := `module "a" { source = "./a"` + "\n" + `{"module": {"b": {"source": "../b"}}} file = "./c" source = ".hidden"`
	if got := GuessSources([]byte(src)); !slices.Equal(got, []string{"./a", "../b"}) {
		t.Errorf("got %q", got)
	}
}

func FuzzScanners(f *testing.F) {
	f.Add("# tagfix:ignore a until=2030-01-01 -- b\nmodule \"m\" {\n  source = \"../m\" // tflint-ignore: all\n}\n/* tagfix:ignore-file */")
	f.Fuzz(func(t *testing.T, src string) {
		for _, source := range GuessSources([]byte(src)) {
			if !modsource.IsLocal(source) {
				t.Errorf("%q is not a local source", source)
			}
		}
		file, err := syntax.Parse("main.tf", []byte(src))
		if err != nil {
			return
		}
		for _, d := range readDirectives(file) {
			if d.Covers.Start < 0 || d.Covers.Start > d.Covers.End || d.Covers.End > len(src)+1 {
				t.Errorf("the comment at %d covers %v", d.At, d.Covers)
			}
		}
	})
}
