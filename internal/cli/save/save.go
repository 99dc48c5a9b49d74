// Package save writes files so that each is wholly old or wholly new, whatever happens.
package save

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/tagfix/tagfix/internal/filename"
	"github.com/tagfix/tagfix/internal/ordered"
)

// A File is new content for a path.
type File struct {
	Path     string // with links resolved
	Old, New []byte
	Create   bool     // the file did not exist when the project was read
	Needs    []string // paths of earlier files, without which this one must not be written
	Joined   bool     // it is valid only together with the other files that are, so all of them are written or none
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
	Sweep(ordered.Map(files, func(f File) string { return filepath.Dir(f.Path) }))

	written := make(map[string]bool, len(files))
	for _, batch := range batches(files) {
		if ctx.Err() != nil {
			break
		}

		// Put the batch on disk under temporary names, and then move each into place.
		drafts := make([]draft, len(batch))
		errs := make([]error, len(batch))
		for first := 0; first < len(batch); first += batchSize {
			var group sync.WaitGroup
			for i := first; i < min(first+batchSize, len(batch)); i++ {
				group.Go(func() { drafts[i], errs[i] = prepare(batch[i]) })
			}
			group.Wait()
		}
		refuseTogether(batch, errs)
		begun := false // once a joined file is written, an interruption has to wait for the others
		for i, f := range batch {
			if begun || ctx.Err() == nil {
				begun = begun || f.Joined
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

// batches cuts the files into runs, of which one holds all that are joined.
func batches(files []File) [][]File {
	first := len(files)
	end := len(files)
	for i, f := range files {
		if f.Joined {
			first = min(first, i)
			end = i + 1
		}
	}
	return slices.Concat(slices.Collect(slices.Chunk(files[:first], batchSize)), [][]File{files[first:end]},
		slices.Collect(slices.Chunk(files[end:], batchSize)))
}

func refuseTogether(batch []File, errs []error) {
	cause := -1
	for i, f := range batch {
		if f.Joined && errs[i] != nil {
			cause = i
		}
	}
	for i, f := range batch {
		if cause >= 0 && f.Joined && errs[i] == nil {
			errs[i] = needs(f, batch[cause].Path)
		}
	}
}

func needs(f File, other string) error {
	return refusal(fmt.Sprintf("its edit is valid only with that of %s, which was not written; fix that and run again",
		filename.Relative(filepath.Dir(f.Path), other)))
}

func finish(f File, d *draft, written map[string]bool) error {
	if d.temp == "" {
		return nil // The file already has its new content.
	}
	for _, need := range f.Needs {
		if !written[need] {
			return needs(f, need)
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
