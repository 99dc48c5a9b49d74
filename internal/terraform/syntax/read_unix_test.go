//go:build linux || darwin

package syntax

import (
	"path/filepath"
	"syscall"
	"testing"
)

func TestReadFileRefusesPipe(t *testing.T) {
	path := filepath.Join(t.TempDir(), "x.tf")
	if err := syscall.Mkfifo(path, 0o600); err != nil {
		t.Fatal(err)
	}
	checkRefused(t, path, "not a regular file")
}
