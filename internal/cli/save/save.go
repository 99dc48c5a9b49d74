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
	Path     string // with links resolved; absolute, if any of the files is Joined
	Old, New []byte
	Create   bool     // the file did not exist when the project was read
	Needs    []string // paths of earlier files, without which this one must not be written
	Joined   bool     // it is valid only together with the other files that are, so all of them are written or none

	private bool // it is created for its owner alone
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
// If ctx ends, the remaining files are in neither list. Call it while holding the [Lock] of root.
func Write(ctx context.Context, root string, files []File) (done []string, failures []Failure) {
	Sweep(dirsOf(files))

	written := make(map[string]bool, len(files))
	for _, batch := range batches(files) {
		if ctx.Err() != nil {
			break
		}

		// Put the batch on disk under temporary names, and then move each into place.
		drafts, errs := prepareAll(batch)
		refuseTogether(batch, errs, written)

		// From the moment that joined files are recorded, an interruption has to wait for them.
		recordDir := ""
		if len(batch) > 0 && batch[0].Joined && errs[0] == nil && ctx.Err() == nil {
			recordDir, errs[0] = writeRecord(root, batch, drafts, errs)
			refuseTogether(batch, errs, written)
		}
		unfinished := false
		for i, f := range batch {
			if recordDir != "" || ctx.Err() == nil {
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
			if recordDir != "" && errs[i] == nil && !written[f.Path] {
				unfinished = true // The next run needs its draft.
			} else {
				drafts[i].discard()
			}
		}
		if recordDir != "" && !unfinished {
			removeRecord(recordDir, dirsOf(batch))
		}
	}
	return done, failures
}

func dirsOf(files []File) []string {
	return ordered.Map(files, func(f File) string { return filepath.Dir(f.Path) })
}

func prepareAll(batch []File) ([]draft, []error) {
	drafts := make([]draft, len(batch))
	errs := make([]error, len(batch))
	for first := 0; first < len(batch); first += batchSize {
		var group sync.WaitGroup
		for i := first; i < min(first+batchSize, len(batch)); i++ {
			group.Go(func() { drafts[i], errs[i] = prepare(batch[i]) })
		}
		group.Wait()
	}
	return drafts, errs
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

// refuseTogether refuses all joined files if one of them cannot be written, or needs a file that cannot.
func refuseTogether(batch []File, errs []error, written map[string]bool) {
	cause := -1
	ready := map[string]bool{}
	for i, f := range batch {
		for _, need := range f.Needs {
			if f.Joined && errs[i] == nil && !written[need] && !ready[need] {
				errs[i] = needs(f, need)
			}
		}
		ready[f.Path] = errs[i] == nil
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
