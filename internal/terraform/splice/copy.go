package splice

import (
	"bytes"
	"strings"

	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// Copyable reports whether an argument's value means the same at another indentation.
func Copyable(a *syntax.Attr) bool {
	if host := a.File.Host; host != nil && !bytes.Equal(a.Text(), host.Src[a.Value.Start:a.Value.End]) {
		return false // Terragrunt fills some of it in
	}
	return !a.File.JSON && !bytes.Contains(a.Text(), []byte("<<")) && !bytes.Contains(a.Text(), []byte("/*"))
}

// Copy returns an argument's value once a change is made to it, with lines that nest by two spaces.
func Copy(a *syntax.Attr, c MapChange) string {
	t := text{a.File}
	value := a.Text()

	// Make the change in the value's own text.
	edits := ChangeMap(a, c)
	for i := range edits {
		if a.File.Host != nil { // the copy is escaped again as a whole
			edits[i].Text = strings.NewReplacer("$${", "${", "%%{", "%{").Replace(edits[i].Text)
		}
		edits[i].Span = syntax.Span{Start: edits[i].Start - a.Value.Start, End: edits[i].End - a.Value.Start}
		edits[i].Layout = syntax.Span{}
	}
	if changed, _, err := Apply(value, false, edits); err == nil {
		value = changed
	}

	// Then take the file's indentation off.
	lines := strings.Split(strings.ReplaceAll(string(value), "\r\n", "\n"), "\n")
	for i, line := range lines {
		code := strings.TrimLeft(line, " \t")
		depth := max(0, len(line)-len(code)-len(t.indent(a.Start))) / len(t.step())
		lines[i] = strings.Repeat(standardStep, depth) + code
	}
	return strings.Join(lines, "\n")
}
