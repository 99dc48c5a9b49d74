package propagate

import (
	"slices"

	"github.com/tagfix/tagfix/internal/fix/edit"
	"github.com/tagfix/tagfix/internal/tags/diag"
	"github.com/tagfix/tagfix/internal/tags/table"
	"github.com/tagfix/tagfix/internal/terraform/eval"
	"github.com/tagfix/tagfix/internal/terraform/splice"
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
func (v *Values) filterAt(u table.Use, key string, reason *diag.Blocker) (f filter, possible bool) {
	servesMany := u.Kind == table.AsDefaults || u.Kind == table.OverDefault
	if u.Attr == nil || servesMany || u.Module.Partial || u.Module.Installed {
		return f, false
	}
	if v.plan.Refusal(v.onKey(u.Module, u.Attr, key)) != nil {
		return f, false
	}

	f = filter{use: u, reason: reason}
	mayHaveKey := func(m *eval.Value) bool { return m.Kind != eval.Map || m.Nullable() || mayHave(m, key) }
	for _, e := range u.References() {
		if slices.ContainsFunc(v.table.Evaluations(u.Module, u.Attr, e), mayHaveKey) {
			return f, false
		}
		f.change.Filter = append(f.change.Filter, splice.FilterOf(u.Attr, e, key))
	}
	return f, len(f.change.Filter) > 0
}

func mayHave(m *eval.Value, key string) bool { return m.Get(key) != nil || m.Tags().Open }

// proposeFilters returns the proposals that must be written before a key is added to a map.
func (m mapAdder) proposeFilters(key string) (proposals []*edit.Proposal) {
	for _, f := range m.shared.filters[key] {
		at := func() *diag.Diagnostic { return diag.AtAttr(f.use.Module, f.use.Attr).OnKey(key) }
		place := placement{f.use.Module, f.use.Attr, nil, key}
		proposal, done := m.values.placed[place]
		if !done {
			d := at().Says(m.values.rule(), "%s is to get %q, which has to be filtered out here", m.shared.name, key)
			proposal = m.plan.Propose(d, edit.Fix{Attr: f.use.Attr, Change: f.change})
			m.values.placed[place] = proposal
			m.plan.Warn(at().Refusing(f.reason, "%q is filtered out here", key))
		}
		if proposal != nil {
			proposals = append(proposals, proposal)
		}
	}
	return proposals
}
