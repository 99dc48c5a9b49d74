package save

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func planned(dir string, i int) File {
	return File{Path: filepath.Join(dir, fmt.Sprintf("%04d.tf", i)), Old: []byte("old\n"), New: []byte(strings.Repeat("new\n", 500))}
}

// project makes a directory of n files that are waiting to be written.
func project(t testing.TB, n int) (dir string, files []File) {
	dir = t.TempDir()
	for i := range n {
		files = append(files, planned(dir, i))
		must(t, os.WriteFile(files[i].Path, files[i].Old, 0o644))
	}
	return dir, files
}

func read(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	must(t, err)
	return string(content)
}

func wantContent(t *testing.T, path string, want []byte) {
	t.Helper()
	if got := read(t, path); got != string(want) {
		t.Errorf("%s holds %.20q, want %.20q", path, got, want)
	}
}

func wantEntries(t *testing.T, dir string, want int) {
	t.Helper()
	if entries, err := os.ReadDir(dir); err != nil || len(entries) != want {
		t.Errorf("%d entries (%v), want %d", len(entries), err, want)
	}
}

func wantWritten(t *testing.T, files ...File) {
	t.Helper()
	if done, failures := Write(t.Context(), filepath.Dir(files[0].Path), files); len(done) != len(files) || failures != nil {
		t.Fatalf("%d of %d done; failures: %v", len(done), len(files), failures)
	}
	for _, f := range files {
		wantContent(t, f.Path, f.New)
	}
}

func wantRefused(t *testing.T, f File, cause string) {
	t.Helper()
	done, failures := Write(t.Context(), "", []File{f})
	if done != nil || len(failures) != 1 || failures[0].Path != f.Path || !strings.Contains(failures[0].Message, cause) {
		t.Errorf("done %v, failures %v; want a failure with %q", done, failures, cause)
	}
}

func TestWriteTwice(t *testing.T) {
	dir, files := project(t, 2*batchSize)
	files = append(files, File{Path: filepath.Join(dir, "new é.tf"), New: []byte("x"), Create: true, Needs: []string{files[0].Path}})
	wantWritten(t, files...)
	before, err := os.Stat(files[0].Path)
	must(t, err)
	wantWritten(t, files...)
	if after, err := os.Stat(files[0].Path); err != nil || !os.SameFile(before, after) {
		t.Errorf("a file that was done was replaced (%v)", err)
	}
	wantEntries(t, dir, len(files))
}

func TestRefusals(t *testing.T) {
	dir, files := project(t, 7)
	must(t, os.WriteFile(files[0].Path, []byte("OLD\n"), 0o644))
	wantRefused(t, files[0], "changed after it was read")
	wantContent(t, files[0].Path, []byte("OLD\n"))
	must(t, os.WriteFile(files[1].Path, []byte("longer\n"), 0o644))
	wantRefused(t, files[1], "changed after it was read")

	files[2].Create = true
	wantRefused(t, files[2], "something else created it")
	must(t, os.Chmod(files[3].Path, 0o444))
	wantRefused(t, files[3], "it is read-only")
	must(t, os.Remove(files[4].Path))
	wantRefused(t, files[4], "was removed")
	must(t, os.Link(files[5].Path, files[4].Path))
	wantRefused(t, files[5], "hard links")
	files[6].Needs = []string{filepath.Join(dir, "absent.tf")}
	wantRefused(t, files[6], "that of absent.tf")

	for _, f := range files[2:] {
		wantContent(t, f.Path, f.Old)
	}
	wantEntries(t, dir, len(files))
}

func TestFailureHoldsBackWhatNeedsIt(t *testing.T) {
	dir, files := project(t, 4)
	files[0].Old = []byte("stale")
	files[1].Needs = []string{files[0].Path}
	files[2].Needs = []string{files[1].Path}
	done, failures := Write(t.Context(), filepath.Dir(files[0].Path), files)
	if !slices.Equal(done, []string{files[3].Path}) || len(failures) != 3 || !strings.Contains(failures[2].Message, "that of 0001.tf") {
		t.Errorf("done %v, failures %v", done, failures)
	}
	wantContent(t, files[2].Path, files[2].Old)
	wantEntries(t, dir, 4)
}

