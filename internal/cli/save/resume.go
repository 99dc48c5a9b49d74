package save

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
)

// A Rest is what a killed run has left of a change to joined files.
type Rest struct {
	// Half says that some of the files are written and some are not. Otherwise only the record and the drafts are left.
	Half bool

	dir       string
	dirs      []string
	files     []File
	drafts    map[string]string // by the path of their file
	conflicts []Failure
}

// Resume compares the record in dir, which has its links resolved, with the files as they now are. It writes nothing.
func Resume(dir string) (*Rest, error) {
	entries, err := readRecord(dir)
	if err != nil {
		return nil, fmt.Errorf("a change may be half written, but this record of it cannot be used: %w; "+
			"check the files that were last changed, then remove it", err)
	}
	r := &Rest{dir: dir, drafts: map[string]string{}}
	written := 0
	for _, e := range entries {
		path := filepath.Join(dir, e.Path)
		draftPath := filepath.Join(filepath.Dir(path), e.Draft)
		r.dirs = append(r.dirs, filepath.Dir(path))
		r.drafts[path] = draftPath
		content, now := readRegular(path)
		text, drafted := readRegular(draftPath)

		// A draft goes when it takes its file's place, so a file that has changed and has none was edited after it was written.
		switch {
		case now == e.New, now != e.Old && drafted == "":
			written++
		case now != e.Old:
			r.conflicts = append(r.conflicts, Failure{path, "not written: it changed after a run was killed; undo that, " +
				"or take over the edit from " + e.Draft + " beside it and remove that file; then run tagfix -w"})
		case drafted != e.New:
			r.conflicts = append(r.conflicts, Failure{path, "not written: the text that a killed run had for it is lost; " +
				"make the edit by hand or restore the other files, then remove " + filepath.Join(dir, RecordName)})
		default:
			r.files = append(r.files, File{Path: path, Old: content, New: text, Create: e.Old == ""})
		}
	}
	r.Half = 0 < written && written < len(entries)
	return r, nil
}

// unreadable stands for the digest of a link, or of a file that cannot be read.
const unreadable = "?"

// readRegular returns a file's content and its digest, which is empty if there is no file.
func readRegular(path string) (content []byte, sum string) {
	info, err := os.Lstat(path)
	if os.IsNotExist(err) {
		return nil, ""
	}
	if err == nil && info.Mode().IsRegular() {
		content, err = os.ReadFile(path)
		if err == nil {
			return content, digest(content)
		}
	}
	return nil, unreadable
}

// Finish writes the rest of a change that is half written. The record stays while any file fails.
// Call it while holding the [Lock] of the record's directory.
func (r *Rest) Finish() (done []string, failures []Failure) {
	if r.Half {
		// New drafts are made, so that each file keeps the mode and attributes that it has now.
		done, failures = Write(context.Background(), r.dir, r.files)
		failures = append(failures, r.conflicts...)
	}
	if len(failures) == 0 {
		removeRecord(r.dir, r.dirs)
		Sweep(r.dirs)
		return done, nil
	}
	flushDirs(r.dirs)
	for _, path := range done {
		_ = os.Remove(r.drafts[path])
	}
	return done, failures
}
