// Package shell words the commands that users will paste.
package shell

import (
	"strings"

	"github.com/tagfix/tagfix/internal/ordered"
)

// Word quotes text, if a shell would not take it for one word as it stands.
func Word(text string) string {
	isSpecial := func(r rune) bool { return r <= ' ' || strings.ContainsRune("!\"#$&'()*;<>?[\\]^`{|}~", r) }
	if strings.ContainsFunc(text, isSpecial) {
		return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
	}
	return text
}

// Path is Word for the name of a file, which must not pass for a flag.
func Path(name string) string {
	if strings.HasPrefix(name, "-") {
		name = "./" + name
	}
	return Word(name)
}

// Command words a command, with its flags and then its paths.
func Command(words, paths []string) string {
	all := ordered.Map(words, Word)
	for _, name := range paths {
		all = append(all, Path(name))
	}
	return strings.Join(all, " ")
}
