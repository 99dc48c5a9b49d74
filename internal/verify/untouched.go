package verify

import (
	"slices"

	"github.com/tagfix/tagfix/internal/project"
	"github.com/tagfix/tagfix/internal/syntax"
)

// untouched tells the evaluator which values it need not work out again after the edits.
// It does not follow a change in how many instances a block has, since that fails the check in itself.
type untouched struct {
	*comparison
	original map[*syntax.Attr]*syntax.Attr // in edited files: before, by after
	nothing  bool                          // a name has come to mean something, and changes does not follow that
}

func (c *comparison) untouched() untouched {
	u := untouched{comparison: c, original: make(map[*syntax.Attr]*syntax.Attr, len(c.counterpart))}
	for before, after := range c.counterpart {
		u.original[after] = before
	}
	u.nothing = slices.ContainsFunc(c.before.Modules, func(m *project.Module) bool { return usedUndeclared(m, c.modules[m]) })
	return u
}

func (u untouched) Module(m *project.Module) *project.Module { return u.before.Module(m.Dir) }

func (u untouched) Argument(m *project.Module, a *syntax.Attr) *syntax.Attr {
	// References within Terragrunt's files are not followed.
	if _, affected := u.isAffected[a]; affected || u.nothing || m.ConfigOf(a.File) != nil {
		return nil
	}
	if before, inEditedFile := u.original[a]; inEditedFile {
		return before
	}
	return a
}

func (u untouched) Variable(d *project.Decl) *project.Decl {
	m := u.Module(d.Module)
	if u.nothing || u.spreadFrom[namedValue{module: m, ref: d.Ref}] {
		return nil
	}
	return m.Declaration(d)
}
