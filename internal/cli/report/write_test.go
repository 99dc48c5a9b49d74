package report

import (
	"encoding/csv"
	"encoding/json"
	"encoding/xml"
	"errors"
	"flag"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/tagfix/tagfix/analyze"
)

var update = flag.Bool("update", false, "rewrite the golden files")

func TestGolden(t *testing.T) {
	for _, format := range Formats() {
		if format == "html" {
			continue // A browser tests it.
		}
		withNotes := Options{Verbose: format == "json"}
		path := filepath.Join("testdata", format+".golden")
		got := render(t, format, sample(), withNotes)
		if *update {
			must(t, os.WriteFile(path, []byte(got), 0o644))
		}
		if want, err := os.ReadFile(path); err != nil || got != string(want) {
			t.Errorf("%s differs (%v):\n%s", path, err, got)
		}
	}
}

func FuzzTextStaysText(f *testing.F) {
	for _, seed := range []string{markup, "", "a\x1b[2J\x00\a\r\n::error::\u009b\u202e\u2066\u2028\x7f\xff\uffff", strings.Repeat("é\u0301\x80", 400), "%0A,:", "=1+1", "\t@a"} {
		f.Add(seed)
	}
	raw := regexp.MustCompile(`[\x00-\x08\x0b-\x1f\x7f-\x9f\x{202a}-\x{202e}\x{2066}-\x{2069}\x{2028}]`)
	f.Fuzz(func(t *testing.T, text string) {
		r := filledWith(text)
		out := map[string]string{}
		for _, format := range Formats() {
			out[format] = render(t, format, r, Options{})
		}
		for _, format := range []string{"text", "csv", "json", "html"} {
			var inventory strings.Builder
			must(t, WriteInventory(&inventory, format, r, Options{}))
			out["inventory "+format] = inventory.String()
		}
		wantCount(t, out["inventory html"], "<img", 0)
		records, err := csv.NewReader(strings.NewReader(out["inventory csv"])).ReadAll()
		must(t, err)
		for _, field := range slices.Concat(records...) {
			if strings.IndexAny(field, "=+-@\t\r") == 0 {
				t.Errorf("a spreadsheet would evaluate %q", field)
			}
		}
		var rest strings.Builder
		must(t, WriteErrors(&rest, r.Errors, Options{}))
		must(t, WriteDiff(&rest, r.Changes[0].Diff, Options{Terminal: true}))
		tags := []analyze.Tag{{Key: text, Value: text, Known: true, File: text}}
		explained := []analyze.Explanation{{Address: text, Entry: text, File: text, Route: []string{text}, Tags: tags}}
		must(t, WriteExplanations(&rest, explained, Options{}))
		out["rest"] = rest.String()
		for format, got := range out {
			if raw.MatchString(got) || !utf8.ValidString(got) {
				t.Errorf("%s holds %q, or is not UTF-8", format, raw.FindString(got))
			}
		}

		var doc jsonReport
		must(t, json.Unmarshal([]byte(out["json"]), &doc))
		if got := doc.Findings[0].Key; got != string([]rune(text)) {
			t.Errorf("json gives back %q", got)
		}
		must(t, json.Unmarshal([]byte(out["sarif"]), new(sarifLog)))
		var suites junitReport
		must(t, xml.Unmarshal([]byte(out["junit"]), &suites))
		if suites.Failures != 1 || suites.Errors != 1 {
			t.Errorf("junit counts %+v", suites.junitTotals)
		}
		wantCount(t, out["github"], "\n", 2)
		wantCount(t, out["html"], "<img", 0)
		wantCount(t, out["html"], "</script", 1)

		if _, err := analyze.ReadBaseline("b.json", []byte(out["json"])); err != nil {
			t.Errorf("the report is no baseline: %v", err)
		}
	})
}

func TestEmptyReport(t *testing.T) {
	for format, want := range map[string]string{
		"json": `"findings": [],` + "\n" + `  "errors": [],`, "sarif": `"results": []`, "junit": "<testcase ", "markdown": "0 errors, 0 warnings", "html": "</html>",
	} {
		wantCount(t, render(t, format, &Report{}, Options{}), want, 1)
	}
	if got := render(t, "text", &Report{}, Options{}) + render(t, "github", &Report{}, Options{}); got != "" {
		t.Errorf("got %q", got)
	}
}

func TestSensitiveFilesAreLeftOut(t *testing.T) {
	r := sample()
	r.Changes = append(r.Changes, Change{File: "a.tfvars", Diff: []byte("@@ -0,0 +1 @@\n+hunter2\n"), Sensitive: true})
	secrets := &analyze.File{Path: "a.tfvars", Sensitive: true}
	r.Findings[1].Edits = append(r.Findings[1].Edits, analyze.Edit{File: secrets, Text: "hunter2"})
	for _, format := range Formats() {
		wantCount(t, render(t, format, r, Options{Verbose: true}), "hunter2", 0)
	}
	for _, format := range []string{"html", "markdown", "sarif"} {
		wantCount(t, render(t, format, r, Options{}), "value of a sensitive variable", 1)
	}
	wantCount(t, render(t, "sarif", r, Options{}), `"fixes"`, 0)
}

func TestWriteFailures(t *testing.T) {
	reader, closed := io.Pipe()
	must(t, reader.Close())
	for _, format := range Formats() {
		if err := Write(closed, format, sample(), Options{}); !errors.Is(err, io.ErrClosedPipe) {
			t.Errorf("%s: %v", format, err)
		}
	}
	if err := Write(io.Discard, "yaml", sample(), Options{}); err == nil {
		t.Error("an unknown format was accepted")
	}
}

func TestGitHubEscapes(t *testing.T) {
	r := &Report{Findings: []analyze.Finding{{
		Rule: "unknown", Severity: analyze.Note, File: "a,b:50%.tf", Line: 1, Message: "x%0Ay\nz", Affects: []string{"c.d"},
	}}}
	want := `::notice file=a%2Cb%3A50%25.tf,line=1,col=1,title=tagfix unknown::x%250Ay\nz%0AAffects c.d` + "\n"
	if got := render(t, "github", r, Options{Verbose: true}); got != want {
		t.Errorf("got %q", got)
	}
}

func TestJUnitStrictAndRepeats(t *testing.T) {
	r := sample()
	r.Findings = append(r.Findings, r.Findings[2])
	got := render(t, "junit", r, Options{Strict: true})
	wantCount(t, got, "<failure ", 4)
	wantCount(t, got, `aws_ssm_activation.a (2)"`, 1)
}

func BenchmarkWrite(b *testing.B) {
	r := monorepo()
	for _, format := range Formats() {
		b.Run(format, func(b *testing.B) {
			for b.Loop() {
				must(b, Write(io.Discard, format, r, Options{}))
			}
		})
	}
}
