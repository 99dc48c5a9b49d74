package rules

import (
	"cmp"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/fix/edit"
	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/tags/diag"
	"github.com/tagfix/tagfix/internal/tags/reach"
	"github.com/tagfix/tagfix/internal/tags/table"
	"github.com/tagfix/tagfix/internal/terraform/eval"
	"github.com/tagfix/tagfix/internal/terraform/flow"
	"github.com/tagfix/tagfix/internal/terraform/module"
	"github.com/tagfix/tagfix/internal/terraform/splice"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// An ownPlace is a place in a block that a rule writes in, whatever shared maps it has.
type ownPlace struct {
	table.Place
	pass    *Pass
	family  catalog.Family
	form    catalog.Form
	site    flow.Site
	missing splice.NewArgument // where it goes if it is not written
	rows    []table.Row        // that get what is written there, and are named
	sources []*reach.Source    // the input that the same run declares for it
	blocker *diag.Blocker      // why nothing can be written there
}

// pickedPlaces returns those of --at, each once.
func (p *Pass) pickedPlaces() (places []*ownPlace) {
	var named []table.Place
	for _, at := range p.Settings.At {
		named = append(named, p.Table.Picks.Places[at]...)
	}
	return ordered.Collect(ordered.Distinct(named), p.ownPlaces)
}

// ownPlaces works out how to write in a place. A call may take both tags and labels, and so be two.
func (p *Pass) ownPlaces(place table.Place) (places []*ownPlace) {
	if place.Module.Broken() || place.Module.Installed {
		return nil
	}
	rows := ordered.Filter(p.Table.RowsOf(place), table.Row.Picked)
	o := ownPlace{Place: place, pass: p, form: catalog.Map, rows: rows}
	switch t := place.Target; {
	case t != nil:
		o.family = t.Family
		o.form = t.Kind.Form
		o.site = t.Site
		o.missing = t.NewArgument()
		o.blocker = t.Uneditable
		if t.Site.Name == "" && o.blocker == nil {
			o.blocker = diag.NotRewritten.Blocks("it is one tag of another object, and takes no others")
		}
		return []*ownPlace{&o}
	case place.Provider != nil:
		o.family = place.Provider.Cloud().Family
		o.site = flow.DefaultsSite(place.Provider)
		o.missing = edit.NewDefaults(place.Provider)
		o.rows = ordered.Filter(rows, func(row table.Row) bool { return row.DefaultsFrom != "" })
		o.blocker = p.Planner.RefusesDefaults(place.Provider)
		return []*ownPlace{&o}
	}

	// The labels go first, since an input that serves both takes their stricter spelling.
	for _, f := range []catalog.Family{catalog.Labels, catalog.Tags} {
		input := o
		input.family = f
		input.rows = ordered.Filter(rows, func(row table.Row) bool { return row.Family == f })
		input.site = flow.ArgumentSite(place.Decl, place.Argument)
		if place.Argument == "" {
			input.site = p.Plan.After().InputSite(place.Call, f)
			input.rows = ordered.Filter(input.rows, table.Row.IsTarget)
		}
		input.missing = splice.NewArgument{Holder: place.Base(), Name: input.site.Name}
		source := p.Plan.After().Source(place.Call.Child, f)
		if p.Plan.Uses(source.ModuleFamily) && source.Missing {
			input.sources = []*reach.Source{source}
		} else if place.Call.Child.Variable(input.site.Name) == nil {
			input.blocker = diag.NotRewritten.Blocks("its module has no input for %s; give it one with --add-map var.%[1]s there, "+
				"or name its resources", f)
		}
		isListed := slices.ContainsFunc(places, func(other *ownPlace) bool { return other.site == input.site })
		if len(input.rows) > 0 && !isListed {
			places = append(places, &input)
		}
	}
	return places
}

// at starts a diagnostic on the place.
func (o *ownPlace) at() (d *diag.Diagnostic) {
	if o.site.Attr != nil {
		d = diag.AtAttr(o.Module, o.site.Attr)
	} else {
		d = diag.At(o.Decl)
	}
	if o.site.Attr == nil && o.missing.Holder != nil && o.missing.Holder.Parent != nil {
		d.Position = diag.StartOf(o.missing.Holder)
	}

	// --at may name it from a module that calls it.
	for _, row := range o.rows {
		for in := row.In; in.Parent != nil && len(o.pass.Settings.At) > 0; in = in.Parent {
			d.Through(in.Call.File())
		}
	}
	return d.Affecting(table.Affected(o.rows)...)
}

// wants reports whether a rule applies to the place.
func (o *ownPlace) wants(rule *diag.Rule) bool {
	return o.pass.Settings.Enabled(rule) && (o.Target == nil || o.Target.Wants(rule))
}

// propose makes a change to the place's map, or warns why not.
func (o *ownPlace) propose(d *diag.Diagnostic, change splice.MapChange, b *diag.Blocker) *edit.Proposal {
	a := o.site.Attr
	if o.form != catalog.Map || (a != nil && !o.pass.Table.MayBeTags(o.Module, a)) {
		b = diag.NotRewritten.Blocks("its tags are not a map; make the change by hand")
	}
	fix := edit.Changing(a, o.missing, change)
	if len(change.Drop) > 0 {
		fix = o.pass.removing(o.Module, a, change)
	}
	return o.proposeFix(d, fix, b)
}

// proposeFix is for any edit of the place.
func (o *ownPlace) proposeFix(d *diag.Diagnostic, fix edit.Fix, b *diag.Blocker) *edit.Proposal {
	for _, row := range o.rows {
		if o.Target != nil && o.site.Attr == nil {
			b = cmp.Or(b, row.LosesDefaults())
		}
	}
	if a := o.site.Attr; a != nil {
		b = cmp.Or(o.pass.Plan.Unwritable(d.Rule, diag.PositionOf(a)), b)
	}
	fix.Sources = o.sources

	// Without the edit that brings the source to a row below, the row would not get this one.
	if o.Target == nil {
		merges := ordered.Distinct(ordered.Collect(o.rows, o.pass.mergesOnTheWay))
		fix.After = ordered.Without(merges, func(merge *edit.Proposal) bool { return merge == o.pass.Plan.MergeAt(o.Module, o.Ref) })
	}
	return o.pass.Plan.ProposeUnless(cmp.Or(o.blocker, b), d, fix)
}

// parts returns what its argument merges.
func (o *ownPlace) parts() []hclsyntax.Expression {
	if o.site.Attr == nil {
		return nil
	}
	return syntax.MergedParts(o.site.Attr.Expr())
}

// values returns those of a part of its argument, in each way to run the code.
func (o *ownPlace) values(part hclsyntax.Expression) []*eval.Value {
	return o.pass.Table.Evaluations(o.Module, o.site.Attr, part)
}

// finalTags returns those of its rows in each environment. A place that reaches none has only its own.
func (o *ownPlace) finalTags() (all []*eval.Value) {
	for _, row := range ordered.Collect(ordered.Filter(o.rows, o.reaches), table.Row.InEnvironments) {
		for _, set := range row.TagSets() {
			if s := o.newSource(); s != nil {
				set.Final = eval.Merge(set.Defaults, s.Value(row.In.Above(o.Module)).Tags(), set.Written.Tags())
			}
			all = append(all, set.Final)
		}
	}
	switch {
	case len(all) > 0:
		return all
	case o.site.Attr == nil:
		return []*eval.Value{eval.Merge()}
	}
	return o.values(o.site.Attr.Expr())
}

// reaches reports whether a row below a call gets what is written in the place, or will.
func (o *ownPlace) reaches(row table.Row) bool {
	if o.Target != nil || o.Call == nil || o.pass.Plan.Gains(row) {
		return true
	}
	return slices.Contains(o.pass.Table.RowsOf(table.Place{Decl: o.Decl, Argument: o.site.Name}), row)
}

// newSource returns the shared map that the same run merges into the place, or nil.
func (o *ownPlace) newSource() *reach.Source {
	s := o.pass.Plan.After().Source(o.Module, o.family)
	if o.pass.Plan.MergeAt(o.Module, o.site.Owner) == nil || s.Missing || s.DefaultsOf != "" {
		return nil
	}
	return s
}

// entries returns the entry modules that lead to the place.
func (o *ownPlace) entries() []*module.Module {
	return entriesOf(o.pass.Table, o.Module, o.rows)
}
