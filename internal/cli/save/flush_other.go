//go:build !darwin

package save

import (
	"errors"
	"os"
	"syscall"
)

// flush puts the content on disk ahead of the rename, where the file system can.
func flush(file *os.File) error {
	err := file.Sync()
	if errors.Is(err, errors.ErrUnsupported) || errors.Is(err, syscall.EINVAL) {
		return nil
	}
	return err
}
