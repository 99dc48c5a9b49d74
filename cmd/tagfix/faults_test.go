package main

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/tagfix/tagfix/internal/tests/golden"
)

// eachChange runs a test for each file that each case changes, in a fresh copy of the case's tree.
func eachChange(t *testing.T, cases []*golden.Case, test func(t *testing.T, tr *trial, i int)) {
	for _, c := range cases {
		t.Run(c.Name, func(t *testing.T) {
			tr := newTrial(t, c)
			if len(tr.changed) < 2 {
				return // One file is written at a stroke.
			}
			for i, name := range tr.changed {
				t.Run(name, func(t *testing.T) {
					enterTree(t, c)
					test(t, tr, i)
				})
			}
		})
	}
}

func TestFaultCasesSpanSeveralFiles(t *testing.T) {
	for _, c := range loadCases(t, "testdata/faults") {
		if tr := newTrial(t, c); len(tr.changed) < 4 || tr.code != exitClean {
			t.Errorf("%s exits with %d after changing %q", c.Name, tr.code, tr.changed)
		}
	}
}

func TestRunThatStopsAfterAnyFile(t *testing.T) {
	cases := slices.Concat(loadCases(t, "testdata/faults"), loadCases(t, "../../testdata/golden"))
	eachChange(t, cases, func(t *testing.T, tr *trial, last int) {
		for tr.joined[tr.changed[last]] && slices.ContainsFunc(tr.changed[last+1:], func(name string) bool { return tr.joined[name] }) {
			last++ // an interruption waits for these
		}
		for _, name := range tr.changed[:last+1] {
			check(t, os.WriteFile(name, []byte(tr.want[name]), 0o666))
		}
		tr.intact(t, false)
		tr.completes(t)
	})
}

func TestAnyFileReadOnly(t *testing.T) {
	eachChange(t, loadCases(t, "testdata/faults"), func(t *testing.T, tr *trial, i int) {
		name := tr.changed[i]
		if _, exists := tr.Files[name]; !exists {
			return
		}
		check(t, os.Chmod(name, 0o444))
		if code, stderr := tr.write(); code != exitTrouble || !strings.Contains(stderr, name+": error: not written: it is read-only") {
			t.Errorf("exit code %d:\n%s", code, stderr)
		}
		sameText(t, name, tr.Files[name], filesHere(t)[name])
		tr.intact(t, false)
		check(t, os.Chmod(name, 0o666))
		tr.completes(t)
	})
}

func TestAnyFileEditedDuringTheRun(t *testing.T) {
	eachChange(t, loadCases(t, "testdata/faults"), func(t *testing.T, tr *trial, i int) {
		name := tr.changed[i]
		c, outcomes := tr.plan(t)
		old, existed := tr.Files[name]
		edited := old + "# typed meanwhile\n"
		check(t, os.WriteFile(name, []byte(edited), 0o666))

		c.flags.Write = true
		var stderr strings.Builder
		c.stderr.Reset(&stderr)
		code, err := c.print(outcomes, c.write(t.Context(), outcomes[0]))
		check(t, err)
		check(t, c.stderr.Flush())
		if code != exitTrouble || !strings.Contains(stderr.String(), name+": error: not written") {
			t.Errorf("exit code %d:\n%s", code, &stderr)
		}
		sameText(t, name, edited, filesHere(t)[name])

		check(t, os.Remove(name))
		if existed {
			check(t, os.WriteFile(name, []byte(old), 0o666))
		}
		tr.intact(t, false)
		tr.completes(t)
	})
}

func (tr *trial) process(flags ...string) *exec.Cmd {
	cmd := exec.Command("tagfix", slices.Concat([]string{"-w"}, flags, tr.Args)...)
	cmd.Env = append(os.Environ(), "GORACE=atexit_sleep_ms=0")
	return cmd
}

func TestRunsAtOnce(t *testing.T) {
	tr := monorepo(t, 3)
	enterTree(t, tr.Case)
	runs := make([]*exec.Cmd, 4)
	lists := make([]strings.Builder, 4)
	for i := range runs {
		runs[i] = tr.process("-l")
		runs[i].Stdout = &lists[i]
		check(t, runs[i].Start())
	}
	written := 0
	for i, cmd := range runs {
		if err := cmd.Wait(); err != nil {
			t.Error(err)
		}
		written += strings.Count(lists[i].String(), "\n")
	}
	if written != len(tr.changed) {
		t.Errorf("together they wrote %d files, want %d", written, len(tr.changed))
	}
	sameTree(t, "after all runs", tr.Case, tr.want)
}

func TestClosedPipes(t *testing.T) {
	tr := monorepo(t, 1)
	enterTree(t, tr.Case)
	r, w, err := os.Pipe()
	check(t, err)
	check(t, r.Close())
	cmd := tr.process("-d", "-v")
	cmd.Stdout = w
	cmd.Stderr = w
	_ = cmd.Run() // It may end by SIGPIPE, as other commands do.
	check(t, w.Close())
	sameTree(t, "with nobody reading", tr.Case, tr.want)
}

func TestLeftoversGoEvenWithNothingToWrite(t *testing.T) {
	tr := monorepo(t, 1)
	const leftover = "a/modules/app/.tagfix-0123456789abcdef.tmp"
	check(t, os.WriteFile(leftover, nil, 0o666))
	check(t, tr.process("-w=false").Run())
	if _, err := os.Stat(leftover); err != nil {
		t.Errorf("without -w: %v", err)
	}
	tr.completes(t)
}
