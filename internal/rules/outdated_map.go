package rules

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/fix/guard"
	"github.com/tagfix/tagfix/internal/ordered"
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

// outdatedMap merges maps into tags, takes them out, or puts one in the place of another.
// With --drop-map local.old --add-map local.new:
//
//	tags = merge(local.old, { Name = "a" })  =>  tags = merge(local.new, { Name = "a" })
var outdatedMap = &Check{
	Requires: []*Check{missingTags, findTags},
	Propose: func(p *Pass) {
		maps := p.Settings.Maps
		if !maps.Any() {
			return
		}
		places := p.pickedPlaces()
		if len(p.Settings.At) == 0 {
			places = ordered.Collect(p.Table.Modules, p.placesForMaps)
		}
		for _, o := range places {
			if !o.wants(diag.OutdatedMap) {
				continue
			}
			if len(maps.Drop) > 0 {
				o.dropMaps(maps)
			} else {
				o.addMaps(maps.Add)
			}
		}
		for _, m := range p.Table.Modules {
			if m.Unit != nil && len(p.Settings.At) == 0 {
				p.warnOfInputs(m)
			}
		}
	},
}

// placesForMaps returns the targets and calls of a module. A map is dropped from its providers, locals and other places too.
func (p *Pass) placesForMaps(m *module.Module) []*ownPlace {
	drops := len(p.Settings.Maps.Drop) > 0
	var places []table.Place
	for _, d := range m.Blocks() {
		targets := p.Table.TargetsOf(d)
		if drops {
			targets = slices.Concat(targets, p.Table.OtherPlaces(d))
		}
		for _, t := range targets {
			if t.IsTarget() || d.Call == nil || t.Family.NamedBy(t.Site.Name) {
				places = append(places, table.Place{Decl: d, Target: t})
			}
		}
		if d.Call != nil && d.Call.Child != nil && !p.Table.SkippedCall(d.Call) {
			places = append(places, table.Place{Decl: d})
		}
	}
	own := ordered.Collect(places, p.ownPlaces)
	if !drops || m.Broken() || m.Installed {
		return own
	}

	for _, provider := range m.Providers {
		own = append(own, p.ownPlaces(table.Place{Decl: provider.Decl})...)
	}
	for _, name := range m.LocalNames() {
		local := &ownPlace{Place: table.Place{Decl: &module.Decl{Module: m}}, pass: p, form: catalog.Map, site: flow.LocalSite(m, name)}
		if len(local.dropped(p.Settings.Maps)) == 0 {
			continue
		}
		if uses := ordered.Filter(slices.Collect(p.Table.Uses(local.site, "")), table.Use.SetsTags); len(uses) > 0 {
			local.rows = ordered.Collect(uses, table.Use.Rows)
			own = append(own, local)
		}
	}
	return own
}

// addMaps merges in the maps that the place lacks.
func (o *ownPlace) addMaps(asked []settings.Value) {
	lacking := ordered.Without(asked, o.hasMap)
	if len(lacking) == 0 {
		return
	}
	d := o.at().Says(diag.OutdatedMap, "its %s lack %s", o.family, textsOf(lacking))
	sources, b := o.mapsBlocker(lacking)

	// A called module need not know the names of its callers, who pass the map down.
	if b != nil && b.Rule == diag.NotRewritten && len(o.pass.Settings.At) == 0 && len(o.Module.Callers) > 0 {
		return
	}

	// The same run gives a called module the input that the map is to come by.
	if o.Call != nil && o.Call.Child != nil && len(o.pass.Settings.At) == 0 {
		input := o.pass.Plan.After().Source(o.Call.Child, o.family)
		if input.Missing && slices.ContainsFunc(asked, func(v settings.Value) bool { return v.Text == input.Text }) {
			sources = append(sources, input)
			o.blocker = nil
		}
	}
	change := splice.MapChange{Maps: ordered.Map(lacking, func(v settings.Value) string { return v.Text })}
	o.propose(d, change, b).Needs(sources)
}

// hasMap reports whether a map is merged into the place, by itself or by way of another.
func (o *ownPlace) hasMap(v settings.Value) bool {
	if named, isNamed := flow.Named(v.Attr.Expr()); isNamed {
		origins := o.pass.Plan.After().Flow.Origins(o.site)
		if o.Target != nil {
			origins = o.Target.OwnOrigins(o.pass.Plan.After().Flow)
		}
		if flow.Holds(origins, named) {
			return true
		}
	}
	return o.merges(v)
}

