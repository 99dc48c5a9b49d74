// Package packaging writes the man page and shell completions that a release ships.
//
// Usage:
//
//	go run tools/main.go packaging DIR
package packaging

import (
	"errors"
	"os"
	"path/filepath"

	"github.com/tagfix/tagfix/internal/cli/usage"
)

// Run writes the files into the directory that is its one argument.
func Run(args []string) error {
	if len(args) != 1 {
		return errors.New("give the one directory to write to")
	}
	dir := args[0]
	flags := usage.Flags(&usage.Values{})
	page := manPage(usage.Groups(&usage.Values{}))
	packed, err := compress(page)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	for name, content := range map[string][]byte{
		"tagfix.1":    page,
		"tagfix.1.gz": packed,
		"tagfix.bash": bashCompletion(flags),
		"_tagfix":     zshCompletion(flags),
		"tagfix.fish": fishCompletion(flags),
	} {
		if err := os.WriteFile(filepath.Join(dir, name), content, 0o644); err != nil {
			return err
		}
	}
	return nil
}
