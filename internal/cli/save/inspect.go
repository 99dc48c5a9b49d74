package save

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"syscall"
)

// A refusal is an error that already names the way out.
type refusal string

func (r refusal) Error() string { return string(r) }

const (
	errChanged     refusal = "it changed after it was read; run again"
	errRemoved     refusal = "it was removed after it was read; run again"
	errAppeared    refusal = "something else created it during the run; run again"
	errNotRegular  refusal = "it is not a regular file; move it out of the way and run again"
	errReadOnly    refusal = "it is read-only; make it writable, or leave it out with --exclude"
	errReadOnlyDir refusal = "its directory is read-only; make that writable, or leave it out with --exclude"
	errHardLinked  refusal = "it has other names (hard links), which would keep the old text; " +
		"make it a copy or a symbolic link, or leave it out with --exclude"
)

// inspect checks that f may be written, or is done already. It returns the file to replace, if there is one.
func inspect(f File) (original fs.FileInfo, done bool, err error) {
	info, err := os.Lstat(f.Path)
	switch {
	case errors.Is(err, fs.ErrNotExist) && f.Create:
		return nil, false, nil
	case errors.Is(err, fs.ErrNotExist):
		return nil, false, errRemoved
	case err != nil:
		return nil, false, err
	case !info.Mode().IsRegular():
		return nil, false, errNotRegular
	}

	if size := info.Size(); size != int64(len(f.Old)) && size != int64(len(f.New)) {
		return nil, false, f.stale()
	}
	content, err := os.ReadFile(f.Path)
	switch {
	case err != nil:
		return nil, false, err
	case bytes.Equal(content, f.New):
		return nil, true, nil
	case f.Create || !bytes.Equal(content, f.Old):
		return nil, false, f.stale()
	case readOnly(f.Path, info):
		return nil, false, errReadOnly
	case hardLinked(f.Path, info):
		// A rename would part the names, and writing in place is not atomic.
		return nil, false, errHardLinked
	}
	return info, false, nil
}

func (f File) stale() error {
	if f.Create {
		return errAppeared
	}
	return errChanged
}

// explain gives the cause of err and the way out, without the temporary file's name.
func explain(err error) string {
	if r, ok := errors.AsType[refusal](err); ok {
		return string(r)
	}
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		err = errno
	}
	switch {
	case diskFull(err):
		return err.Error() + "; free some space and run again"
	case errors.Is(err, syscall.EFBIG):
		return err.Error() + "; raise the limit on file size (ulimit -f) and run again"
	case errors.Is(err, syscall.EROFS):
		return err.Error() + "; mount it writable, or print the diff instead"
	case errors.Is(err, fs.ErrPermission):
		return err.Error() + "; check who owns it and its directory, and close programs that hold it open"
	case errors.Is(err, syscall.EBUSY):
		return err.Error() + "; if the file is mounted on its own, mount its directory instead"
	}
	return err.Error() + "; fix that and run again"
}