// merges reports whether a map is itself a part of the place's argument.
func (o *ownPlace) merges(v settings.Value) bool {
	return slices.ContainsFunc(o.parts(), func(part hclsyntax.Expression) bool { return v.Is(o.site.Attr.File, part) })
}

// mapsBlocker returns why some maps must not go into the place, or else the module's tags input if that has to be declared for them.
func (o *ownPlace) mapsBlocker(maps []settings.Value) (sources []*reach.Source, b *diag.Blocker) {
	for _, v := range maps {
		if input := o.pass.Plan.After().Source(o.Module, o.family); input.Missing && input.Input != "" && input.Text == v.Text {
			sources = append(sources, input)
		} else if why := cmp.Or(reach.Unresolved(o.Module, v), reach.Unrepeated(o.Decl, v)); why != "" {
			return nil, diag.NotRewritten.Blocks("%s", why)
		} else if !o.mayBeTags(v) {
			return nil, diag.HeldBack.Blocks("%s is not a map of strings here", v.Text)
		} else if key := o.outdatedKeyIn(v); key != "" {
			return nil, diag.HeldBack.Blocks("%s would bring the key %q, which is to change; change it in that map first", v.Text, key)
		}
	}

	// The check cannot see what keys that are not known would do to a reader of these tags.
	keysIn := func(in *eval.Instance) guard.Keys {
		added := ordered.Map(maps, func(v settings.Value) *eval.Value { return in.Eval(v.Attr) })
		return guard.Keys{Now: in.Eval(o.site.Attr).Tags(), Added: eval.Merge(added...).Tags()}
	}
	if o.Target != nil && len(sources) == 0 {
		b = guard.New(o.pass.Plan).CheckReaders(guard.Change{Site: o.site, Family: o.family, In: keysIn})
	}
	for _, row := range o.rows {
		if o.Target != nil {
			b = cmp.Or(b, row.Hazard())
		}
	}
	return sources, b
}

// mayBeTags reports whether nothing shows that an expression is other than a map of strings in the place.
func (o *ownPlace) mayBeTags(v settings.Value) bool {
	tab := o.pass.Table
	mayBeMap := func(value *eval.Value) bool { return table.NotTags(value) == "" }
	return tab.MayBeTags(o.Module, v.Attr) && !reach.GivesNoMap(o.Module, v.Attr.Expr()) && ordered.All(reach.InTurns(tab, o.Decl, v), mayBeMap)
}

// outdatedKeyIn returns a key of a new map that an operation is to change, and does not reach in this run, or "".
func (o *ownPlace) outdatedKeyIn(v settings.Value) string {
	for _, in := range o.pass.Table.RunInstances(o.Module) {
		operations := o.pass.Settings.OperationsIn(in.Entry().Name, o.family)
		for _, e := range in.Eval(v.Attr).Entries {
			isOutdated := operations.Outdates(e.Key, e.Value) != nil || operations.Set[e.Key].Expression
			if isOutdated && o.pass.writtenAt[diag.PositionAt(e.At)] == nil {
				return e.Key
			}
		}
	}
	return ""
}

// mapsMayChange reports whether a map that the place gains or loses has a key.
func (o *ownPlace) mapsMayChange(key string) bool {
	maps := o.pass.Settings.Maps
	moving := ordered.Collect(o.dropped(maps), o.values)
	for _, v := range ordered.Without(maps.Add, o.hasMap) {
		moving = append(moving, o.pass.Table.Sample(o.Module, v.Attr))
	}
	return slices.ContainsFunc(moving, func(m *eval.Value) bool { return m.Get(key) != nil })
}

// keptParts returns the parts of its argument that are not to go.
func (o *ownPlace) keptParts() []hclsyntax.Expression {
	return ordered.Without(o.parts(), func(part hclsyntax.Expression) bool {
		return isOneOf(o.pass.Settings.Maps.Drop, o.site.Attr.File, part)
	})
}

// dropped returns the parts of its argument that are to go.
func (o *ownPlace) dropped(maps settings.Maps) []hclsyntax.Expression {
	return ordered.Filter(o.parts(), func(part hclsyntax.Expression) bool { return isOneOf(maps.Drop, o.site.Attr.File, part) })
}

func isOneOf(maps []settings.Value, f *syntax.File, e hclsyntax.Expression) bool {
	return slices.ContainsFunc(maps, func(v settings.Value) bool { return v.Is(f, e) })
}

