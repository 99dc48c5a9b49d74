package propagate

import (
	"cmp"
	"slices"

	"github.com/tagfix/tagfix/internal/tags/diag"
	"github.com/tagfix/tagfix/internal/tags/reach"
	"github.com/tagfix/tagfix/internal/terraform/module"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// readOnly returns why a block is not given the source, where b is what was found against the edit itself, if anything.
//
// That its file is never written replaces advice on how to get the edit made. It does not replace a warning
// of harm, which holds just as much for someone who makes the edit by hand.
func (p *modulePlanner) readOnly(d *module.Decl, s *reach.Source, b *diag.Blocker) *diag.Blocker {
	switch {
	case b == nil:
		return cmp.Or(diag.ReadOnly(d.Module.ReadOnly), p.planner.declaredLocally(s))
	case b.Rule == diag.UnknownModule, b.Rule == diag.NotRewritten:
		return cmp.Or(diag.ReadOnly(p.table.File(d.File()).ReadOnly()), b)
	}
	return b
}

// undeclarable returns why a module's input, which is missing, cannot be declared.
func (p *Planner) undeclarable(input *reach.Source) *diag.Blocker {
	if !input.Missing {
		return nil
	}
	return diag.ReadOnly(input.Module.ReadOnly)
}

// declaredLocally refuses a source that only a git-ignored file declares, unless committed code relies on it already.
// A first use of it would be an error in every other checkout.
func (p *Planner) declaredLocally(s *reach.Source) *diag.Blocker {
	if s.Missing || s.Generated || s.DefaultsOf != "" {
		return nil
	}
	declaring := p.table.File(s.At().File)
	committed := func(a *syntax.Attr) bool { return !p.table.File(a.File).Local() }
	if !declaring.Local() || slices.ContainsFunc(s.Module.Mentions(s.Ref), committed) {
		return nil
	}
	b := diag.ReadOnly(declaring.ReadOnly())
	return b.After("its declaration has to move to a committed file first")
}
