package verify

import (
	"github.com/tagfix/tagfix/internal/terraform/eval"
	"github.com/tagfix/tagfix/internal/terraform/module"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// refusal says why Terraform refuses a value in an argument, after the argument's name, or returns "".
func refusal(in *eval.Instance, a *syntax.Attr, v *eval.Value) string {
	m := in.Module
	d := m.Owner(a)
	var input *module.Decl
	switch {
	case v.Fails:
		return "would fail with the new value; make it cope, or tag by hand"
	case mustBePlain(d, a) && (v.HoldsSensitive() || v.HoldsEphemeral()):
		return "would be sensitive or ephemeral, which Terraform refuses there; keep it apart from the tags"
	case d == nil:
		return ""
	case d.Call != nil && d.Call.Child != nil:
		input = d.Call.Child.Variable(a.Name)
	}
	marked := func(d *module.Decl, as string) bool { return d != nil && syntax.IsTrue(d.Attr(as)) }
	isOutput := d.Ref.Root == "output" && a.Name == "value"
	isPlainInput := d.Call != nil && !marked(input, "ephemeral")
	isPlainOutput := isOutput && !marked(d, "ephemeral")
	stored := d.Resource != nil || isPlainInput || isPlainOutput

	// A module that only examples and tests call is run by itself only if it looks like a root module.
	runByItself := in.Parent == nil && (len(m.Callers) == 0 || m.Root)
	switch {
	case stored && v.HoldsEphemeral():
		return "would get an ephemeral value, which Terraform refuses to store; take the tags from a value that is not ephemeral"
	case isOutput && runByItself && !marked(d, "sensitive") && v.HoldsSensitive():
		return "would show a sensitive value, which Terraform refuses; mark that output sensitive"
	case a.Name == "for_each" && v.Sensitive:
		return "would be sensitive, which Terraform refuses; write those blocks by hand"
	case a.Name == "for_each" && v.Kind == eval.Null:
		return "would be null, which Terraform refuses; give the shared tags a default of {}"
	case input == nil:
	case v.Kind == eval.Null && input.RefusesNull() && input.Attr("default") == nil:
		return "would be null, which that input refuses; give the shared tags a default of {}"
	case in.Misfits(v, input):
		return "would not fit the type of that input; widen the type"
	}
	return ""
}

// mustBePlain reports whether an argument takes no sensitive or ephemeral value, since it says what exists or where it lies.
func mustBePlain(d *module.Decl, a *syntax.Attr) bool {
	switch a.Parent.Type {
	case "import":
		return a.Name == "id"
	case "backend":
		return true
	case "lifecycle":
		return a.Name == "enabled"
	}
	return d != nil && d.Call != nil && (a.Name == "source" || a.Name == "version")
}
