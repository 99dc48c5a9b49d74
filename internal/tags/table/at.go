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

// Picks are what --at names.
type Picks struct {
	Places map[settings.At][]Place // in the paths

	table  *Table
	rows   map[rowID]bool
	blocks map[*module.Decl]bool
}

// A rowID is the same for a row in each environment.
type rowID struct {
	target *Target
	diag.Affected
}

// Picked reports whether --at names the row, a call that leads to it, or its provider. Without --at, every row is named.
func (row Row) Picked() bool {
	return len(row.table.Settings.At) == 0 || row.table.Picks.rows[rowID{row.Target, row.Affected()}]
}

// Has reports whether --at names a block, or a row of it.
func (picks *Picks) Has(d *module.Decl) bool {
	return len(picks.table.Settings.At) == 0 || picks.blocks[d]
}

// HasPlace reports whether --at names a target itself, rather than a call or provider above it.
func (picks *Picks) HasPlace(t *Target) bool {
	return slices.ContainsFunc(picks.table.Settings.At, func(at settings.At) bool {
		return slices.Contains(picks.Places[at], Place{Decl: t.Decl, Target: t})
	})
}

// find fills them in, and leaves alone each target that --at does not lead to.
func (picks *Picks) find() {
	picks.rows = map[rowID]bool{}
	picks.blocks = map[*module.Decl]bool{}
	picks.Places = map[settings.At][]Place{}
	for _, at := range picks.table.Settings.At {
		for _, m := range picks.table.Modules {
			for _, d := range append(m.Blocks(), ordered.Map(m.Providers, func(p *module.Provider) *module.Decl { return p.Decl })...) {
				picks.add(at, d)
			}
		}
	}

	for _, m := range picks.table.Modules {
		for _, t := range append(picks.table.otherPlacesIn(m), picks.table.targets[m]...) {
			if !slices.ContainsFunc(t.Rows(), Row.Picked) {
				t.Unwanted = true
				t.Skipped = true
			}
		}
	}
	picks.table.Unchecked = ordered.Filter(picks.table.Unchecked, func(r *module.Resource) bool { return picks.blocks[r.Decl] })
}

func (picks *Picks) add(at settings.At, d *module.Decl) {
	instances := ordered.Filter(picks.table.Instances(d.Module), func(in *eval.Instance) bool { return namesIn(at, d, in) })
	if len(instances) == 0 || picks.table.Unwanted(d) {
		return
	}
	if !slices.ContainsFunc(instances, func(in *eval.Instance) bool { return in.Module.Selected || in.Entry().Selected }) {
		return
	}

	// An entry with no places says that the glob names a block, though none that holds tags there.
	places := picks.placesIn(d, at.Argument)
	picks.Places[at] = append(picks.Places[at], places...)

	// Once a module that is not at hand is given tags, those are taken for its own.
	if own := picks.table.targetOf[d]; own != nil && d.Call != nil && own.Site.Name == "" && at.Argument == own.Family.String() {
		places = append(places, Place{Decl: d, Target: own})
	}
	for _, place := range places {
		picks.blocks[d] = true
		for _, row := range picks.table.RowsOf(place) {
			if slices.Contains(instances, row.In.Above(d.Module)) {
				picks.rows[rowID{row.Target, row.Affected()}] = true
				picks.blocks[row.Decl] = true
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
func (picks *Picks) placesIn(d *module.Decl, argument string) (places []Place) {
	switch {
	case d.Provider != nil:
		if argument == "" && d.Provider.Cloud().Defaults.Argument != "" {
			places = append(places, Place{Decl: d})
		}
	case d.Call != nil && d.Call.Child != nil:
		input := d.Call.Child.Variable(argument)
		isTags := input != nil && slices.ContainsFunc(slices.Collect(picks.table.Uses(flow.NamedSite(input.Module, input.Ref), "")), Use.SetsTags)
		if argument == "" || isTags {
			places = append(places, Place{Decl: d, Argument: argument})
		}
	default:
		for _, t := range slices.Concat(picks.table.TargetsOf(d), picks.table.OtherPlaces(d)) {
			isMain := t.IsTarget() || (d.Resource != nil && picks.table.targetOf[d] == nil)
			holdsTags := t.IsTarget() || d.Call == nil || catalog.NamesTags(argument)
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
		for _, t := range slices.Concat(tab.targets[in.Module], tab.otherPlacesIn(in.Module)) {
			if place.Call != nil || UsesProvider(in, t.ProviderName(), place.Provider) {
				rows = append(rows, t.At(in))
			}
		}
	}
	return rows
}
