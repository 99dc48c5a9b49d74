package reach

import (
	"slices"
	"strings"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/memo"
	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/tags/settings"
	"github.com/tagfix/tagfix/internal/tags/table"
	"github.com/tagfix/tagfix/internal/terraform/eval"
	"github.com/tagfix/tagfix/internal/terraform/flow"
	"github.com/tagfix/tagfix/internal/terraform/module"
)

// Reach says what the sources reach, in the code as it stands or as a [Draft] has it.
type Reach struct {
	Table *table.Table
	Flow  *flow.Graph

	chooser chooser
	adopted map[table.ModuleFamily]*Source

	// Answers, until a merge outdates them.
	rows    memo.Map[table.Row, bool]
	origins memo.Map[*table.Target, []flow.Origin]
	above   map[*eval.Instance]lastAnswer
	callers memo.Map[question, bool]
}

// A lastAnswer says whether the callers of an instance put the source into some origins. Its next target mostly has the same ones.
type lastAnswer struct {
	family  catalog.Family
	origins []flow.Origin
	reached bool
}

type question struct {
	table.ModuleFamily
	origins string
}

// New answers for the code as it stands.
func New(tab *table.Table) *Reach {
	return newReach(chooser{tab, tab.Settings.Sources, map[table.ModuleFamily]*Source{}}, tab.Flow)
}

// Auto answers for the code as it stands, with auto for the source.
func (r *Reach) Auto() *Reach {
	if slices.ContainsFunc(r.chooser.preferred[catalog.Tags], func(r settings.Reference) bool { return r.Text == settings.Auto }) {
		return r
	}
	r = New(r.Table)
	for f := range catalog.Families {
		r.chooser.preferred[f] = []settings.Reference{{Text: settings.Auto}, settings.Variable(f.String())}
	}
	return r
}

func newReach(c chooser, g *flow.Graph) *Reach {
	return &Reach{
		Table: c.table, Flow: g, chooser: c, adopted: map[table.ModuleFamily]*Source{},
		above: map[*eval.Instance]lastAnswer{},
	}
}

// A Draft answers for the code as it will be. Only its holder can change it.
type Draft struct{ *Reach }

// Draft starts a draft from the code as it stands.
func (r *Reach) Draft() Draft { return Draft{newReach(r.chooser, r.Table.Flow.Draft())} }

// Merge records that a source will be merged in at a site.
func (d Draft) Merge(site flow.Site, s *Source) {
	if outdated := d.Flow.Merge(site, s.Origin); outdated {
		d.callers = nil
	}
	if len(d.rows)+len(d.above) > 0 {
		d.rows = nil
		d.origins = nil
		d.above = map[*eval.Instance]lastAnswer{}
	}
}

// AdoptWrapper returns the source that a module's edits use from now on:
// its wrapper, if the input flows into that, or every caller's source does by another way.
func (d Draft) AdoptWrapper(s *Source) *Source {
	byAnotherWay := s.Follows && s.Wrapper.Text != "" && d.Everywhere(s.Module, s.Family, d.Flow.Expand(s.Module, s.Wrapper.Origin))
	if s.wrapped(d.Flow) || byAnotherWay {
		wrapped := *s
		wrapped.Reference = s.Wrapper
		wrapped.Missing = s.Missing && s.wrapped(d.Flow)
		d.adopted[s.ModuleFamily] = &wrapped
		clear(d.above)
	}
	return d.Source(s.Module, s.Family)
}

// AdoptDefaults makes the defaults that a provider is about to get the shared tags of its cloud, as a later run will find them.
func (d Draft) AdoptDefaults(s *Source, provider *module.Provider) *Source {
	adopted := *s
	choice := Choice{Cloud: provider.Cloud().Cloud, Provider: provider}
	adopted.Follows = true
	adopted.Choices = append(ordered.Without(s.Choices, func(other Choice) bool { return other.Cloud == choice.Cloud }), choice)
	if adopted.takeChoices() && adopted.Reference != s.Reference {
		adopted = Source{
			ModuleFamily: s.ModuleFamily, Reference: adopted.Reference, Entry: true, Follows: true,
			Choices: adopted.Choices, DefaultsOf: adopted.DefaultsOf, clouds: s.clouds,
		}
	}
	d.adopted[s.ModuleFamily] = &adopted
	d.callers = nil
	return &adopted
}

