// Package save writes files so that each is wholly old or wholly new, whatever happens.
package save

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"sync"
	"time"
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

// batchSize is how many files are flushed to disk at once. File systems serve
// concurrent flushes with one journal commit.
const batchSize = 32

// Write saves files in order, and returns the paths that now hold their new content.
// If ctx ends, the remaining files are in neither list. Call it while holding the [Lock].
func Write(ctx context.Context, files []File) (done []string, failures []Failure) {
	dirs := make([]string, len(files))
	for i, f := range files {
		dirs[i] = filepath.Dir(f.Path)
	}
	Sweep(dirs)

	written := make(map[string]bool, len(files))
	for batch := range slices.Chunk(files, batchSize) {
		if ctx.Err() != nil {
			break
		}
		drafts := make([]draft, len(batch))
		errs := make([]error, len(batch))
		var group sync.WaitGroup
		for i, f := range batch {
			group.Go(func() { drafts[i], errs[i] = prepare(f) })
		}
		group.Wait()

		for i, f := range batch {
			if ctx.Err() == nil {
				err := errs[i]
				if err == nil {
					err = finish(f, &drafts[i], written)
				}
				if err != nil {
					failures = append(failures, Failure{f.Path, "not written: " + explain(err)})
				} else {
					written[f.Path] = true
					done = append(done, f.Path)
				}
			}
			drafts[i].discard()
		}
	}
	return done, failures
}

func finish(f File, d *draft, written map[string]bool) error {
	if d.temp == "" {
		return nil // The file already has its new content.
	}
	for _, need := range f.Needs {
		if !written[need] {
			if relative, err := filepath.Rel(filepath.Dir(f.Path), need); err == nil {
				need = relative
			}
			return refusal(fmt.Sprintf("its edit is valid only with that of %s, which was not written; fix that and run again",
				filepath.ToSlash(need)))
		}
	}
	return d.commit(f)
}

// Lock waits until no other run holds the project in dir, or ctx ends. The lock
// is advisory, leaves no file in the project, and is released if the process dies.
func Lock(ctx context.Context, dir string) (unlock func(), err error) {
	// A blocking system call could not be cancelled, so this polls.
	for pause := time.Millisecond; ctx.Err() == nil; pause = min(2*pause, 25*time.Millisecond) {
		held, err := tryLock(dir)
		if err != nil {
			return nil, fmt.Errorf("%s: cannot keep other runs out while writing: %w; check the directory's permissions", dir, err)
		}
		if held != nil {
			return func() { _ = held.Close() }, nil
		}
		select {
		case <-ctx.Done():
		case <-time.After(pause):
		}
	}
	return nil, ctx.Err()
}
