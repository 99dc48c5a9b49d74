package main

import (
	"bytes"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/tagfix/tagfix/analyze"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
	"github.com/tagfix/tagfix/rewrite"
)

const untagged = "resource \"aws_sqs_queue\" \"q\" {}\n"

func inModule(t *testing.T) {
	t.Helper()
	t.Chdir(t.TempDir())
	if err := os.WriteFile("main.tf", []byte(untagged), 0o666); err != nil {
		t.Fatal(err)
	}
}

func TestClosedPipeEndsQuietlyAfterWriting(t *testing.T) {
	inModule(t)
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = w.Close() })
	if err := r.Close(); err != nil {
		t.Fatal(err)
	}
	var stderr bytes.Buffer
	if code := run([]string{"-w", "-d"}, nil, w, &stderr); code != exitClean || stderr.Len() > 0 {
		t.Errorf("exit code %d, standard error %q", code, &stderr)
	}
	if code := run(nil, nil, io.Discard, io.Discard); code != exitClean {
		t.Errorf("the next run exits with %d", code)
	}
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, io.ErrShortWrite }

func TestLostOutputIsAFailure(t *testing.T) {
	inModule(t)
	for _, args := range [][]string{nil, {"-l"}, {"--format", "json"}, {"--help"}} {
		var stderr bytes.Buffer
		if code := run(args, nil, fullDisk{}, &stderr); code != exitTrouble || strings.Count(stderr.String(), "cannot print the result") != 1 {
			t.Errorf("%q: exit code %d, standard error %q", args, code, &stderr)
		}
	}
}

func TestStdinIsBounded(t *testing.T) {
	var stderr bytes.Buffer
	code := run([]string{"-"}, bytes.NewReader(make([]byte, syntax.MaxFileSize+1)), io.Discard, &stderr)
	if code != exitTrouble || !strings.Contains(stderr.String(), "over the limit of 16 MiB") {
		t.Errorf("exit code %d, standard error %q", code, &stderr)
	}
}

func TestFailedWriteKeepsItsFindings(t *testing.T) {
	inModule(t)
	good := &analyze.File{Path: "main.tf", Content: []byte(untagged)}
	stale := &analyze.File{Path: "deleted.tf", Content: []byte(untagged)}
	prepend := func(f *analyze.File) rewrite.Change {
		return rewrite.Change{File: f, Content: []byte("# new\n" + untagged), Regions: []rewrite.Region{{NewEnd: len("# new\n")}}}
	}
	o := &outcome{
		result:  &analyze.Result{},
		changes: []rewrite.Change{prepend(stale), prepend(good)},
		remaining: []analyze.Finding{
			{Address: "fixed", File: "main.tf", Line: 1, Fixable: true, Edits: []analyze.Edit{{File: good}}},
			{Address: "needs both", File: "main.tf", Line: 1, Fixable: true, Edits: []analyze.Edit{{File: good}, {File: stale}}},
			{Address: "no edits of its own", File: "other.tf", Line: 1, Fixable: true},
		},
	}
	err := (&command{flags: &flags{}}).write(t.Context(), o)
	if errs := fileErrors(err); len(errs) != 1 || errs[0].File != "deleted.tf" || o.unwritten != 1 {
		t.Errorf("errors %v, %d unwritten", errs, o.unwritten)
	}
	if r := o.remaining; len(r) != 2 || r[0].Address != "needs both" || r[0].Line != 2 || r[1].Line != 1 {
		t.Errorf("remaining: %+v", r)
	}
}

func TestMoveFollowsAnEditedLine(t *testing.T) {
	const before = `  tags = { é = "1", B = "2" }`
	for _, c := range []struct {
		after              string
		column, wantColumn int
		shown              bool
	}{
		{`  tags = merge(var.tags, { é = "1", B = "2" })`, 21, 37, true},
		{`  tags = merge(var.tags, { é = "1", B = "2" })`, 3, 3, true},
		{`  password = "secret"`, 21, 3, false},
	} {
		m := newMove(rewrite.Change{
			File: &analyze.File{Content: []byte(before + "\r\n")}, Content: []byte(c.after + "\r\n"),
			Regions: []rewrite.Region{{OldEnd: len(before) + 2, NewEnd: len(c.after) + 2}},
		})
		f := analyze.Finding{Line: 1, Column: c.column, SourceLine: before}
		m.apply(&f)
		if f.Line != 1 || f.Column != c.wantColumn || c.shown && f.SourceLine != c.after || !c.shown && f.SourceLine != "" {
			t.Errorf("%s: got %d:%d %q", c.after, f.Line, f.Column, f.SourceLine)
		}
	}
}
