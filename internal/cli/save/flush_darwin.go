package save

import (
	"os"

	"golang.org/x/sys/unix"
)

// flush puts the content on disk ahead of the rename. A barrier does that
// without emptying the drive's cache for each file, as File.Sync would.
func flush(file *os.File) error {
	if _, err := unix.FcntlInt(file.Fd(), unix.F_BARRIERFSYNC, 0); err == nil {
		return nil
	}
	return file.Sync()
}
