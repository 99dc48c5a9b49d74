package baseline

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/tagfix/tagfix/internal/tags/diag"
)

func affecting(entry string, addresses ...string) (all []diag.Affected) {
	for _, address := range addresses {
		all = append(all, diag.Affected{Entry: entry, Address: address})
	}
	return all
}

func wantKnown(t *testing.T, saved []byte, findings []Entry, want ...bool) {
	t.Helper()
	b, err := Read("b.json", saved)
	if err != nil {
		t.Fatal(err)
	}
	if got := b.Has(findings); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

// Users keep baselines in their repositories, so this fixture must never be changed.
func TestVersion1ReportStillOpens(t *testing.T) {
	saved, err := os.ReadFile("testdata/baseline-v1.json")
	if err != nil {
		t.Fatal(err)
	}
	stage := Entry{Rule: "invalid-value", Module: ".", Address: "module.web", Key: "Stage"}
	old := stage
	added := stage
	old.Affects = affecting(".", "module.web.aws_instance.this")
	added.Affects = affecting(".", "module.web.aws_eip.new")
	wantKnown(t, saved, []Entry{
		old,
		{Rule: "missing-tags", Module: "network", Address: "aws_vpc.main", Affects: affecting("network", "aws_vpc.main")},
		added,
		{Rule: "missing-tags", Module: "network", Address: "aws_vpc.other"},
	}, true, true, false, false)
}

func TestMatchByResource(t *testing.T) {
	known := Entry{Rule: "missing-key", Module: "app", Address: "local.tags", Key: "Owner", Affects: affecting("prod", "x.a", "x.b")}
	for name, tt := range map[string]struct {
		edit func(*Entry)
		want bool
	}{
		"reworded and moved": {func(f *Entry) {
			f.File = "other.tf"
			f.Message = "other"
			f.Address = "var.tags"
		}, true},
		"fewer resources":      {func(f *Entry) { f.Affects = affecting("prod", "x.b") }, true},
		"a new resource":       {func(f *Entry) { f.Affects = affecting("prod", "x.a", "x.c") }, false},
		"another entry module": {func(f *Entry) { f.Affects = affecting("test", "x.a") }, false},
		"another rule":         {func(f *Entry) { f.Rule = "invalid-value" }, false},
		"another key":          {func(f *Entry) { f.Key = "Team" }, false},
	} {
		t.Run(name, func(t *testing.T) {
			f := known
			tt.edit(&f)
			wantKnown(t, Format([]Entry{known}), []Entry{f}, tt.want)
		})
	}
}

func TestEntryWithoutResourcesMatchesOneFinding(t *testing.T) {
	known := Entry{Rule: "r", Module: ".", Address: "x.y"}
	wantKnown(t, Format([]Entry{known}), []Entry{known, known}, true, false)

	const report = `{"version": 1, "findings": [{"rule": "r", "module": ".", "address": "x.y", "message": "old"}]}`
	same := known
	same.Message = "old"
	wantKnown(t, []byte(report), []Entry{known, same}, false, true)
}

func TestEntryWithoutModule(t *testing.T) {
	saved := []byte(`{"version": 1.0, "later": true, "findings": [{"rule": "r", "file": "net/a.tf", "address": "x.y"}]}`)
	in := func(module, file string) []Entry {
		return []Entry{{Rule: "r", Address: "x.y", Module: module, File: file}}
	}
	wantKnown(t, saved, in("net", "b.tf"), true)
	wantKnown(t, saved, in("infra/net", "net/b.tf"), true)
	wantKnown(t, saved, in("dns", "dns/a.tf"), false)
}

func TestTextThatJSONCannotHold(t *testing.T) {
	f := Entry{Rule: "r", Module: "caf\xe9", Key: "\"\n\xff", Affects: affecting("caf\xe9", "x.y")}
	wantKnown(t, Format([]Entry{f}), []Entry{f}, true)
}

func TestFormatIsSortedAndSmall(t *testing.T) {
	got := Format([]Entry{
		{Rule: "b", Module: ".", Address: "x.y", File: "a.tf", Message: "words"},
		{Rule: "a", Module: "m", Key: "K", Affects: append(affecting("m", "x.a"), affecting("root", "module.m.x.a")...)},
	})
	const want = `{"version": 1, "findings": [
{"rule":"a","module":"m","key":"K","affects":["x.a"]},
{"rule":"a","module":"m","key":"K","from":"root","affects":["module.m.x.a"]},
{"rule":"b","module":".","address":"x.y"}
]}
`
	if string(got) != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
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
		_, err := Read("b.json", []byte(data))
		if err == nil || !strings.HasPrefix(err.Error(), "b.json:") || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", data, err, want)
		}
	}
}
