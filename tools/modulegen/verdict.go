package modulegen

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/catalog/remote"
	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/terraform/eval"
	"github.com/tagfix/tagfix/internal/terraform/module"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

const noInput = "has taggable resources but no tags input"

// judge decides how a module takes the shared tags. It is taken to be for the
// provider that its address names, unless its resources say otherwise.
func judge(m *module.Module, provider string) remote.Module {
	if m == nil {
		return remote.Module{Provider: provider, Caution: "does not parse"}
	}
	types := catalog.New()
	all := contentsOf(types, m)
	verdict := remote.Module{Provider: provider, Explicit: all.explicit}
	most := 0
	for _, cloud := range ordered.Keys(all.clouds) {
		if all.clouds[cloud] > most {
			verdict.Provider = cloud.Provider().Type
			most = all.clouds[cloud]
		}
	}
	word := catalog.CloudOf(verdict.Provider).Provider().Family.String()

	restate(m)
	reaching := inputs(types, m, word)
	names := ordered.Keys(reaching)
	switch {
	case len(names) == 1:
		e := reaching[names[0]]
		verdict.Input = names[0]
		verdict.Caution = caution(m.Variable(names[0]), e.hazards)
		if all.rolls && slices.Contains(e.tagged, "aws_launch_template") {
			verdict.KnockOn = "a tag change makes a new launch template version, which can replace running instances"
		}
	case len(names) > 1:
		verdict.Caution = "has no single " + word + " input, but " + strings.Join(names, ", ")
	case all.taggable && m.Variable(word) != nil:
		verdict.Caution = "its " + word + " input does not reach the " + word + " of its resources"
	case all.taggable:
		verdict.Caution = noInput
	case len(all.unchecked) > 0:
		verdict.Caution = "uses " + slices.Min(all.unchecked) + ", which was not checked"
	}
	return verdict
}

// inputs returns the variables that could take the shared tags: the one named
// by the word if it is used, and else those that end in it and reach tags.
func inputs(types *catalog.Catalog, m *module.Module, word string) map[string]*effects {
	if v := m.Variable(word); v != nil {
		if e := effectsOf(types, v, word); len(e.tagged) > 0 || len(e.hazards) > 0 {
			return map[string]*effects{word: e}
		}
	}
	reaching := map[string]*effects{}
	for _, v := range m.Variables {
		if strings.HasSuffix(v.Ref.Name, "_"+word) {
			if e := effectsOf(types, v, word); len(e.tagged) > 0 {
				reaching[v.Ref.Name] = e
			}
		}
	}
	return reaching
}

// caution returns why an input that reaches tags must not be passed, or "".
func caution(variable *module.Decl, hazards []string) string {
	fallback := variable.Attr("default")
	switch {
	case len(hazards) > 0:
		slices.Sort(hazards)
		return hazards[max(0, slices.IndexFunc(hazards, isReplacement))]
	case !takesStringMap(variable):
		return "its tags input is not a plain map"
	case fallback != nil && !syntax.IsEmpty(fallback.Expr()):
		return "passing it drops a non-empty default"
	case len(variable.Nested("validation")) > 0:
		return "its tags input has validation rules of its own"
	}
	return ""
}

func isReplacement(hazard string) bool { return strings.Contains(hazard, " replace ") }

func takesStringMap(variable *module.Decl) bool {
	t, _ := eval.VariableType(variable)
	if fallback := variable.Attr("default"); t == cty.DynamicPseudoType && fallback != nil {
		_, isObject := fallback.Expr().(*hclsyntax.ObjectConsExpr)
		return isObject
	}
	return t.Equals(cty.Map(cty.String)) || t.Equals(cty.Map(cty.DynamicPseudoType))
}
