// Tagfix brings shared tags to every Terraform or OpenTofu resource that can
// safely take them, and checks required tags.
//
// Usage:
//
//	tagfix [flags] [path ...]
//
// Run "tagfix --help" for the flags.
package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime/debug"

	"github.com/tagfix/tagfix/analyze"
	"github.com/tagfix/tagfix/internal/cli/report"
	"github.com/tagfix/tagfix/internal/cli/usage"
)

const (
	exitClean    = 0
	exitFindings = 1 // changes are pending, or an error finding remains
	exitTrouble  = 2 // tagfix could not do its job
)

// version is set by the linker in a release.
var version string

func main() {
	preferHugePages()
	paceCollector(roomyHeap)
	os.Exit(run(os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

// A command is one invocation.
type command struct {
	flags          *flags
	dir            string // the working directory, with links resolved
	text           []byte // standard input, if the path is "-"
	stdout, stderr *stream
	progress       *report.Progress
	baselines      map[string]*analyze.Baseline
}

func newCommand(f *flags, stdout, stderr io.Writer) *command {
	return &command{flags: f, stdout: newStream(stdout, f), stderr: newStream(stderr, f), baselines: map[string]*analyze.Baseline{}}
}

func run(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	f, err := parseFlags(args)
	if err != nil {
		fmt.Fprintf(stderr, "tagfix: %s\nRun \"tagfix --help\" for usage.\n", report.Escape(err.Error()))
		return exitTrouble
	}
	c := newCommand(f, stdout, stderr)
	if c.stderr.options.Terminal && c.stderr.ansi && !f.Quiet {
		c.progress = report.StartProgress(stderr)
	}
	code, err := c.dispatch(stdin)
	c.progress.Stop()
	// After a failure too, since -w then gives standard input back as it was.
	err = errors.Join(err, c.flushResult())
	if err != nil {
		code = exitTrouble
		if !closedPipe(err) {
			c.printErrors(fileErrors(err))
		}
	}
	// There is nowhere left to report that standard error failed.
	_ = c.stderr.Flush()
	return code
}

func (c *command) dispatch(stdin io.Reader) (code int, err error) {
	switch {
	case c.flags.Help:
		usage.WriteHelp(c.stdout)
		return exitClean, nil
	case c.flags.Version:
		fmt.Fprintln(c.stdout, "tagfix", currentVersion())
		return exitClean, nil
	}
	c.dir, err = workingDir()
	if err != nil {
		return exitTrouble, fmt.Errorf("cannot find the working directory: %w", err)
	}
	if c.flags.readsStdin() {
		c.text, err = c.readStdin(stdin)
		if err != nil {
			return exitTrouble, err
		}
	}
	switch {
	case c.flags.Init:
		return c.initProject()
	case c.flags.Explain != "":
		return c.explain()
	case c.flags.VerifyPlan != "":
		return c.verifyPlan()
	case c.flags.Inventory:
		return c.printInventory(c.fix())
	case c.flags.WriteBaseline:
		return c.writeBaselines(c.fix())
	}
	// Every file is written before anything is printed, so a closed pipe cannot stop the writing half way.
	return c.print(c.fix())
}

func workingDir() (string, error) {
	dir, err := os.Getwd()
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(dir)
}

func currentVersion() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
