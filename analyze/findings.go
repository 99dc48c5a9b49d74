package analyze

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/tagfix/tagfix/internal/fix/edit"
	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/rules"
	"github.com/tagfix/tagfix/internal/tags/diag"
	"github.com/tagfix/tagfix/internal/tags/table"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// findings gives each of an outcome's issues its public form, which outlasts the parsed files.
func (r *run) findings(outcome rules.Outcome) (all []Finding) {
	onceEdited := map[*diag.Diagnostic]*Finding{}
	for _, issue := range outcome.Issues {
		f := r.finding(outcome.Pass.Plan, issue)
		for _, d := range issue.OnceEdited {
			if onceEdited[d] == nil {
				d.Affects = diag.Sorted(d.Affects)
				onceEdited[d] = new(placedFinding(outcome.Result.After, d))
			}
			f.OnceEdited = append(f.OnceEdited, onceEdited[d])
		}
		all = append(all, f)
	}
	return all
}

func (r *run) finding(plan *edit.Plan, issue *edit.Issue) Finding {
	f := placedFinding(plan.Before().Table, &issue.Diagnostic)
	f.Fixable = issue.Fixable

	name, isCall := strings.CutPrefix(f.Address, "module.")
	if isCall && f.Rule == UnknownModule && issue.Module.Call(name) != nil {
		f.ModuleSource = loginAndQuery.ReplaceAllString(issue.Module.Call(name).Source, "$1")
		if unit := issue.Module.Unit; unit != nil && plan.Before().Table.Sample(issue.Module, unit.SourceAt).Withheld() {
			f.ModuleSource = ""
		}
	}

	f.Edits = slices.Grow(f.Edits, len(issue.Edits))
	for _, e := range issue.Edits {
		f.Edits = append(f.Edits, Edit{
			File: r.file(plan, e.File), Start: e.Start, End: e.End, Text: e.Text,
			Paragraph: e.Paragraph, Prerequisite: e.Prerequisite, Joined: e.Joined,
			Layout: Region{Start: e.Layout.Start, End: e.Layout.End, Nested: e.Nested},
		})
	}
	return f
}

var loginAndQuery = regexp.MustCompile(`(https?://)[^/@]*@|\?.*`)

// placedFinding returns the finding of a diagnostic on a table, with its file and line.
func placedFinding(tab *table.Table, d *diag.Diagnostic) Finding {
	f := findingOf(d)
	if d.File == nil {
		return f
	}
	file, offset, dir := tab.Locate(d)
	f.File = file.Path
	f.Module = dir
	f.Line, f.Column = file.Position(offset)
	_, inUTF16 := file.PositionUTF16(offset)
	f.Surrogates = inUTF16 - f.Column

	secret := d.Secret || tab.GivesVariables(file) || tab.SecretLine(file, f.Line) || tab.SecretLine(d.File, f.Line)
	if !secret {
		f.SourceLine = clip(file.Line(f.Line))
	}
	return f
}

func findingOf(d *diag.Diagnostic) Finding {
	f := Finding{
		Rule: Rule(d.Rule.Name), Severity: Severity(d.Severity), File: d.InputFile, Line: d.InputLine, Column: min(d.InputLine, 1),
		Module: ".", Address: d.Address, Key: d.Key, Message: d.Text(), Cause: d.Cause(), Affects: addresses(d.Affects),
	}
	for _, a := range d.Affects {
		f.Resources = append(f.Resources, Resource(a))
	}
	return f
}

// addresses leaves the entry modules out, and with them the neighbours that differ in nothing else.
func addresses(affected []diag.Affected) []string {
	return slices.Compact(ordered.Map(affected, func(a diag.Affected) string { return a.Address }))
}

func clip(line string) string {
	const longest = 400 // minified JSON is one line
	if len(line) > longest {
		return strings.ToValidUTF8(line[:longest], "") + "..."
	}
	return line
}

// file returns the public form of a file. All edits to one file share it, whichever group they come from.
func (r *run) file(plan *edit.Plan, f *syntax.File) *File {
	return r.files.Of(f.Path, func() *File {
		if m := plan.Declarations.NewIn(f); m != nil {
			return &File{Path: f.Path, Content: f.Src, New: true, CRLF: m.Files[0].CRLF()}
		}
		tab := plan.Before().Table
		return &File{
			Path: f.Path, Content: f.Src, CRLF: tab.File(f).CRLF(),
			Sensitive: len(tab.Secrets(f)) > 0, Variables: tab.GivesVariables(f),
		}
	})
}

// Sort orders findings by file and position.
func Sort(findings []Finding) {
	slices.SortStableFunc(findings, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line, a.Column-b.Column)
	})
}
