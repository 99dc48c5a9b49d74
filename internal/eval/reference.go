package eval

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tagfix/tagfix/internal/project"
	"github.com/tagfix/tagfix/internal/syntax"
)

func (f *frame) reference(t hcl.Traversal) *Value {
	for b := f.bindings; b != nil; b = b.outer {
		if b.name == t.RootName() {
			return f.traverse(b.value, t[1:])
		}
	}
	ref, rest, ok := project.SplitRef(t)
	switch {
	case !ok:
		return f.doubt()
	case ref.Root == "var" || ref.Root == "local":
		return f.traverse(f.Named(ref), rest)
	case ref.Root == "path":
		return f.path(ref.Name)
	case ref.Root == "module" && f.Module.Call(ref.Name) != nil:
		return f.module(f.Module.Call(ref.Name), rest)
	case f.Module.Resource(ref) != nil && len(rest) > 0:
		name, _ := project.StepName(rest[0])
		return f.traverse(f.resource(f.Module.Resource(ref), name), rest[1:])
	}
	return f.doubt()
}

// path is known in a root module. In a library it only serves to find the library's own files.
func (f *frame) path(name string) *Value {
	rel, err := filepath.Rel(f.entry.module.Dir, f.Module.Dir)
	switch {
	case err != nil || !f.inPath && !f.entry.module.Root:
	case name == "module":
		return Text(filepath.ToSlash(rel))
	case name == "root" && f.entry.module.Root:
		return Text(".")
	}
	return unknown()
}

// resource returns an attribute of another resource, which is known only for its tags.
func (f *frame) resource(r *project.Resource, name string) *Value {
	switch {
	case r.Attr("count") != nil || r.Attr("for_each") != nil:
	case r.Type == "aws_default_tags" && name == "tags":
		return f.Defaults(r.ProviderName())
	case !r.Data && (name == "tags" || name == "labels") && r.Attr(name) != nil && r.Lifecycle("ignore_changes") == nil:
		if v := f.shared(r.Attr(name)); v.Kind == Map && len(v.Entries) > 0 {
			return v.Tags()
		}
	}
	return f.doubt()
}

func (f *frame) module(c *project.Call, rest hcl.Traversal) *Value {
	children := f.Children(c)
	if len(children) == 0 {
		return f.doubt()
	}
	if c.Attr("for_each") != nil || c.Attr("count") != nil {
		if len(rest) == 0 {
			return unknown()
		}
		key, _ := project.StepName(rest[0])
		i := slices.IndexFunc(children, func(child *Instance) bool { return !child.Merged && child.caller.Index() == "["+strconv.Quote(key)+"]" })
		if f.doubts++; i < 0 {
			return unknown()
		}
		children, rest = children[i:], rest[1:]
	}
	child := children[0]
	if len(rest) > 0 {
		name, _ := project.StepName(rest[0])
		return f.traverse(child.output(name), rest[1:])
	}
	var outputs []Entry
	for name := range child.Module.Outputs {
		outputs = append(outputs, Entry{Key: name})
	}
	all := MapOf(outputs)
	for i, e := range all.Entries {
		all.Entries[i].Value = child.output(e.Key)
	}
	all.Open = child.Module.Broken()
	return all
}

func (in *Instance) output(name string) *Value {
	output := in.Module.Outputs[name]
	if output == nil || output.Attr("value") == nil {
		return unknown()
	}
	return in.shared(output.Attr("value")).secret(project.IsTrue(output.Attr("sensitive")))
}

// Lookup returns the value of a dotted reference, such as "local.tags".
func (in *Instance) Lookup(reference string) *Value {
	var traversal hcl.Traversal
	for name := range strings.SplitSeq(reference, ".") {
		if traversal == nil {
			traversal = append(traversal, hcl.TraverseRoot{Name: name})
		} else {
			traversal = append(traversal, hcl.TraverseAttr{Name: name})
		}
	}
	if v := in.Scope().frame(nil).reference(traversal); v.Kind != failed {
		return v
	}
	return unknown()
}

// Named returns the value of a variable or local.
func (in *Instance) Named(ref syntax.Ref) *Value {
	if ref.Root == "local" {
		if a := in.Module.Locals[ref.Name]; a != nil {
			return in.shared(a)
		}
		return unknown()
	}
	d := in.Module.Variable(ref.Name)
	if d == nil {
		return unknown()
	}
	if v := in.variables[d]; v != nil {
		return v
	}
	in.variables[d] = unknown() // ends cycles
	v := in.conform(d, in.given(d)).secret(project.IsTrue(d.Attr("sensitive")))
	in.variables[d] = v
	return v
}

