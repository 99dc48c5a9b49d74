package rules

import (
	"slices"
	"strings"
	"testing"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/fix/edit"
	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/tags/reach"
	"github.com/tagfix/tagfix/internal/tags/settings"
	"github.com/tagfix/tagfix/internal/tags/table"
	"github.com/tagfix/tagfix/internal/terraform/load/loadtest"
	"github.com/tagfix/tagfix/internal/terraform/splice"
)

type (
	options = settings.Settings
	lines   = []string
)

// An example is a main.tf, and what a check makes of it.
type example struct {
	in   string
	want lines  // how each finding starts, as "rule address: message", then each notice
	out  string // the file with all edits made, spacing aside; empty if there are none
}

// expect runs a check, after those that it requires, in a module that declares var.tags and var.labels.
// Unless the options name rules, missing-tags is off for every check but its own.
func expect(t *testing.T, c *Check, s *options, examples []example) {
	t.Helper()
	for _, rule := range Rules() {
		s.Rules = append(s.Rules, rule.Name)
	}
	if c != missingTags && s.Only == nil {
		s.Disable = lines{"missing-tags"}
	}
	for f := range catalog.Families {
		s.Sources[f] = append(s.Sources[f], settings.Variable(f.String()))
	}
	const variables = "\n-- variables.tf --\nvariable \"tags\" { default = {} }\nvariable \"labels\" { default = {} }\n"
	for _, e := range examples {
		outcome := settle(ordered.Distinct([]*Check{missingTags, c}), edit.NewPlan(reach.New(table.Load(s, loadtest.Group(t, e.in+variables))), nil), nil)
		var got lines
		var edits []splice.Patch
		for _, f := range outcome.Issues {
			got = append(got, f.Rule.Name+" "+f.Address+": "+f.Text())
			for _, e := range f.Edits {
				if e.File.Path == "main.tf" {
					edits = append(edits, e.Patch)
				}
			}
		}
		got = append(got, outcome.Notices...)
		if !slices.EqualFunc(got, e.want, strings.HasPrefix) {
			t.Errorf("%s\ngot:\n%s\nwant:\n%s", e.in, strings.Join(got, "\n"), strings.Join(e.want, "\n"))
		}
		if out := applied(t, edits); !slices.Equal(strings.Fields(out), strings.Fields(e.out)) {
			t.Errorf("%s\nbecomes:\n%s\nwant:\n%s", e.in, out, e.out)
		}
	}
}

func applied(t *testing.T, edits []splice.Patch) string {
	t.Helper()
	if len(edits) == 0 {
		return ""
	}
	out, _, err := splice.Apply(edits[0].File.Src, false, edits)
	if err != nil {
		t.Fatal(err)
	}
	return string(out)
}

// resource returns a block named a.
func resource(resourceType string, body ...string) string {
	return `resource "` + resourceType + "\" \"a\" {\n" + strings.Join(body, "\n") + "\n}\n"
}

func queue(body ...string) string { return resource("aws_sqs_queue", body...) }

func provider(body string) string { return "provider \"aws\" {\n" + body + "\n}\n" }

func ignoring(list string) string { return "lifecycle {\nignore_changes = " + list + "\n}" }

func TestRequiredChecksAreInTheSuiteAndMakeNoCycle(t *testing.T) {
	var visit func(c *Check, above []*Check)
	visit = func(c *Check, above []*Check) {
		if !slices.Contains(suite(), c) {
			t.Errorf("check %d requires one that is not in the suite", slices.Index(suite(), above[0]))
		}
		if slices.Contains(above, c) {
			t.Fatalf("check %d requires itself", slices.Index(suite(), c))
		}
		for _, required := range c.Requires {
			visit(required, append(above, c))
		}
	}
	for _, c := range suite() {
		visit(c, nil)
	}
}

func TestEachCheckRunsOnceAfterThoseThatItRequires(t *testing.T) {
	order := ""
	check := func(name string, requires ...*Check) *Check {
		return &Check{Requires: requires, Propose: func(*Pass) { order += name }}
	}
	a := check("a")
	b := check("b", a)
	(&Pass{done: map[*Check]bool{}}).run(check("c", b, a), a, b)
	if order != "abc" {
		t.Errorf("got %s, want abc", order)
	}
}
