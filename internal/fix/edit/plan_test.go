package edit

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/tags/diag"
	"github.com/tagfix/tagfix/internal/tags/reach"
	"github.com/tagfix/tagfix/internal/tags/settings"
	"github.com/tagfix/tagfix/internal/tags/table"
	"github.com/tagfix/tagfix/internal/terraform/load/loadtest"
	"github.com/tagfix/tagfix/internal/terraform/splice"
)

const vpc = "resource \"aws_vpc\" \"a\" {\n  tags = { A = \"a\", B = \"b\" }\n}\n"

// planFor returns an empty plan, with stack-tags off, and the archive's targets.
func planFor(t *testing.T, archive string) (*Plan, []table.Row) {
	t.Helper()
	s := &settings.Settings{Disable: []string{diag.StackTags.Name}}
	s.Sources[catalog.Tags] = []settings.Reference{settings.Variable("tags")}
	tab := table.Load(s, loadtest.Group(t, archive))
	return NewPlan(reach.New(tab), nil), tab.Rows
}

func saying(row table.Row, message string) *diag.Diagnostic {
	return diag.At(row.Decl).Says(diag.MissingKey, "%s", message)
}

func setting(row table.Row, value string) Fix {
	return Fix{Edits: splice.SetValue(row.Site.Attr, value)}
}

// applied returns the file of a finding's last edit, with all its edits to that file made.
func applied(t *testing.T, f *Issue) string {
	t.Helper()
	file := f.Edits[len(f.Edits)-1].File
	var edits []splice.Patch
	for _, e := range f.Edits {
		if e.File == file {
			edits = append(edits, e.Patch)
		}
	}
	out, _, err := splice.Apply(file.Src, false, edits)
	if err != nil {
		t.Fatal(err)
	}
	return string(out)
}

func TestPropose(t *testing.T) {
	for _, tt := range []struct {
		name, archive string
		rule          *diag.Rule
		blocker       *diag.Blocker
		want          string
	}{
		{"fixed", vpc, diag.MissingKey, nil, "missing-key: wrong, fixable=true"},
		{"blocked", vpc, diag.MissingKey, diag.HeldBack.Blocks("unsafe"), "held-back: wrong; not fixed: unsafe, fixable=false"},
		{"rule is off", vpc, diag.StackTags, nil, ""},
		{"exempt", "# tagfix:ignore\n" + vpc, diag.MissingKey, nil, ""},
	} {
		p, targets := planFor(t, tt.archive)
		p.ProposeUnless(tt.blocker, diag.At(targets[0].Decl).Says(tt.rule, "wrong"), setting(targets[0], "{}"))
		got := ""
		for _, f := range p.Issues() {
			got += fmt.Sprintf("%s: %s, fixable=%t", f.Rule.Name, f.Text(), f.Fixable)
		}
		if got != tt.want {
			t.Errorf("%s: got %q, want %q", tt.name, got, tt.want)
		}
	}
}

func TestOneCauseIsOneFinding(t *testing.T) {
	p, targets := planFor(t, vpc)
	a := diag.Affected{Address: "a"}
	b := diag.Affected{Address: "b"}
	c := diag.Affected{Address: "c"}
	for _, affected := range []diag.Affected{b, a, b} {
		p.Propose(saying(targets[0], "wrong").Affecting(affected), setting(targets[0], "{}")).Credit([]diag.Affected{c})
	}
	if found := p.Issues(); len(found) != 1 || len(found[0].Edits) != 1 || !slices.Equal(found[0].Affects, []diag.Affected{a, b, c}) {
		t.Errorf("got %+v, want one finding with one edit that affects a, b and c", found)
	}
}

