package table

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/tagfix/tagfix/internal/terraform/eval"
	"github.com/tagfix/tagfix/internal/terraform/flow"
	"github.com/tagfix/tagfix/internal/terraform/module"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// A WrittenValue is a literal that gives a tag its value, in the tag's own place or where a reference there leads.
type WrittenValue struct {
	Place eval.Place
	Expr  hclsyntax.Expression
	Text  string
	path  flow.Path // to it, within its argument's value
}

// ValuesOf returns the literals that a tag's value may be, and whether it can be nothing else.
func (c *Code) ValuesOf(w WrittenTag) (values []WrittenValue, all bool) {
	if v, found := c.terragruntValue(w); found {
		return []WrittenValue{v}, true
	}
	s := valueSearch{all: true}
	s.in(w.Place.Module, w.ValueAttr, w.Value, "", nil)
	return s.found, s.all
}

type valueSearch struct {
	found []WrittenValue
	all   bool
	steps int
}

// in looks for the literals that some steps lead to from an expression, which lies at a path in its argument.
func (s *valueSearch) in(m *module.Module, a *syntax.Attr, e hclsyntax.Expression, at flow.Path, steps []string) {
	const mostSteps = 2000 // ends cycles
	e = syntax.Bare(e)
	named, isNamed := flow.Named(e)
	choice, isChoice := e.(*hclsyntax.ConditionalExpr)
	object, isObject := e.(*hclsyntax.ObjectConsExpr)
	text, isText := scalarText(e)
	switch s.steps++; {
	case syntax.IsNull(e):
	case s.steps > mostSteps:
		s.all = false
	case isText && len(steps) == 0:
		s.found = append(s.found, WrittenValue{eval.Place{Module: m, Attr: a, Offset: e.Range().Start.Byte}, e, text, at})
	case isChoice:
		s.in(m, a, choice.TrueResult, at, steps)
		s.in(m, a, choice.FalseResult, at, steps)
	case isNamed && m.ConfigOf(a.File) == nil:
		s.named(m, named.Ref, append(named.Path.Steps(), steps...))
	case isObject && len(steps) > 0:
		for _, item := range object.Items {
			if key, constant := syntax.String(item.KeyExpr); constant && flow.Selects(steps[0], key) {
				s.in(m, a, item.ValueExpr, at+flow.PathOf(key), steps[1:])
			}
		}
	default:
		s.all = false
	}
}

func (s *valueSearch) named(m *module.Module, ref syntax.Ref, steps []string) {
	before := len(s.found)
	switch local := m.Local(ref.Name); {
	case ref.Root == "local" && local != nil:
		s.in(m, local, local.Expr(), "", steps)
	case ref.Root == "var":
		for _, a := range m.ValuesOf(ref.Name) {
			s.in(m, a, a.Expr(), "", steps)
		}
		for _, call := range m.Callers {
			if a := call.Attr(ref.Name); a != nil {
				s.in(call.Module, a, a.Expr(), "", steps)
			}
		}
		setElsewhere := len(m.Callers) == 0 && (m.Library() || m.Unit != nil)
		s.all = s.all && !setElsewhere
	}
	s.all = s.all && len(s.found) > before
}

func scalarText(e hclsyntax.Expression) (string, bool) {
	if literal, ok := e.(*hclsyntax.LiteralValueExpr); ok && !literal.Val.IsNull() {
		text, err := convert.Convert(literal.Val, cty.String)
		return text.AsString(), err == nil
	}
	return syntax.String(e)
}

// Within reports whether it stands in the tag itself.
func (v WrittenValue) Within(w WrittenTag) bool {
	return v.Place.Attr == w.ValueAttr && w.Value.Range().ContainsOffset(v.Place.Offset)
}

// OtherUse returns where a value is anything but that of a tag with one of some keys, or "".
func (c *Code) OtherUse(v WrittenValue, keys ...string) string {
	if v.Place.Module.ConfigOf(v.Place.Attr.File) != nil {
		return c.otherUseOfInput(v, keys)
	}
	site, ok := SiteOf(v.Place.Module, v.Place.Attr)
	if !ok {
		return "in " + v.Place.Attr.Name
	}
	return c.otherUse(site, v.path, keys)
}

func (c *Code) otherUse(site flow.Site, path flow.Path, keys []string) string {
	for u := range c.Uses(site, path) {
		harmless := u.Kind == InCondition || u.Kind == AsOutput || u.Kind == OverDefault || u.Kind == InPassing
		if !harmless && !u.isValueOf(keys) {
			return u.Where()
		}
	}
	return ""
}

func (u Use) isValueOf(keys []string) bool {
	if u.Attr == nil || u.Traits&flow.Derived != 0 {
		return false
	}
	if u.At == "" {
		inBlock := u.Attr.Name == "value" && u.code.RoleOf(u.Module, u.Attr) == SetsTags
		return inBlock && slices.Contains(keys, syntax.Literal(u.Attr.Parent.Attr("key")))
	}
	key := u.At.Last()
	u.At = u.At.Parent()
	u.Kind, u.Target = u.classify()
	return slices.Contains(keys, key) && u.SetsTags()
}
