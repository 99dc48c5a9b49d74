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
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
)

type options struct {
	dir, keep, tofu    string
	only               *regexp.Regexp
	runs, environments int
}

// Run prints the figures that the command-line arguments ask for.
func Run(args []string) error {
	flags := flag.NewFlagSet("bench", flag.ExitOnError)
	o := options{only: regexp.MustCompile("")}
	flags.StringVar(&o.tofu, "tofu", "tofu", "the `program` whose fmt command is the baseline")
	flags.StringVar(&o.keep, "keep", "", "build and generate into this new `directory`, and leave it for profiling")
	flags.IntVar(&o.runs, "runs", 3, "how often to run each command")
	flags.IntVar(&o.environments, "environments", fullSize, "the size of the generated monorepo")
	flags.Func("only", "measure only the rows that match this `regexp`", func(text string) (err error) {
		o.only, err = regexp.Compile(text)
		return err
	})
	_ = flags.Parse(args) // it exits on an error
	if flags.NArg() > 1 || o.runs < 1 || o.environments < 1 {
		return errors.New("give at most one directory, and 1 or more for -runs and -environments")
	}
	o.dir = flags.Arg(0)
	return run(o, os.Stdout)
}

func run(o options, out io.Writer) (err error) {
	scratch := o.keep
	if scratch != "" {
		err = os.Mkdir(scratch, 0o777)
	} else if scratch, err = os.MkdirTemp("", "tagfix-bench-"); err == nil {
		defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()
	}
	if err != nil {
		return err
	}
	if scratch, err = filepath.Abs(scratch); err != nil {
		return err
	}
	b := &bench{options: o, out: out, scratch: scratch, tagfix: filepath.Join(scratch, "tagfix.exe")}
	build := exec.Command("go", "build", "-o", b.tagfix, "github.com/tagfix/tagfix/cmd/tagfix")
	if output, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("cannot build tagfix: %w\n%s", err, output)
	}
	if b.dir == "" {
		if b.dir, err = b.write("monorepo", monorepo(o.environments)); err != nil {
			return err
		}
	}
	return b.table()
}
