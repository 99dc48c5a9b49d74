package bench

import (
	"errors"
	"os"
	"path/filepath"
)

// A tree passes each of its files to add.
type tree func(add func(name, content string)) error

// write makes files a project of their own in the scratch directory.
func (b *bench) write(name string, files tree) (string, error) {
	root := filepath.Join(b.scratch, name)
	// The empty .git marks the project's root.
	failure := os.MkdirAll(filepath.Join(root, ".git"), 0o777)
	err := files(func(name, content string) {
		name = filepath.Join(root, name)
		if failure == nil {
			failure = os.MkdirAll(filepath.Dir(name), 0o777)
		}
		if failure == nil {
			failure = os.WriteFile(name, []byte(content), 0o666)
		}
	})
	return root, errors.Join(failure, err)
}
