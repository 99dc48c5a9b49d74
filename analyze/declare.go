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

// declaration returns the edit that declares a source's variable.
func (g *group) declaration(s *source) splice.Edit {
	if tags := g.source(s.module, tagFamily); s != tags && tags.used && tags.input == s.input {
		s = tags
	}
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
