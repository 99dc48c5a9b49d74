package save

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// killed leaves four joined files as a run does that dies after it has written some.
func killed(t *testing.T, written int) (dir string, files []File, drafts []draft) {
	dir, files = project(t, 4)
	drafts, errs := prepareAll(files)
	_, err := writeRecord(dir, files, drafts, errs)
	must(t, err)
	for i := range written {
		must(t, drafts[i].commit(files[i]))
	}
	return dir, files, drafts
}

func resumed(t *testing.T, dir string, half bool) []Failure {
	t.Helper()
	rest, err := Resume(dir)
	must(t, err)
	if rest.Half != half {
		t.Errorf("Half is %v", rest.Half)
	}
	_, failures := rest.Finish()
	return failures
}

func TestKillAtEachStep(t *testing.T) {
	for written := range 5 {
		old, files, _ := killed(t, written)
		dir := filepath.Join(t.TempDir(), "moved")
		must(t, os.Rename(old, dir))
		Sweep([]string{dir})
		if found := Records(filepath.Join(dir, "below")); len(found) != 1 {
			t.Fatalf("records: %v", found)
		}
		if failures := resumed(t, dir, written > 0 && written < 4); failures != nil {
			t.Fatal(failures)
		}
		for i, f := range files {
			if written == 0 {
				f.New = f.Old
			}
			wantContent(t, planned(dir, i).Path, f.New)
		}
		wantEntries(t, dir, 4)
	}
}

func TestEditsAfterAKillAreKept(t *testing.T) {
	dir, files, drafts := killed(t, 1)
	mine := []byte("mine\n")
	must(t, os.WriteFile(files[0].Path, mine, 0o644))
	must(t, os.WriteFile(files[2].Path, mine, 0o644))
	for range 2 {
		failures := resumed(t, dir, true)
		if len(failures) != 1 || failures[0].Path != files[2].Path || !strings.Contains(failures[0].Message, filepath.Base(drafts[2].temp)) {
			t.Fatal(failures)
		}
		wantContent(t, files[3].Path, files[3].New)
	}
	must(t, os.Remove(drafts[2].temp))
	resumed(t, dir, false)
	wantContent(t, files[0].Path, mine)
	wantContent(t, files[2].Path, mine)
	wantEntries(t, dir, 4)
}

func TestRestoredFilesEndTheChange(t *testing.T) {
	dir, files, _ := killed(t, 1)
	must(t, os.WriteFile(files[0].Path, files[0].Old, 0o644))
	resumed(t, dir, false)
	wantContent(t, files[1].Path, files[1].Old)
	wantEntries(t, dir, 4)
}

func TestDamagedDraftIsNotUsed(t *testing.T) {
	dir, files, drafts := killed(t, 1)
	must(t, os.Truncate(drafts[1].temp, 3))
	if failures := resumed(t, dir, true); len(failures) != 1 || !strings.Contains(failures[0].Message, "is lost") {
		t.Fatal(failures)
	}
	wantContent(t, files[1].Path, files[1].Old)
}

func TestBadRecords(t *testing.T) {
	dir, _, drafts := killed(t, 1)
	must(t, os.Symlink(t.TempDir(), filepath.Join(dir, "link")))
	record := filepath.Join(dir, RecordName)
	good := read(t, record)
	for _, content := range []string{
		"", "null", "[{}]", good[:len(good)/2],
		strings.Replace(good, "0001.tf", "../0001.tf", 1),
		strings.Replace(good, "0001.tf", "/0001.tf", 1),
		strings.Replace(good, "0001.tf", "link/0001.tf", 1),
		strings.Replace(good, filepath.Base(drafts[1].temp), "../draft", 1),
	} {
		must(t, os.WriteFile(record, []byte(content), 0o600))
		if _, err := Resume(dir); err == nil || !strings.Contains(err.Error(), "damaged") {
			t.Errorf("%.40q: %v", content, err)
		}
	}
}

func TestRecordIsPrivate(t *testing.T) {
	dir, _, _ := killed(t, 1)
	info, err := os.Stat(filepath.Join(dir, RecordName))
	must(t, err)
	if info.Mode().Perm() != 0o600 {
		t.Error(info.Mode())
	}
}

func TestJoinedFilesWaitForWhatOneNeeds(t *testing.T) {
	dir, files := project(t, 3)
	files[0].Old = []byte("stale")
	files[1].Joined = true
	files[2].Joined = true
	files[2].Needs = []string{files[0].Path}
	if done, _ := Write(t.Context(), dir, files); done != nil {
		t.Error(done)
	}
	wantEntries(t, dir, 3)
}
