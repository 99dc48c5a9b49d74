//go:build unix

package save

import (
	"errors"
	"io/fs"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// tryLock returns a file that holds the lock until it is closed, or nil if another holds it.
func tryLock(dir string) (*os.File, error) {
	file, err := os.Open(dir)
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	err = unix.Flock(int(file.Fd()), unix.LOCK_EX|unix.LOCK_NB)
	if errors.Is(err, unix.EWOULDBLOCK) || errors.Is(err, unix.EINTR) {
		return nil, file.Close()
	}
	// Any other error means that the file system has no such locks, as some network
	// mounts do not. The run goes on: Write still refuses a file that changed.
	return file, nil
}

// readOnly looks at the mode too, since root may write to anything.
func readOnly(path string, info fs.FileInfo) bool {
	return info.Mode()&0o222 == 0 || errors.Is(unix.Access(path, unix.W_OK), unix.EACCES)
}

func readOnlyDir(dir string) bool {
	info, err := os.Stat(dir)
	return err == nil && info.Mode()&0o222 == 0
}

func hardLinked(_ string, info fs.FileInfo) bool {
	stat, ok := info.Sys().(*syscall.Stat_t)
	return ok && stat.Nlink > 1
}

// keepOwner does what it may: only root can give a file away, but a member can set its group.
func keepOwner(temp *os.File, original fs.FileInfo) {
	if stat, ok := original.Sys().(*syscall.Stat_t); ok && temp.Chown(int(stat.Uid), int(stat.Gid)) != nil {
		_ = temp.Chown(-1, int(stat.Gid))
	}
}

func diskFull(err error) bool { return errors.Is(err, unix.ENOSPC) || errors.Is(err, unix.EDQUOT) }
