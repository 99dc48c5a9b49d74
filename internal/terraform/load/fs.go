package load

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tagfix/tagfix/internal/filename"
	"github.com/tagfix/tagfix/internal/terraform/module"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// disk is the view of the files as they are.
type disk struct{}

func (disk) ReadDir(name string) ([]fs.DirEntry, error) { return os.ReadDir(name) }
func (disk) ReadFile(name string) ([]byte, error)       { return syntax.ReadFile(name) }
func (disk) Stat(name string) (fs.FileInfo, error)      { return os.Stat(name) }
func (disk) ReadLink(name string) (string, error)       { return os.Readlink(name) }
func (disk) EvalSymlinks(name string) (string, error)   { return filepath.EvalSymlinks(name) }

// resolveLinks returns name with its links resolved, or as it is if that fails.
func resolveLinks(view module.FS, name string) string {
	if resolved, err := view.EvalSymlinks(name); err == nil {
		return resolved
	}
	return name
}

func (l *loader) resolve(name string) string {
	// The walk follows no link, and most calls name a directory that it has seen.
	if l.walked[name] {
		return name
	}
	return resolveLinks(l.FS, name)
}

// shown returns an absolute name as users see it.
func (r Request) shown(name string) string { return filename.Relative(r.Dir, name) }

func hasEntry(entries []fs.DirEntry, name string) bool {
	_, found := slices.BinarySearchFunc(entries, name, func(e fs.DirEntry, name string) int { return cmp.Compare(e.Name(), name) })
	return found
}

// isHidden reports whether a walk passes over a file or directory of this name.
func isHidden(name string) bool {
	return (name != "." && strings.HasPrefix(name, ".")) || name == "node_modules"
}

func byName(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) }
