package main

import (
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/remote"
)

const noInput = "has taggable resources but no tags input"

// judge decides how a module takes the shared tags. It is taken to be for the
// provider that its address names, unless its resources say otherwise.
func (lib *library) judge(m *module, provider string) remote.Module {
	if m == nil {
		return remote.Module{Provider: provider, Caution: "does not parse"}
	}
	all := lib.survey(m, "")
	verdict := remote.Module{Provider: provider}
	most := 0
	for _, cloud := range slices.Sorted(maps.Keys(all.clouds)) {
		if all.clouds[cloud] > most {
			verdict.Provider, most = strings.Replace(string(cloud), "azure", "azurerm", 1), all.clouds[cloud]
		}
	}
	word := "tags"
	if verdict.Provider == string(catalog.Google) {
		word = "labels"
	}

	reaching := lib.inputs(m, word)
	names := slices.Sorted(maps.Keys(reaching))
	verdict.Explicit = all.explicit
	switch {
	case len(names) == 1:
		sv := reaching[names[0]]
		verdict.Input = names[0]
		verdict.Caution = caution(m.variables[names[0]], sv)
		if sv.rolls && slices.Contains(sv.tagged, "aws_launch_template") {
			verdict.KnockOn = "a tag change makes a new launch template version, which can replace running instances"
		}
	case len(names) > 1:
		verdict.Caution = "has no single " + word + " input, but " + strings.Join(names, ", ")
	case all.taggable && m.variables[word] != nil:
		verdict.Caution = "its " + word + " input does not reach the " + word + " of its resources"
	case all.taggable:
		verdict.Caution = noInput
	case len(all.unchecked) > 0:
		verdict.Caution = "uses " + slices.Min(all.unchecked) + ", which was not checked"
	}
	return verdict
}

// inputs surveys the variables that could take the shared tags: the one named
// by the word if it is used, and else those that end in it and reach tags.
func (lib *library) inputs(m *module, word string) map[string]*survey {
	if m.variables[word] != nil {
		if sv := lib.survey(m, word); len(sv.tagged) > 0 || len(sv.hazards) > 0 {
			return map[string]*survey{word: sv}
		}
	}
	reaching := map[string]*survey{}
	for name := range m.variables {
		if strings.HasSuffix(name, "_"+word) {
			if sv := lib.survey(m, name); len(sv.tagged) > 0 {
				reaching[name] = sv
			}
		}
	}
	return reaching
}

// caution returns why an input that reaches tags must not be passed, or "".
func caution(variable *hclsyntax.Body, sv *survey) string {
	if len(sv.hazards) > 0 {
		slices.Sort(sv.hazards)
		return sv.hazards[max(0, slices.IndexFunc(sv.hazards, isReplacement))]
	}
	if !takesStringMap(variable) {
		return "its tags input is not a plain map"
	}
	if fallback := argument(variable, "default"); fallback != nil && !isEmpty(fallback) {
		return "passing it drops a non-empty default"
	}
	if slices.ContainsFunc(variable.Blocks, func(b *hclsyntax.Block) bool { return b.Type == "validation" }) {
		return "its tags input has validation rules of its own"
	}
	return ""
}

func isReplacement(hazard string) bool { return strings.Contains(hazard, " replace ") }

func takesStringMap(variable *hclsyntax.Body) bool {
	ty := cty.DynamicPseudoType
	if expr := argument(variable, "type"); expr != nil {
		if slices.Equal(namesOf(expr), []string{"map"}) {
			return true
		}
		var diags hcl.Diagnostics
		if ty, diags = typeexpr.TypeConstraint(expr); diags.HasErrors() {
			return false
		}
	}
	if ty == cty.DynamicPseudoType {
		_, isObject := argument(variable, "default").(*hclsyntax.ObjectConsExpr)
		return isObject
	}
	return ty.Equals(cty.Map(cty.String)) || ty.Equals(cty.Map(cty.DynamicPseudoType))
}
