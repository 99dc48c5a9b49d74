package report

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/tagfix/tagfix/analyze"
)

func wantMatches(t *testing.T, saved string, findings []analyze.Finding, want ...bool) {
	t.Helper()
	baseline, err := ReadBaseline("b.json", []byte(saved))
	must(t, err)
	if got := baseline.Match(findings); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

// Users keep baselines in their repositories, so this fixture must never be changed.
func TestVersion1BaselineStillOpens(t *testing.T) {
	saved, err := os.ReadFile("testdata/baseline-v1.json")
	must(t, err)
	wantMatches(t, string(saved), sample().Findings, true, true, false, false)
}

func TestMatch(t *testing.T) {
	known := sample().Findings[0]
	saved := render(t, "json", &Report{Findings: []analyze.Finding{known}}, Options{})
	with := func(edit func(*analyze.Finding)) analyze.Finding { f := known; edit(&f); return f }
	moved := with(func(f *analyze.Finding) { f.File, f.Line, f.Message = "moved.tf", 99, "reworded" })

	wantMatches(t, saved, []analyze.Finding{moved, moved}, true, false)
	wantMatches(t, saved, []analyze.Finding{moved, known}, false, true)
	wantMatches(t, saved, []analyze.Finding{
		with(func(f *analyze.Finding) { f.Rule = "missing-key" }),
		with(func(f *analyze.Finding) { f.Module = "other" }),
		with(func(f *analyze.Finding) { f.Address = "module.db" }),
		with(func(f *analyze.Finding) { f.Key = "Team" }),
	}, false, false, false, false)
}

func TestEntryWithoutModule(t *testing.T) {
	const saved = `{"version": 1.0, "later": true, "findings": [{"rule": "r", "file": "net/a.tf", "address": "x.y"}]}`
	in := func(module, file string) []analyze.Finding {
		return []analyze.Finding{{Rule: "r", Address: "x.y", Module: module, File: file}}
	}
	wantMatches(t, saved, in("net", "b.tf"), true)
	wantMatches(t, saved, in("infra/net", "net/b.tf"), true)
	wantMatches(t, saved, in("dns", "dns/a.tf"), false)
}

func TestBadBaseline(t *testing.T) {
	for data, want := range map[string]string{
		"":                                   "is empty",
		`{"version": 1, "findings": [`:       "cut short",
		`[]`:                                 "is not a baseline",
		`null`:                               "is not a baseline",
		`{"version": 4, "resources": []}`:    "is not a baseline",
		`{"version": 2, "findings": {}}`:     "upgrade tagfix",
		`{"version": 1, "findings": {}}`:     "where an array belongs",
		`{"version": 1, "findings": [null]}`: `finding 1 has no "rule"`,
		`{"version": "2.1.0", "runs": []}`:   "is a SARIF report",
	} {
		if _, err := ReadBaseline("b.json", []byte(data)); err == nil || !strings.HasPrefix(err.Error(), "b.json:") || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", data, err, want)
		}
	}
}
