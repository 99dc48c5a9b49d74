// Package save writes files so that each is wholly old or wholly new, whatever happens.
package save

import (
	"context"
	"errors"
)

// A File is new content for a path.
type File struct {
	Path     string // with links resolved
	Old, New []byte
	Create   bool     // the file did not exist when the project was read
	Needs    []string // paths of earlier files, without which this one must not be written
}

// A Failure is a file that was left as it was.
type Failure struct {
	Path    string // as in File
	Message string // the cause, then the way out
}

// Write saves files in order, and returns the paths that now hold their new content.
// If ctx ends, the remaining files are in neither list.
func Write(ctx context.Context, files []File) (done []string, failures []Failure) { return nil, nil }

// Lock waits until no other run holds the project in dir.
func Lock(ctx context.Context, dir string) (unlock func(), err error) {
	return nil, errors.New("pending")
}

// Sweep removes the temporary files that a killed run left in dirs. Call it while holding the lock.
// Write does the same for the directories that it writes to.
func Sweep(dirs []string) {}
