//go:build acceptance && unix

package acceptance

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/tagfix/tagfix/internal/tests/scripttest"
)

// TestInstall gets tagfix in each way that a user can. Every script starts with
// the tracked files in $WORK/source, so the checkout's history does not matter.
func TestInstall(t *testing.T) {
	t.Parallel()
	need(t, "git", "pre-commit", "goreleaser")
	tracked := strings.Split(strings.TrimSuffix(inCheckout(t, "git", "ls-files", "-z"), "\x00"), "\x00")
	inCheckout(t, "go", "mod", "download")
	vars := []string{
		"GOOS=" + runtime.GOOS,
		"GOARCH=" + runtime.GOARCH,
		"GOCACHE=" + inCheckout(t, "go", "env", "GOCACHE"),
		"GOMODCACHE=" + inCheckout(t, "go", "env", "GOMODCACHE"),
		// As in a release, so that the scripts share compiled packages.
		"GOFLAGS=-trimpath", "CGO_ENABLED=0",
		// Nothing may come from the network.
		"GOPROXY=off", "GOSUMDB=off", "GOTOOLCHAIN=local", "GIT_ALLOW_PROTOCOL=file",
		"GIT_CONFIG_NOSYSTEM=1",
		"GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.com",
		"GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.com",
	}
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata/install",
		RequireExplicitExec: true,
		Cmds:                commands{"exits": scripttest.Exits, "commit": commit},
		Setup: func(env *testscript.Env) error {
			home := filepath.Join(env.WorkDir, ".home")
			env.Vars = append(append(env.Vars, vars...), "HOME="+home)
			return errors.Join(os.Mkdir(home, 0o700), copyTracked(tracked, filepath.Join(env.WorkDir, "source")))
		},
	})
}

// commit makes a directory a git repository, if it is none yet, and commits all that is in it.
func commit(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) != 1 {
		ts.Fatalf("usage: commit DIR")
	}
	ts.Check(ts.Exec("git", "-C", args[0], "init", "--quiet", "--initial-branch", "main"))
	ts.Check(ts.Exec("git", "-C", args[0], "add", "--all"))
	ts.Check(ts.Exec("git", "-C", args[0], "commit", "--quiet", "--message", "Commit everything"))
}

func copyTracked(names []string, dir string) error {
	for _, name := range names {
		from := filepath.Join(checkout, name)
		to := filepath.Join(dir, name)
		info, err := os.Lstat(from)
		if errors.Is(err, fs.ErrNotExist) {
			continue // Deleted, but not committed yet.
		}
		if err == nil {
			err = copyEntry(from, to, info.Mode())
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func copyEntry(from, to string, mode fs.FileMode) error {
	if err := os.MkdirAll(filepath.Dir(to), 0o777); err != nil {
		return err
	}
	if mode&fs.ModeSymlink != 0 {
		target, err := os.Readlink(from)
		if err != nil {
			return err
		}
		return os.Symlink(target, to)
	}
	content, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	return os.WriteFile(to, content, mode)
}
