package table

import (
	"slices"
	"strings"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/tags/diag"
	"github.com/tagfix/tagfix/internal/tags/settings"
	"github.com/tagfix/tagfix/internal/terraform/eval"
	"github.com/tagfix/tagfix/internal/terraform/flow"
	"github.com/tagfix/tagfix/internal/terraform/module"
)

// A Place is where a block's own tags are written, or would be.
type Place struct {
	*module.Decl
	Target   *Target // nil for a provider, and for the call of a module that is at hand
	Argument string  // of such a call; empty for its module's tags input
}

// A rowID is the same for a row in each environment.
type rowID struct {
	target *Target
	diag.Affected
}

// Picked reports whether --at names the row, a call that leads to it, or its provider. Without --at, every row is named.
func (row Row) Picked() bool {
	return len(row.table.Settings.At) == 0 || row.table.pickedRows[rowID{row.Target, row.Affected()}]
}

// Picks reports whether --at names a block, or a row of it.
func (tab *Table) Picks(d *module.Decl) bool { return len(tab.Settings.At) == 0 || tab.pickedBlocks[d] }

// IsPickedPlace reports whether --at names a target itself, rather than a call or provider above it.
func (tab *Table) IsPickedPlace(t *Target) bool {
	return slices.ContainsFunc(tab.Settings.At, func(at settings.At) bool {
		return slices.Contains(tab.PickedPlaces[at], Place{Decl: t.Decl, Target: t})
	})
}

// findPicked fills in PickedPlaces, and leaves alone each target that --at does not lead to.
func (tab *Table) findPicked() {
	tab.pickedRows = map[rowID]bool{}
	tab.pickedBlocks = map[*module.Decl]bool{}
	tab.PickedPlaces = map[settings.At][]Place{}
	for _, at := range tab.Settings.At {
		for _, m := range tab.Modules {
			for _, d := range append(m.Blocks(), ordered.Map(m.Providers, func(p *module.Provider) *module.Decl { return p.Decl })...) {
				tab.addPicked(at, d)
			}
		}
	}

	for _, m := range tab.Modules {
		for _, t := range append(ordered.Collect(m.Blocks(), tab.OtherPlaces), tab.targets[m]...) {
			if !slices.ContainsFunc(t.Rows(), Row.Picked) {
				t.Unwanted = true
				t.Skipped = true
			}
		}
	}
	tab.Unchecked = ordered.Filter(tab.Unchecked, func(r *module.Resource) bool { return tab.pickedBlocks[r.Decl] })
}

func (tab *Table) addPicked(at settings.At, d *module.Decl) {
	instances := ordered.Filter(tab.Instances(d.Module), func(in *eval.Instance) bool { return namesIn(at, d, in) })
	if len(instances) == 0 || tab.Unwanted(d) {
		return
	}
	if !slices.ContainsFunc(instances, func(in *eval.Instance) bool { return in.Module.Selected || in.Entry().Selected }) {
		return
	}

	// An entry with no places says that the glob names a block, though none that holds tags there.
	places := tab.placesIn(d, at.Argument)
	tab.PickedPlaces[at] = append(tab.PickedPlaces[at], places...)

	// Once a module that is not at hand is given tags, those are taken for its own.
	if own := tab.targetOf[d]; own != nil && d.Call != nil && own.Site.Name == "" && at.Argument == own.Family.String() {
		places = append(places, Place{Decl: d, Target: own})
	}
	for _, place := range places {
		tab.pickedBlocks[d] = true
		for _, row := range tab.RowsOf(place) {
			if slices.Contains(instances, row.In.Above(d.Module)) {
				tab.pickedRows[rowID{row.Target, row.Affected()}] = true
				tab.pickedBlocks[row.Decl] = true
			}
		}
	}
}

// namesIn reports whether a glob names a block in one instance of its module.
// It names a provider only if it says so, and nothing below a call that it names.
func namesIn(at settings.At, d *module.Decl, in *eval.Instance) bool {
	globs := []string{at.Glob}
	if d.Provider != nil && !strings.Contains(at.Glob, "provider.") {
		return false
	}
	if named(globs, d) {
		return true
	}
	for above := in; above.Parent != nil; above = above.Parent {
		if namesAddress(globs, above.Call.Decl, above.Parent.Address+above.Call.Address()) {
			return false
		}
	}
	return namesAddress(globs, d, in.Address+d.Address())
}

// placesIn returns a block's places for tags at an argument, or with "" those that the source is meant to reach.
func (tab *Table) placesIn(d *module.Decl, argument string) (places []Place) {
	switch {
	case d.Provider != nil:
		if argument == "" && d.Provider.Cloud().Defaults.Argument != "" {
			places = append(places, Place{Decl: d})
		}
	case d.Call != nil && d.Call.Child != nil:
		input := d.Call.Child.Variable(argument)
		isTags := input != nil && slices.ContainsFunc(slices.Collect(tab.Uses(flow.NamedSite(input.Module, input.Ref), "")), Use.SetsTags)
		if argument == "" || isTags {
			places = append(places, Place{Decl: d, Argument: argument})
		}
	default:
		for _, t := range slices.Concat(tab.TargetsOf(d), tab.OtherPlaces(d)) {
			isMain := t.IsTarget() || (d.Resource != nil && tab.targetOf[d] == nil)
			holdsTags := t.IsTarget() || d.Call == nil || SoundsLike(catalog.Tags, argument) || SoundsLike(catalog.Labels, argument)
			isArgument := argument != "" && strings.Join(t.Kind.Path, ".") == argument
			if (argument == "" && isMain) || (isArgument && holdsTags) {
				places = append(places, Place{Decl: d, Target: t})
			}
		}

		// Blocks for tags are added only where there are none.
		isNew := func(p Place) bool { return p.Target.NewBlock != "" }
		if argument != "" && !ordered.All(places, isNew) {
			places = slices.DeleteFunc(places, isNew)
		}
	}
	return places
}

// RowsOf returns the rows that may get what is written in a place.
func (tab *Table) RowsOf(place Place) (rows []Row) {
	var below []*eval.Instance
	switch {
	case place.Target != nil:
		return place.Target.Rows()
	case place.Argument != "":
		return ordered.Collect(slices.Collect(tab.Uses(flow.ArgumentSite(place.Decl, place.Argument), "")), Use.Rows)
	case place.Call != nil:
		below = tab.Below(place.Call)
	default:
		below = eval.Below(tab.Instances(place.Module))
	}
	for _, in := range below {
		for _, t := range slices.Concat(tab.targets[in.Module], ordered.Collect(in.Module.Blocks(), tab.OtherPlaces)) {
			if place.Call != nil || UsesProvider(in, t.ProviderName(), place.Provider) {
				rows = append(rows, t.At(in))
			}
		}
	}
	return rows
}
