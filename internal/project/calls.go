package project

import (
	"bytes"

	"github.com/tagfix/tagfix/internal/syntax"
)

// calls is what a file's module blocks say of the shape of the project.
type calls struct {
	local    []string // the sources that are relative paths
	computed bool     // a source or version is not a plain string
}

// findCalls is asked of every file in the project, even in a run on one. So it parses only those that may have an answer.
func (t *text) findCalls() calls {
	t.callsFound.Do(func() {
		src := t.content()
		if !bytes.Contains(src, []byte("module")) {
			return
		}
		if !maySet(src, "source", mayNameDirectory) && !maySet(src, "version", notPlainString) {
			return
		}
		if t.parse(); t.err != nil {
			t.calls.local = guessSources(src) // so that what a broken file calls is not taken for an entry module
		}
		notLiteral := func(a *syntax.Attr) bool { return a != nil && Literal(a) == "" }
		for _, b := range t.outline.Nested("module") {
			if source := Literal(b.Attr("source")); isLocal(source) {
				t.calls.local = append(t.calls.local, source)
			}
			t.calls.computed = t.calls.computed || notLiteral(b.Attr("source")) || notLiteral(b.Attr("version"))
		}
	})
	return t.calls
}

// mayNameDirectory reports whether a value starts as a relative path does, or is not a plain string.
func mayNameDirectory(value []byte) bool {
	return bytes.HasPrefix(value, []byte(`".`)) || notPlainString(value)
}

func notPlainString(value []byte) bool {
	quoted, isString := bytes.CutPrefix(value, []byte(`"`))
	text, _, _ := bytes.Cut(quoted, []byte(`"`))
	return !isString || bytes.ContainsAny(text, `$\`)
}

// maySet reports whether, anywhere in src, an argument of this name is followed by text that passes a test.
func maySet(src []byte, name string, test func(value []byte) bool) bool {
	const blank = " \t\r\n"
	for {
		before, rest, found := bytes.Cut(src, []byte(name))
		if !found {
			return false
		}
		src, rest = rest, bytes.TrimLeft(rest, blank+`"`)
		switch endsLongerName := bytes.HasSuffix(before, []byte("_")); {
		case endsLongerName || len(rest) == 0:
		case bytes.HasPrefix(rest, []byte("/*")):
			return true
		case (rest[0] == '=' || rest[0] == ':') && test(bytes.TrimLeft(rest[1:], blank)):
			return true
		}
	}
}

// guessSources returns the relative paths that follow `source =` anywhere in src, comments included.
func guessSources(src []byte) []string {
	var sources []string
	for at := 0; ; {
		i := bytes.Index(src[at:], []byte(`".`))
		if i < 0 {
			return sources
		}
		at += i + 1
		if bytes.HasSuffix(bytes.TrimRight(src[max(0, at-200):at-1], " \t\r\n=:\"("), []byte("source")) {
			source, _, _ := bytes.Cut(src[at:min(len(src), at+4096)], []byte(`"`))
			if isLocal(string(source)) {
				sources = append(sources, string(source))
			}
		}
	}
}
