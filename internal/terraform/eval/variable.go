package eval

import (
	"slices"

	"github.com/tagfix/tagfix/internal/terraform/module"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// fallback returns a variable's default.
func (in *Instance) fallback(d *module.Decl) *Value {
	if a := d.Attr("default"); a != nil {
		return in.shared(a)
	}
	return unknown()
}

// given returns a variable's value before conversion.
func (in *Instance) given(d *module.Decl) *Value {
	var v *Value
	switch {
	case in.Merged:
		return &Value{CutShort: true}
	case in.Parent != nil && in.Parent.Module.Broken():
		return unknown()
	case in.Parent == nil:
		v = in.entryValue(d)
	case in.Call.Attr(d.Ref.Name) == nil:
		return in.fallback(d)
	default:
		v = in.caller.Once(in.Call.Attr(d.Ref.Name))
	}

	// With nullable = false, a null stands for the default.
	if d.Attr("nullable") == nil || v.Kind != Null && !v.MaybeNull {
		return v
	}
	nullable, _ := in.shared(d.Attr("nullable")).Bool()
	switch {
	case nullable:
		return v
	case v.Kind == Null:
		return in.fallback(d).marked(v.ownMarks())
	}
	return in.Scope().frame(nil).either(v.notNull(), in.fallback(d))
}

// entryValue follows Terraform's order. Where the value cannot be known, what it may be is kept as choices.
func (in *Instance) entryValue(d *module.Decl) *Value {
	name := d.Ref.Name

	// Terragrunt's inputs beat the default, and the environment beats those.
	v := in.fallback(d)
	if in.entry.tree.overridden || in.Module.Wrapper != nil {
		v = unknown()
	}
	inputs := in.Inputs()
	input, isInput := inputs.Entry(name)
	if isInput {
		v = in.passed(d, input.Value)
	}

	// A null input comes in a file of its own, which beats the environment and terraform.tfvars.
	nulled := isInput && v.Kind == Null
	if text, set := in.entry.tree.environment[name]; set && !nulled {
		v = in.environmentValue(d, text).FromEnvironment()
	}

	// Variable files beat them all. One that is neither automatic nor named only may apply.
	var possible []*Value
	assumed := in.Environment() != nil
	isGiven := false
	mayBeInput := input.Maybe || (!isInput && inputs.Open)
	unsure := mayBeInput || (in.Module.Unit != nil && in.Module.Unit.VarsElsewhere)
	certain := (assumed || in.Module.Root) && !unsure
	for _, file := range in.Module.VarFiles {
		if assumed && !file.Auto && !file.Given {
			continue
		}
		a := file.Attr(name)
		switch {
		case file.Unreadable():
			certain = false
		case a == nil:
		case file.Given:
			v = in.shared(a)
			possible = nil
			certain = true
			isGiven = true
		case nulled && in.Module.LoadsFirst(file):
		case file.Auto:
			v = in.shared(a)
		default:
			possible = append(possible, in.shared(a))
			certain = false
		}
	}

	if assumed && (!isGiven || !in.Environment().Reported) {
		if set := in.inEnvironment(name, v); set != v {
			return set
		}
	}
	if certain {
		return v
	}

	uncertain := &Value{Open: true}
	for _, candidate := range append(possible, v) {
		choices, _ := candidate.Possible()
		uncertain.Choices = append(uncertain.Choices, choices[:min(len(choices), maxChoices)]...)
	}
	return uncertain
}

func (in *Instance) environmentValue(d *module.Decl, text string) *Value {
	// Terraform parses the text only for a variable of a complex type.
	if t, _ := VariableType(d); t.IsPrimitiveType() || d.Attr("type") == nil {
		return Text(text)
	}
	e, err := syntax.ParseExpr(text)
	if err != nil {
		return unknown()
	}
	return in.Scope().frame(nil).eval(e).unlessFailed()
}

// Misfits reports whether Terraform is sure to refuse a value for the type of a variable, which may be of any module.
func (in *Instance) Misfits(v *Value, variable *module.Decl) bool {
	t := in.constraintOf(variable)
	return t != nil && misfits(v, t, new(maxCompared))
}

func (in *Instance) conform(d *module.Decl, v *Value) *Value {
	t := in.constraintOf(d)
	if t == nil {
		return unknown()
	}
	return in.Scope().frame(d.Attr("type")).conform(v, t)
}

// HidesAttributes reports whether a variable may be given objects whose attributes are not written in the code.
func (in *Instance) HidesAttributes(variable *module.Decl) bool {
	t := in.constraintOf(variable)
	return t != nil && hidesAttributes(in.given(variable), t)
}

func hidesAttributes(v *Value, t *constraint) bool {
	switch {
	case v == nil || v.Kind == Null || t.IsPrimitiveType():
		return false
	case v.Kind == Unknown || v.Open:
		return t.IsObjectType() || (t.element != nil && hidesAttributes(v, t.element))
	case t.element != nil:
		all, _ := elements(v, v.count())
		return slices.ContainsFunc(all, func(e element) bool { return hidesAttributes(e.value, t.element) })
	}
	return slices.ContainsFunc(t.attributes, func(a attribute) bool { return hidesAttributes(v.Get(a.name), a.constraint) })
}
