//go:build maintainer

// Tools runs the programs that only this project's maintainers need:
//
//	go run tools/main.go PROGRAM [ARGUMENT ...]
//
// The build constraint keeps it out of "go install ./...", which is how pre-commit
// builds the hooks. It does not apply to a file that is named on the command line.
package main

import (
	"fmt"
	"os"

	"github.com/tagfix/tagfix/tools/bench"
	"github.com/tagfix/tagfix/tools/cataloggen"
	"github.com/tagfix/tagfix/tools/draftgen"
	"github.com/tagfix/tagfix/tools/modulegen"
	"github.com/tagfix/tagfix/tools/packaging"
	"github.com/tagfix/tagfix/tools/unknowngen"
)

func main() {
	programs := map[string]func(args []string) error{
		"bench":     bench.Run,
		"catalog":   cataloggen.Run,
		"drafts":    draftgen.Run,
		"modules":   modulegen.Run,
		"packaging": packaging.Run,
		"unknowns":  unknowngen.Run,
	}
	if len(os.Args) < 2 || programs[os.Args[1]] == nil {
		fmt.Fprintln(os.Stderr, "usage: go run tools/main.go bench|catalog|drafts|modules|packaging|unknowns [ARGUMENT ...]")
		os.Exit(2)
	}
	if err := programs[os.Args[1]](os.Args[2:]); err != nil {
		fmt.Fprintf(os.Stderr, "%s: %v\n", os.Args[1], err)
		os.Exit(1)
	}
}
