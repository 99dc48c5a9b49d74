package propagate

import (
	"slices"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/tags/diag"
	"github.com/tagfix/tagfix/internal/tags/reach"
	"github.com/tagfix/tagfix/internal/tags/settings"
	"github.com/tagfix/tagfix/internal/tags/table"
	"github.com/tagfix/tagfix/internal/terraform/eval"
	"github.com/tagfix/tagfix/internal/terraform/module"
)

// A Forecast says which tags the edits so far are expected to bring. It serves only to choose further edits.
// What the tags will be, and all that is reported of them, is read from the table after the edits.
type Forecast struct {
	common
	values  *Values
	sources map[sourceInstance]*eval.Value
	created map[*module.Provider]*reach.Source // what its new defaults are
}

type sourceInstance struct {
	source *reach.Source
	in     *eval.Instance
}

func newForecast(c common, values *Values) *Forecast {
	return &Forecast{common: c, values: values, sources: map[sourceInstance]*eval.Value{}, created: map[*module.Provider]*reach.Source{}}
}

// Source returns what a module's source may hold in one instance.
// A key that only some of the ways to run the module set is there as a maybe.
func (f *Forecast) Source(in *eval.Instance, family catalog.Family) *eval.Value {
	return f.valueOf(f.reach.Source(in.Module, family), in)
}

func (f *Forecast) valueOf(s *reach.Source, in *eval.Instance) *eval.Value {
	key := sourceInstance{s, in}
	if f.sources[key] != nil {
		return f.sources[key]
	}

	// A new input holds just what its caller passes.
	if isNewInput := s.Missing && s.Wraps.Text == "" && s.Input != ""; isNewInput && in.Parent != nil {
		return f.Source(in.Parent, s.Family)
	}

	now := eval.Merge()
	if !s.Missing {
		now = s.Value(in)
	} else if s.Wraps.Text != "" {
		now = in.Lookup(s.Wraps.Text)
	}

	// What an edit brings loses to what is there.
	brought := eval.Merge()
	switch {
	case in.Parent == nil:
		now = f.atEntry(s, in, now)
	case s.Input != "":
		brought = f.Source(in.Parent, s.Family)
	case s.DefaultsOf != "":
		brought = mapOf(f.values.accepted(f.reach.Source(in.Entry(), s.Family)))
	}
	f.sources[key] = eval.Merge(brought, now).Tags()
	return f.sources[key]
}

// atEntry adds, to what an entry module's source is now, the new values and what a new variable would be given.
func (f *Forecast) atEntry(s *reach.Source, in *eval.Instance, now *eval.Value) *eval.Value {
	m := s.Module
	if input, found := in.Inputs().Entry(s.Input); s.Missing && found {
		now = input.Value
	}

	var parts []*eval.Value
	setFromOutside := !m.Root || in.Inputs().Open || len(m.ValuesOf(s.Input)) > 0
	if s.Missing && s.IsVariable() && setFromOutside {
		parts = append(parts, &eval.Value{})
	}
	if len(m.Callers) == 0 {
		parts = append(parts, mapOf(f.values.accepted(f.reach.Source(m, s.Family))))
	}
	after := eval.Merge(append(parts, now)...)

	if s.IsVariable() && (s.Missing || now.Open) {
		for _, a := range m.ValuesOf(s.Ref.Name) {
			after = withPossible(after, in.Eval(a))
		}
	}
	return after
}

// withPossible returns a map with the other keys of a second one as maybes.
func withPossible(known, possible *eval.Value) *eval.Value {
	var entries []eval.Entry
	for _, e := range possible.Tags().Entries {
		e.Maybe = true
		entries = append(entries, e)
	}
	merged := eval.MapOf(append(entries, known.Entries...))
	merged.Open = known.Open
	merged.Parts = known.Parts
	merged.Sensitive = known.Sensitive
	return merged
}

// Reaches reports whether the source reaches a row once the edits are written.
func (f *Forecast) Reaches(row table.Row) bool {
	return f.reach.Reaches(row) && (f.settings.Enabled(diag.MissingTags) || f.plan.Before().Reaches(row))
}

// Tags returns a row's final tags, as far as the source and its new values change them.
func (f *Forecast) Tags(row table.Row, set table.TagSet) *eval.Value {
	if !f.plan.Gains(row) || !f.Reaches(row) {
		return set.Final
	}

	// With auto, the shared map that reaches the row need not be the source.
	if f.reach.Source(row.In.Entry(), row.Family).Follows && f.plan.Before().Reaches(row) {
		return eval.Merge(mapOf(f.values.given[row]), set.Final)
	}

	merged := []*eval.Value{f.Source(row.In, row.Family), set.Written}
	if f.settings.SourceWins {
		slices.Reverse(merged)
	}
	return eval.Merge(set.Defaults, eval.Merge(merged...).Tags())
}

// Defaults returns those of a row's provider.
func (f *Forecast) Defaults(row table.Row) *eval.Value {
	now := row.In.Defaults(row.DefaultsFrom)
	provider, holder := row.In.Provider(row.DefaultsFrom)
	switch {
	case provider == nil:
		return now
	case f.created[provider] != nil:
		return f.valueOf(f.created[provider], holder)
	case f.plan.MergedInto(provider.Module, provider.Defaults()) != "":
		return eval.Merge(f.Source(holder, row.Family), now)
	case f.plan.Before().ReachesByDefault(row):
		return eval.Merge(mapOf(f.values.given[row]), now)
	}
	return now
}

// DefaultsName returns the reference that a provider's defaults consist of, or the zero Reference.
func (f *Forecast) DefaultsName(provider *module.Provider) settings.Reference {
	s := f.created[provider]
	switch {
	case s != nil && s.DefaultsOf != "":
		return f.DefaultsName(s.Module.Provider(s.DefaultsOf))
	case s != nil:
		return s.Reference
	case f.plan.MergedInto(provider.Module, provider.Defaults()) != "":
		return settings.Reference{}
	}
	return reach.NameOfDefaults(provider)
}
