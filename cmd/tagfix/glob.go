package main

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// rebaseGlob turns a glob that is relative to dir into globs that match the
// same paths relative to root. There are none if it matches nothing below root.
func rebaseGlob(glob, dir, root string) []string {
	absolute := filepath.IsAbs(glob)
	glob = filepath.ToSlash(glob)
	// One that matches at any depth needs no base, and a malformed one is for analyze to refuse.
	anyDepth := strings.HasPrefix(glob, "**/") || !strings.Contains(strings.TrimSuffix(glob, "/"), "/")
	if anyDepth || !doublestar.ValidatePattern(glob) {
		return []string{glob}
	}
	glob = strings.TrimSuffix(glob, "/...")
	if !absolute {
		glob = escapeGlob(filepath.ToSlash(dir)) + "/" + glob
	}
	var globs []string
	for _, alternative := range splitAlternatives(glob) {
		globs = append(globs, globsBelow(segments(alternative), segments(filepath.ToSlash(root)))...)
	}
	slices.Sort(globs)
	return slices.Compact(globs)
}

func segments(name string) []string {
	return strings.Split(strings.TrimSuffix(path.Clean(name), "/"), "/")
}

// globsBelow returns what is left of glob once it has matched root.
func globsBelow(glob, root []string) []string {
	switch {
	case len(glob) == 0:
		return []string{"**"}
	case len(root) == 0 && len(glob) == 1:
		return []string{"./" + glob[0]} // without a slash it would match at any depth
	case len(root) == 0:
		return []string{strings.Join(glob, "/")}
	case glob[0] == "**":
		return append(globsBelow(glob[1:], root), globsBelow(glob, root[1:])...)
	case doublestar.MatchUnvalidated(glob[0], root[0]):
		return globsBelow(glob[1:], root[1:])
	}
	return nil
}

// splitAlternatives expands each "{a/b,c}" that holds a slash, so that the glob can be split at slashes.
func splitAlternatives(glob string) []string {
	var cuts []int // the outermost open brace, then its commas
	depth := 0
	for i := 0; i < len(glob); i++ {
		c := glob[i]
		switch {
		case c == '\\':
			i++
		case c == '{':
			depth++
			if depth == 1 {
				cuts = []int{i}
			}
		case c == ',' && depth == 1:
			cuts = append(cuts, i)
		case c == '}' && depth > 0:
			depth--
			if depth > 0 || !strings.Contains(glob[cuts[0]:i], "/") {
				continue
			}
			cuts = append(cuts, i)
			var globs []string
			for n, end := range cuts[1:] {
				globs = append(globs, splitAlternatives(glob[:cuts[0]]+glob[cuts[n]+1:end]+glob[i+1:])...)
			}
			return globs
		}
	}
	return []string{glob}
}

func escapeGlob(name string) string {
	return strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, "]", `\]`, "{", `\{`, "}", `\}`).Replace(name)
}
