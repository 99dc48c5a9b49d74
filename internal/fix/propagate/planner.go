// Package propagate plans the edits that bring each module's source, and the values asked for, to its resources.
package propagate

import (
	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/fix/edit"
	"github.com/tagfix/tagfix/internal/fix/guard"
	"github.com/tagfix/tagfix/internal/memo"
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

// common is the data that all parts of a planner work with.
type common struct {
	table    *table.Table
	settings *settings.Settings
	plan     *edit.Plan
	reach    *reach.Reach // with the edits so far
	guard    guard.Guard
}

// A Planner adds those edits to a plan.
type Planner struct {
	common
	Forecast *Forecast
	Values   *Values

	// Answers that are worked out once.
	nulls        memo.Map[*reach.Source, nulls]
	blockedCalls memo.Map[flow.Site, bool]
	standIns     map[standInFor]standIn
}

// New returns the planner of a plan.
func New(plan *edit.Plan) *Planner {
	tab := plan.Before().Table
	c := common{table: tab, settings: tab.Settings, plan: plan, reach: plan.After(), guard: guard.New(plan)}
	values := newValues(c)
	return &Planner{
		common: c, Values: values, Forecast: newForecast(c, values),
		standIns: map[standInFor]standIn{},
	}
}

// merging describes, for the guard, the merge of a source into a site of its module.
func (p *Planner) merging(site flow.Site, s *reach.Source) guard.Change {
	// A call that passes nothing leaves the input to its default.
	value := site.Attr
	if call := site.Module.Call(site.Owner.Name); value == nil && site.Owner.Root == "module" && call.Child != nil {
		if input := call.Child.Variable(site.Name); input != nil {
			value = input.Attr("default")
		}
	}

	var known memo.Map[*eval.Instance, guard.Keys]
	keysIn := func(in *eval.Instance) guard.Keys {
		return known.Of(in, func() guard.Keys {
			now := in.Eval(value).Tags()
			return guard.Keys{Now: now, Added: p.Forecast.valueOf(s, in).Without(now.Has)}
		})
	}
	return guard.Change{Site: site, Family: s.Family, In: keysIn}
}

// mergeInto returns the fix that merges a source, worded as value, into an argument. If that is nil, it is written as missing says.
func (p *Planner) mergeInto(a *syntax.Attr, missing splice.NewArgument, s *reach.Source, value string) edit.Fix {
	// A new local takes the place of the variable that it wraps.
	if s.Wraps.Text != "" && a != nil {
		for _, part := range syntax.MergedParts(a.Expr()) {
			if o, _ := flow.Named(part); o == s.Wraps.Origin {
				return edit.Fix{Attr: a, Change: splice.NewExpression(part, value)}
			}
		}
	}
	return edit.Changing(a, missing, splice.MapChange{Merge: value, MergeWin: p.settings.SourceWins})
}

// ownEdit starts the diagnostic of the edit that gives a block the source. a is the argument for it, or nil.
func ownEdit(d *module.Decl, a *syntax.Attr) *diag.Diagnostic {
	return diag.AtBlockOf(d, a).Says(diag.MissingTags, "")
}

// siteBlocker returns why a source must not be merged into an argument of d, which goes in holder if it is not written.
func (p *Planner) siteBlocker(d *module.Decl, site flow.Site, holder *syntax.Block, s *reach.Source) *diag.Blocker {
	own := ownEdit(d, site.Attr)
	edited := diag.StartOf(holder)
	if site.Attr != nil {
		edited = diag.PositionOf(site.Attr)
	}
	if b := p.plan.Unwritable(diag.MissingTags, edited, own.Position); b != nil {
		return b
	}

	t := p.table.Target(d)
	wantsMap := t == nil || t.Kind.Form == catalog.Map
	if site.Attr != nil && wantsMap && !p.table.MayBeTags(d.Module, site.Attr) && !p.becomesMap(t, site) {
		return diag.HeldBack.Blocks("its %s is not a plain map, so nothing can be merged into it", site.Attr.Name)
	}
	if p.plan.Released(own) {
		return nil
	}
	return p.guard.CheckReaders(p.merging(site, s))
}

// becomesMap reports whether another rule turns the list of tags at a site into a map. t may be nil.
func (p *Planner) becomesMap(t *table.Target, site flow.Site) bool {
	isListed := t != nil && t.Site.Attr == site.Attr && len(t.ListedTags()) > 0
	return isListed && t.Wants(diag.DraftedConfig) && p.plan.Unwritable(diag.DraftedConfig, diag.PositionOf(site.Attr)) == nil
}
