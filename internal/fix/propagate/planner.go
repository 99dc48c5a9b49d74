// Package propagate plans the edits that bring each module's source, and the values asked for, to its resources.
package propagate

import (
	"slices"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/fix/edit"
	"github.com/tagfix/tagfix/internal/fix/guard"
	"github.com/tagfix/tagfix/internal/tags/diag"
	"github.com/tagfix/tagfix/internal/tags/reach"
	"github.com/tagfix/tagfix/internal/tags/settings"
	"github.com/tagfix/tagfix/internal/tags/table"
	"github.com/tagfix/tagfix/internal/terraform/eval"
	"github.com/tagfix/tagfix/internal/terraform/flow"
	"github.com/tagfix/tagfix/internal/terraform/module"
	"github.com/tagfix/tagfix/internal/terraform/splice"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// A Planner adds those edits to a plan, and says which tags they lead to.
type Planner struct {
	code     *table.Code
	settings *settings.Settings
	plan     *edit.Plan
	reach    *reach.Reach // with the edits so far
	guard    guard.Guard

	// Answers that are worked out once.
	sourcesAfter map[sourceInstance]*eval.Value
	tagsAfter    map[tagsBefore]*eval.Value
	nulls        map[*reach.Source]nulls
	shared       map[table.ModuleFamily][]*sharedMap
	wanted       map[table.ModuleFamily][]wanted
	blockedCalls map[flow.Site]bool
	standIns     map[standInFor]standIn

	given   map[table.Instance][]wanted // the values that are added to a map which reaches it
	placed  map[placement]*edit.Proposal
	created map[*module.Provider]*reach.Source // what its new defaults are
	unread  map[*table.Target]bool             // remote modules that get a new key unseen
}

type sourceInstance struct {
	source *reach.Source
	in     *eval.Instance
}

// New returns the planner of a plan.
func New(plan *edit.Plan) *Planner {
	code := plan.Before().Code
	return &Planner{
		code: code, settings: code.Settings, plan: plan, reach: plan.After(), guard: guard.New(plan),
		sourcesAfter: map[sourceInstance]*eval.Value{}, tagsAfter: map[tagsBefore]*eval.Value{}, nulls: map[*reach.Source]nulls{},
		shared: map[table.ModuleFamily][]*sharedMap{}, blockedCalls: map[flow.Site]bool{}, standIns: map[standInFor]standIn{},
		wanted: map[table.ModuleFamily][]wanted{}, created: map[*module.Provider]*reach.Source{},
		given: map[table.Instance][]wanted{}, placed: map[placement]*edit.Proposal{}, unread: map[*table.Target]bool{},
	}
}

// SourceAfter returns what a module's source may hold in one instance once every edit is made.
// A key that only some of the ways to run the module set is there as a maybe.
func (p *Planner) SourceAfter(in *eval.Instance, f catalog.Family) *eval.Value {
	return p.valueAfter(p.reach.Source(in.Module, f), in)
}

func (p *Planner) valueAfter(s *reach.Source, in *eval.Instance) *eval.Value {
	key := sourceInstance{s, in}
	if p.sourcesAfter[key] != nil {
		return p.sourcesAfter[key]
	}
	if onlyPassedOn := s.Missing && s.Wraps.Text == "" && s.Input != ""; onlyPassedOn && in.Parent != nil {
		return p.SourceAfter(in.Parent, s.Family)
	}
	now := eval.Merge()
	if !s.Missing {
		now = s.Value(in)
	} else if s.Wraps.Text != "" {
		now = in.Lookup(s.Wraps.Text)
	}
	after := eval.Merge(now)
	if in.Parent == nil {
		after = p.entrySourceAfter(s, in, now)
	} else if s.Input != "" {
		after = eval.Merge(p.SourceAfter(in.Parent, s.Family), now)
	} else if s.DefaultsOf != "" {
		after = eval.Merge(mapOf(p.acceptedValues(p.reach.Source(in.Entry(), s.Family))), now)
	}
	p.sourcesAfter[key] = after.Tags()
	return p.sourcesAfter[key]
}

func (p *Planner) entrySourceAfter(s *reach.Source, in *eval.Instance, now *eval.Value) *eval.Value {
	var parts []*eval.Value
	m := s.Module
	if input, found := in.Inputs().Entry(s.Input); s.Missing && found {
		now = input.Value
	}
	if setFromOutside := !m.Root || in.Inputs().Open || len(m.ValuesOf(s.Input)) > 0; s.Missing && s.IsVariable() && setFromOutside {
		parts = append(parts, &eval.Value{})
	}
	if len(m.Callers) == 0 {
		parts = append(parts, mapOf(p.acceptedValues(p.reach.Source(m, s.Family))))
	}
	after := eval.Merge(append(parts, now)...)
	if s.IsVariable() && (s.Missing || now.Open) {
		for _, a := range m.ValuesOf(s.Ref.Name) {
			after = withPossible(after, in.Scope().Eval(a))
		}
	}
	return after
}

func withPossible(known, possible *eval.Value) *eval.Value {
	var entries []eval.Entry
	for _, e := range possible.Tags().Entries {
		e.Maybe = true
		entries = append(entries, e)
	}
	merged := eval.MapOf(append(entries, known.Entries...))
	merged.Open, merged.Parts, merged.Sensitive = known.Open, known.Parts, known.Sensitive
	return merged
}

// WillReach reports whether the source reaches a target once the edits are written.
func (p *Planner) WillReach(i table.Instance) bool {
	return p.reach.Reaches(i) && (p.settings.Enabled(diag.MissingTags) || p.plan.Before().Reaches(i))
}

// TagsAfter returns a target's final tags once the edits are written.
func (p *Planner) TagsAfter(i table.Instance, set table.TagSet) *eval.Value {
	if !p.plan.Gains(i) || !p.WillReach(i) {
		return set.Final
	}
	if follows := p.reach.Source(i.In.Entry(), i.Family).Follows; follows && p.plan.Before().Reaches(i) {
		return eval.Merge(mapOf(p.given[i]), set.Final) // its shared map need not be the source
	}
	key := tagsBefore{i.In, i.Family, set.Final}
	if p.tagsAfter[key] == nil {
		merged := []*eval.Value{p.SourceAfter(i.In, i.Family), set.Written}
		if p.settings.SourceWins {
			slices.Reverse(merged)
		}
		p.tagsAfter[key] = eval.Merge(set.Defaults, eval.Merge(merged...).Tags())
	}
	return p.tagsAfter[key]
}

// tagsBefore is all that TagsAfter depends on. Resources in different instances may share their final tags.
type tagsBefore struct {
	in     *eval.Instance
	family catalog.Family
	final  *eval.Value
}

// merging describes the merge of a source into a site of its module.
func (p *Planner) merging(site flow.Site, s *reach.Source) guard.Change {
	value := site.Attr
	if call := site.Module.Call(site.Owner.Name); value == nil && site.Owner.Root == "module" && call.Child != nil {
		if input := call.Child.Variable(site.Name); input != nil {
			value = input.Attr("default")
		}
	}
	known := map[*eval.Instance]guard.Keys{}
	return guard.Change{Site: site, Family: s.Family, In: func(in *eval.Instance) guard.Keys {
		keys, done := known[in]
		if !done {
			keys.Now = in.Scope().Eval(value).Tags()
			keys.Added = p.valueAfter(s, in).Without(keys.Now.Has)
			known[in] = keys
		}
		return keys
	}}
}

// mergeInto returns the fix that merges a source, worded as value, into the argument at a site.
// A new local takes the place of the variable that it wraps.
func (p *Planner) mergeInto(site flow.Site, s *reach.Source, value string) edit.Fix {
	if s.Wraps.Text != "" && site.Attr != nil {
		for _, part := range syntax.MergedParts(site.Attr.Expr()) {
			if o, _ := flow.Named(part); o == s.Wraps.Origin {
				return edit.Fix{Attr: site.Attr, Change: splice.NewExpression(part, value)}
			}
		}
	}
	return edit.Fix{Attr: site.Attr, Change: splice.MapChange{Merge: value, MergeWin: p.settings.SourceWins}}
}

// siteBlocker returns why a source must not be merged into an argument of d, which goes in holder if it is not written.
func (p *Planner) siteBlocker(d *module.Decl, site flow.Site, holder *syntax.Block, s *reach.Source) *diag.Blocker {
	edited := diag.StartOf(holder)
	if site.Attr != nil {
		edited = diag.PositionOf(site.Attr)
	}
	if b := p.plan.Unwritable(diag.MissingTags, edited, diag.AtBlockOf(d, site.Attr).Position); b != nil {
		return b
	}
	t := p.code.Target(d)
	wantsMap := t == nil || t.Kind.Form == catalog.Map
	if site.Attr != nil && wantsMap && !p.code.MayBeTags(d.Module, site.Attr) && !p.becomesMap(t, site) {
		return diag.HeldBack.Blocks("its %s is not a plain map, so nothing can be merged into it", site.Attr.Name)
	}
	return p.guard.CheckReaders(p.merging(site, s))
}

// nulls says whether a source may be null, and whether it may hold null values, in any way that it is known to be set.
type nulls struct{ whole, values bool }

func (p *Planner) nullsOf(s *reach.Source) nulls {
	n, done := p.nulls[s]
	if done {
		return n
	}
	for _, in := range p.code.Tree.Instances(s.Module) {
		n.whole = n.whole || slices.ContainsFunc(possibleValues(s, in), (*eval.Value).Nullable)
		n.values = n.values || slices.ContainsFunc(possibleValues(s, in), (*eval.Value).HoldsNull)
		for above := in.Parent; above != nil; above = above.Parent {
			passed := possibleValues(p.reach.Source(above.Module, s.Family), above)
			n.values = n.values || slices.ContainsFunc(passed, (*eval.Value).HoldsNull)
		}
	}
	for _, run := range p.code.Tree.Runs() {
		for _, in := range run.Instances(s.Module) {
			n.whole, n.values = n.whole || s.Value(in).Nullable(), n.values || s.Value(in).HoldsNull()
		}
	}
	p.nulls[s] = n
	return n
}

func possibleValues(s *reach.Source, in *eval.Instance) []*eval.Value {
	values := []*eval.Value{s.Value(in)}
	if s.IsVariable() {
		for _, a := range s.Module.ValuesOf(s.Ref.Name) {
			values = append(values, in.Scope().Eval(a))
		}
	}
	return values
}

// neverNull words the source for a place that may iterate over it. Merging it with an argument is as good.
func (p *Planner) neverNull(s *reach.Source, mergedWith *syntax.Attr) string {
	if alone := mergedWith == nil || syntax.IsEmpty(mergedWith.Expr()); p.nullsOf(s).whole && alone {
		return "coalesce(" + s.Text + ", {})"
	}
	return s.Text
}

// becomesMap reports whether another rule turns the list of tags at a site into a map. t may be nil.
func (p *Planner) becomesMap(t *table.Target, site flow.Site) bool {
	isListed := t != nil && t.Site.Attr == site.Attr && len(t.ListedTags()) > 0
	return isListed && t.Wants(diag.DraftedConfig) && p.code.Settings.Enabled(diag.DraftedConfig) &&
		p.plan.Unwritable(diag.DraftedConfig, diag.PositionOf(site.Attr)) == nil
}
