package config

import (
	"os"
	"path/filepath"

	"github.com/tagfix/tagfix/internal/filename"
	"github.com/tagfix/tagfix/internal/terraform/git"
)

// FindRoot walks up from the absolute directory dir to the nearest one that
// holds a config file or is the top of a git work tree. It returns "" if there is none.
func FindRoot(dir string) string {
	return filename.Nearest(dir, func(dir string) bool { return Exists(dir) || git.IsTop(dir) })
}

// Exists reports whether dir holds a config file.
func Exists(dir string) bool { return holds(dir, FileName) }

// A broken link counts, so that it is reported rather than passed over.
func holds(dir, name string) bool {
	_, err := os.Lstat(filepath.Join(dir, name))
	return err == nil
}