func TestChangesToOneMapAreJoined(t *testing.T) {
	for changes, want := range map[string]string{
		"merge":        `tags = merge(var.tags, { A = "a", B = "b" })`,
		"add -A":       `tags = { C = "c", B = "b" }`,
		"set merge -A": `tags = merge(var.tags, { B = "new" })`,
		"-A -B merge":  `tags = var.tags`,
		"-A -B":        ``,
	} {
		p, targets := planFor(t, vpc)
		row := targets[0]
		a := targets[0].Site.Attr
		keys := table.LiteralKeys(row.Module, a)
		fixes := map[string]Fix{
			"merge": {Attr: a, Change: splice.MapChange{Merge: "var.tags"}},
			"add":   {Attr: a, Change: splice.MapChange{Add: []splice.Pair{{Key: "C", Value: "c"}}}},
			"set":   {Attr: a, Change: splice.NewValue(keys[1].Value(), "new")},
			"-A":    Remove(keys[0]),
			"-B":    Remove(keys[1]),
		}
		for name := range strings.FieldsSeq(changes) {
			p.Propose(saying(row, name), fixes[name])
		}
		found := p.Issues()
		if len(found) != len(strings.Fields(changes)) {
			t.Errorf("%s: got %d findings", changes, len(found))
		}
		for _, f := range found { // each carries the whole change
			if _, body, _ := strings.Cut(applied(t, f), "{"); strings.TrimSpace(strings.TrimSuffix(body, "}\n")) != want {
				t.Errorf("%s: the edits of %s give {%swant %s", changes, f.Message, body, want)
			}
		}
	}
}

func TestAmend(t *testing.T) {
	p, targets := planFor(t, vpc+strings.Replace(vpc, `"a"`, `"b"`, 1))
	a := targets[0]
	b := targets[1]
	earlier := p.Propose(saying(a, "earlier"), setting(a, "first"))
	amended := p.Propose(saying(b, "amended"), setting(b, "old"))
	with := setting(b, "new")
	with.After = []*Proposal{earlier, amended, earlier}
	with.Sources = []*reach.Source{p.After().Source(b.Module, b.Family)}
	amended.Amend(with)
	var got []string
	for _, e := range p.Issues()[1].Edits {
		got = append(got, fmt.Sprint(e.File.Path, " ", strings.Fields(e.Text)[0], " ", e.Prerequisite))
	}
	if want := []string{"main.tf first true", "variables.tf variable true", "main.tf new false"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestWhereAVariableIsDeclared(t *testing.T) {
	for others, want := range map[string]string{
		"":                                 "variables.tf new",
		"-- in.tf --\nvariable \"a\" {}\n": "in.tf",
		"-- in.tf --\nvariable \"a\" {}\n-- variables.tf --\n":  "variables.tf",
		"-- variables.tf --\n# tagfix:ignore-file\nlocals {}\n": "variables_tags.tf new",
	} {
		p, targets := planFor(t, vpc+others)
		row := targets[0]
		p.Merge(saying(row, "wrong"), Fix{}, row.Site, p.After().Source(row.Module, row.Family), row.Target)
		file := p.Issues()[0].Edits[0].File
		got := file.Path
		if p.Declarations.NewIn(file) != nil {
			got += " new"
		}
		if got != want || !p.Gains(row) {
			t.Errorf("%q: got %s, want %s, and the target to gain tags", others, got, want)
		}
	}
}

func TestLinkedFileTakesOnlyEditsThatAllItsModulesMake(t *testing.T) {
	for _, tt := range []struct {
		values    []string // that each module wants
		withdrawn bool
	}{
		{[]string{"same", "same"}, false},
		{[]string{"one", "other"}, true},
		{[]string{"alone"}, true},
	} {
		p, targets := planFor(t, "-- a/main.tf --\n"+vpc+"-- b/main.tf -> ../a/main.tf --\n")
		plan := func() {
			for n, value := range tt.values {
				d := saying(targets[n], "wrong")
				p.ProposeUnless(p.Unwritable(d.Rule, d.Position), d, setting(targets[n], value))
			}
			p.WithdrawDisagreements()
		}
		plan()
		if p.Stale() != tt.withdrawn {
			t.Errorf("%v: stale is %t", tt.values, p.Stale())
		}
		p = p.Retry()
		plan()
		found := p.Issues()
		if p.Stale() || len(found) != 1 {
			t.Fatalf("%v: the second plan has %d findings, and stale is %t", tt.values, len(found), p.Stale())
		}
		f := found[0]
		if refused := strings.Contains(f.Text(), "a/main.tf is linked into several modules"); refused != tt.withdrawn || f.Fixable == refused {
			t.Errorf("%v: got %q, fixable=%t", tt.values, f.Message, f.Fixable)
		}
		if b := p.Unwritable(diag.ReservedKey, f.Position); b != nil {
			t.Errorf("%v: another rule is kept from the place: %s", tt.values, b.Reason)
		}
	}
}
