package analyze

import (
	"slices"
	"strings"

	"github.com/tagfix/tagfix/internal/project"
	"github.com/tagfix/tagfix/internal/syntax"
)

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
