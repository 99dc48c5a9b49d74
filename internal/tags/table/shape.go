package table

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tagfix/tagfix/internal/terraform/eval"
	"github.com/tagfix/tagfix/internal/terraform/flow"
	"github.com/tagfix/tagfix/internal/terraform/module"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// NotTags says what a value is known to be instead of a map of strings, or returns "".
func NotTags(v *eval.Value) string {
	switch {
	case v.Kind == eval.List:
		return "a list"
	case v.Kind == eval.Scalar:
		return "a single value"
	case slices.ContainsFunc(v.Entries, func(e eval.Entry) bool { return e.Value.Kind == eval.Map || e.Value.Kind == eval.List }):
		return "a map of collections"
	}
	return ""
}

// MayBeTags reports whether nothing shows that an argument is other than a map of strings.
func (tab *Table) MayBeTags(m *module.Module, a *syntax.Attr) bool {
	return !tab.AnyValue(m, a, func(v *eval.Value) bool { return NotTags(v) != "" })
}

// isTagMap reports whether an argument is known to be a map that may be tags, or null, in every instance.
func (tab *Table) isTagMap(m *module.Module, a *syntax.Attr) bool {
	if o, _ := flow.Named(a.Expr()); o.Ref.Root == "var" && o.Path == "" {
		if v := m.Declared(o.Ref); v != nil && tab.shape(shapeQuestion{variable: v, early: true}) != "" {
			return false
		}
	}
	isOther := func(v *eval.Value) bool { return (v.Kind != eval.Map && v.Kind != eval.Null) || NotTags(v) != "" }
	return !tab.AnyValue(m, a, isOther)
}

// InputShape is VariableShape for a variable that must take any key.
func (tab *Table) InputShape(v *module.Decl) string {
	if t, _ := eval.VariableType(v); t != cty.NilType && t.IsObjectType() {
		return "an object with fixed keys"
	}
	return tab.VariableShape(v)
}

// VariableShape says what a variable is instead of something that merges as a map of strings, or returns "".
func (tab *Table) VariableShape(v *module.Decl) string { return tab.shape(shapeQuestion{variable: v}) }

type shapeQuestion struct {
	variable *module.Decl
	early    bool // it is asked before all targets are known, so the answer will not do later
}

func (tab *Table) shape(q shapeQuestion) string {
	return tab.shapes.Of(q, func() string { return tab.findShape(q.variable) })
}

func (tab *Table) findShape(v *module.Decl) string {
	t, _ := eval.VariableType(v)
	switch {
	case t == cty.NilType:
		return "of a type that tagfix cannot read"
	case t.IsObjectType():
		return objectShape(v, t)
	case t == cty.Map(cty.String):
		return ""
	case t != cty.DynamicPseudoType && t != cty.Map(cty.DynamicPseudoType):
		return "a " + t.FriendlyName()
	}

	// The type is loose, so the values tell, or else the uses.
	if shape := tab.givenShape(v.Module, v.Ref.Name); shape != "" {
		return shape
	}
	for _, in := range tab.Instances(v.Module) {
		if shape := NotTags(in.Named(v.Ref)); shape != "" {
			return shape
		}
	}
	return tab.shapeByUse(v, t.IsMapType() || tab.Sample(v.Module, v.Attr("default")).Kind == eval.Map)
}

func objectShape(v *module.Decl, t cty.Type) string {
	for _, attr := range t.AttributeTypes() {
		if !attr.IsPrimitiveType() {
			return "an object that holds collections"
		}
	}
	if a := v.Attr("default"); a != nil && syntax.IsNull(a.Expr()) {
		return "an object that may be null"
	}
	return ""
}

// shapeByUse judges a loosely typed variable by what its module does with it.
func (tab *Table) shapeByUse(v *module.Decl, isMap bool) string {
	uses := 0
	onUnknownTypes := 0
	for u := range tab.Uses(flow.NamedSite(v.Module, v.Ref), "") {
		if !isMap && u.showsList() {
			return "used as a list"
		}
		uses++
		if u.Kind == AsForeignTags && u.Owner().Resource != nil && u.Attr.Name == "tags" {
			onUnknownTypes++
		}
	}

	// If only a part of it goes into tags, it holds several maps.
	isPart := func(o flow.Origin) bool { return o.Ref == v.Ref && o.Path != "" }
	for _, t := range tab.targets[v.Module] {
		if t.Site.Name != "" && slices.ContainsFunc(t.Origins(tab.Flow), isPart) {
			return "used as a map of maps"
		}
	}
	if !isMap && uses > 0 && uses == onUnknownTypes {
		return "used only for another provider's tags, which may be a list"
	}
	return ""
}

// showsList reports whether a use takes its value for a list, such as Google's network tags.
func (u Use) showsList() bool {
	if u.Attr == nil || u.Key != "" || u.Traits&flow.Mapped != 0 {
		return false
	}
	d := u.Owner()
	if listlike := u.Traits&flow.Listlike != 0; listlike || d == nil || d.Resource == nil || !u.Whole() {
		return listlike
	}
	kind, known := u.table.kindOf(d.Resource)
	isTagsArgument := !d.Resource.Data && u.Attr.Name == "tags" && u.Attr.Parent.Parent == nil
	return known && isTagsArgument && !slices.Equal(kind.Path, []string{"tags"})
}

// UndeclaredShape is NotTags for the values that would come into force if a variable were declared.
func (tab *Table) UndeclaredShape(m *module.Module, variable string) string {
	if input, found := tab.Instances(m)[0].Inputs().Entry(variable); found && NotTags(input.Value) != "" {
		return "given " + NotTags(input.Value) + " by Terragrunt"
	}
	return tab.givenShape(m, variable)
}

// givenShape is NotTags for a variable's default and its entries in variable files.
func (tab *Table) givenShape(m *module.Module, variable string) string {
	for _, a := range m.ValuesOf(variable) {
		if shape := NotTags(tab.Sample(m, a)); shape != "" {
			return shape
		}
	}
	return ""
}
