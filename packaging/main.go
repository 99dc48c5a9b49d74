// Packaging writes the man page and shell completions that a release ships.
//
// Usage:
//
//	go run ./packaging DIR
package main

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/tagfix/tagfix/internal/usage"
)

func main() {
	if len(os.Args) != 2 {
		fmt.Fprintln(os.Stderr, "usage: go run ./packaging DIR")
		os.Exit(2)
	}
	if err := generate(os.Args[1]); err != nil {
		fmt.Fprintln(os.Stderr, "packaging:", err)
		os.Exit(1)
	}
}

func generate(dir string) error {
	groups := usage.Groups(&usage.Values{})
	var flags []usage.Flag
	for _, g := range groups {
		flags = append(flags, g.Flags...)
	}
	page := manPage(groups)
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
