package save

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/tagfix/tagfix/internal/filename"
	"github.com/tagfix/tagfix/internal/ordered"
)

// RecordName is the file that lists joined files while they are moved into place.
const RecordName = ".tagfix-unfinished.tmp"

// An entry is one file of a record. The new text is only in the draft, which is as private as the file itself.
type entry struct {
	Path     string // from the record's directory, so that the project can be moved
	Draft    string // a name in the directory of Path
	Old, New string // digests; Old is empty for a file that is to be created
}

func digest(content []byte) string { return fmt.Sprintf("%x", sha256.Sum256(content)) }

// writeRecord lists a batch's drafts, and returns the directory of the record.
// That is root, unless a file lies outside it: a record may name only what is below it.
func writeRecord(root string, batch []File, drafts []draft, errs []error) (dir string, err error) {
	dir = filename.Nearest(root, func(dir string) bool {
		return ordered.All(batch, func(f File) bool { return filename.Within(dir, f.Path) })
	})
	var entries []entry
	for i, f := range batch {
		e := entry{Path: filename.Relative(dir, f.Path), Draft: filepath.Base(drafts[i].temp), New: digest(f.New)}
		if !f.Create {
			e.Old = digest(f.Old)
		}
		if drafts[i].temp != "" && errs[i] == nil {
			entries = append(entries, e)
		}
	}
	if len(entries) == 0 {
		return "", nil
	}
	content, _ := json.Marshal(entries) // Strings always have a JSON form.

	// After a power loss, there must be no record without its drafts, and no new file without the record.
	flushDirs(dirsOf(batch))
	record := File{Path: filepath.Join(dir, RecordName), New: content, Create: true, private: true}
	d, err := prepare(record)
	defer d.discard()
	if err == nil {
		err = d.commit(record)
	}
	if err != nil {
		return "", refusal("the record of a change to several files cannot be kept at " + record.Path + ": " + explain(err))
	}
	flushDirs([]string{dir})
	return dir, nil
}

// removeRecord waits until the files in dirs are sure to keep their new content.
func removeRecord(dir string, dirs []string) {
	flushDirs(dirs)
	_ = os.Remove(filepath.Join(dir, RecordName)) // One that stays lists nothing to do, and the next run tries again.
}

// readRecord trusts nothing, since a record may have come with a cloned repository.
func readRecord(dir string) (entries []entry, err error) {
	content, sum := readRegular(filepath.Join(dir, RecordName))
	switch {
	case sum == "":
		return nil, os.ErrNotExist
	case sum == unreadable:
		return nil, errors.New("it is another user's, or no regular file")
	case json.Unmarshal(content, &entries) != nil || len(entries) == 0:
		return nil, errors.New("it is damaged")
	}
	for _, e := range entries {
		parent := filepath.Dir(filepath.Join(dir, e.Path))
		resolved, err := filepath.EvalSymlinks(parent)
		throughLink := err == nil && resolved != parent
		if !filepath.IsLocal(e.Path) || !filename.Within(dir, parent) || throughLink || !isTemp(e.Draft) {
			return nil, fmt.Errorf("it is damaged, or leads out of its directory at %q", e.Path)
		}
	}
	return entries, nil
}

// Records returns those of dirs, and of the directories above them, that hold a record.
func Records(dirs ...string) (found []string) {
	seen := map[string]bool{}
	for _, dir := range dirs {
		for ; !seen[dir]; dir = filepath.Dir(dir) {
			seen[dir] = true
			if _, err := os.Lstat(filepath.Join(dir, RecordName)); err == nil {
				found = append(found, dir)
			}
		}
	}
	return found
}

// flushDirs puts the names in directories on disk, where the system can.
func flushDirs(dirs []string) {
	for _, dir := range ordered.Set(dirs) {
		if file, err := os.Open(dir); err == nil {
			_ = flush(file)
			_ = file.Close()
		}
	}
}
