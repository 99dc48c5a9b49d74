// Package glob matches resource types and addresses against users' patterns.
package glob

import (
	"path"
	"slices"
	"strings"
)

// Type reports whether a resource type fits one of the globs, as path.Match reads them.
func Type(globs []string, resourceType string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool {
		ok, _ := path.Match(glob, resourceType)
		return ok
	})
}

// Malformed returns the first of the globs of types that can match nothing, or "".
func Malformed(globs []string) string {
	for _, glob := range globs {
		if _, err := path.Match(glob, ""); err != nil {
			return glob
		}
	}
	return ""
}

// Address reports whether an address or module source fits one of the globs. Such names hold
// brackets and slashes, so only * and ? are special, and both cross slashes.
func Address(globs []string, name string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool {
		plain := strings.NewReplacer("/", "\x00", "[", `\[`, `\`, `\\`)
		ok, _ := path.Match(plain.Replace(glob), strings.ReplaceAll(name, "/", "\x00"))
		return ok
	})
}
