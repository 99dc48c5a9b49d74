package report

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"strings"

	"github.com/tagfix/tagfix/analyze"
	"github.com/tagfix/tagfix/internal/ordered"
)

type junitReport struct {
	XMLName xml.Name `xml:"testsuites"`
	junitTotals
	Suites []*junitSuite `xml:"testsuite"`
}

type junitTotals struct {
	Name     string `xml:"name,attr"`
	Tests    int    `xml:"tests,attr"`
	Failures int    `xml:"failures,attr"`
	Errors   int    `xml:"errors,attr"`
}

type junitSuite struct {
	junitTotals
	Skipped int         `xml:"skipped,attr"`
	Cases   []junitCase `xml:"testcase"`
}

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	File    string        `xml:"file,attr,omitempty"`
	Line    int           `xml:"line,attr,omitempty"`
	Failure *junitOutcome `xml:"failure"`
	Error   *junitOutcome `xml:"error"`
	Skipped *junitOutcome `xml:"skipped"`
}

type junitOutcome struct {
	Message string `xml:"message,attr"`
	Type    string `xml:"type,attr,omitempty"`
	Details string `xml:",chardata"`
}

// junit prints a suite for each module. Findings that do not fail the run are skipped tests.
func (p printer) junit(r *Report) error {
	suites := map[string]*junitSuite{}
	repeats := map[[2]string]int{}
	add := func(suite string, c junitCase) {
		c.Class = Escape(cmp.Or(suite, "."))
		c.Name = Escape(c.Name)
		c.File = Escape(c.File)
		// CI servers show only one of the tests that share a name.
		id := [2]string{c.Class, c.Name}
		repeats[id]++
		if repeats[id] > 1 {
			c.Name += fmt.Sprintf(" (%d)", repeats[id])
		}
		if suites[c.Class] == nil {
			suites[c.Class] = &junitSuite{junitTotals: junitTotals{Name: c.Class}}
		}
		suites[c.Class].add(c)
	}
	for _, f := range r.Findings {
		add(f.Module, p.junitCase(&f))
	}
	for _, e := range r.Errors {
		details := Escape(position(e.File, e.Line, e.Column) + ": " + e.Message)
		add("files", junitCase{Name: e.File, File: e.File, Line: e.Line, Error: &junitOutcome{Message: Escape(e.Message), Details: details}})
	}
	for _, m := range r.Modules {
		if suites[Escape(cmp.Or(m.Module, "."))] == nil {
			add(m.Module, junitCase{Name: "tags"})
		}
	}
	if len(suites) == 0 {
		add(".", junitCase{Name: "tags"}) // Some servers reject a report with no test.
	}

	doc := junitReport{junitTotals: junitTotals{Name: "tagfix"}}
	for _, name := range ordered.Keys(suites) {
		suite := suites[name]
		doc.Suites = append(doc.Suites, suite)
		doc.Tests += suite.Tests
		doc.Failures += suite.Failures
		doc.Errors += suite.Errors
	}
	encoded, err := xml.MarshalIndent(doc, "", "  ")
	p.put(xml.Header, string(encoded), "\n")
	return err
}

func (o Options) junitCase(f *analyze.Finding) junitCase {
	name := strings.TrimSpace(string(f.Rule) + " " + cmp.Or(f.Address, f.File) + " " + f.Key)
	c := junitCase{Name: name, File: f.File, Line: f.Line}
	outcome := &junitOutcome{
		Message: Escape(sentence(f)),
		Details: Escape(position(f.File, f.Line, f.Column)) + ": " + string(f.Severity) + ": " + paragraph(f, true),
	}
	if o.Fails(*f) {
		outcome.Type = Escape(string(f.Rule))
		c.Failure = outcome
	} else {
		c.Skipped = outcome
	}
	return c
}

func (s *junitSuite) add(c junitCase) {
	s.Cases = append(s.Cases, c)
	s.Tests++
	switch {
	case c.Failure != nil:
		s.Failures++
	case c.Error != nil:
		s.Errors++
	case c.Skipped != nil:
		s.Skipped++
	}
}