// dropMaps takes maps out of the place. The new ones, if there are any, take the place of the first.
func (o *ownPlace) dropMaps(maps settings.Maps) {
	d := o.at().Says(diag.OutdatedMap, "%s is no longer wanted in its %s", textsOf(maps.Drop), o.family)
	gone := o.dropped(maps)
	if len(gone) == 0 {
		if o.mentions(maps.Drop) {
			o.pass.Plan.Warn(d.NotFixed(diag.NotRewritten.Blocks("it is not plainly merged in; take it out by hand")))
		}
		return
	}

	// A local that is the old map's own base, or the new one's, stays as it is.
	isAskedFor := func(v settings.Value) bool { return v.Text == o.site.Owner.String() }
	if slices.ContainsFunc(slices.Concat(maps.Add, maps.Drop), isAskedFor) {
		return
	}

	lacking := ordered.Without(maps.Add, o.merges)
	sources, b := o.mapsBlocker(lacking)
	if o.dropsSource(maps) {
		b = diag.HeldBack.Blocks("it is also the source, which this run brings to every resource; drop it in a run of its own")
	}
	change := splice.MapChange{Drop: gone}
	if len(lacking) > 0 {
		with := textsOf(lacking)
		if isWhole := gone[0] == o.site.Attr.Expr(); isWhole && len(lacking) > 1 {
			with = "merge(" + with + ")"
		}
		change = splice.NewExpression(gone[0], with)
		change.Drop = gone[1:]
	}
	for _, key := range o.keysLost(gone, lacking) {
		b = cmp.Or(b, o.inUse(key, settings.Operations{}, true))
		if b != nil && o.pass.holding[key] != nil {
			d.OnKey(key)
			break
		}
	}
	o.propose(d, change, b).Needs(sources)
}

// dropsSource reports whether the run would take away the very map that it spreads.
func (o *ownPlace) dropsSource(maps settings.Maps) bool {
	source := o.pass.Plan.After().Source(o.Module, o.family)
	isSource := func(v settings.Value) bool { return v.Text == source.Text }
	return o.wants(diag.MissingTags) && slices.ContainsFunc(maps.Drop, isSource)
}

// warnOfInputs names the inputs of a Terragrunt unit that use a map which is to go, since no place lies there.
func (p *Pass) warnOfInputs(m *module.Module) {
	for _, config := range m.Unit.Configs {
		for _, a := range config.Attrs {
			if a.Name == "inputs" && mentionsMap(a, a.Expr(), p.Settings.Maps.Drop) {
				d := diag.AtAttr(m, a).Says(diag.OutdatedMap, "%s is no longer wanted in tags", textsOf(p.Settings.Maps.Drop))
				p.Plan.Warn(d.NotFixed(diag.NotRewritten.Blocks("it is used in the inputs of a unit; take it out by hand")))
			}
		}
	}
}

// mentionsMap reports whether one of some maps stands anywhere in a part of an argument.
func mentionsMap(a *syntax.Attr, part hclsyntax.Expression, maps []settings.Value) (found bool) {
	syntax.Visit(part, func(e hclsyntax.Expression) { found = found || isOneOf(maps, a.File, e) })
	return found
}

// mentions reports whether one of some maps goes into its tags in another way, such as under a condition.
func (o *ownPlace) mentions(maps []settings.Value) (found bool) {
	if o.Target != nil && o.form == catalog.TagBlocks {
		return slices.ContainsFunc(maps, o.hasMap)
	}
	for _, part := range o.parts() {
		if _, isLiteral := syntax.Bare(part).(*hclsyntax.ObjectConsExpr); !isLiteral {
			found = found || mentionsMap(o.site.Attr, part, maps)
		}
	}
	return found
}

// keysLost returns the keys of some parts to which the new maps do not give the same value.
func (o *ownPlace) keysLost(gone []hclsyntax.Expression, added []settings.Value) (keys []string) {
	for _, in := range o.pass.Table.RunInstances(o.Module) {
		now := eval.Merge(ordered.Map(added, func(v settings.Value) *eval.Value { return in.Eval(v.Attr) })...)
		for _, part := range gone {
			for _, e := range in.Scope().EvalPart(o.site.Attr, part).Entries {
				if !eval.Identical(e.Value, now.Get(e.Key)) {
					keys = append(keys, e.Key)
				}
			}
		}
	}
	return ordered.Set(keys)
}

func textsOf(maps []settings.Value) string {
	return strings.Join(ordered.Map(maps, func(v settings.Value) string { return v.Text }), ", ")
}
