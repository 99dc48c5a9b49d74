package report

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tagfix/tagfix/analyze"
)

func wantText(t *testing.T, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestRepeatedFindingsFold(t *testing.T) {
	got := render(t, "text", monorepo(), Options{})
	wantCount(t, got, "[missing-tags]", 3)
	wantCount(t, got, "... and 1497 more missing-tags errors in 1497 files", 1)
	wantCount(t, got, "[forces-replacement]", 3)
	wantCount(t, got, "... and 1497 more forces-replacement warnings in 1497 files; -v shows all\n", 1)
	wantCount(t, got, "[unknown]", 0)

	got = render(t, "text", monorepo(), Options{Verbose: true})
	for _, part := range []string{"[missing-tags]", "[forces-replacement]", "[unknown]", "aws_eip.e"} {
		wantCount(t, got, part, 1500)
	}
	wantCount(t, render(t, "text", monorepo(), Options{Quiet: true}), "warning", 0)
	wantCount(t, render(t, "text", sample(), Options{Quiet: true, Strict: true}), "warning", 1)
	wantCount(t, render(t, "text", sample(), Options{Color: true}), "\x1b[1;31merror:\x1b[0m", 2)
}

func TestEscape(t *testing.T) {
	wantText(t, Escape("é日\\ \x1b\n\t\x7f\u009b\u202e\xff\ufffd"), `é日\ \x1b\n\t\x7f\u009b\u202e\xff`+"\ufffd")
}

func TestCaret(t *testing.T) {
	for _, c := range []struct {
		line, shown    string
		column, indent int
	}{
		{"a = = 1\r", "a = = 1", 5, 4},
		{"\ufeff\t日e\u0301\x1b!", "  日e\u0301\\x1b!", 5, 9},
		{"a =", "a =", 99, 3},
		{strings.Repeat("a", 500) + strings.Repeat("b", 500), "..." + strings.Repeat("a", 60) + strings.Repeat("b", 97) + "...", 501, 63},
	} {
		var out strings.Builder
		errs := []analyze.FileError{{File: "f.tf", Line: 2, Column: c.column, SourceLine: c.line, Message: "bad"}}
		must(t, WriteErrors(&out, errs, Options{}))
		wantText(t, out.String(), position("f.tf", 2, c.column)+": error: bad\n    2 | "+c.shown+"\n      | "+strings.Repeat(" ", c.indent)+"^\n")
	}
}

func TestWriteDiff(t *testing.T) {
	const diff = "--- a/f\n+++ b/f\n@@ -1,2 +1,2 @@\n \ta\r\n--- x\n+++ \x1b\n\\ No newline\n--- a/g\n"
	for o, want := range map[Options]string{
		{}:               diff,
		{Terminal: true}: "--- a/f\n+++ b/f\n@@ -1,2 +1,2 @@\n \ta\n--- x\n+++ \\x1b\n\\ No newline\n--- a/g\n",
		{Color: true}:    "<1m--- a/f>\n<1m+++ b/f>\n<36m@@ -1,2 +1,2 @@>\n \ta\n<31m--- x>\n<32m+++ \\x1b>\n\\ No newline\n<1m--- a/g>\n",
	} {
		var out strings.Builder
		must(t, WriteDiff(&out, []byte(diff), o))
		wantText(t, strings.NewReplacer("\x1b[0m", ">", "\x1b[", "<").Replace(out.String()), want)
	}
}

func TestWriteExplanations(t *testing.T) {
	var out strings.Builder
	must(t, WriteExplanations(&out, []analyze.Explanation{{
		Address: "module.web.aws_instance.a", Entry: "prod", File: "web/main.tf", Line: 3, Route: []string{"var.tags", "module.web"}, Open: true,
		Tags: []analyze.Tag{
			{Key: "部門名", Value: `a "b"`, Known: true, File: "a.tf", Line: 1},
			{Key: "Id", Maybe: true, File: "a.tf", Line: 2},
			{Key: "Token", Value: "hunter2", Known: true, Sensitive: true, File: "a.tf", Line: 3},
		},
	}, {Address: "aws_vpc.b", File: "b.tf", Line: 1}}, Options{}))
	wantText(t, out.String(), `module.web.aws_instance.a
  defined at    web/main.tf:3
  entry module  prod
  route         var.tags -> module.web

  KEY     VALUE        FROM
  部門名  "a \"b\""    a.tf:1
  Id      (unknown)    a.tf:2 (only under a condition)
  Token   (sensitive)  a.tf:3
  There may be more keys, which cannot be known from the code alone.

aws_vpc.b
  defined at    b.tf:1
  route         none: the shared tags do not reach it

  It has no tags.
`)
}

func TestProgress(t *testing.T) {
	for runs, want := range map[time.Duration]string{
		999 * time.Millisecond:  "",
		1150 * time.Millisecond: "\r\x1b[K| tagfix: reading 3/9\r\x1b[K/ tagfix: reading 3/9\r\x1b[K",
	} {
		synctest.Test(t, func(t *testing.T) {
			var out strings.Builder
			p := StartProgress(&out)
			p.Set("reading", 3, 9)
			time.Sleep(runs)
			p.Stop()
			time.Sleep(time.Minute)
			p.Stop()
			wantText(t, out.String(), want)
		})
	}
}

func TestTerminalGetsWrappedParagraphs(t *testing.T) {
	r := &Report{Findings: []analyze.Finding{{
		Rule: "missing-tags", Severity: analyze.Error, File: "main.tf", Line: 2, Column: 3, SourceLine: "  tags = {}", Fixable: true,
		Address: "local.tags", Message: "var.tags does not reach 日本語 or the others that share it",
		Affects: []string{"aws_vpc.first", "aws_vpc.second", "aws_vpc.a_name_that_is_wider_than_the_terminal"},
	}, {
		Rule: "held-back", Severity: analyze.Warning, File: "m/main.tf", Line: 1, Column: 1,
		Address: "aws_vpc.main", Message: "left alone", Affects: []string{"module.m.aws_vpc.main"},
	}}}
	wantText(t, render(t, "text", r, Options{Width: 43}), `main.tf:2:3: error: [missing-tags] -w fixes this
  local.tags: var.tags does not reach
  日本語 or the others that share it
    2 |   tags = {}
      = affects aws_vpc.first,
        aws_vpc.second,
        aws_vpc.a_name_that_is_wider_than_the_terminal

m/main.tf:1:1: warning: [held-back]
  aws_vpc.main: left alone

`)
	wantCount(t, render(t, "text", r, Options{Verbose: true}), "affects module.m.aws_vpc.main", 1)
}
