package analyze

import (
	"fmt"
	"slices"

	"github.com/tagfix/tagfix/internal/eval"
	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/project"
	"github.com/tagfix/tagfix/internal/splice"
	"github.com/tagfix/tagfix/internal/syntax"
)

// A report is a finding in the making, before the paths that were named have had their say.
type report struct {
	anchor
	module   *project.Module
	address  string
	rule     Rule
	severity Severity
	key      string
	message  string
	affects  []string
	via      []*syntax.File // other files that bring it into view when they are named
	secret   bool           // its line holds a sensitive value

	fix    fix
	awaits *project.Module // a module that must be fixed in the same run
	cured  bool            // other reports' fixes put it right
	edits  []Edit
}

// An anchor is a position in a file.
type anchor struct {
	file   *syntax.File
	offset int
}

// A fix is worded late, since several findings may change one map or declare one variable.
type fix struct {
	edits   []splice.Edit
	first   []splice.Edit // to be written before the others
	maps    []*mapEdit
	sources []*source // to be declared if they are missing
	after   []*report // whose edits must be written first
}

type moduleAttr struct {
	module *project.Module
	attr   *syntax.Attr
}

// A mapEdit collects all changes to one argument.
type mapEdit struct {
	attr *syntax.Attr
	splice.MapChange
}

func (g *group) mapEdit(m *project.Module, a *syntax.Attr) *mapEdit {
	key := moduleAttr{m, a}
	if g.mapEdits[key] == nil {
		g.mapEdits[key] = &mapEdit{attr: a}
	}
	return g.mapEdits[key]
}

// at starts a report on a block.
func at(d *project.Decl) *report {
	return &report{anchor: anchor{d.Base().File, d.Base().Start}, module: d.Module, address: d.Address()}
}

// atWinner starts a report on the block that holds an argument, which may be an override of d.
func atWinner(d *project.Decl, a *syntax.Attr) *report {
	r := at(d)
	if a != nil {
		r.via = append(r.via, r.file)
		r.anchor = anchor{a.File, project.Top(a).Start}
	}
	return r
}

// atPlace starts a report on something in an expression.
func atPlace(p eval.Place) *report {
	r := &report{anchor: anchor{p.Attr.File, p.Offset}, module: p.Module}
	switch top, d := project.Top(p.Attr), p.Module.Owner(p.Attr); {
	case d != nil:
		r.address = d.Address()
	case top == nil:
		r.address = "var." + p.Attr.Name
	default:
		r.address = "local." + p.Attr.Name
	}
	return r
}

func atAttr(m *project.Module, a *syntax.Attr) *report {
	return atPlace(eval.Place{Module: m, Attr: a, Offset: a.Start})
}

func (r *report) says(rule Rule, format string, args ...any) *report {
	r.rule, r.severity, r.message = rule, rule.Severity(), fmt.Sprintf(format, args...)
	return r
}

// unfixed turns a report into the warning that its fix cannot be made.
func (r *report) unfixed(h *hold) { r.says(h.rule, "%s; not fixed: %s", r.message, h.reason) }

func (r *report) affecting(addresses ...string) *report {
	r.affects = append(r.affects, addresses...)
	return r
}

func (r *report) on(key string) *report {
	r.key = key
	return r
}

// add keeps a report, unless its rule is off or a comment exempts its place.
func (g *group) add(r *report) {
	if g.enabled(r.rule) && !r.module.Broken() && !g.exempt(r.file, r.offset, r.rule) {
		g.reports = append(g.reports, r)
	}
}

// unwritable returns why a rule must not edit at a position, or nil.
func (g *group) unwritable(rule Rule, file *syntax.File, offset int) *hold {
	f := g.file(file)
	switch {
	case f.Frozen() != "":
		return &hold{NotRewritten, fmt.Sprintf("the edit belongs in %s, and %s; make it by hand", f.Path, f.Frozen())}
	case g.exempt(file, offset, rule):
		return &hold{NotRewritten, fmt.Sprintf("the edit belongs in %s, where a tagfix:ignore comment forbids it; make it by hand", f.Path)}
	case g.banned[ban{rule, anchor{file, offset}}]:
		return &hold{NotRewritten, fmt.Sprintf("%s is linked into several modules, which do not all need the same edit; give this one its own copy, or edit it by hand", f.Path)}
	}
	return nil
}

// A ban rules out one rule's edit at one place.
type ban struct {
	rule Rule
	anchor
}

// banDisagreements bans the edits to a linked file that not all of its modules make alike,
// and reports whether there were any. Every rule asks unwritable about its report's anchor.
func (g *group) banDisagreements() bool {
	type proposal struct {
		ban
		edit splice.Edit
	}
	backers := map[proposal][]*project.Module{}
	propose := func(b ban, m *project.Module, edits []splice.Edit) {
		for _, e := range edits {
			if f := g.file(e.File); f != nil && len(f.Modules) > 1 {
				backers[proposal{b, e}] = append(backers[proposal{b, e}], m)
			}
		}
	}
	if !slices.ContainsFunc(g.modules, (*project.Module).SharesFiles) {
		return false
	}
	for _, r := range g.reports {
		propose(ban{r.rule, r.anchor}, r.module, slices.Concat(r.fix.first, r.fix.own()))
		for _, s := range r.fix.sources {
			if s.missing {
				e := g.declaration(s)
				propose(ban{MissingTags, anchor{e.File, -1 - int(s.family)}}, s.module, []splice.Edit{e})
			}
		}
	}
	again := false
	for p, modules := range backers {
		if !g.banned[p.ban] && len(ordered.Distinct(modules)) < len(g.file(p.edit.File).Modules) {
			g.banned[p.ban], again = true, true
		}
	}
	return again
}

func (f fix) own() []splice.Edit {
	edits := slices.Clone(f.edits)
	for _, m := range f.maps {
		edits = append(edits, splice.ChangeMap(m.attr, m.MapChange)...)
	}
	return edits
}
