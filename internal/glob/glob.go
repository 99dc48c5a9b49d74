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
	if glob == "" || path.Clean(glob) == "." {
		return nil, true
	}
	// A config may have a thousand globs, and most differ from the directory before their first wildcard.
	start, _, _ := strings.Cut(strings.ReplaceAll(path.Clean(glob), "?", "*"), "*")
	if !strings.HasPrefix(dir, start) {
		return nil, false
	}
	wildcards := strings.NewReplacer(`\*\*/`, "(?:(.*?)/)??", `\*\*`, "(.+)", `\*`, "([^/]*)", `\?`, "([^/])")
	found := regexp.MustCompile("^" + wildcards.Replace(regexp.QuoteMeta(path.Clean(glob))) + "(?:/|$)").FindStringSubmatch(dir)
	if found == nil || dir == "." {
		return nil, false
	}
	return found[1:], true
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
