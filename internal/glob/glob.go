// Package glob matches resource types and addresses against users' patterns.
package glob

import (
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/bmatcuk/doublestar/v4"
)

// Type reports whether a resource type fits one of the globs, as path.Match reads them.
func Type(globs []string, resourceType string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool {
		// Most globs are plain names, or differ at once.
		if special := strings.IndexAny(glob, `*?[\`); special < 0 || !strings.HasPrefix(resourceType, glob[:special]) {
			return glob == resourceType
		}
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

// These hide from path.Match the characters that are special only to it.
var (
	plainAddress = strings.NewReplacer("/", "\x00", "[", `\[`, `\`, `\\`)
	plainValue   = strings.NewReplacer("/", "\x00", "[", `\[`, "?", `\?`, `\`, `\\`)
)

// Address reports whether an address or module source fits one of the globs. Such names hold
// brackets and slashes, so only * and ? are special, and both cross slashes.
func Address(globs []string, name string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool {
		ok, _ := path.Match(plainAddress.Replace(glob), strings.ReplaceAll(name, "/", "\x00"))
		return ok
	})
}

// Value reports whether a tag's value fits a pattern in which only * is special.
func Value(pattern, value string) bool {
	ok, _ := path.Match(plainValue.Replace(pattern), strings.ReplaceAll(value, "/", "\x00"))
	return ok
}

// Dir reports whether a glob fits a directory of the project or one above it, and returns what its wildcards match.
// ** crosses slashes; * and ? do not. The empty glob fits all.
func Dir(glob, dir string) (match []string, fits bool) {
	glob = path.Clean(glob)
	if glob == "." {
		return nil, true
	}

	// A config may have a thousand globs, and most differ from the directory before their first wildcard.
	start := plainStart(glob)
	rest, startsAlike := strings.CutPrefix(dir, start)
	if !startsAlike {
		return nil, false
	}
	if start == glob {
		return nil, rest == "" || rest[0] == '/'
	}

	found := regexp.MustCompile("^" + dirWildcards.Replace(regexp.QuoteMeta(glob)) + "(?:/|$)").FindStringSubmatch(dir)
	if found == nil || dir == "." {
		return nil, false
	}
	return found[1:], true
}

var dirWildcards = strings.NewReplacer(`\*\*/`, "(?:(.*?)/)??", `\*\*`, "(.+)", `\*`, "([^/]*)", `\?`, "([^/])")

// plainStart returns a glob of directories up to its first wildcard.
func plainStart(glob string) string {
	glob, _, _ = strings.Cut(glob, "*")
	glob, _, _ = strings.Cut(glob, "?")
	return glob
}

// Apart reports whether two globs of directories are sure to fit none in common.
func Apart(a, b string) bool {
	a = plainStart(path.Clean(a))
	b = plainStart(path.Clean(b))
	return a != "." && b != "." && !strings.HasPrefix(a, b) && !strings.HasPrefix(b, a)
}

// Wildcards counts those of a glob of directories.
func Wildcards(glob string) int {
	return strings.Count(glob, "*") - strings.Count(glob, "**") + strings.Count(glob, "?")
}

// MalformedDir reports whether a glob of directories can fit none in the project, or uses what Dir does not know.
func MalformedDir(glob string) bool {
	return !filepath.IsLocal(glob) || !utf8.ValidString(glob) || strings.ContainsAny(glob, `[]{}\`)
}

// AtAnyDepth reports whether a glob of paths holds wherever they lie: it starts with **, or it is one name.
func AtAnyDepth(glob string) bool {
	glob = strings.TrimSuffix(filepath.ToSlash(glob), "/")
	return strings.HasPrefix(glob, "**/") || !strings.Contains(glob, "/")
}

// Escape returns the glob of paths that matches only the given one.
func Escape(name string) string {
	return strings.NewReplacer(`\`, `\\`, "*", "[*]", "?", "[?]", "[", "[[]", "{", "[{]", "}", "[}]").Replace(name)
}

// Path reports whether a glob fits a path or a directory above it. An absolute glob is for an absolute path.
func Path(glob, name string) bool {
	byName := AtAnyDepth(glob)
	glob = strings.TrimSuffix(path.Clean(filepath.ToSlash(glob)), "/...")
	for ; name != path.Dir(name); name = path.Dir(name) {
		if doublestar.MatchUnvalidated(glob, name) || (byName && doublestar.MatchUnvalidated(glob, path.Base(name))) {
			return true
		}
	}
	return false
}
