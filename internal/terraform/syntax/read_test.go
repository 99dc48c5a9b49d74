package syntax

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestReadFile(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "x.tf")
	if _, err := ReadFile(path); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("missing file: got %v", err)
	}
	if err := os.WriteFile(path, []byte("a = 1"), 0o600); err != nil {
		t.Fatal(err)
	}
	if src, err := ReadFile(path); string(src) != "a = 1" || err != nil {
		t.Errorf("got %q, %v", src, err)
	}
	if err := os.Truncate(path, MaxFileSize+1); err != nil {
		t.Fatal(err)
	}
	checkRefused(t, path, fileTooLarge)
	checkRefused(t, dir, "not a regular file")
}

func checkRefused(t *testing.T, path, want string) {
	t.Helper()
	if _, err := ReadFile(path); err == nil || !strings.Contains(err.Error(), path+": "+want) {
		t.Errorf("got %v, want %s", err, want)
	}
}
