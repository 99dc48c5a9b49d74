// Package modulegen writes the list of well-known remote modules from local git clones:
//
//	go run tools/main.go modules DIR > internal/catalog/remote/modules.txt
//
// DIR holds one clone, bare or not, at OWNER/REPOSITORY for each repository in
// repositories.txt, with its tags. It only reads them: it fetches nothing and
// runs none of their code.
//
// For each release since Terraform 0.12, it follows the tags input of the root
// module and of those under modules/ to every place where it is used, also
// through calls of other modules in DIR.
package modulegen

import (
	_ "embed"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
)

//go:embed repositories.txt
var repositories string

// Run prints the list. Its arguments are DIR, and the repositories if not all are wanted.
func Run(args []string) error {
	if len(args) == 0 || strings.HasPrefix(args[0], "-") {
		return errors.New("give DIR [OWNER/REPOSITORY ...]; see `go doc ./tools/modulegen`")
	}
	listed := args[1:]
	if len(listed) == 0 {
		listed = strings.Fields(repositories)
	}
	return generate(args[0], listed, os.Stdout)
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
