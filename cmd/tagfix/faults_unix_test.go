//go:build unix

package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/tagfix/tagfix/internal/ordered"
)

func TestAnyDirectoryReadOnly(t *testing.T) {
	tr := monorepo(t, 1)
	for _, dir := range ordered.Distinct(ordered.Map(tr.changed, path.Dir)) {
		t.Run(dir, func(t *testing.T) {
			enterTree(t, tr.Case)
			check(t, os.Chmod(dir, 0o555))
			code, stderr := tr.write()
			check(t, os.Chmod(dir, 0o755))
			if code != exitTrouble || !strings.Contains(stderr, "its directory is read-only") {
				t.Errorf("exit code %d:\n%s", code, stderr)
			}
			tr.intact(t, false)
			tr.completes(t)
		})
	}
}

// A limit on file size cuts writes short as a full disk does, and needs no privileges.
func TestDiskWithNoRoom(t *testing.T) {
	c := monorepo(t, 1).Case
	for _, name := range []string{"a/live/test/variables.tf", "a/modules/queue/main.tf", "a/live/prod/locals.tf"} {
		c.Files[name] += strings.Repeat("# padding\n", 200)
	}
	tr := newTrial(t, c)
	for _, blocks := range []int{0, 1} {
		enterTree(t, c)
		script := fmt.Sprintf(`ulimit -f %d && exec tagfix -w "$@"`, blocks)
		cmd := exec.Command("sh", slices.Concat([]string{"-c", script, "sh"}, c.Args)...)
		output, _ := cmd.CombinedOutput()
		if cmd.ProcessState.ExitCode() != exitTrouble || !strings.Contains(string(output), "not written: file too large") {
			t.Errorf("%v:\n%s", cmd.ProcessState, output)
		}
		if written := tr.intact(t, false); (written > 0) != (blocks > 0) {
			t.Errorf("with room for %d blocks, %d files were written", blocks, written)
		}
		tr.completes(t)
	}
}

func TestSignalAtRandomMoments(t *testing.T) {
	tr := monorepo(t, 4)
	random := rand.New(rand.NewPCG(8, 8))
	for round := range 16 {
		signal := []os.Signal{os.Interrupt, os.Kill, syscall.SIGHUP, os.Kill}[round%4]
		// Most rounds wait for some file to be written, since a moment of the whole run seldom falls there.
		pause := time.Duration(random.Int64N(int64(40 * time.Millisecond)))
		awaited := ""
		if round >= 4 {
			pause = pause / 40
			awaited = tr.changed[random.IntN(len(tr.changed))]
		}
		t.Run(fmt.Sprint(round), func(t *testing.T) {
			enterTree(t, tr.Case)
			cmd := tr.process()
			var stderr strings.Builder
			cmd.Stderr = &stderr
			check(t, cmd.Start())
			ended := make(chan error, 1)
			go func() { ended <- cmd.Wait() }()
			for awaited != "" && len(ended) == 0 {
				if content, _ := os.ReadFile(awaited); string(content) == tr.want[awaited] {
					break
				}
			}
			time.Sleep(pause)
			_ = cmd.Process.Signal(signal) // It may have finished.
			err := <-ended

			written := tr.intact(t, signal == os.Kill)
			t.Logf("%v after %d of %d files", signal, written, len(tr.changed))
			if err == nil && written < len(tr.changed) {
				t.Error("an unfinished run exits with 0")
			}
			if signal != os.Kill && written > 0 && written < len(tr.changed) && !strings.Contains(stderr.String(), "running again completes the work") {
				t.Errorf("it does not say what to do:\n%s", &stderr)
			}
			tr.completes(t)
		})
	}
}
