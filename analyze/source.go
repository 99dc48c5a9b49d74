package analyze

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tagfix/tagfix/internal/project"
	"github.com/tagfix/tagfix/internal/splice"
)

type moduleFamily struct {
	module *project.Module
	family family
}

// A source is where one module's edits take the shared tags from.
type source struct {
	moduleFamily
	reference
	entry     bool             // the module is an entry module
	input     string           // the variable through which callers feed it; empty if they cannot
	missing   bool             // that variable is not declared yet
	problem   *hold            // why it must not be used
	declared  *splice.Edit     // the declaration, once worded
	seedHolds map[string]*hold // by key
	nulls     *nulls
	used      bool // some edit uses it
}

func (g *group) source(m *project.Module, f family) *source {
	key := moduleFamily{m, f}
	if g.sourceOf[key] == nil {
		s := &source{moduleFamily: key, entry: m.Entry()}
		if s.entry {
			g.chooseEntrySource(s)
		} else {
			g.chooseInput(s)
		}
		g.sourceOf[key] = s
	}
	return g.sourceOf[key]
}

func declares(m *project.Module, r reference) bool {
	switch r.Ref.Root {
	case "var":
		return m.Variable(r.Ref.Name) != nil
	case "local":
		return m.Locals[r.Ref.Name] != nil
	}
	return m.Call(r.Ref.Name) != nil
}

func (g *group) chooseEntrySource(s *source) {
	preferred := g.sources[s.family]
	i := slices.IndexFunc(preferred, func(r reference) bool { return declares(s.module, r) })
	if i < 0 || preferred[i].isVariable() {
		g.useVariable(s)
		return
	}
	s.reference = preferred[i]
	for _, o := range g.flow.Expand(s.module, s.Origin) {
		if v := s.module.Variable(o.Ref.Name); o.Ref.Root == "var" && o.Path == "" && v != nil && g.inputProblem(v) == "" {
			if s.input == "" || generality(o.Ref.Name, s.family) > generality(s.input, s.family) {
				s.input = o.Ref.Name
			}
		}
	}
	for _, in := range g.tree.Instances(s.module) {
		s.conflict(notTags(in.Lookup(s.text)))
	}
}

// conflict rules the source out, if shape says what it is instead of a map of strings.
func (s *source) conflict(shape string) {
	if shape != "" {
		flag := [families]string{"--source", "--label-source"}[s.family]
		s.problem = &hold{SourceConflict, fmt.Sprintf("%s is %s, not a map of strings, so it cannot be merged; name another source with %s", s.text, shape, flag)}
	}
}

// servesBoth reports whether one value is a module's source of both tags and labels.
func (g *group) servesBoth(m *project.Module) bool {
	return g.tagsBelow(m, tagFamily) && g.tagsBelow(m, labelFamily) && g.source(m, tagFamily).reference == g.source(m, labelFamily).reference
}

// useVariable takes the first preferred variable that the module declares, or else the first one, to declare it.
func (g *group) useVariable(s *source) {
	variables := slices.DeleteFunc(slices.Clone(g.sources[s.family]), func(r reference) bool { return !r.isVariable() })
	i := slices.IndexFunc(variables, func(r reference) bool { return declares(s.module, r) })
	s.reference, s.missing = variables[max(i, 0)], i < 0
	s.input = s.Ref.Name
	if s.missing {
		if s.module.Terragrunt.Declares(s.input) {
			s.problem = &hold{NotRewritten, fmt.Sprintf("Terragrunt may generate the declaration of %s, and a second one would be an error; move it into the module", s.text)}
		}
		// Declaring the variable would bring a value that is now passed over into force.
		s.conflict(cmp.Or(g.settingShape(s.module, s.input), terragruntShape(s.module, s.input)))
		return
	}
	v := s.module.Variable(s.input)
	if shape := g.shapeProblem(v); shape != "" {
		s.conflict(shape)
	} else if shape := g.inputProblem(v); shape != "" && s.entry {
		s.input = ""
	} else if shape != "" {
		s.problem = &hold{HeldBack, fmt.Sprintf("%s is %s, so it would drop the shared %s; make it a map(string)", s.text, shape, s.family)}
	}
}
