// Package bench times the tagfix command against "tofu fmt" on the same files, and
// against itself as its input grows.
//
// Usage, from within this repository:
//
//	go run internal/tools/main.go bench [flags] [DIR]
//
// It only reads DIR. Without one, it generates a monorepo of about 4,100 files
// and 12 MB. Each figure is the whole process's, from the fastest of a few runs.
package bench

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
)

// A bench is one run of this program.
type bench struct {
	dir, tofu          string
	only               *regexp.Regexp
	runs, environments int
	scratch, tagfix    string
}

// Run prints the figures that the command-line arguments ask for.
func Run(args []string) error {
	flags := flag.NewFlagSet("bench", flag.ExitOnError)
	b := &bench{only: regexp.MustCompile("")}
	flags.StringVar(&b.tofu, "tofu", "tofu", "the `program` whose fmt command is the baseline")
	flags.StringVar(&b.scratch, "keep", "", "build and generate into this new `directory`, and leave it for profiling")
	flags.IntVar(&b.runs, "runs", 3, "how often to run each command")
	flags.IntVar(&b.environments, "environments", fullSize, "the size of the generated monorepo")
	flags.Func("only", "measure only the rows that match this `regexp`", func(text string) (err error) {
		b.only, err = regexp.Compile(text)
		return err
	})
	_ = flags.Parse(args) // it exits on an error
	if flags.NArg() > 1 || b.runs < 1 || b.environments < 1 {
		return errors.New("give at most one directory, and 1 or more for -runs and -environments")
	}
	b.dir = flags.Arg(0)
	return b.run()
}

func (b *bench) run() (err error) {
	if b.scratch != "" {
		err = os.Mkdir(b.scratch, 0o777)
	} else if b.scratch, err = os.MkdirTemp("", "tagfix-bench-"); err == nil {
		defer func(dir string) { err = errors.Join(err, os.RemoveAll(dir)) }(b.scratch)
	}
	if err != nil {
		return err
	}
	if b.scratch, err = filepath.Abs(b.scratch); err != nil {
		return err
	}
	b.tagfix = filepath.Join(b.scratch, "tagfix.exe")
	build := exec.Command("go", "build", "-o", b.tagfix, "github.com/tagfix/tagfix/cmd/tagfix")
	if output, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("cannot build tagfix: %w\n%s", err, output)
	}
	if b.dir == "" {
		if b.dir, err = b.write("monorepo", monorepo(b.environments)); err != nil {
			return err
		}
	}
	return b.table()
}
