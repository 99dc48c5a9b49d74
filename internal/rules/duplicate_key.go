package rules

import (
	"bytes"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/tags/diag"
	"github.com/tagfix/tagfix/internal/tags/table"
	"github.com/tagfix/tagfix/internal/terraform/eval"
	"github.com/tagfix/tagfix/internal/terraform/flow"
	"github.com/tagfix/tagfix/internal/terraform/module"
	"github.com/tagfix/tagfix/internal/terraform/splice"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

var DuplicateKey = diag.NewRule("duplicate-key", diag.Error, "A tag would arrive anyway.")

// duplicateKey removes the entries and merge arguments that change no tag, and a literal tags_all.
// With --dedupe, where local.tags is the provider's defaults:
//
//	tags = merge(local.tags, { Name = "a" })    =>    tags = { Name = "a" }
//
// Something goes only if the same value is sure to arrive in its place, by every chain of calls.
var duplicateKey = &Check{
	Requires: []*Check{tagValues, outdatedValue, forbiddenKey}, // it compares the tags that those leave
	Propose: func(p *Pass) {
		if !p.Settings.Dedupe || !p.Settings.Enabled(DuplicateKey) {
			return
		}
		for t := range p.targets {
			if t.IsResource() && t.Wants(DuplicateKey) && t.Kind.Cloud == catalog.AWS {
				dropTagsAll(p, t, DuplicateKey)
			}
		}
		for _, m := range p.Table.Modules {
			for _, site := range tagSites(p, m) {
				if d, isTags := newDeduping(p, site); isTags {
					d.run()
				}
			}
		}
	},
}

// tagSites returns the written arguments and merging locals of a module that may hold tags.
func tagSites(p *Pass, m *module.Module) (sites []flow.Site) {
	if m.Broken() || m.Installed {
		return nil
	}
	for _, t := range p.Table.Targets(m) {
		if t.Kind.Form == catalog.Map && t.Follower == "" {
			sites = append(sites, t.Site)
		}
	}
	for _, c := range m.Calls {
		for f := range catalog.Families {
			if c.Child != nil && !p.Table.SkippedCall(c) && p.Table.TagsBelow(c.Child, f) {
				sites = append(sites, p.Plan.After().InputSite(c, f))
			}
		}
	}
	for _, provider := range m.Providers {
		sites = append(sites, flow.DefaultsSite(provider))
	}
	for _, name := range m.LocalNames() {
		if bytes.HasPrefix(m.Local(name).Text(), []byte("merge(")) {
			sites = append(sites, flow.LocalSite(m, name))
		}
	}
	return slices.DeleteFunc(ordered.Distinct(sites), func(site flow.Site) bool { return site.Attr == nil })
}

// A deduping goes through the parts of one argument, from the one that loses to all others.
type deduping struct {
	pass    *Pass
	site    flow.Site
	targets []table.Row
	// byDefault says that the value is only tags, of targets that would get a key from their provider's defaults instead.
	byDefault bool
	views     []*view
	kept      int
}

// A view is the argument in one scope, with the maps that lie under the part in hand, the lowest first.
type view struct {
	scope eval.Scope
	under []*eval.Value
	// planned is what the other edits bring. It may come through the part in hand, so only a literal can give way to it.
	planned *eval.Value
}

// newDeduping prepares the work on an argument. isTags is false if it is not tags, or is to be left alone.
func newDeduping(p *Pass, site flow.Site) (d *deduping, isTags bool) {
	d = &deduping{pass: p, site: site, byDefault: site.Owner.Root != "local" && site.Owner.Root != "provider"}
	for u := range p.Table.Uses(site, "") {
		isTags = isTags || u.SetsTags()
		d.targets = append(d.targets, u.Rows()...)
		plainly := u.Kind == table.AsTags && u.Beats == "" && u.Traits&flow.Mapped == 0
		d.byDefault = d.byDefault && (plainly || u.Kind == table.InPassing || u.Kind == table.InCondition)
	}
	if slices.ContainsFunc(d.targets, func(row table.Row) bool { return !row.Wants(DuplicateKey) }) {
		return nil, false
	}
	d.byDefault = d.byDefault && !slices.ContainsFunc(d.targets, d.needsOwnTags)

	// A part can go only if it is spare in every scope, under the defaults of every resource that gets it.
	for _, in := range p.Table.Instances(site.Module) {
		below := ordered.Without(d.targets, func(row table.Row) bool { return row.In.Above(site.Module) != in })
		for _, scope := range in.ScopesOf(site.Attr) {
			if len(below) == 0 || !d.byDefault {
				d.views = append(d.views, &view{scope: scope, planned: d.plannedFor(below)})
				continue
			}
			for _, row := range below {
				defaults := p.afterOperations(p.Planner.Forecast.Defaults(row))
				d.views = append(d.views, &view{scope, []*eval.Value{defaults}, d.plannedFor([]table.Row{row})})
			}
		}
	}
	return d, isTags && len(d.views) > 0
}

// needsOwnTags reports whether a key must not move from a target's own tags to the defaults.
// The plan shows that as a change, which is enough to replace some types.
func (d *deduping) needsOwnTags(row table.Row) bool {
	unseen := row.Call != nil && row.Remote.Input == ""
	lacksDefaults := row.DefaultsFrom == "" || row.Cloud().Defaults.GiveWay || unseen
	mayRunElsewhere := row.In.Above(d.site.Module) == nil || table.Published(row.In)
	return lacksDefaults || mayRunElsewhere || row.Replacement() != nil
}

// plannedFor returns what other edits bring to a resource whose own tags the argument is.
func (d *deduping) plannedFor(targets []table.Row) *eval.Value {
	if len(targets) != 1 || targets[0].Site != d.site || table.Published(targets[0].In) {
		return eval.Merge()
	}
	if !d.pass.Plan.Gains(targets[0]) || !d.pass.Planner.Forecast.Reaches(targets[0]) {
		return eval.Merge()
	}
	return d.pass.afterOperations(d.pass.Planner.Forecast.Source(targets[0].In, targets[0].Family))
}

// run removes what it can of each part. What stays lies under the parts that follow.
func (d *deduping) run() {
	for _, part := range syntax.MergedParts(d.site.Attr.Expr()) {
		object, isLiteral := syntax.Bare(part).(*hclsyntax.ObjectConsExpr)
		switch {
		case isLiteral:
			d.inLiteral(object)
		case d.arrivesWhole(part):
			place := eval.PlaceOf(d.site.Module, d.site.Attr, part)
			d.remove(diag.AtPlace(place).Says(DuplicateKey, "all the tags of this map arrive anyway"),
				splice.MapChange{Drop: []hclsyntax.Expression{part}})
			continue
		}
		d.kept++
		for _, v := range d.views {
			tags := d.pass.afterOperations(v.scope.EvalPart(d.site.Attr, part))
			if !isLiteral && table.Published(v.scope.Instance) && d.mayComeFromCaller(part) {
				tags = &eval.Value{}
			}
			v.under = append(v.under, tags)
		}
	}
}

func (d *deduping) mayComeFromCaller(part hclsyntax.Expression) bool {
	o, named := flow.Named(part)
	return !named || holdsVariable(d.pass.Table.Flow.Expand(d.site.Module, o))
}

func holdsVariable(origins []flow.Origin) bool {
	return slices.ContainsFunc(origins, func(o flow.Origin) bool { return o.Ref.Root == "var" })
}

// inLiteral removes the keys of an object that arrive anyway in every view.
func (d *deduping) inLiteral(object *hclsyntax.ObjectConsExpr) {
	for _, k := range table.LiteralKeys(d.site.Module, d.site.Attr) {
		key := k.Key
		tag := d.pass.writtenAt[diag.PositionAt(k.Place)]
		if k.Object != object || key == "" || (tag != nil && tag.removed) {
			continue
		} else if tag != nil {
			key = tag.newKey()
		}
		differs := func(v *view) bool {
			e, found := d.pass.afterOperations(v.scope.EvalPart(d.site.Attr, object)).Entry(key)
			return !found || !arrives(e, append([]*eval.Value{v.planned}, v.under...))
		}
		if !slices.ContainsFunc(d.views, differs) {
			at := diag.AtPlace(k.Place).OnKey(key).Says(DuplicateKey, "%q arrives anyway, with the same value", key)
			d.remove(at, splice.MapChange{Remove: []splice.Item{k.Item()}})
		}
	}
}

// arrives reports whether the uppermost of some maps that may have an entry's key is sure to give it the same value.
func arrives(e eval.Entry, layers []*eval.Value) bool {
	for _, m := range slices.Backward(layers) {
		if other, found := m.Entry(e.Key); found {
			mayBeUnset := other.Maybe || m.MaybeNull || other.Value.Nullable()
			return !mayBeUnset && !e.Value.Nullable() && table.SameValue(e, other)
		} else if m.Tags().Open {
			return false
		}
	}
	return false
}

// arrivesWhole judges a part that is no literal.
func (d *deduping) arrivesWhole(part hclsyntax.Expression) bool {
	o, named := flow.Named(part)
	if !named {
		return false
	}
	m := d.site.Module
	graph := d.pass.Plan.After().Flow
	inDefaults := func(test func(table.Row, *module.Provider) bool) bool {
		return d.byDefault && !slices.ContainsFunc(d.targets, func(row table.Row) bool {
			provider, _ := row.In.Provider(row.DefaultsFrom)
			return provider == nil || provider.Module != m || !test(row, provider)
		})
	}

	// The map that the defaults consist of can go whatever it holds, if nothing lies under it.
	isThem := func(_ table.Row, provider *module.Provider) bool {
		return d.pass.Planner.Forecast.DefaultsName(provider).Origin == o
	}
	if d.kept == 0 && d.pass.Plan.MergedInto(m, d.site.Attr) == "" && inDefaults(isThem) {
		return true
	}
	// A variable may be given other keys than those that are known here, and the source would only be merged in again.
	origins := graph.Expand(m, o)
	comesBack := !d.pass.Settings.OperationsOnly && slices.ContainsFunc(d.targets, func(row table.Row) bool {
		return d.pass.Plan.After().Source(m, row.Family).Among(origins) && !d.pass.Plan.After().ReachesByDefault(row)
	})
	amongThem := func(_ table.Row, provider *module.Provider) bool {
		return flow.Holds(graph.Expand(m, flow.Provider(provider.Name)), o)
	}
	if comesBack || (holdsVariable(origins) && !inDefaults(amongThem)) {
		return false
	}

	// Any other map goes only if all its keys are known, and each arrives anyway.
	return !slices.ContainsFunc(d.views, func(v *view) bool {
		tags := d.pass.afterOperations(v.scope.EvalPart(d.site.Attr, part))
		stays := func(e eval.Entry) bool { return !arrives(e, v.under) }
		return tags.Kind != eval.Map || tags.Open || len(tags.Entries) == 0 || slices.ContainsFunc(tags.Entries, stays)
	})
}

func (d *deduping) remove(at *diag.Diagnostic, change splice.MapChange) {
	fix := d.pass.removing(d.site.Module, d.site.Attr, change)
	for _, row := range d.targets {
		at.Affecting(row.Affected())
		fix.After = ordered.Distinct(slices.Concat(fix.After, d.pass.Plan.Values(row.Entry()).Proposals[at.Key], d.pass.mergesOnTheWay(row)))
	}
	d.pass.Plan.Propose(at, fix)
}
