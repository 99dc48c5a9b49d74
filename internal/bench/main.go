// Bench times the tagfix command against "tofu fmt" on the same files, and
// against itself as its input grows.
//
// Usage, from within this repository:
//
//	go run ./internal/bench [flags] [DIR]
//
// It only reads DIR. Without one, it generates a monorepo of about 4,100 files
// and 12 MB. Each figure is the whole process's, from the fastest of a few runs.
package main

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

func main() {
	o := options{only: regexp.MustCompile("")}
	flag.StringVar(&o.tofu, "tofu", "tofu", "the `program` whose fmt command is the baseline")
	flag.StringVar(&o.keep, "keep", "", "build and generate into this new `directory`, and leave it for profiling")
	flag.IntVar(&o.runs, "runs", 3, "how often to run each command")
	flag.IntVar(&o.environments, "environments", fullSize, "the size of the generated monorepo")
	flag.Func("only", "measure only the rows that match this `regexp`", func(text string) (err error) {
		o.only, err = regexp.Compile(text)
		return err
	})
	flag.Parse()
	if flag.NArg() > 1 || o.runs < 1 || o.environments < 1 {
		flag.Usage()
		os.Exit(2)
	}
	o.dir = flag.Arg(0)
	if err := run(o, os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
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