func TestEditAfterTheDraftIsKept(t *testing.T) {
	dir, files := project(t, 1)
	created := File{Path: filepath.Join(dir, "new.tf"), New: []byte("x"), Create: true}
	for _, f := range []File{files[0], created} {
		d, err := prepare(f)
		must(t, err)
		must(t, os.WriteFile(f.Path, []byte("own\n"), 0o644))
		if err := d.commit(f); !errors.Is(err, f.stale()) {
			t.Errorf("commit: %v, want %v", err, f.stale())
		}
		wantContent(t, f.Path, []byte("own\n"))
	}
}

func TestSweepTakesOnlyDrafts(t *testing.T) {
	dir, files := project(t, 1)
	_, err := prepare(files[0])
	must(t, err)
	others := []string{".tagfix.hcl", ".tagfix-notes.tmp", ".tagfix-my-sixteen-chars.tmp", "0123456789abcdef.tmp"}
	for _, name := range others {
		must(t, os.WriteFile(filepath.Join(dir, name), nil, 0o644))
	}
	Sweep([]string{dir, filepath.Join(dir, "absent")})
	wantEntries(t, dir, 1+len(others))
	for _, name := range others {
		wantContent(t, filepath.Join(dir, name), nil)
	}
}

// untilWritten is a context that ends once a file has its new content.
type untilWritten struct {
	context.Context
	file File
}

func (c untilWritten) Err() error {
	if content, _ := os.ReadFile(c.file.Path); slices.Equal(content, c.file.New) {
		return context.Canceled
	}
	return nil
}

func TestCancelInsideABatch(t *testing.T) {
	dir, files := project(t, 2*batchSize)
	if done, failures := Write(untilWritten{t.Context(), files[4]}, filepath.Dir(files[0].Path), files); len(done) != 5 || failures != nil {
		t.Errorf("done %v, failures %v", done, failures)
	}
	for _, f := range files[5:] {
		wantContent(t, f.Path, f.Old)
	}
	wantEntries(t, dir, len(files))
}

func TestLockedWritersLoseNoUpdate(t *testing.T) {
	dir, files := project(t, 1)
	var group sync.WaitGroup
	for range 12 {
		group.Go(func() {
			unlock, err := Lock(t.Context(), dir)
			if err != nil {
				t.Error(err)
				return
			}
			defer unlock()
			old, _ := os.ReadFile(files[0].Path)
			Write(t.Context(), "", []File{{Path: files[0].Path, Old: old, New: []byte(string(old) + "x")}})
		})
	}
	group.Wait()
	wantContent(t, files[0].Path, []byte("old\n"+strings.Repeat("x", 12)))
	wantEntries(t, dir, 1)
}

func TestUnlockedWritersNeverMix(t *testing.T) {
	dir, files := project(t, 1)
	var group sync.WaitGroup
	for _, letter := range "abcdefgh" {
		f := files[0]
		f.New = []byte(strings.Repeat(string(letter), 1<<16))
		group.Go(func() { Write(t.Context(), "", []File{f}) })
	}
	group.Wait()
	if got := read(t, files[0].Path); got != strings.Repeat(got[:1], 1<<16) {
		t.Errorf("the file is not one writer's: %.20q", got)
	}
	wantEntries(t, dir, 1)
}

func TestLockErrors(t *testing.T) {
	dir := t.TempDir()
	unlock, err := Lock(t.Context(), dir)
	must(t, err)
	defer unlock()
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	if _, err := Lock(ctx, dir); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("a held lock: %v", err)
	}
	if _, err := Lock(t.Context(), filepath.Join(dir, "absent")); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("an absent directory: %v", err)
	}
}

func BenchmarkWrite2000(b *testing.B) {
	_, files := project(b, 2000)
	for b.Loop() {
		if _, failures := Write(b.Context(), filepath.Dir(files[0].Path), files); failures != nil {
			b.Fatal(failures[0])
		}
		for i, f := range files {
			files[i].Old = f.New
			files[i].New = f.Old
		}
	}
}

func TestJoinedFilesAreWrittenTogether(t *testing.T) {
	_, files := project(t, 3*batchSize)
	first := &files[1]
	last := &files[len(files)-2]
	first.Joined = true
	last.Joined = true
	must(t, os.WriteFile(last.Path, []byte("typed meanwhile\n"), 0o644))
	done, failures := Write(t.Context(), filepath.Dir(files[0].Path), files)
	if len(done) != len(files)-2 || len(failures) != 2 || !strings.Contains(failures[0].Message, "valid only with that of "+filepath.Base(last.Path)) {
		t.Errorf("wrote %d of %d files, with the failures %v", len(done), len(files), failures)
	}
	wantContent(t, first.Path, first.Old)
}
