package eval

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tagfix/tagfix/internal/terraform/module"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// Inputs returns the inputs of the instance's unit, with those of the files that it includes. It is empty if there is no unit.
func (in *Instance) Inputs() *Value {
	if in.Module.Unit == nil {
		return &Value{Kind: Map}
	}
	if in.inputs == nil {
		in.inputs = in.inputsOf(in.Module.Unit.Config)
	}
	return in.inputs
}

func (in *Instance) inputsOf(c *module.Config) *Value {
	own := func(c *module.Config) *Value {
		if a := c.Attr("inputs"); a != nil {
			return in.shared(a).asMap()
		}
		return &Value{Kind: Map}
	}

	// Its own inputs win over those that it includes.
	inputs := own(c)
	for _, include := range slices.Backward(c.Includes) {
		if include.Deep {
			inputs = deepMerge(own(include.Config), inputs, maxNesting)
		} else if include.Merged {
			inputs = merge([]*Value{own(include.Config), inputs}, 0)
		}
	}
	return inputs
}

// deepMerge merges maps at any depth, and joins lists.
func deepMerge(parent, child *Value, depth int) *Value {
	merged := merge([]*Value{parent, child}, 0)
	merged.Entries = slices.Clone(merged.Entries)
	for i, e := range merged.Entries {
		above, inParent := parent.Entry(e.Key)
		below, inChild := child.Entry(e.Key)
		switch {
		case !inParent || !inChild || below.Value.Kind == Scalar:
		case depth > 0 && above.Value.Kind != List && (above.Value.Kind == Map || below.Value.Kind == Map):
			merged.Entries[i].Value = deepMerge(above.Value.asMap(), below.Value.asMap(), depth-1)
		case above.Value.Kind == List && below.Value.Kind == List && !above.Value.Open:
			merged.Entries[i].Value = below.Value.with(func(list *Value) { list.Items = slices.Concat(above.Value.Items, list.Items) })
		default:
			merged.Entries[i].Value = unknown()
		}
	}
	return merged
}

// config returns the Terragrunt file that the frame's argument stands in, or nil.
func (f *frame) config() *module.Config {
	if f.attr == nil {
		return nil
	}
	return f.Module.ConfigOf(f.attr.File)
}

// included evaluates a reference in a Terragrunt file that is not to a local. Dependencies, features and a stack's values are unknown.
func (f *frame) included(c *module.Config, t hcl.Traversal) *Value {
	steps := append(syntax.Steps(t), "")
	for _, include := range c.Includes {
		switch {
		case steps[0] != "include":
		case include.Name == "":
			return f.traverse(f.configObject(include.Config), t[1:])
		case include.Name == steps[1]:
			return f.traverse(f.configObject(include.Config), t[2:])
		}
	}
	return f.doubt()
}

// configObject is a Terragrunt file as another sees it.
func (f *frame) configObject(c *module.Config) *Value {
	var locals []Entry
	for name, a := range c.Locals {
		locals = append(locals, Entry{Key: name, At: Place{f.Module, a, a.Start}})
	}
	object := MapOf(locals) // which puts them in order, so that every run evaluates them alike
	for i, e := range object.Entries {
		object.Entries[i].Value = f.shared(e.At.Attr)
	}
	whole := MapOf([]Entry{{Key: "locals", Value: object}, {Key: "inputs", Value: f.inputsOf(c)}})
	whole.Open = true
	return whole
}

// terragruntCall evaluates one of Terragrunt's own functions, or returns nil if it is none that has a result here.
func (f *frame) terragruntCall(c *module.Config, e *hclsyntax.FunctionCallExpr) *Value {
	var args []string
	var found marks
	if e.Name == "get_env" {
		found = environmental
	}
	for _, arg := range e.Args {
		v := f.eval(arg)
		found |= v.marks & environmental
		text, known := v.String()
		if !known && e.Name != module.ReadFunction {
			return nil
		}
		args = append(args, text)
	}
	if e.Name == module.ReadFunction && len(args) > 0 && c.Read(args[0]) != nil {
		return f.configObject(c.Read(args[0]))
	}
	if text, known := c.Call(e.Name, args); known {
		return textAt(text, f.placeOf(e)).marked(found)
	}
	return nil
}

func (f *frame) hole(t hcl.Traversal) *Value {
	if hole, found := f.Module.Hole(f.attr.File, t.SourceRange().Start.Byte); found {
		return f.Instance.Scope().EvalPart(hole.Attr, hole.Expr)
	}
	return f.doubt()
}
