package reach

import (
	"slices"

	"github.com/tagfix/tagfix/internal/tags/settings"
	"github.com/tagfix/tagfix/internal/terraform/flow"
	"github.com/tagfix/tagfix/internal/terraform/module"
	"github.com/tagfix/tagfix/internal/terraform/refs"
)

// Wanted returns the values that are asked for in a module's shared tags.
// A library that nothing here calls gets none, since a value in it would become the default for each of its callers.
func Wanted(s *settings.Settings, m *module.Module) []settings.Value {
	if m.Library() && len(m.Callers) == 0 {
		return nil
	}
	return s.ValuesIn(m.Name)
}

// Undeclared returns a name in a value's expression that a module does not have, or "".
func Undeclared(m *module.Module, v settings.Value) string {
	if !v.Expression {
		return ""
	}
	for _, ref := range v.Attr.Refs() {
		if builtIn := slices.Contains([]string{"terraform", "tofu", "path"}, ref.Root); !builtIn && !refs.Declares(m, ref) {
			return ref.String()
		}
	}
	return ""
}

// makeRoomForExpressions moves a source from a variable, which can hold no expression, to a local.
//
//	locals {
//	  tags = merge({ Stage = var.env }, var.tags)
//	}
func (c chooser) makeRoomForExpressions(s *Source) {
	isDefaults := func(choice Choice) bool { return choice.Provider != nil && choice.Reference == s.Reference }
	setByOthers := len(s.Module.Callers) > 0 || s.Module.Unit != nil
	if s.Ref.Root != "var" || s.Problem != nil || setByOthers || slices.ContainsFunc(s.Choices, isDefaults) {
		return
	}
	needsRoom := func(v settings.Value) bool {
		has := !s.Missing && s.Value(c.table.Instances(s.Module)[0]).Has(s.Family.Key(v.Key))
		return v.Expression && !has && Undeclared(s.Module, v) == ""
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
