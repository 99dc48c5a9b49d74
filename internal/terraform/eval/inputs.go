package eval

import (
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tagfix/tagfix/internal/terraform/module"
)

// Inputs returns the inputs of the instance's unit, with those of the files that it includes.
// It is empty if nothing but Terraform runs the module.
func (in *Instance) Inputs() *Value {
	u := in.Module.Unit
	switch {
	case u == nil:
		return &Value{Kind: Map, Open: in.Module.Wrapper != nil}
	case in.inputs != nil:
	case u.Config.Block != nil:
		// Of a unit that is not at hand, only the values that its stack gives it are known.
		in.inputs = Merge(unknown(), in.Reading(u.Config).Eval(u.Config.Block.Attr("values")))
	default:
		in.inputs = in.Setting(u.Config, "inputs")
	}
	return in.inputs
}

// passed returns what arrives of the input for a variable. Terragrunt passes all but null as the text of a TF_VAR_ entry.
func (in *Instance) passed(d *module.Decl, input *Value) *Value {
	f := in.Scope().frame(nil)
	t, _ := VariableType(d)
	switch {
	case in.Garbled(d.Ref.Name) != "":
		return unknown().marked(f.heldMarks(input))
	case input.Kind != Scalar || t.IsPrimitiveType():
		return input
	case d.Attr("type") == nil:
		return f.convertScalar(input, cty.String)
	case input.isString():
		return in.environmentValue(d, input.text).marked(input.ownMarks())
	}
	return input
}

// Garbled returns why an input that is a map or list does not arrive as one, or "".
func (in *Instance) Garbled(name string) string {
	input := in.Inputs().Get(name)
	variable := in.Module.Variable(name)
	switch {
	case input == nil || (input.Kind != Map && input.Kind != List):
		return ""
	case variable != nil && variable.Attr("type") == nil:
		return "Terragrunt passes the input " + name + " as text, since its variable has no type; give it one"
	case holdsTemplate(input, new(maxVisits)):
		return "Terraform takes a %{ or ${ in the input " + name + " for a template, since Terragrunt does not escape it; leave it out"
	}
	return ""
}

// holdsTemplate counts down the visits that are left. Terragrunt escapes only ${, only in values, and not if that looks done.
func holdsTemplate(v *Value, visits *int) bool {
	*visits--
	if *visits < 0 {
		return false
	}
	inItem := func(item *Value) bool { return holdsTemplate(item, visits) }
	inEntry := func(e Entry) bool {
		return strings.Contains(e.Key, "%{") || strings.Contains(e.Key, "${") || inItem(e.Value)
	}
	inText := strings.Contains(v.text, "%{") || strings.Contains(v.text, "$${")
	return inText || slices.ContainsFunc(v.Items, inItem) || slices.ContainsFunc(v.Entries, inEntry)
}
