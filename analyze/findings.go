package analyze

import (
	"slices"
	"strings"

	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/project"
	"github.com/tagfix/tagfix/internal/syntax"
)

// findings merges the reports of one cause, and keeps those that the named paths concern.
func (g *group) findings() []Finding {
	reports := g.merged()
	complete := true // every planned edit is in some finding
	shown := reports[:0]
	for _, r := range reports {
		visible := g.inView(r)
		if others := g.outOfScope(r); visible && len(others) > 0 {
			command := append([]string{shellWord(r.module.Path)}, others...)
			r.says(NotRewritten, "%s; the edit is valid only together with one in another module: run tagfix -w %s", r.message, strings.Join(ordered.Distinct(command), " "))
			r.edits, complete, visible = nil, false, g.enabled(NotRewritten)
		}
		if visible {
			shown = append(shown, r)
		} else if len(r.edits) > 0 {
			complete = false
		}
	}
	findings := make([]Finding, len(shown))
	for i, r := range shown {
		slices.Sort(r.affects)
		f := Finding{
			Rule: r.rule, Severity: r.severity, File: r.file.Path, Module: r.module.Name, Address: r.address, Key: r.key,
			Message: r.message, Affects: slices.Compact(r.affects), Fixable: len(r.edits) > 0 || r.cured && complete, Edits: r.edits,
		}
		if f.Line, f.Column = r.file.Position(r.offset); !r.secret && !g.sensitiveLine(r.file, f.Line) {
			f.SourceLine = clip(r.file.Line(f.Line))
		}
		findings[i] = f
	}
	return findings
}

func clip(line string) string {
	const longest = 400 // minified JSON is one line
	if len(line) > longest {
		return strings.ToValidUTF8(line[:longest], "") + "..."
	}
	return line
}

func (g *group) merged() []*report {
	type cause struct {
		anchor
		rule                  Rule
		address, key, message string
	}
	var merged []*report
	first, carriers := map[cause]*report{}, map[*mapEdit]int{}
	for _, r := range g.reports {
		// All findings on one map carry all its edits, which for very many would be quadratic.
		if len(r.fix.maps) == 1 && r.rule != MissingTags {
			if carriers[r.fix.maps[0]]++; carriers[r.fix.maps[0]] > 50 {
				r.fix, r.cured = fix{}, true
			}
		}
		r.edits = g.word(r.fix)
		c := cause{r.anchor, r.rule, r.address, r.key, r.message}
		same := first[c]
		if same == nil {
			first[c], merged = r, append(merged, r)
			continue
		}
		same.affects, same.via = append(same.affects, r.affects...), append(same.via, r.via...)
		same.cured, same.secret = same.cured && r.cured, same.secret || r.secret
		same.edits = ordered.Distinct(append(same.edits, r.edits...))
		if r.module.Selected && !same.module.Selected {
			same.module = r.module
		}
	}
	return merged
}

// word turns a fix into edits.
func (g *group) word(f fix) []Edit {
	first := slices.Clone(f.first)
	for _, s := range f.sources {
		if s.missing {
			first = append(first, g.declaration(s))
		}
	}
	var edits []Edit
	for _, earlier := range f.after {
		for _, e := range g.word(earlier.fix) {
			e.Prerequisite = true
			edits = append(edits, e)
		}
	}
	for i, e := range append(first, f.own()...) {
		edits = append(edits, Edit{
			File: g.publicFile(e.File), Start: e.Start, End: e.End, Text: e.Text, Paragraph: e.Paragraph, Prerequisite: i < len(first),
			Layout: Region{Start: e.Layout.Start, End: e.Layout.End, Nested: e.Nested},
		})
	}
	return edits
}

func (g *group) publicFile(f *syntax.File) *File {
	if known, ok := g.files.Load(f.Path); ok {
		return known.(*File)
	}
	public := &File{Path: f.Path, Content: f.Src}
	if m := g.created[f]; m != nil {
		public.New, public.CRLF = true, m.Files[0].CRLF()
		g.owners[public] = []*project.Module{m}
	} else {
		public.CRLF, public.Sensitive = g.file(f).CRLF(), len(g.sensitiveValues(f)) > 0
		g.owners[public] = g.file(f).Modules
	}
	known, _ := g.files.LoadOrStore(f.Path, public)
	return known.(*File)
}

func (g *group) inView(r *report) bool {
	named := func(f *syntax.File) bool { return g.file(f).Selected }
	return named(r.file) || !g.file(r.file).Excluded && slices.ContainsFunc(r.via, named)
}

// outOfScope returns the modules, as words for a shell, that a report would edit though no path names them.
func (g *group) outOfScope(r *report) []string {
	var others []string
	if r.awaits != nil {
		others = append(others, shellWord(r.awaits.Path))
	}
	for _, e := range r.edits {
		if owners := g.owners[e.File]; len(owners) > 0 && !slices.ContainsFunc(owners, func(m *project.Module) bool { return m.Selected }) {
			others = append(others, shellWord(owners[0].Path))
		}
	}
	return others
}

func shellWord(s string) string {
	if strings.HasPrefix(s, "-") {
		s = "./" + s
	}
	if strings.ContainsFunc(s, func(r rune) bool { return r <= ' ' || strings.ContainsRune("!\"#$&'()*;<>?[\\]^`{|}~", r) }) {
		return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'"
	}
	return s
}
