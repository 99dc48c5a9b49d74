package report

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/tagfix/tagfix/analyze"
)

func render(t testing.TB, format string, r *Report, o Options) string {
	t.Helper()
	var out strings.Builder
	must(t, Write(&out, format, r, o))
	return out.String()
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantCount(t *testing.T, text, part string, want int) {
	t.Helper()
	if got := strings.Count(text, part); got != want {
		t.Errorf("%q occurs %d times, want %d, in:\n%.2000s", part, got, want, text)
	}
}

const (
	sampleFile = "resource \"aws_vpc\" \"main\" {\n}\n"
	sampleDiff = "--- a/network/main.tf\n+++ b/network/main.tf\n@@ -1,2 +1,3 @@\n resource \"aws_vpc\" \"main\" {\n+  tags = var.tags\n }\n"
)

func sample() *Report {
	network := &analyze.File{Path: "network/main.tf", Content: []byte(sampleFile)}
	return &Report{
		Version: "1.2.3",
		Findings: []analyze.Finding{{
			Rule: "invalid-value", Severity: analyze.Error, File: "ec2.tf", Line: 12, Column: 19,
			SourceLine: `  tags = { Stage = "qa" }`,
			Module:     ".", Address: "module.web", Key: "Stage", Message: `Stage is "qa"; use one of <prod>, test`,
			Affects: []string{"aws_eip.a", "aws_eip.b", "aws_eip.c", "aws_eip.d", "aws_eip.e"},
		}, {
			Rule: "missing-tags", Severity: analyze.Error, File: "network/main.tf", Line: 1, Column: 1,
			SourceLine: `resource "aws_vpc" "main" {`,
			Module:     "network", Address: "aws_vpc.main", Message: "var.tags does not reach it; run tagfix -w", Fixable: true,
			Edits: []analyze.Edit{{File: network, Start: 28, End: 28, Text: "  tags = var.tags\n"}},
		}, {
			Rule: "forces-replacement", Severity: analyze.Warning, File: "network/my ssm.tf", Line: 3, Column: 1,
			Module: "network", Address: "aws_ssm_activation.a", Message: "a tag change replaces it; pass --allow-replace to edit it",
		}, {
			Rule: "unknown", Severity: analyze.Note, File: "other.tf", Line: 7, Column: 1,
			Module: ".", Address: "acme_box.b", Message: "its type is not known; pass --schema",
		}},
		Errors: []analyze.FileError{
			{File: "broken/bad.tf", Line: 2, Column: 7, SourceLine: "  a = = 1", Message: "Invalid expression"},
		},
		Summary: Summary{Files: 9, Resources: 40, Reached: 37, ChangedFiles: 1, Errors: 2, Warnings: 1, Unchecked: 1},
		Modules: []analyze.ModuleCoverage{
			{Module: ".", Resources: 30, Reached: 29, AllKeys: analyze.KeyCoverage{Present: 30}}, {Module: "dns", Resources: 4, Reached: 4},
			{Module: "empty"}, {Module: "network", Resources: 6, Reached: 4},
		},
		Keys:    []analyze.KeyCoverage{{Key: "Stage", Present: 30, Missing: 6, Unknown: 4}},
		AllKeys: analyze.KeyCoverage{Present: 30, Missing: 6, Unknown: 4},
		ByValue: analyze.Breakdown{
			{Key: "Team"}: {Present: 30}, {Key: "Team", Value: "web"}: {Present: 20}, {Key: "Team", Value: "data"}: {Present: 10},
			{Key: "Stage"}: {Present: 30}, {Key: "Stage", Value: "prod"}: {Present: 30},
		},
		Changes: []Change{{File: "network/main.tf", Diff: []byte(sampleDiff)}},
		Project: "estate", Commit: "0123456789abcdef0123456789abcdef01234567", Date: time.Date(2026, 1, 2, 3, 4, 0, 0, time.UTC),
	}
}

// filledWith returns a report that has text in every field that users control.
func filledWith(text string) *Report {
	line := strings.ReplaceAll(text, "\n", "")
	return &Report{
		Version: text,
		Findings: []analyze.Finding{{
			Rule: "invalid-key", Severity: analyze.Error, File: text, Line: 1, Column: 2, SourceLine: text,
			Module: text, Address: text, Key: text, Message: text, Affects: []string{text, text},
			Fixable: true, Edits: []analyze.Edit{{File: &analyze.File{Path: text}, Text: text}},
		}},
		Errors:  []analyze.FileError{{File: text, Line: 1, Column: 9, SourceLine: text, Message: text}},
		Modules: []analyze.ModuleCoverage{{Module: text, Resources: 1, AllKeys: analyze.KeyCoverage{Present: 1}}},
		ByValue: analyze.Breakdown{{Key: text, Value: text}: {Present: 1}},
		Inventory: Inventory{Rows: []analyze.Row{{Module: text, Environment: text, Address: text, Type: text, Tags: []analyze.Tag{
			{Key: text, Value: text, Known: true, File: text}, {Key: text + "_", Value: text, Known: true},
		}}}},
		Keys:    []analyze.KeyCoverage{{Key: text, Present: 1}},
		Changes: []Change{{File: text, Diff: []byte("--- a\n+++ b\n@@ -1 +1,2 @@\n " + line + "\n+" + line + "\n")}, {File: text, Sensitive: true}},
	}
}

const markup = "</code></pre></details></script><img src=x onerror=\"document.title='x'\"> @octocat #12 [a](https://example.com) www.example.com ` ```` ]]>"

// monorepo has 6,000 findings, 400 modules and 2,000 changed files.
func monorepo() *Report {
	r := &Report{Summary: Summary{Files: 4000, ChangedFiles: 2000}, Keys: sample().Keys}
	for i := range 400 {
		name := fmt.Sprintf("terraform/environments/app-%03d", i)
		r.Modules = append(r.Modules, analyze.ModuleCoverage{Module: name, Resources: 15 + i%23, Reached: i % 16})
		r.Summary.Resources += r.Modules[i].Resources
		r.Summary.Reached += r.Modules[i].Reached
	}
	kinds := sample().Findings
	for i := range 6000 {
		f := kinds[i%len(kinds)]
		f.Module = r.Modules[i/15].Module
		f.File = fmt.Sprintf("%s/file-%04d.tf", f.Module, i/3)
		f.Address = fmt.Sprintf("%s_%04d", f.Address, i)
		r.Findings = append(r.Findings, f)
		if i%3 == 0 {
			_, hunk, _ := strings.Cut(sampleDiff, "@@")
			r.Changes = append(r.Changes, Change{File: f.File, Diff: []byte(sampleDiff + strings.Repeat("@@"+hunk, 10))})
		}
	}
	return r
}
