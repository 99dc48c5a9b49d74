// Package shell words the commands that users will paste.
package shell

import "strings"

// Word words a name for a command that users will paste.
func Word(s string) string {
	if strings.HasPrefix(s, "-") {
		s = "./" + s
	}
	if strings.ContainsFunc(s, func(r rune) bool { return r <= ' ' || strings.ContainsRune("!\"#$&'()*;<>?[\\]^`{|}~", r) }) {
		return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'"
	}
	return s
}
