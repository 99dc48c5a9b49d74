package analyze

import (
	"regexp"
	"slices"
	"strings"

	"github.com/tagfix/tagfix/internal/fix/edit"
	"github.com/tagfix/tagfix/internal/tags/diag"
	"github.com/tagfix/tagfix/internal/tags/table"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// findings gives a plan's findings their public form, which outlasts the parsed files.
func (r *run) findings(plan *edit.Plan, all []*edit.Finding) (findings []Finding) {
	code := plan.Before().Code
	for _, planned := range all {
		f := placedFinding(code, &planned.Diagnostic)
		if name, isCall := strings.CutPrefix(f.Address, "module."); isCall && f.Rule == UnknownModule && planned.Module.Call(name) != nil {
			f.ModuleSource = loginAndQuery.ReplaceAllString(planned.Module.Call(name).Source, "$1")
		}
		f.Fixable = planned.Fixable
		for _, e := range planned.Edits {
			f.Edits = append(f.Edits, Edit{
				File: r.file(plan, e.File), Start: e.Start, End: e.End, Text: e.Text, Paragraph: e.Paragraph, Prerequisite: e.Prerequisite,
				Joined: e.Joined, Layout: Region{Start: e.Layout.Start, End: e.Layout.End, Nested: e.Nested},
			})
		}
		findings = append(findings, f)
	}
	return findings
}

var loginAndQuery = regexp.MustCompile(`(https?://)[^/@]*@|\?.*`)

func placedFinding(code *table.Code, d *diag.Diagnostic) Finding {
	f := findingOf(d)
	if d.File == nil {
		return f
	}
	file, offset, module := code.Locate(d)
	f.File, f.Module = file.Path, module
	if f.Line, f.Column = file.Position(offset); !d.Secret && !code.SecretLine(file, f.Line) && !code.SecretLine(d.File, f.Line) {
		f.SourceLine = clip(file.Line(f.Line))
	}
	return f
}

func findingOf(d *diag.Diagnostic) Finding {
	f := Finding{
		Rule: Rule(d.Rule.Name), Severity: Severity(d.Severity), File: d.InputFile, Line: d.InputLine, Column: min(d.InputLine, 1),
		Module: ".", Address: d.Address, Key: d.Key, Message: d.Message, Affects: addresses(d.Affects),
	}
	f.Resources = slices.Grow(f.Resources, len(d.Affects))
	for _, a := range d.Affects {
		f.Resources = append(f.Resources, Resource(a))
	}
	return f
}

// addresses leaves the entry modules out, and with them the neighbours that differ in nothing else.
func addresses(affected []diag.Affected) (all []string) {
	for _, a := range affected {
		all = append(all, a.Address)
	}
	return slices.Compact(all)
}

func clip(line string) string {
	const longest = 400 // minified JSON is one line
	if len(line) > longest {
		return strings.ToValidUTF8(line[:longest], "") + "..."
	}
	return line
}

func (r *run) file(plan *edit.Plan, f *syntax.File) *File {
	known, ok := r.files.Load(f.Path)
	if !ok {
		public := &File{Path: f.Path, Content: f.Src}
		if m, code := plan.NewIn(f), plan.Before().Code; m != nil {
			public.New, public.CRLF = true, m.Files[0].CRLF()
		} else {
			public.CRLF, public.Sensitive = code.File(f).CRLF(), len(code.Secrets(f)) > 0
		}
		known, _ = r.files.LoadOrStore(f.Path, public)
	}
	return known.(*File)
}
