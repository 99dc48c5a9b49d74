package project

import (
	"bytes"
	"slices"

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
		if !hasRelativePath(src) && !computesArgument(src, "source") && !computesArgument(src, "version") {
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

// hasRelativePath reports whether a string starts with the directory "." or "..".
func hasRelativePath(src []byte) bool {
	for {
		_, rest, found := bytes.Cut(src, []byte(`".`))
		if src = bytes.TrimPrefix(rest, []byte(".")); !found || len(src) == 0 {
			return false
		}
		if slices.Contains([]byte(`/\"$`), src[0]) {
			return true
		}
	}
}

// computesArgument reports whether name is followed, anywhere in src, by a value that is not a plain string.
func computesArgument(src []byte, name string) bool {
	for {
		_, rest, found := bytes.Cut(src, []byte(name))
		if !found {
			return false
		}
		src = rest
		rest = bytes.TrimLeft(rest, " \t\"")
		if len(rest) == 0 || (rest[0] != '=' && rest[0] != ':') {
			continue
		}
		quoted, isString := bytes.CutPrefix(bytes.TrimLeft(rest[1:], " \t"), []byte(`"`))
		if text, _, _ := bytes.Cut(quoted, []byte(`"`)); !isString || bytes.Contains(text, []byte("${")) {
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
