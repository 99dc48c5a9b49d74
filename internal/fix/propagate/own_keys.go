package propagate

import (
	"slices"
	"strings"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/tags/reach"
	"github.com/tagfix/tagfix/internal/tags/settings"
	"github.com/tagfix/tagfix/internal/tags/table"
	"github.com/tagfix/tagfix/internal/terraform/eval"
	"github.com/tagfix/tagfix/internal/terraform/splice"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// With auto, a key that belongs to one resource does not go to the others with the map that holds it:
//
//	tags = { for k, v in local.tags : k => v if k != "Name" }

// belongsToOne reports whether a tag is a name, or is blank.
func belongsToOne(e eval.Entry) bool {
	isBlank := e.Value.Kind == eval.Scalar && strings.TrimSpace(e.Value.Text()) == ""
	return !e.Maybe && (isBlank || strings.EqualFold(e.Key, "Name"))
}

// ownKeys returns the keys of a source that must not spread, less those that were asked for.
func (p *Planner) ownKeys(s *reach.Source) (keys []string) {
	if s.Missing || s.DefaultsOf != "" || (!s.Follows && p.plan.Scope() == nil) {
		return nil
	}
	for _, in := range p.table.RunInstances(s.Module) {
		asked := p.settings.ValuesIn(in.Entry().Name)
		for _, e := range s.Value(in).Entries {
			isAsked := slices.ContainsFunc(asked, func(v settings.Value) bool { return s.Family.Key(v.Key) == e.Key })
			if (s.Follows && belongsToOne(e) && !isAsked) || p.staysForOldRows(in, s.Family, e.Key) {
				keys = append(keys, e.Key)
			}
		}
	}
	return ordered.Set(keys)
}

// staysForOldRows reports whether a key is to go, but has to stay in the source since this run leaves old rows alone.
func (p *Planner) staysForOldRows(in *eval.Instance, f catalog.Family, key string) bool {
	o := p.settings.OperationsIn(in.Entry().Name, f)
	if p.plan.Scope() == nil || (!o.Removes(key) && o.Renamed(key) == key) {
		return false
	}
	return slices.ContainsFunc(p.table.Rows, func(row table.Row) bool {
		return row.In.Entry() == in.Entry() && !p.plan.MayChange(row, key) && p.plan.Before().Reaches(row)
	})
}

// spreadable words a source less its own keys. Those that an argument, which may be nil, sets itself need no filter,
// unless an operation takes them out of it.
func (p *Planner) spreadable(s *reach.Source, text string, a *syntax.Attr) string {
	keys := slices.DeleteFunc(p.ownKeys(s), func(key string) bool {
		isToGo := func(in *eval.Instance) bool { return p.staysForOldRows(in, s.Family, key) }
		mayLack := p.table.AnyValue(s.Module, a, func(own *eval.Value) bool { return !own.Has(key) })
		return !mayLack && !slices.ContainsFunc(p.table.RunInstances(s.Module), isToGo)
	})
	if len(keys) == 0 {
		return text
	}
	return "{ for k, v in " + p.neverNull(s, nil) + " : k => v if " + splice.NoneOf("k", splice.QuoteEach(keys)) + " }"
}
