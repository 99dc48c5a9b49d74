package propagate

import (
	"slices"

	"github.com/tagfix/tagfix/internal/tags/reach"
	"github.com/tagfix/tagfix/internal/terraform/eval"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// nulls says whether a source may be null, and whether it may hold null values, in any way that it is known to be set.
type nulls struct{ whole, values bool }

func (p *Planner) nullsOf(s *reach.Source) nulls {
	return p.nulls.Of(s, func() (n nulls) {
		var own, passed []*eval.Value
		for _, in := range p.table.Instances(s.Module) {
			own = append(own, possibleValues(s, in)...)
			for above := in.Parent; above != nil; above = above.Parent {
				passed = append(passed, possibleValues(p.reach.Source(above.Module, s.Family), above)...)
			}
		}
		for _, run := range p.table.Tree.Runs() {
			for _, in := range run.Instances(s.Module) {
				own = append(own, s.Value(in))
			}
		}

		// A caller's edit never passes a null map on, but it does pass the nulls in one.
		n.whole = slices.ContainsFunc(own, (*eval.Value).Nullable)
		n.values = slices.ContainsFunc(own, (*eval.Value).HoldsNull) || slices.ContainsFunc(passed, (*eval.Value).HoldsNull)
		return n
	})
}

// possibleValues returns what a source is in one instance, and what its default and each variable file would make it.
func possibleValues(s *reach.Source, in *eval.Instance) []*eval.Value {
	values := []*eval.Value{s.Value(in)}
	if s.IsVariable() {
		for _, a := range s.Module.ValuesOf(s.Ref.Name) {
			values = append(values, in.Scope().Once(a))
		}
	}
	return values
}

// neverNull words the source for a place that may iterate over it. Merging it with an argument is as good.
func (p *Planner) neverNull(s *reach.Source, mergedWith *syntax.Attr) string {
	standsAlone := mergedWith == nil || syntax.IsEmpty(mergedWith.Expr())
	if standsAlone && p.nullsOf(s).whole {
		return "coalesce(" + s.Text + ", {})"
	}
	return s.Text
}