// Source returns a module's source.
func (r *Reach) Source(m *module.Module, f catalog.Family) *Source {
	if s := r.adopted[table.ModuleFamily{Module: m, Family: f}]; s != nil {
		return s
	}
	return r.chooser.source(m, f)
}

// InputSite returns the argument of a call that is its module's tags input.
func (r *Reach) InputSite(c *module.Call, f catalog.Family) flow.Site {
	return flow.ArgumentSite(c.Decl, r.Source(c.Child, f).Input)
}

// ServesBoth reports whether one value is a module's source of both tags and labels.
func (r *Reach) ServesBoth(m *module.Module) bool {
	hasBoth := r.Table.TagsBelow(m, catalog.Tags) && r.Table.TagsBelow(m, catalog.Labels)
	tags := r.Source(m, catalog.Tags)
	return hasBoth && tags.DefaultsOf == "" && tags.Reference == r.Source(m, catalog.Labels).Reference
}

// Everywhere reports whether origins in m hold the source along every chain of calls that leads to m.
func (r *Reach) Everywhere(m *module.Module, f catalog.Family, origins []flow.Origin) bool {
	if m.Entry() {
		s := r.Source(m, f)
		if holds := s.usableAmong(origins); !holds || s.Input == "" {
			return holds
		}
	}
	q := question{table.ModuleFamily{Module: m, Family: f}, Fingerprint(origins)}
	return r.callers.Of(q, func() bool {
		return !slices.ContainsFunc(m.Callers, func(c *module.Call) bool {
			return !r.Table.SkippedCall(c) && !r.Everywhere(c.Module, f, r.Flow.Lift(c, origins))
		})
	})
}

// Fingerprint names the origins that mean something to a caller.
func Fingerprint(origins []flow.Origin) string {
	var names []string
	for _, o := range origins {
		if o.Ref.Root == "var" || o.Ref.Root == "provider" || o.Ref == flow.Defaults().Ref {
			names = append(names, o.Ref.String()+string(o.Path))
		}
	}
	return strings.Join(ordered.Set(names), " ")
}

// Reaches reports whether the source reaches a target along one chain of calls.
func (r *Reach) Reaches(row table.Row) bool {
	return r.rows.Of(row, func() bool {
		origins := r.origins.Of(row.Target, func() []flow.Origin { return row.Origins(r.Flow) })
		return r.holdsSource(row.In, row.Family, origins)
	})
}

// ReachesByDefault is Reaches by way of the provider's defaults alone.
func (r *Reach) ReachesByDefault(row table.Row) bool {
	return r.holdsSource(row.In, row.Family, row.DefaultOrigins(r.Flow))
}

func (r *Reach) holdsSource(in *eval.Instance, f catalog.Family, origins []flow.Origin) bool {
	// An entry module has a parent where an example calls it.
	if in.Module.Entry() {
		if s := r.Source(in.Module, f); in.Parent == nil || s.Input == "" {
			return s.usableAmong(origins)
		}
	}
	if last, asked := r.above[in]; asked && last.family == f && slices.Equal(last.origins, origins) {
		return last.reached
	}
	reached := r.holdsSource(in.Parent, f, r.Flow.Lift(in.Call, origins))
	r.above[in] = lastAnswer{f, origins, reached}
	return reached
}

// AtEntry restates origins in a module instance in terms of its entry module.
func (r *Reach) AtEntry(in *eval.Instance, origins []flow.Origin) []flow.Origin {
	for ; in.Parent != nil; in = in.Parent {
		origins = r.Flow.Lift(in.Call, origins)
	}
	return origins
}

// Route returns the named values that lie between the source and a target that it reaches, starting at the source.
func (r *Reach) Route(row table.Row) []string {
	if !r.Reaches(row) {
		return nil
	}
	// Its own tags are the more direct way, if they have the source as well as its provider's defaults do.
	origins := row.OwnOrigins(r.Flow)
	if !r.holdsSource(row.In, row.Family, origins) {
		origins = row.Origins(r.Flow)
	}
	var route []string
	source := r.Source(row.In.Entry(), row.Family)
	for in := row.In; in != nil; in = in.Parent {
		for _, o := range origins {
			if o.Ref != flow.Defaults().Ref && source.usableAmong(r.AtEntry(in, r.Flow.Expand(in.Module, o))) {
				route = append(route, in.Address+o.Ref.String())
			}
		}
		if in.Parent != nil {
			origins = r.Flow.Lift(in.Call, origins)
		}
	}
	slices.Reverse(route)
	return ordered.Distinct(route)
}
