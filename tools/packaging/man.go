package packaging

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"strings"

	"github.com/tagfix/tagfix/analyze"
	"github.com/tagfix/tagfix/internal/cli/usage"
)

func manPage(groups []usage.Group) []byte {
	var b bytes.Buffer
	entry := func(term, text string) { fmt.Fprintf(&b, ".TP\n%s\n%s\n", term, roff(text)) }
	section := func(title string, entries []usage.Entry) {
		fmt.Fprintf(&b, ".SH %s\n", title)
		for _, e := range entries {
			entry(bold(e.Term), e.Meaning)
		}
	}
	// The page has no date, so that a build can be reproduced.
	b.WriteString(".TH TAGFIX 1 \"\" tagfix \"User Commands\"\n.nh\n.ad l\n")
	fmt.Fprintf(&b, ".SH NAME\ntagfix \\- %s\n", usage.Purpose)
	fmt.Fprintf(&b, ".SH SYNOPSIS\n%s %s\n", bold("tagfix"), roff(usage.Synopsis))
	fmt.Fprintf(&b, ".SH DESCRIPTION\n%s\n.SH OPTIONS\n", roff(usage.Description))
	for _, g := range groups {
		fmt.Fprintf(&b, ".SS %s\n", g.Title)
		for _, f := range g.Flags {
			entry(f.Term(bold, italic), f.Help)
		}
	}
	section("RULES", rulesBySeverity())
	section("EXIT STATUS", usage.ExitCodes())
	section("ENVIRONMENT", []usage.Entry{
		{Term: "NO_COLOR", Meaning: "turns colour off, unless --color is always"},
		{Term: "TF_VAR_name", Meaning: "sets a variable, as in Terraform"},
	})
	section("FILES", []usage.Entry{
		{Term: ".tagfix.hcl", Meaning: "the project's settings; its directory is the project's root"},
		{Term: ".tflint.hcl", Meaning: "its required tags are checked if tagfix is given none"},
	})
	section("EXAMPLES", usage.Examples())
	return b.Bytes()
}

func rulesBySeverity() []usage.Entry {
	var entries []usage.Entry
	for _, severity := range []analyze.Severity{analyze.Error, analyze.Warning, analyze.Note} {
		var names []string
		for _, rule := range analyze.Rules() {
			if rule.Severity() == severity {
				names = append(names, string(rule))
			}
		}
		entries = append(entries, usage.Entry{Term: string(severity), Meaning: strings.Join(names, ", ")})
	}
	return entries
}

// roff escapes text. The leading \& keeps a first dot from being taken for a request.
func roff(text string) string {
	return `\&` + strings.NewReplacer(`\`, `\e`, "-", `\-`, "'", `\(aq`, `"`, `\(dq`).Replace(text)
}

func bold(text string) string { return `\fB` + roff(text) + `\fR` }

func italic(text string) string { return `\fI` + roff(text) + `\fR` }

func compress(data []byte) ([]byte, error) {
	var b bytes.Buffer
	w := gzip.NewWriter(&b)
	_, err := w.Write(data)
	err = errors.Join(err, w.Close())
	return b.Bytes(), err
}
