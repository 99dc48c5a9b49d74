package reach

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tagfix/tagfix/internal/tags/settings"
	"github.com/tagfix/tagfix/internal/tags/table"
	"github.com/tagfix/tagfix/internal/terraform/eval"
	"github.com/tagfix/tagfix/internal/terraform/flow"
	"github.com/tagfix/tagfix/internal/terraform/module"
	"github.com/tagfix/tagfix/internal/terraform/refs"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// Wanted returns the values that are asked for in a module's shared tags.
// A library that nothing here calls gets none, since a value in it would become the default for each of its callers.
func Wanted(s *settings.Settings, m *module.Module) []settings.Value {
	if m.Library() && len(m.Callers) == 0 {
		return nil
	}
	return s.ValuesIn(m.Name)
}

// Unusable returns why a module cannot give a tag a value, as a phrase that follows "since", or "".
func Unusable(tab *table.Table, m *module.Module, v settings.Value) (why string) {
	if v.Unworkable {
		return "for this directory the config's " + v.Text + " fails, " + settings.TooLarge
	}
	if !v.Expression {
		return ""
	}
	why = Unresolved(m, v)

	// A resource or call is an object, though evaluation does not know it.
	named, _ := refs.Select(v.Attr.Expr())
	isBlock := m.Declared(named.Ref) != nil && named.Ref.Root != "var" && len(named.Steps) == 0
	isNoString := func(in *eval.Instance) bool {
		value := in.Eval(v.Attr)
		return value.Kind == eval.Map || value.Kind == eval.List || value.Fails
	}
	if why == "" && (isBlock || givesNoText(m, v.Attr.Expr()) || slices.ContainsFunc(tab.RunInstances(m), isNoString)) {
		return v.Text + " gives no string in this module"
	}
	return why
}

// Unresolved returns which name in an expression means nothing in a module, as such a phrase, or "".
func Unresolved(m *module.Module, v settings.Value) (why string) {
	syntax.Visit(v.Attr.Expr(), func(e hclsyntax.Expression) {
		if call, isCall := e.(*hclsyntax.FunctionCallExpr); isCall && !eval.Exists(call.Name) {
			why = "there is no function " + call.Name
		}
	})
	for _, ref := range v.Attr.Refs() {
		if builtIn := slices.Contains([]string{"terraform", "tofu", "path", "each", "count"}, ref.Root); !builtIn && !refs.Declares(m, ref) {
			return "this module has no " + ref.String()
		}
	}
	return why
}

// UnusableIn is Unusable for a value that stands in a block, and so may use its each or count. The block is nil for a local.
func UnusableIn(tab *table.Table, m *module.Module, d *module.Decl, v settings.Value) (why string) {
	why = cmp.Or(Unusable(tab, m, v), Unrepeated(d, v))
	isCollection := func(value *eval.Value) bool { return value.Kind == eval.Map || value.Kind == eval.List }
	if why == "" && slices.ContainsFunc(InTurns(tab, d, v), isCollection) {
		return v.Text + " gives no string in this block"
	}
	return why
}

// InTurns returns what an expression gives in each turn of a block's for_each, if it has one.
func InTurns(tab *table.Table, d *module.Decl, v settings.Value) (values []*eval.Value) {
	if !v.Expression || d == nil || d.Attr("for_each") == nil {
		return nil
	}
	for _, in := range tab.RunInstances(d.Module) {
		for _, turn := range in.Scope().Repeat(d.Attr("for_each"), "each") {
			values = append(values, turn.EvalPart(v.Attr, v.Attr.Expr()))
		}
	}
	return values
}

// Unrepeated returns which of each and count an expression names, though a block does not have it, as such a phrase, or "".
func Unrepeated(d *module.Decl, v settings.Value) (why string) {
	if !v.Expression {
		return ""
	}
	repeaters := map[string]string{"each": "for_each", "count": "count"}
	for _, name := range v.Attr.Expr().Variables() {
		argument := repeaters[name.RootName()]
		if argument != "" && (d == nil || d.Attr(argument) == nil) {
			return name.RootName() + " means nothing outside a block with " + argument
		}
	}
	return ""
}

// GivesNoMap reports whether an expression names a whole block, or a variable whose type is no map, though its value is not known.
func GivesNoMap(m *module.Module, e hclsyntax.Expression) bool {
	named, _ := refs.Select(e)
	d := m.Declared(named.Ref)
	if d == nil || len(named.Steps) > 0 {
		return false
	}
	if named.Ref.Root != "var" {
		return d.Resource != nil
	}
	t, _ := eval.VariableType(d)
	return t != cty.NilType && t != cty.DynamicPseudoType && !t.IsMapType() && !t.IsObjectType()
}

// givesNoText reports whether an expression shows that it is no string, though its value is not known.
func givesNoText(m *module.Module, e hclsyntax.Expression) bool {
	const giveCollections = `compact concat distinct flatten formatlist keys merge range regexall reverse slice sort split
		tolist tomap toset values zipmap`
	if call, isCall := syntax.Bare(e).(*hclsyntax.FunctionCallExpr); isCall {
		return slices.Contains(strings.Fields(giveCollections), call.Name)
	}

	// An attribute of a variable has to be in its type.
	named, _ := flow.Named(e)
	if named.Ref.Root != "var" || named.Path == "" || m.Variable(named.Ref.Name) == nil {
		return false
	}
	t, _ := eval.VariableType(m.Variable(named.Ref.Name))
	first := named.Path.Steps()[0]
	return t != cty.NilType && t.IsObjectType() && hclsyntax.ValidIdentifier(first) && !t.HasAttribute(first)
}

// makeRoomForExpressions moves a source from a variable, which can hold no expression, to a local.
//
//	locals {
//	  tags = merge({ Stage = var.env }, var.tags)
//	}
func (c chooser) makeRoomForExpressions(s *Source) {
	isDefaults := func(choice Choice) bool { return choice.Provider != nil && choice.Reference == s.Reference }
	if s.Ref.Root != "var" || s.Problem != nil || len(s.Module.Callers) > 0 || slices.ContainsFunc(s.Choices, isDefaults) {
		return
	}
	needsRoom := func(v settings.Value) bool {
		has := !s.Missing && s.Value(c.table.Instances(s.Module)[0]).Has(s.Family.Key(v.Key))
		return v.Expression && !has && Unusable(c.table, s.Module, v) == ""
	}
	if !slices.ContainsFunc(Wanted(c.table.Settings, s.Module), needsRoom) {
		return
	}

	// The local is the first that the settings name, or else local.tags.
	local, _ := settings.ParseReference("local." + s.Family.String())
	if n := slices.IndexFunc(c.preferred[s.Family], func(r settings.Reference) bool { return r.Ref.Root == "local" && r.Path == "" }); n >= 0 {
		local = c.preferred[s.Family][n]
	}
	declared := refs.Declares(s.Module, local.Ref)
	if declared && !c.holdsTags(s.Module, local) {
		return
	}

	for n, choice := range s.Choices {
		if choice.Reference == s.Reference {
			s.Choices[n] = Choice{Cloud: choice.Cloud, Reference: local, Shared: []flow.Origin{local.Origin}, Why: "a variable holds no expression"}
		}
	}
	if !s.Missing && !declared {
		s.Wraps = s.Reference
	}
	s.Reference = local
	s.Input = ""
	s.Missing = !declared
	s.Generated = false
}
