// Gen writes the list of well-known remote modules from local git clones:
//
//	go run ./internal/remote/gen DIR > internal/remote/modules.txt
//
// DIR holds one clone, bare or not, at OWNER/REPOSITORY for each repository in
// repositories.txt, with its tags. Gen only reads them: it fetches nothing and
// runs none of their code.
//
// For each release since Terraform 0.12, it follows the tags input of the root
// module and of those under modules/ to every place where it is used, also
// through calls of other modules in DIR.
package main

import (
	_ "embed"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
)

//go:embed repositories.txt
var repositories string

func main() {
	if len(os.Args) < 2 || strings.HasPrefix(os.Args[1], "-") {
		fmt.Fprintln(os.Stderr, "usage: gen DIR [OWNER/REPOSITORY ...]")
		os.Exit(2)
	}
	listed := os.Args[2:]
	if len(listed) == 0 {
		listed = strings.Fields(repositories)
	}
	if err := generate(os.Args[1], listed, os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, "gen:", err)
		os.Exit(1)
	}
}

// generate writes the list for the named repositories, or nothing if one of
// them cannot be read.
func generate(dir string, listed []string, out io.Writer) error {
	lib, err := newLibrary(dir)
	if err != nil {
		return err
	}
	var lines []string
	for _, name := range listed {
		repo, err := lib.open("github.com/" + name)
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		if repo == nil {
			return fmt.Errorf("%s has no clone of %s: clone it there, with its tags", dir, name)
		}
		rows, err := history(lib, repo)
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		lines = append(lines, rows...)
	}
	slices.Sort(lines)
	_, err = io.WriteString(out, strings.Join(lines, "\n")+"\n")
	return err
}
