package save

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"

	"github.com/tagfix/tagfix/internal/ordered"
)

// Terraform, and walks of a project, pass over hidden files.
const (
	tempPrefix = ".tagfix-"
	tempSuffix = ".tmp"
	tempDigits = 16
)

// A draft is a file's new content, safely on disk beside it under a temporary name.
type draft struct {
	temp string      // empty if there is nothing to commit or discard
	mode fs.FileMode // of the file that it is to replace
}

func prepare(f File) (draft, error) {
	original, done, err := inspect(f)
	if done || err != nil {
		return draft{}, err
	}
	dir := filepath.Dir(f.Path)
	if readOnlyDir(dir) {
		return draft{}, errReadOnlyDir
	}
	d := draft{temp: filepath.Join(dir, fmt.Sprintf("%s%0*x%s", tempPrefix, tempDigits, rand.Uint64(), tempSuffix))}
	perm := fs.FileMode(0o666) // less the umask
	if original != nil {
		d.mode = original.Mode()
	}
	if original != nil || f.private {
		perm = 0o600 // The original may be private.
	}
	temp, err := os.OpenFile(d.temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
	if errors.Is(err, fs.ErrPermission) {
		return draft{}, errReadOnlyDir
	} else if err != nil {
		return draft{}, err
	}
	err = cmp.Or(fill(temp, f, original), temp.Close())
	if err != nil {
		d.discard()
	}
	return d, err
}

func fill(temp *os.File, f File, original fs.FileInfo) error {
	if _, err := temp.Write(f.New); err != nil {
		return err
	}
	if original != nil {
		keepOwner(temp, original) // First, since it clears the setuid and setgid bits.

		// Before the mode, which would bring an inherited ACL into force.
		if err := keepAttributes(temp.Name(), f.Path); err != nil {
			return refusal("its ACL or extended attributes cannot be kept (" + err.Error() + "); " +
				"run as a user who may set them, apply the diff by hand, or leave it out with --exclude")
		}
		if err := temp.Chmod(original.Mode()); err != nil {
			// Some mounts refuse chmod, and give every file the same mode.
			if info, statErr := temp.Stat(); statErr != nil || info.Mode() != original.Mode() {
				return err
			}
		}
	}
	return flush(temp)
}

// commit looks at the file once more, as late as it can, and puts the draft in its place.
func (d *draft) commit(f File) error {
	original, done, err := inspect(f)
	if done || err != nil {
		return err
	}
	if f.Create {
		// Unlike a rename, a link never replaces a file. Not every file system has links.
		if err := os.Link(d.temp, f.Path); err == nil {
			return nil
		} else if errors.Is(err, fs.ErrExist) {
			return errAppeared
		}
	} else if original.Mode() != d.mode {
		return errChanged
	}
	if err := os.Rename(d.temp, f.Path); err != nil {
		return err
	}
	d.temp = ""
	return nil
}

func (d *draft) discard() {
	if d.temp != "" {
		_ = os.Remove(d.temp) // The next sweep tries again.
		d.temp = ""
	}
}

// Sweep removes the temporary files that a killed run left in dirs, unless a record may need them.
// Call it while holding the [Lock]. Write does the same for the directories that it writes to.
func Sweep(dirs []string) {
	for _, dir := range ordered.Set(dirs) {
		entries, _ := os.ReadDir(dir) // A leftover does no harm, so neither does a failure here.
		for _, entry := range entries {
			if isTemp(entry.Name()) && entry.Type().IsRegular() && Records(dir) == nil {
				_ = os.Remove(filepath.Join(dir, entry.Name()))
			}
		}
	}
}

func isTemp(name string) bool {
	rest, hasPrefix := strings.CutPrefix(name, tempPrefix)
	digits, hasSuffix := strings.CutSuffix(rest, tempSuffix)
	return hasPrefix && hasSuffix && len(digits) == tempDigits && strings.Trim(digits, "0123456789abcdef") == ""
}
