package diff

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/tagfix/tagfix/rewrite"
)

// edited builds two versions from parts: unchanged, removed, added, unchanged, and so on.
func edited(parts ...string) (old, new []byte, regions []rewrite.Region) {
	for part := range slices.Chunk(parts, 3) {
		old = append(old, part[0]...)
		new = append(new, part[0]...)
		if len(part) == 3 {
			regions = append(regions, rewrite.Region{OldStart: len(old), OldEnd: len(old) + len(part[1]), NewStart: len(new), NewEnd: len(new) + len(part[2])})
			old = append(old, part[1]...)
			new = append(new, part[2]...)
		}
	}
	return old, new, regions
}

func TestUnified(t *testing.T) {
	const noNewline = "\n\\ No newline at end of file\n"
	for _, c := range []struct {
		name  string
		parts []string
		want  string
	}{
		{"three lines of context", []string{"1\n2\n3\n4\n", "", "x\n", "5\n6\n7\n8\n"}, "@@ -2,6 +2,7 @@\n 2\n 3\n 4\n+x\n 5\n 6\n 7\n"},
		{"equal lines in a region", []string{"", "a\nb\nc\n", "A\nb\nC\n"}, "@@ -1,3 +1,3 @@\n-a\n+A\n b\n-c\n+C\n"},
		{"six lines apart", []string{"", "", "x\n", "1\n2\n3\n4\n5\n6\n", "", "y\n"}, "@@ -1,6 +1,8 @@\n+x\n 1\n 2\n 3\n 4\n 5\n 6\n+y\n"},
		{"seven lines apart", []string{"", "", "x\n", "1\n2\n3\n4\n5\n6\n7\n", "", "y\n"}, "@@ -1,3 +1,4 @@\n+x\n 1\n 2\n 3\n@@ -5,3 +6,4 @@\n 5\n 6\n 7\n+y\n"},
		{"touching regions", []string{"", "a\n", "A\n", "", "b\n", "B\n"}, "@@ -1,2 +1,2 @@\n-a\n-b\n+A\n+B\n"},
		{"appended block", []string{"a {\n", "}\n", "}\n\nb {\n}\n"}, "@@ -1,2 +1,5 @@\n a {\n }\n+\n+b {\n+}\n"},
		{"no newline in context", []string{"", "", "x\n", "}"}, "@@ -1 +1,2 @@\n+x\n }" + noNewline},
		{"newline gained", []string{"", "a", "a\nb"}, "@@ -1 +1,2 @@\n-a" + noNewline + "+a\n+b" + noNewline},
		{"region inside a line", []string{"a", "", "\nb\n"}, "@@ -1 +1,2 @@\n-a" + noNewline + "+a\n+b\n"},
		{"CRLF and BOM", []string{"\ufeffa\r\n", "", "b\r\n"}, "@@ -1 +1,2 @@\n \ufeffa\r\n+b\r\n"},
		{"empty file", []string{"", "", "a\n"}, "@@ -0,0 +1 @@\n+a\n"},
	} {
		t.Run(c.name, func(t *testing.T) {
			old, new, regions := edited(c.parts...)
			got := string(New(old, new, regions).Unified("f.tf", false))
			want := "--- a/f.tf\n+++ b/f.tf\n" + c.want
			if got != want {
				t.Errorf("got\n%s\nwant\n%s", got, want)
			}
		})
	}
}

func TestCreatedAndUnchanged(t *testing.T) {
	text := []byte("a\n")
	if got := string(New(nil, text, nil).Unified("f.tf", true)); got != "--- /dev/null\n+++ b/f.tf\n@@ -0,0 +1 @@\n+a\n" {
		t.Errorf("created: %q", got)
	}
	if got := New(text, text, []rewrite.Region{{OldEnd: 2, NewEnd: 2}}).Unified("f.tf", false); got != nil {
		t.Errorf("unchanged: %q", got)
	}
}

func TestNewLineAndCounts(t *testing.T) {
	d := New(edited("1\n", "", "x\ny\n", "2\n", "3\n4\n5\n", "three\nfour\n", "6\n", "7\n", "", "8\n"))
	for old, want := range []int{0, 1, 4, 5, 6, 6, 7, 7, 8} {
		if got := d.NewLine(old); got != want {
			t.Errorf("NewLine(%d) = %d, want %d", old, got, want)
		}
	}
	if added, removed := d.counts(); added != 4 || removed != 4 {
		t.Errorf("counts() = %d, %d, want 4, 4", added, removed)
	}
}

func TestMoreDistinctLinesThanBasicRunes(t *testing.T) {
	var lines strings.Builder
	for i := range 70000 {
		fmt.Fprintln(&lines, i)
	}
	old := []byte("a\n" + lines.String() + "b\n")
	new := []byte("A\n" + lines.String() + "B\n")
	if added, removed := New(old, new, nil).counts(); added != 2 || removed != 2 {
		t.Errorf("counts() = %d, %d, want 2, 2", added, removed)
	}
}

