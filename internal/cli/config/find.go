package config

import (
	"os"
	"path/filepath"
)

// FindRoot walks up from the absolute directory dir to the nearest one that
// holds a config file or is the top of a git work tree. It returns "" if there is none.
func FindRoot(dir string) string { return findUp(dir, "", FileName, ".git") }

// FindGitRoot is like [FindRoot], but passes over config files.
func FindGitRoot(dir string) string { return findUp(dir, "", ".git") }

// Exists reports whether dir holds a config file.
func Exists(dir string) bool { return holds(dir, FileName) }

// findUp returns the nearest directory, from dir up to top, that holds one of the names.
func findUp(dir, top string, names ...string) string {
	for {
		for _, name := range names {
			if holds(dir, name) {
				return dir
			}
		}
		parent := filepath.Dir(dir)
		if dir == top || parent == dir {
			return ""
		}
		dir = parent
	}
}

// A broken link counts, so that it is reported rather than passed over.
func holds(dir, name string) bool {
	_, err := os.Lstat(filepath.Join(dir, name))
	return err == nil
}
