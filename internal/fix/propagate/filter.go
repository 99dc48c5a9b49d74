package propagate

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tagfix/tagfix/internal/fix/edit"
	"github.com/tagfix/tagfix/internal/tags/diag"
	"github.com/tagfix/tagfix/internal/tags/table"
	"github.com/tagfix/tagfix/internal/terraform/eval"
	"github.com/tagfix/tagfix/internal/terraform/flow"
	"github.com/tagfix/tagfix/internal/terraform/module"
	"github.com/tagfix/tagfix/internal/terraform/splice"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// A filter keeps a new key from the one use of a shared map that cannot take it, so that the others can have it.
//
//	tags = local.tags    =>    tags = { for k, v in local.tags : k => v if k != "Team" }
type filter struct {
	use    table.Use
	change splice.MapChange
	reason *diag.Blocker
}

func (shared *sharedMap) filtered(key string, u table.Use) bool {
	return slices.ContainsFunc(shared.filters[key], func(f filter) bool { return f.use.Attr == u.Attr })
}

// filterAt returns the filter for a use, unless it might take away a key that is there, or hide the key from many.
func (p *Planner) filterAt(u table.Use, key string, reason *diag.Blocker) (f filter, possible bool) {
	servesMany := u.Kind == table.AsDefaults || u.Kind == table.OverDefault
	if u.Attr == nil || servesMany || u.Module.Partial || u.Module.Installed {
		return f, false
	}
	if p.plan.Refusal(p.onKey(u.Module, u.Attr, key)) != nil {
		return f, false
	}
	f = filter{use: u, reason: reason}
	for _, e := range references(u.Attr, u.Via) {
		lacksKey := func(m *eval.Value) bool { return m.Kind == eval.Map && !m.Nullable() && sureToLack(m, key) }
		if !p.inEveryRun(u.Module, u.Attr, e, lacksKey) {
			return f, false
		}
		f.change.Filter = append(f.change.Filter, splice.FilterOf(u.Attr, e, key))
	}
	return f, len(f.change.Filter) > 0
}

// references returns the parts of an argument that name a value.
func references(a *syntax.Attr, o flow.Origin) (found []hclsyntax.Expression) {
	_ = hclsyntax.VisitAll(a.Expr(), func(node hclsyntax.Node) hcl.Diagnostics {
		if e, ok := node.(hclsyntax.Expression); ok && syntax.Bare(e) == e {
			if named, ok := flow.Named(e); ok && named == o {
				found = append(found, e)
			}
		}
		return nil
	})
	return found
}

func sureToLack(m *eval.Value, key string) bool {
	_, has := m.Entry(key)
	return !has && !m.Tags().Open
}

// inEveryRun reports whether a part of an argument passes a test in every known way to run its module.
func (p *Planner) inEveryRun(m *module.Module, a *syntax.Attr, e hclsyntax.Expression, test func(*eval.Value) bool) bool {
	return !slices.ContainsFunc(p.code.Evaluations(m, a, e), func(v *eval.Value) bool { return !test(v) })
}

// proposeFilters returns the proposals that must be written before a key is added to a map.
func (v valuePlanner) proposeFilters(key string) (proposals []*edit.Proposal) {
	for _, f := range v.filters[key] {
		m, a := f.use.Module, f.use.Attr
		place := placement{m, a, nil, key}
		if _, done := v.placed[place]; !done {
			d := diag.AtAttr(m, a).OnKey(key).Says(v.valuesRule(), "%s is to get %q, which has to be filtered out here", v.name, key)
			v.placed[place] = v.plan.Propose(d, edit.Fix{Attr: a, Change: f.change})
			v.plan.Warn(diag.AtAttr(m, a).OnKey(key).Says(f.reason.Rule, "%q is filtered out here: %s", key, f.reason.Reason))
		}
		if v.placed[place] != nil {
			proposals = append(proposals, v.placed[place])
		}
	}
	return proposals
}