// randomEdit draws from few lines, so that many repeat, and some look like parts of a patch.
func randomEdit(random *rand.Rand) (old, new []byte, regions []rewrite.Region) {
	lines := []string{"a\n", "b\r\n", "\n", "}\n", "-- a/x\n", "++ b/x\n", "@@ -1 +1 @@\n", "\\ x\n", "é\xff\n"}
	parts := make([]string, 1+3*(1+random.IntN(4)))
	for i := range parts {
		for range random.IntN(9) {
			parts[i] += lines[random.IntN(len(lines))]
		}
	}
	parts[len(parts)-1-random.IntN(3)] += []string{"", "", "end"}[random.IntN(3)]
	return edited(parts...)
}

func FuzzUnified(f *testing.F) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		old, new, regions := randomEdit(random)
		r := regions[0]
		f.Add(old, new, r.OldStart, r.OldEnd, r.NewStart, r.NewEnd, random.Uint64())
	}
	f.Fuzz(func(t *testing.T, old, new []byte, oldStart, oldEnd, newStart, newEnd int, seed uint64) {
		checkApplies(t, old, new, []rewrite.Region{{OldStart: oldStart, OldEnd: oldEnd, NewStart: newStart, NewEnd: newEnd}})
		old, new, regions := randomEdit(rand.New(rand.NewPCG(seed, 0)))
		checkApplies(t, old, new, regions)
	})
}

// checkApplies applies the patch with no tolerance for a wrong position or count.
func checkApplies(t *testing.T, old, new []byte, regions []rewrite.Region) {
	d := New(old, new, regions)
	patch := d.Unified("f", false)
	source := splitLines(old)
	lines := splitLines(patch)
	var result [][]byte
	at := 0
	oldEnd := 0
	newEnd := 0
	added := 0
	removed := 0
	require := func(ok bool, what string) {
		if !ok {
			t.Fatalf("%s\nold %q\nnew %q\n%s", what, old, new, patch)
		}
	}
	keepUntil := func(end int) {
		for ; at < end; at++ {
			result = append(result, source[at])
			require(d.NewLine(at+1) == len(result), "NewLine is wrong")
		}
	}
	for i := 2; i < len(lines); i++ {
		mark := lines[i][0]
		text := lines[i][1:]
		if i+1 < len(lines) && lines[i+1][0] == '\\' {
			text = text[:len(text)-1]
			i++
		}
		switch mark {
		case '@':
			require(at == oldEnd && len(result) == newEnd, "wrong hunk length")
			var oldStart, newStart int
			fields := strings.Fields(string(text))
			oldStart, oldEnd = parseRange(fields[1])
			newStart, newEnd = parseRange(fields[2])
			keepUntil(oldStart)
			require(at == oldStart && len(result) == newStart, "wrong hunk start")
		case ' ':
			require(bytes.Equal(source[at], text), "wrong context")
			keepUntil(at + 1)
		case '-':
			require(bytes.Equal(source[at], text), "wrong removed line")
			at++
			removed++
		default:
			require(mark == '+', "unknown mark")
			result = append(result, text)
			added++
		}
	}
	require(at == oldEnd && len(result) == newEnd, "wrong hunk length")
	keepUntil(len(source))
	require(slices.EqualFunc(result, splitLines(new), bytes.Equal), "wrong result")
	gotAdded, gotRemoved := d.counts()
	require(gotAdded == added && gotRemoved == removed, "wrong counts")
}

func parseRange(field string) (start, end int) {
	first, length, hasLength := strings.Cut(field[1:], ",")
	start, _ = strconv.Atoi(first)
	n := 1
	if hasLength {
		n, _ = strconv.Atoi(length)
	}
	if n > 0 {
		start--
	}
	return start, start + n
}

func BenchmarkUnified(b *testing.B) {
	for _, n := range []int{2000, 20000} {
		var blocks []string
		var narrow, wide string
		for i := range n {
			blocks = append(blocks, fmt.Sprintf("resource \"a\" \"r%d\" {\n", i), "  a = 1\n}\n", "  a    = 1\n  tags = var.tags\n}\n")
			narrow += fmt.Sprintf("k%d = 1\n", i)
			wide += fmt.Sprintf("k%d   = 1\n", i)
		}
		for name, parts := range map[string][]string{"regions": blocks, "realigned": {"", narrow, wide}} {
			old, new, regions := edited(parts...)
			b.Run(fmt.Sprint(name, "/", n), func(b *testing.B) {
				for b.Loop() {
					New(old, new, regions).Unified("f", false)
				}
			})
		}
	}
}

// counts returns the numbers of added and removed lines.
func (d *Diff) counts() (added, removed int) {
	for _, c := range d.changes {
		added += c.end.new - c.start.new
		removed += c.end.old - c.start.old
	}
	return added, removed
}
