package verify

import (
	"slices"

	"github.com/tagfix/tagfix/internal/terraform/module"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// untouched tells the evaluator which values it need not work out again after the edits: those that [changes] leaves out.
// So that must miss no reader of an edit. Only a change in the number of a block's instances is not followed, since it fails in itself.
type untouched struct {
	*comparison
	original map[*syntax.Attr]*syntax.Attr // in edited files: before, by after

	// reuseNothing is set if the edits declare a variable that the code referred to already, which changes does not follow.
	reuseNothing bool
}

func (c *comparison) untouched() untouched {
	u := untouched{comparison: c, original: make(map[*syntax.Attr]*syntax.Attr, len(c.counterpart))}
	for before, after := range c.counterpart {
		u.original[after] = before
	}
	u.reuseNothing = slices.ContainsFunc(c.before.Modules, func(m *module.Module) bool { return usedUndeclared(m, c.modules[m]) })
	return u
}

func (u untouched) Module(m *module.Module) *module.Module { return u.before.Module(m.Dir) }

func (u untouched) Argument(m *module.Module, a *syntax.Attr) *syntax.Attr {
	// References within Terragrunt's files are not followed.
	if _, affected := u.isAffected[a]; affected || u.reuseNothing || m.ConfigOf(a.File) != nil {
		return nil
	}
	if before, inEditedFile := u.original[a]; inEditedFile {
		return before
	}
	return a
}

func (u untouched) Variable(d *module.Decl) *module.Decl {
	m := u.Module(d.Module)
	if u.reuseNothing || u.spreadFrom[namedValue{module: m, ref: d.Ref}] {
		return nil
	}
	return m.Declaration(d)
}
