package analyze

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/tagfix/tagfix/internal/project"
	"github.com/tagfix/tagfix/internal/splice"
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
			r.says(NotRewritten, "%s; the edit is valid only together with one in another module: run tagfix -w %s", r.message, strings.Join(distinct(command), " "))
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
	first := map[cause]*report{}
	for _, r := range g.reports {
		r.edits = g.word(r.fix)
		c := cause{r.anchor, r.rule, r.address, r.key, r.message}
		same := first[c]
		if same == nil {
			first[c], merged = r, append(merged, r)
			continue
		}
		same.affects, same.via = append(same.affects, r.affects...), append(same.via, r.via...)
		same.cured, same.secret = same.cured && r.cured, same.secret || r.secret
		same.edits = distinct(append(same.edits, r.edits...))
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
	if known, ok := g.files.Load(f); ok {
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
	known, _ := g.files.LoadOrStore(f, public)
	return known.(*File)
}

func (g *group) inView(r *report) bool {
	named := func(f *syntax.File) bool { return g.file(f).Selected }
	return named(r.file) || !g.file(r.file).Excluded && slices.ContainsFunc(r.via, named)
}

// outOfScope returns the modules, as words for a shell, that a report would edit though no path names them.
func (g *group) outOfScope(r *report) []string {
	var others []string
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

// sensitiveValues returns the arguments in a file that give a sensitive variable its value.
func (g *group) sensitiveValues(f *syntax.File) []*syntax.Attr {
	if g.secrets == nil {
		g.secrets = map[*syntax.File][]*syntax.Attr{}
		for _, m := range g.modules {
			for _, v := range m.Variables {
				if !project.IsTrue(v.Attr("sensitive")) {
					continue
				}
				settings := settingsOf(m, v.Ref.Name)
				for _, c := range m.Callers {
					settings = append(settings, c.Attr(v.Ref.Name))
				}
				for _, a := range settings {
					if a != nil && strings.ContainsAny(string(a.Text()), `"<0123456789`) && string(a.Text()) != `""` {
						g.secrets[a.File] = append(g.secrets[a.File], a)
					}
				}
			}
		}
	}
	return g.secrets[f]
}

func (g *group) sensitiveLine(f *syntax.File, line int) bool {
	return slices.ContainsFunc(g.sensitiveValues(f), func(a *syntax.Attr) bool {
		first, _ := f.Position(a.Start)
		last, _ := f.Position(a.End)
		return first <= line && line <= last
	})
}

// declaration returns the edit that declares a source's variable.
func (g *group) declaration(s *source) splice.Edit {
	if s.declared == nil {
		values := "{}"
		if seed := g.seeds[s.moduleFamily]; seed != nil {
			values = strings.ReplaceAll(splice.Object(seed.declared), "\n", "\n  ")
		}
		pad := "    "
		if strings.Contains(values, "\n") {
			pad = "" // a value of several lines is not aligned with those above it
		}
		description := [families]string{"Tags for every resource that takes them.", "Labels for every resource that takes them."}[s.family]
		e := splice.AddVariable(g.variablesFile(s), s.input, fmt.Sprintf(
			"variable %q {\n  description = %q\n  type        = map(string)\n  default%s = %s\n}", s.input, description, pad, values))
		s.declared = &e
	}
	return *s.declared
}

// variablesFile chooses variables.tf, else the file with most variables, else a new one.
func (g *group) variablesFile(s *source) *syntax.File {
	m := s.module
	if g.Text != nil {
		return m.Files[0].File
	}
	weight := func(f *project.File) int {
		name := m.NameOf(f)
		switch {
		case project.IsOverride(name) || g.unwritable(MissingTags, f.File, -1-int(s.family)) != nil || g.exempt(f.File, len(f.Src), MissingTags):
			return 0
		case name == "variables.tf" || name == "variables.tofu":
			return len(m.Variables) + 1
		}
		return len(f.Nested("variable"))
	}
	if best := slices.MaxFunc(m.Files, func(a, b *project.File) int { return cmp.Compare(weight(a), weight(b)) }); weight(best) > 0 {
		return best.File
	}
	name := "variables.tf"
	for n := 1; m.Has(name) || m.Has(strings.TrimSuffix(name, ".tf")+".tofu"); n++ {
		name = strings.Replace(fmt.Sprintf("variables_tags%d.tf", n), "tags1.", "tags.", 1)
	}
	for f, owner := range g.created {
		if owner == m {
			return f
		}
	}
	f := &syntax.File{Path: path.Join(m.Path, name)}
	g.created[f] = m
	return f
}