// shared evaluates an argument that does not depend on each or count, once.
func (in *Instance) shared(a *syntax.Attr) *Value {
	if v := in.values[a]; v != nil {
		return v
	}
	in.values[a] = unknown() // ends cycles
	v := in.Scope().Eval(a)
	in.values[a] = v
	return v
}

func (in *Instance) fallback(d *project.Decl) *Value {
	if a := d.Attr("default"); a != nil {
		return in.shared(a)
	}
	return unknown()
}

// given returns a variable's value before conversion.
func (in *Instance) given(d *project.Decl) *Value {
	v := unknown()
	switch {
	case in.Merged || in.Parent != nil && in.Parent.Module.Broken():
		return v
	case in.Parent == nil:
		v = in.entryValue(d)
	case in.Call.Attr(d.Ref.Name) == nil:
		return in.fallback(d)
	default:
		v = in.caller.Eval(in.Call.Attr(d.Ref.Name))
	}
	if nullable := d.Attr("nullable"); nullable != nil && !project.IsTrue(nullable) && (v.Kind == Null || v.MaybeNull) {
		return join(v, in.fallback(d), joinDepth).with(func(c *Value) {
			if c.MaybeNull = false; v.Kind == Null {
				*c = *in.fallback(d)
			}
		})
	}
	return v
}

// entryValue follows Terraform's order. Where the value cannot be known, what it may be is kept as choices.
func (in *Instance) entryValue(d *project.Decl) *Value {
	name := d.Ref.Name
	v := in.fallback(d)
	if text, set := in.entry.tree.environment[name]; set {
		v = in.environmentValue(d, text)
	}
	var possible []*Value
	certain := in.Module.Root && in.Module.Terragrunt == nil
	for _, file := range in.Module.VarFiles {
		switch a := file.Attr(name); {
		case file.Unreadable():
			certain = false
		case a == nil:
		case file.Named:
			v, possible, certain = in.shared(a), nil, true
		case file.Auto:
			v = in.shared(a)
		default:
			possible, certain = append(possible, in.shared(a)), false
		}
	}
	if certain {
		return v
	}
	uncertain := &Value{Open: true}
	for _, candidate := range append(possible, v) {
		choices, _ := candidate.Possible()
		uncertain.Choices = append(uncertain.Choices, choices...)
	}
	return uncertain
}

func (in *Instance) environmentValue(d *project.Decl, text string) *Value {
	if t, _ := VariableType(d); t.IsPrimitiveType() || d.Attr("type") == nil {
		return Text(text)
	}
	e, err := syntax.ParseExpr(text)
	if err != nil {
		return unknown()
	}
	if v := in.Scope().frame(nil).eval(e); v.Kind != failed {
		return v
	}
	return unknown()
}

func (in *Instance) conform(d *project.Decl, v *Value) *Value {
	t, defaults := VariableType(d)
	if t == cty.NilType {
		return unknown()
	}
	return in.Scope().frame(d.Attr("type")).conform(v, t, defaults)
}

// VariableType returns a variable's type constraint, or cty.NilType if it is not valid.
func VariableType(d *project.Decl) (cty.Type, *typeexpr.Defaults) {
	a := d.Attr("type")
	if a == nil {
		return cty.DynamicPseudoType, nil
	}
	switch strings.Trim(string(a.Text()), `"`) {
	case "map(string)": // by far the most common, so it is worth not parsing
		return cty.Map(cty.String), nil
	case "string":
		return cty.String, nil
	case "map":
		return cty.Map(cty.DynamicPseudoType), nil
	case "list":
		return cty.List(cty.DynamicPseudoType), nil
	}
	// Defaults in a type are evaluated by the library, which no limit of ours reaches.
	if hclsyntax.VisitAll(a.Expr(), refuseLoops).HasErrors() {
		return cty.NilType, nil
	}
	t, defaults, diags := typeexpr.TypeConstraintWithDefaults(a.Expr())
	if diags.HasErrors() {
		return cty.NilType, nil
	}
	return t, defaults
}

func refuseLoops(n hclsyntax.Node) hcl.Diagnostics {
	if _, loop := n.(*hclsyntax.ForExpr); loop {
		return hcl.Diagnostics{{Severity: hcl.DiagError}}
	}
	return nil
}
