package table

import (
	"cmp"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/terraform/eval"
	"github.com/tagfix/tagfix/internal/terraform/module"
	"github.com/tagfix/tagfix/internal/terraform/refs"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// EnvironmentRows is Rows in each environment. Findings and counts are made from these.
func (tab *Table) EnvironmentRows() []Row {
	if tab.environmentRows == nil {
		tab.environmentRows = tab.rowsOf(tab.Targets)
	}
	return tab.environmentRows
}

// OtherRows is EnvironmentRows for the [Table.OtherPlaces].
func (tab *Table) OtherRows() []Row {
	return tab.rowsOf(tab.otherPlacesIn)
}

func (tab *Table) rowsOf(places func(*module.Module) []*Target) (rows []Row) {
	isReported := func(e *module.Environment) bool { return e.Reported }
	for _, m := range tab.Modules {
		instances := ordered.Without(tab.instancesIn(m, isReported), tab.BelowSkipped)
		for _, t := range places(m) {
			if !m.Broken() && !named(tab.Settings.Skip, t.Decl) {
				rows = append(rows, ordered.Filter(ordered.Map(instances, t.At), Row.Picked)...)
			}
		}
	}
	return rows
}

// Environment returns the name of its environment, which is empty if its entry module has only one.
func (row Row) Environment() string {
	if e := row.In.Environment(); e != nil {
		return e.Name
	}
	return ""
}

// InEnvironments returns the row in each known way to run its entry module.
func (row Row) InEnvironments() []Row {
	isSame := func(in *eval.Instance) bool { return in.Address == row.In.Address && in.Entry() == row.In.Entry() }
	return ordered.Map(ordered.Filter(row.table.RunInstances(row.Module), isSame), row.At)
}

// WhyUnknown names what keeps one of its values from being known, or with nil its keys. It returns "" if it cannot tell.
func (row Row) WhyUnknown(v *eval.Value) string {
	var starts []eval.Place
	if v != nil && !v.Open {
		starts = append(starts, v.At)
	}
	for _, site := range row.sites() {
		starts = append(starts, eval.Place{Module: row.Module, Attr: site.Attr})
	}
	if provider, _ := row.In.Provider(row.DefaultsFrom); provider != nil {
		starts = append(starts, eval.Place{Module: provider.Module, Attr: provider.Defaults()})
	}
	return cmp.Or(ordered.Map(starts, func(at eval.Place) string { return row.unknownAt(at, v == nil || v.Open, 0) })...)
}

// unknownAt follows the first reference whose value, or whose keys, are not known, in the expression at a place.
func (row Row) unknownAt(at eval.Place, keysOnly bool, depth int) (why string) {
	const deepest = 32
	if at.Attr == nil || depth > deepest {
		return ""
	}
	in := cmp.Or(row.In.Above(at.Module), row.table.Instances(at.Module)[0])
	end := at.Attr.End
	syntax.Visit(at.Attr.Expr(), func(e hclsyntax.Expression) {
		span := syntax.SpanOf(e)
		if span.Start == at.Offset {
			end = min(end, span.End)
		}
		selection, isName := refs.Select(e)
		if why != "" || !isName || span.Start < at.Offset || span.Start >= end {
			return
		}
		v := in.Scope().EvalPart(at.Attr, e)
		switch {
		case v.Known(), keysOnly && v.Kind == eval.Map && !v.Open:
		case v.At.Attr != at.Attr:
			why = cmp.Or(row.unknownAt(v.At, keysOnly, depth+1), whyUnknown(selection.Ref))
		default:
			why = whyUnknown(selection.Ref)
		}
	})
	if why == "" && in.Eval(at.Attr).CutShort {
		return "it is past the limits on evaluation"
	}
	return why
}

func whyUnknown(ref syntax.Ref) string {
	switch ref.Root {
	case "var":
		return ref.String() + " is set outside the code"
	case "module":
		return "the outputs of " + ref.String() + " cannot be read"
	case "terraform", "tofu":
		return "neither TF_WORKSPACE nor an environment block names the workspace"
	case "local", "each", "count", "path":
		return ref.String() + " cannot be worked out"
	}
	return "only a plan shows " + ref.String()
}
