// Package bench times the tagfix command against "tofu fmt" on the same files, and
// against itself as its input grows.
//
// Usage, from within this repository:
//
//	go run tools/main.go bench [flags] [DIR]
//
// It only reads DIR. Without one, it generates a monorepo of about 4,100 files
// and 12 MB. Each figure is the whole process's, from the fastest of a few runs.
package bench

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"time"
)

// A bench is one run of this program.
type bench struct {
	dir, tofu          string
	scenarios          string   // a repository with many variable files
	stagedIn           []string // further modules to time --staged in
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
	flags.StringVar(&b.scenarios, "scenarios", "", "a `directory` with hundreds of variable files, in place of a generated one")
	flags.IntVar(&b.runs, "runs", 3, "how often to run each command")
	flags.IntVar(&b.environments, "environments", fullSize, "the size of the generated monorepo")
	flags.Func("only", "measure only the rows that match this `regexp`", func(text string) (err error) {
		b.only, err = regexp.Compile(text)
		return err
	})
	flags.Func("staged", "also time --staged with a new resource in this `module` of DIR", func(module string) error {
		b.stagedIn = append(b.stagedIn, module)
		return nil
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
	} else {
		b.scratch, err = os.MkdirTemp("", "tagfix-bench-")
		defer func(dir string) { err = errors.Join(err, os.RemoveAll(dir)) }(b.scratch)
	}
	if err != nil {
		return err
	}
	b.scratch, err = filepath.Abs(b.scratch)
	if err != nil {
		return err
	}
	b.tagfix = filepath.Join(b.scratch, "tagfix.exe")
	build := exec.Command("go", "build", "-o", b.tagfix, "github.com/tagfix/tagfix/cmd/tagfix")
	if output, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("cannot build tagfix: %w\n%s", err, output)
	}
	if b.dir == "" {
		b.dir, err = b.write("monorepo", monorepo(b.environments))
		if err != nil {
			return err
		}
	}
	if b.scenarios == "" {
		b.scenarios, err = b.write("scenarios", scenarios(b.environments))
		if err != nil {
			return err
		}
	}
	return b.table()
}

// patience ends a run that has blown up.
const patience = 3 * time.Minute

type sample struct {
	wall, cpu time.Duration
	peakBytes int64 // 0 where the system does not tell
}

// fastest returns the times of the fastest run, and the memory of the largest.
// Any exit code but 0 and okCode is an error, so that giving up early cannot pass for speed.
func fastest(runs, okCode int, dir, program string, args ...string) (sample, error) {
	var best sample
	for range runs {
		ctx, cancel := context.WithTimeout(context.Background(), patience)
		cmd := exec.CommandContext(ctx, program, args...)
		var stderr bytes.Buffer
		cmd.Dir = dir
		cmd.Stderr = &stderr
		start := time.Now()
		err := cmd.Run()
		wall := time.Since(start)
		cancel()
		if err != nil && cmd.ProcessState.ExitCode() != okCode {
			return best, fmt.Errorf("%w after %.1f s\n%s", err, wall.Seconds(), stderr.Bytes()[max(0, stderr.Len()-1000):])
		}
		if best.wall == 0 || wall < best.wall {
			best.wall = wall
			best.cpu = cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
		}
		best.peakBytes = max(best.peakBytes, peakBytes(cmd.ProcessState))
	}
	return best, nil
}

func (b *bench) baseline(dir string) (sample, error) {
	tofu, err := exec.LookPath(b.tofu)
	if err == nil {
		tofu, err = filepath.Abs(tofu)
	}
	if err != nil {
		return sample{}, fmt.Errorf("%w; install OpenTofu, or name it with -tofu", err)
	}
	const unformatted = 3
	return fastest(b.runs, unformatted, dir, tofu, "fmt", "-check", "-recursive", "-write=false")
}

func (b *bench) timeTagfix(dir string, args ...string) (sample, error) {
	const pending = 1
	return fastest(b.runs, pending, dir, b.tagfix, args...)
}
