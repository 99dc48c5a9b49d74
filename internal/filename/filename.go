// Package filename works out how the names of files relate. It never looks at the disk.
package filename

import (
	"errors"
	"io/fs"
	"path/filepath"
	"strings"
)

// From returns the name that a user means by name in the directory dir.
func From(dir, name string) string {
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(dir, name)
}

// Relative returns an absolute name as it is seen from a directory, with slashes.
func Relative(base, name string) string {
	// Nearly all names lie below the base, and filepath.Rel is slow.
	if below, isBelow := strings.CutPrefix(name, base+string(filepath.Separator)); isBelow {
		name = below
	} else if rel, err := filepath.Rel(base, name); err == nil {
		name = rel
	}
	return filepath.ToSlash(name)
}

// Within reports whether name is dir, or lies below it. Both are absolute and clean.
func Within(dir, name string) bool {
	rest, ok := strings.CutPrefix(name, strings.TrimSuffix(dir, string(filepath.Separator)))
	return ok && (rest == "" || rest[0] == filepath.Separator)
}

// Cause returns an error without the name of its file, for a message that has that name already.
func Cause(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}

// Nearest returns the first of an absolute directory and those above it that passes a test, or "".
func Nearest(dir string, test func(dir string) bool) string {
	for !test(dir) {
		if dir == filepath.Dir(dir) {
			return ""
		}
		dir = filepath.Dir(dir)
	}
	return dir
}
