package module

import (
	"bytes"
	"slices"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/catalog/remote/modsource"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// CallSources is what a file's module blocks say of the shape of the project.
type CallSources struct {
	Local      []string // the sources that are relative paths
	PassesTags bool     // one of those calls passes tags or labels
	Computed   bool     // a source or version is not a plain string
}

// Calls is asked of every file in the project, even in a run on one. So it parses only those that may have an answer.
func (t *Text) Calls() CallSources {
	t.callsFound.Do(func() {
		src := t.Content()
		if !bytes.Contains(src, []byte("module")) {
			return
		}
		guessed := GuessSources(src)
		if len(guessed) == 0 && !mayCompute(src, "source") && !mayCompute(src, "version") {
			return
		}
		t.parse()
		if t.Err != nil {
			t.calls.Local = guessed // so that what a broken file calls is not taken for an entry module
		}
		passesTags := func(a *syntax.Attr) bool { return catalog.HoldsTags(a.Name) }
		notLiteral := func(a *syntax.Attr) bool { return a != nil && syntax.Literal(a) == "" }
		for _, b := range t.outline.Nested("module") {
			if source := syntax.Literal(b.Attr("source")); modsource.IsLocal(source) {
				t.calls.Local = append(t.calls.Local, source)
				t.calls.PassesTags = t.calls.PassesTags || slices.ContainsFunc(b.Attrs, passesTags)
			}
			t.calls.Computed = t.calls.Computed || notLiteral(b.Attr("source")) || notLiteral(b.Attr("version"))
		}
	})
	return t.calls
}

// mayCompute reports whether, anywhere in src, an argument of this name may be more than a plain string.
func mayCompute(src []byte, name string) bool {
	const blank = " \t\r\n"
	for {
		before, rest, found := bytes.Cut(src, []byte(name))
		if !found {
			return false
		}
		src = rest
		rest = bytes.TrimLeft(rest, blank+`"`)
		endsLongerName := bytes.HasSuffix(before, []byte("_"))
		switch {
		case endsLongerName || len(rest) == 0:
		case bytes.HasPrefix(rest, []byte("/*")):
			return true
		case (rest[0] == '=' || rest[0] == ':') && !startsWithPlainString(bytes.TrimLeft(rest[1:], blank)):
			return true
		}
	}
}

func startsWithPlainString(value []byte) bool {
	quoted, isString := bytes.CutPrefix(value, []byte(`"`))
	text, _, _ := bytes.Cut(quoted, []byte(`"`))
	return isString && !bytes.ContainsAny(text, `$\`)
}

// GuessSources returns the relative paths that follow `source =` anywhere in src, comments included.
func GuessSources(src []byte) []string {
	var sources []string
	for at := 0; ; {
		i := bytes.Index(src[at:], []byte(`".`))
		if i < 0 {
			return sources
		}
		at += i + 1
		if bytes.HasSuffix(bytes.TrimRight(src[:at-1], " \t\r\n=:\"("), []byte("source")) {
			source, _, _ := bytes.Cut(src[at:min(len(src), at+4096)], []byte(`"`))
			if modsource.IsLocal(string(source)) {
				sources = append(sources, string(source))
			}
		}
	}
}
