package eval

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/terraform/module"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// Reading returns the instance in which one of a unit's Terragrunt files is evaluated, with those that it includes.
func (in *Instance) Reading(c *module.Config) *Instance {
	reader, done := in.entry.readers.get(c.Top())
	if !done {
		reader = &Instance{Module: in.Module, entry: in.entry, top: c.Top()}
		in.entry.readers.set(c.Top(), reader)
	}
	return reader
}

// Setting returns the inputs, generate or remote_state of a Terragrunt file, merged over those of the files that it includes.
func (in *Instance) Setting(c *module.Config, name string) *Value {
	in = in.Reading(c)
	merged := in.ownSetting(c, name)
	for _, include := range slices.Backward(c.Includes) {
		switch {
		case !include.Merged:
		case name == "remote_state" && len(merged.Entries) > 0: // it is replaced as a whole
		case name == "inputs" && include.Deep:
			merged = deepMerge(in.ownSetting(include.Config, name), merged, maxNesting)
		default:
			merged = merge([]*Value{in.ownSetting(include.Config, name), merged}, 0)
		}
	}
	return merged
}

// ownSetting returns one as a map, whether it is written as an attribute, a block, or blocks with labels.
func (in *Instance) ownSetting(c *module.Config, name string) *Value {
	if a := c.Attr(name); a != nil {
		return in.shared(a).asMap()
	}
	var labelled []Entry
	for _, b := range c.Nested(name) {
		if len(b.Labels) == 0 {
			return in.objectOf(b.Attrs)
		}
		labelled = append(labelled, Entry{Key: b.Labels[0], Value: in.objectOf(b.Attrs)})
	}
	return MapOf(labelled)
}

// objectOf returns some arguments as one object.
func (in *Instance) objectOf(attrs []*syntax.Attr) *Value {
	return MapOf(ordered.Map(attrs, func(a *syntax.Attr) Entry {
		return Entry{Key: a.Name, Value: in.shared(a), At: Place{in.Module, a, a.Start}}
	}))
}

// deepMerge merges maps at any depth, and joins lists.
func deepMerge(parent, child *Value, depth int) *Value {
	merged := merge([]*Value{parent, child}, 0)
	merged.Entries = slices.Clone(merged.Entries)
	for i, e := range merged.Entries {
		above, inParent := parent.Entry(e.Key)
		below, inChild := child.Entry(e.Key)
		switch {
		case !inParent || !inChild || below.Value.Kind == Scalar || below.Value.Kind == Null:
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
	if f.attr == nil || f.Module.Unit == nil {
		return nil
	}
	for _, c := range f.Module.Unit.Configs {
		if c.File.File == f.attr.File && (f.top == nil || f.top == c.Top()) {
			return c
		}
	}
	return nil
}

// terragruntName evaluates a reference in a Terragrunt file that is not to one local. Dependencies and features are unknown.
func (f *frame) terragruntName(c *module.Config, t hcl.Traversal) *Value {
	steps := append(syntax.Steps(t), "")
	switch steps[0] {
	case "local":
		return f.traverse(f.localsOf(c), t[1:])
	case "values":
		return f.traverse(f.valuesOf(c), t[1:])
	case "include":
		for _, include := range c.Includes {
			if include.Name == "" {
				return f.traverse(f.configObject(include.Config), t[1:])
			}
			if include.Name == steps[1] {
				return f.traverse(f.configObject(include.Config), t[2:])
			}
		}
	}
	return f.doubt()
}

func (in *Instance) localsOf(c *module.Config) *Value {
	return in.Reading(c).objectOf(ordered.Collect(c.Nested("locals"), func(b *syntax.Block) []*syntax.Attr { return b.Attrs }))
}

// valuesOf returns what a stack gives a file. One that no stack here makes may be made by a stack elsewhere.
func (in *Instance) valuesOf(c *module.Config) *Value {
	if c.Stack != nil && c.Stack.Block.Attr("values") == nil {
		return failure()
	}
	if c.Stack != nil {
		return in.Reading(c.Stack).shared(c.Stack.Block.Attr("values"))
	}
	if file, _ := c.Read(module.ValuesFile); file != nil && c.Includer == nil {
		return in.configObject(file)
	}
	return unknown()
}

// configObject is a Terragrunt file, or a file of values, as another sees it.
func (in *Instance) configObject(c *module.Config) *Value {
	if c.Text.Err != nil {
		return unknown()
	}
	if c.ID.Name == module.ValuesFile || module.IsVarFile(c.ID.Name) {
		return in.Reading(c).objectOf(c.Attrs)
	}
	entries := []Entry{{Key: "locals", Value: in.localsOf(c)}}
	for _, name := range []string{"inputs", "generate", "remote_state"} {
		entries = append(entries, Entry{Key: name, Value: in.Setting(c, name)})
	}
	whole := MapOf(entries)
	whole.Open = true
	return whole
}

// terragruntCall evaluates one of Terragrunt's own functions.
func (f *frame) terragruntCall(c *module.Config, e *hclsyntax.FunctionCallExpr) *Value {
	values, ok := f.all(e.Args)
	if !ok {
		return failure()
	}
	var args []string
	for _, v := range values {
		text, known := v.String()
		if !known {
			break
		}
		args = append(args, text)
	}
	found := ownMarks(values...) & environmental

	switch {
	case e.Name == "get_terraform_commands_that_need_vars":
		return ListOf(ordered.Map(strings.Fields("apply console destroy import plan push refresh"), Text))
	case e.Name == module.ReadFunction && len(args) > 0:
		file, exists := c.Read(args[0])
		if file != nil {
			return f.configObject(file)
		}
		if hasFallback := len(values) > 1; hasFallback && !exists {
			return values[1]
		}
	case e.Name == "read_tfvars_file" && len(args) > 0 && module.IsVarFile(args[0]):
		if file, _ := c.Read(args[0]); file != nil {
			return f.library("jsonencode", []*Value{f.configObject(file)}, f.placeOf(e)).marked(found)
		}
	case len(args) == len(values):
		text, known := c.Call(e.Name, args)
		if e.Name == "get_env" {
			found = environmental
		}
		if known {
			return textAt(text, f.placeOf(e)).marked(found)
		}
		if e.Name == "find_in_parent_folders" {
			return failure()
		}
	}
	return f.doubt()
}

func (f *frame) hole(t hcl.Traversal) *Value {
	if hole, found := f.Module.Hole(f.attr.File, t.SourceRange().Start.Byte); found {
		return f.Instance.Scope().Fill(hole)
	}
	return f.doubt()
}

// Fill returns the value of a hole in generated code.
func (s Scope) Fill(hole module.Hole) *Value {
	if hole.Variables == nil {
		return s.EvalPart(hole.Attr, hole.Expr)
	}
	for _, variable := range s.EvalPart(hole.Attr, hole.Variables).Entries {
		s = s.bind(variable.Key, variable.Value)
	}

	// The template's offsets mean nothing in the argument.
	return s.EvalPart(nil, hole.Expr)
}

// spread evaluates an object in generated code that has an item which stands for a whole map. Otherwise it returns nil.
func (f *frame) spread(e *hclsyntax.ObjectConsExpr) *Value {
	n := slices.IndexFunc(e.Items, func(item hclsyntax.ObjectConsItem) bool { return hcl.ExprAsKeyword(item.ValueExpr) == "_" })
	if n < 0 {
		return nil
	}
	before := *e
	before.Items = e.Items[:n]
	after := *e
	after.Items = e.Items[n+1:]
	return merge([]*Value{f.object(&before), f.eval(e.Items[n].KeyExpr), f.object(&after)}, 0)
}
