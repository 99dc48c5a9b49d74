package module

import (
	"io/fs"
	"os"
	"path/filepath"

	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// An FS is the view of the files that a project is loaded from. Unlike those of an fs.FS, its names are
// absolute and in the system's form, since calls and links may lead anywhere. It must be safe for concurrent use.
type FS interface {
	ReadDir(name string) ([]fs.DirEntry, error) // sorted by name
	ReadFile(name string) ([]byte, error)
	Stat(name string) (fs.FileInfo, error)
	ReadLink(name string) (string, error)
	EvalSymlinks(name string) (string, error)
}

type disk struct{}

func (disk) ReadDir(name string) ([]fs.DirEntry, error) { return os.ReadDir(name) }
func (disk) ReadFile(name string) ([]byte, error)       { return syntax.ReadFile(name) }
func (disk) Stat(name string) (fs.FileInfo, error)      { return os.Stat(name) }
func (disk) ReadLink(name string) (string, error)       { return os.Readlink(name) }
func (disk) EvalSymlinks(name string) (string, error)   { return filepath.EvalSymlinks(name) }

// resolve returns name with its links resolved, or as it is if that fails.
func (l *loader) resolve(name string) string {
	if l.walked[name] { // the walk follows no link, and most calls name a directory that it has seen
		return name
	}
	if resolved, err := l.FS.EvalSymlinks(name); err == nil {
		return resolved
	}
	return name
}
