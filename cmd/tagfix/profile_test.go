package main

import (
	"io"
	"os"
	"testing"
)

// BenchmarkProject runs the commands that "make profile" records for the compiler, on the repository that TAGFIX_CORPUS names.
func BenchmarkProject(b *testing.B) {
	dir := os.Getenv("TAGFIX_CORPUS")
	if dir == "" {
		b.Skip("TAGFIX_CORPUS is not set")
	}
	b.Chdir(dir)
	for name, args := range map[string][]string{
		"diff":      {"./..."},
		"inventory": {"--inventory", "./..."},
		"add":       {"--source", "auto", "--tag", "A=b", "./..."},
		"remove":    {"--remove-key", "*", "./..."},
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if run(args, nil, io.Discard, io.Discard) == exitTrouble {
					b.Fatalf("tagfix %v failed", args)
				}
			}
		})
	}
}
