package datafile

import (
	"maps"
	"slices"
	"strings"
	"testing"
)

func TestFindAndRows(t *testing.T) {
	const text = "# about\n#\n* any\na 1\na_b\nab 2 3\nz last\n"
	want := map[string]string{"*": "any", "a": "1", "a_b": "", "ab": "2 3", "z": "last"}
	for name, table := range map[string]Table{
		"plain":            text,
		"CRLF":             Table(strings.ReplaceAll(text, "\n", "\r\n")),
		"no final newline": Table(strings.TrimSpace(text)),
	} {
		if got := maps.Collect(table.Rows()); !maps.Equal(got, want) {
			t.Errorf("%s: rows are %v, want %v", name, got, want)
		}
		for prefix, count := range map[string]int{"a": 3, "a_": 1, "z": 1, "b": 0} {
			if got := maps.Collect(table.WithPrefix(prefix)); len(got) != count {
				t.Errorf("%s: WithPrefix(%q) = %v, want %d rows", name, prefix, got, count)
			}
		}
		for key, fields := range want {
			if got, found := table.Find(key); !found || got != fields {
				t.Errorf("%s: Find(%q) = %q, %v, want %q", name, key, got, found, fields)
			}
		}
		for _, key := range []string{"", "#", "!", "a ", "a 1", "a_", "b", "zz", "a\n"} {
			if got, found := table.Find(key); found {
				t.Errorf("%s: Find(%q) = %q, want nothing", name, key, got)
			}
		}
	}
}

// FuzzFind sorts its input into a table, in which halving must find just what reading each row does.
func FuzzFind(f *testing.F) {
	f.Add("a a_b b", "a_")
	f.Fuzz(func(t *testing.T, words, key string) {
		if strings.ContainsFunc(key+strings.ReplaceAll(words, " ", ""), func(r rune) bool { return r <= '#' }) {
			t.Skip("no key has such a character")
		}
		keys := slices.Compact(slices.Sorted(strings.FieldsSeq(words)))
		table := Table("# a comment\n")
		for _, k := range keys {
			table += Table(k + " of " + k + "\n")
		}
		if fields, found := table.Find(key); found != slices.Contains(keys, key) || (found && fields != "of "+key) {
			t.Errorf("Find(%q) = %q, %v in %q", key, fields, found, table)
		}
	})
}
