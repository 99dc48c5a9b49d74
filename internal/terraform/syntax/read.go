package syntax

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"syscall"
)

// ReadFile reads a regular file of at most MaxFileSize bytes, following links.
// Every error is an *fs.PathError.
func ReadFile(path string) ([]byte, error) {
	// Merely opening a device can have effects, so look first.
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, readError(path, "not a regular file; name a file, or exclude this path")
	}
	if info.Size() > MaxFileSize {
		return nil, readError(path, fileTooLarge)
	}
	// The file may have been replaced by a pipe, or have grown, since.
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }() // nothing was written
	content := bytes.NewBuffer(make([]byte, 0, info.Size()+bytes.MinRead))
	if _, err := content.ReadFrom(io.LimitReader(file, MaxFileSize+1)); err != nil {
		return nil, err
	}
	if content.Len() > MaxFileSize {
		return nil, readError(path, fileTooLarge)
	}
	return content.Bytes(), nil
}

func readError(path, message string) error {
	return &fs.PathError{Op: "read", Path: path, Err: errors.New(message)}
}
