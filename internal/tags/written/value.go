package written

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/tagfix/tagfix/internal/tags/table"
	"github.com/tagfix/tagfix/internal/terraform/eval"
	"github.com/tagfix/tagfix/internal/terraform/flow"
	"github.com/tagfix/tagfix/internal/terraform/refs"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// A Value is a literal that gives a tag its value, in the tag's own place or where a reference there leads.
type Value struct {
	Place eval.Place
	Expr  hclsyntax.Expression
	Text  string
	path  flow.Path // to it, within its argument's value
}

// ValuesOf returns the literals that a tag's value may be, and whether it can be nothing else.
func ValuesOf(tab *table.Table, tag Tag) (values []Value, all bool) {
	if v, found := terragruntValue(tab, tag); found {
		return []Value{v}, true
	}
	all = true
	for _, leaf := range refs.Follow(tag.Place.Module, tag.ValueAttr, tag.Value) {
		text, isText := scalarText(leaf.Expr)
		switch {
		case syntax.IsNull(leaf.Expr):
		case isText && len(leaf.Rest) == 0 && !leaf.Far:
			place := eval.PlaceOf(leaf.Module, leaf.Attr, leaf.Expr)
			values = append(values, Value{place, leaf.Expr, text, flow.PathOf(leaf.Keys...)})
		default:
			all = false
		}
	}
	return values, all
}

func scalarText(e hclsyntax.Expression) (string, bool) {
	if literal, ok := e.(*hclsyntax.LiteralValueExpr); ok && !literal.Val.IsNull() {
		text, err := convert.Convert(literal.Val, cty.String)
		return text.AsString(), err == nil
	}
	return syntax.String(e)
}

// Within reports whether it stands in the tag itself.
func (v Value) Within(tag Tag) bool {
	return v.Place.Attr == tag.ValueAttr && tag.Value.Range().ContainsOffset(v.Place.Offset)
}

// OtherUse returns where a value is anything but that of a tag with one of some keys, or "".
func OtherUse(tab *table.Table, v Value, keys ...string) string {
	if v.Place.Module.ConfigOf(v.Place.Attr.File) != nil {
		return otherUseOfInput(tab, v, keys)
	}
	site, ok := table.SiteOf(v.Place.Module, v.Place.Attr)
	if !ok {
		return "in " + v.Place.Attr.Name
	}
	return otherUse(tab, site, v.path, keys)
}

func otherUse(tab *table.Table, site flow.Site, path flow.Path, keys []string) string {
	for u := range tab.Uses(site, path) {
		harmless := u.Kind == table.InCondition || u.Kind == table.AsOutput || u.Kind == table.OverDefault || u.Kind == table.InPassing
		if !harmless && !isValueOf(u, keys) {
			return u.Where()
		}
	}
	return ""
}

// isValueOf reports whether a use makes a value that of a tag with one of some keys.
func isValueOf(u table.Use, keys []string) bool {
	if u.Attr == nil || u.Traits&flow.Derived != 0 {
		return false
	}
	if u.At != "" {
		return slices.Contains(keys, u.At.Last()) && u.Holder().SetsTags()
	}
	inTagBlock := u.Attr.Name == "value" && u.Role() == table.SetsTags
	return inTagBlock && slices.Contains(keys, syntax.Literal(u.Attr.Parent.Attr("key")))
}
