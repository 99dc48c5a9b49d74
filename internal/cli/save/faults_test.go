//go:build linux || darwin

package save

import (
	"context"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

const childFiles = 3 * batchSize

// TestMain lets the test binary stand in for a run that meets a fault.
func TestMain(m *testing.M) {
	dir := os.Getenv("SAVE_TEST_DIR")
	if dir == "" {
		os.Exit(m.Run())
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	if os.Getenv("SAVE_TEST_LIMIT") != "" {
		if err := syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 1000, Max: 1000}); err != nil {
			panic(err)
		}
	}
	unlock, err := Lock(ctx, dir)
	if err != nil {
		panic(err)
	}
	defer unlock()
	var files []File
	for i := range childFiles {
		files = append(files, planned(dir, i))
	}
	fmt.Println("locked")
	_, failures := Write(ctx, filepath.Dir(files[0].Path), files)
	fmt.Println(failures)
}

func child(t *testing.T, env ...string) *exec.Cmd {
	self, err := os.Executable()
	must(t, err)
	cmd := exec.Command(self)
	cmd.Env = append(append(os.Environ(), "GORACE=atexit_sleep_ms=0"), env...)
	return cmd
}

func TestWriteThatIsCutShort(t *testing.T) {
	dir, files := project(t, childFiles)
	out, _ := child(t, "SAVE_TEST_DIR="+dir, "SAVE_TEST_LIMIT=1").CombinedOutput()
	if strings.Count(string(out), "file too large; raise the limit") != childFiles || strings.Contains(string(out), tempPrefix) {
		t.Errorf("output: %.300s", out)
	}
	for _, f := range files {
		wantContent(t, f.Path, f.Old)
	}
	wantEntries(t, dir, childFiles)
	wantWritten(t, files...)
}

func TestFullDiskMessage(t *testing.T) {
	got := explain(&fs.PathError{Op: "write", Path: "temp", Err: syscall.ENOSPC})
	if want := "no space left on device; free some space and run again"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestSignalAtRandomMoments(t *testing.T) {
	for round := range 12 {
		sig := []os.Signal{os.Interrupt, os.Kill}[round%2]
		dir, files := project(t, childFiles)
		cmd := child(t, "SAVE_TEST_DIR="+dir)
		out, err := cmd.StdoutPipe()
		must(t, err)
		must(t, cmd.Start())
		_, err = out.Read(make([]byte, 1))
		must(t, err)
		time.Sleep(rand.N(15 * time.Millisecond))
		_ = cmd.Process.Signal(sig) // It may have finished.
		_ = cmd.Wait()

		sawOld := false
		for _, f := range files {
			if got := read(t, f.Path); got == string(f.Old) {
				sawOld = true
			} else if got != string(f.New) || sawOld {
				t.Fatalf("after %v, %s is torn or out of order", sig, f.Path)
			}
		}
		if names, _ := filepath.Glob(filepath.Join(dir, "*.tf")); len(names) != childFiles {
			t.Errorf("after %v there are %d .tf files", sig, len(names))
		}
		if sig == os.Interrupt {
			wantEntries(t, dir, childFiles)
		}
		unlock, err := Lock(t.Context(), dir)
		must(t, err)
		wantWritten(t, files...)
		unlock()
		wantEntries(t, dir, childFiles)
	}
}

func TestReadOnlyDirectory(t *testing.T) {
	dir, files := project(t, 1)
	must(t, os.Chmod(dir, 0o555))
	defer func() { must(t, os.Chmod(dir, 0o755)) }()
	wantRefused(t, files[0], "its directory is read-only")
	wantRefused(t, File{Path: filepath.Join(dir, "new.tf"), Create: true}, "its directory is read-only")
	wantContent(t, files[0].Path, files[0].Old)
}

func TestModeAndOwnerAreKept(t *testing.T) {
	defer syscall.Umask(syscall.Umask(0o027))
	dir, files := project(t, 3)
	files = append(files, File{Path: filepath.Join(dir, "new.tf"), New: []byte("x"), Create: true})
	owner := os.Getuid()
	if owner == 0 {
		owner = 1234
		must(t, os.Chown(files[0].Path, owner, owner))
	}
	modes := []fs.FileMode{0o600, 0o666, 0o755, 0o640}
	for i, f := range files[:3] {
		must(t, os.Chmod(f.Path, modes[i]))
	}
	wantWritten(t, files...)
	for i, f := range files {
		info, err := os.Stat(f.Path)
		must(t, err)
		if info.Mode() != modes[i] {
			t.Errorf("%s has mode %v, want %v", f.Path, info.Mode(), modes[i])
		}
		if got := int(info.Sys().(*syscall.Stat_t).Uid); i == 0 && got != owner {
			t.Errorf("the owner is %d, want %d", got, owner)
		}
	}
}

func TestSymbolicLinksAreNeverReplaced(t *testing.T) {
	dir, files := project(t, 1)
	link := filepath.Join(dir, "link.tf")
	dangling := filepath.Join(dir, "dangling.tf")
	must(t, os.Symlink(files[0].Path, link))
	must(t, os.Symlink("absent", dangling))
	wantRefused(t, File{Path: link, Old: files[0].Old, New: files[0].New}, "not a regular file")
	wantRefused(t, File{Path: dangling, New: files[0].New, Create: true}, "not a regular file")
	wantWritten(t, files...)
	wantContent(t, link, files[0].New)
	wantEntries(t, dir, 3)
}
