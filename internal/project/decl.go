package project

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tagfix/tagfix/internal/syntax"
)

// A Decl is a top-level block together with the override blocks that amend it.
type Decl struct {
	Module *Module
	Ref    syntax.Ref      // how the module's code refers to it
	Blocks []*syntax.Block // the base block, then its overrides in order

	Resource *Resource // at most one of these is set
	Call     *Call
	Provider *Provider
}

// Address is the declaration's name within its module.
func (d *Decl) Address() string { return d.Ref.Root + "." + d.Ref.Name }

// Base is the block that declares it.
func (d *Decl) Base() *syntax.Block { return d.Blocks[0] }

// Attr returns the winning definition of an argument, or nil.
func (d *Decl) Attr(name string) *syntax.Attr {
	for _, b := range slices.Backward(d.Blocks) {
		if a := b.Attr(name); a != nil {
			return a
		}
	}
	return nil
}

// RefusesNull reports whether a variable takes its default in place of null.
func (d *Decl) RefusesNull() bool { return d.Attr("nullable") != nil && !IsTrue(d.Attr("nullable")) }

// Nested returns the winning nested blocks of a type, static and dynamic.
func (d *Decl) Nested(blockType string) []*syntax.Block {
	for _, b := range slices.Backward(d.Blocks) {
		if found := Nested(b, blockType); len(found) > 0 {
			return found
		}
	}
	return nil
}

// Lifecycle returns the winning definition of a lifecycle argument, or nil.
// An empty list in an override changes nothing.
func (d *Decl) Lifecycle(name string) *syntax.Attr {
	var winner *syntax.Attr
	for _, b := range d.Blocks {
		for _, lifecycle := range b.Nested("lifecycle") {
			a := lifecycle.Attr(name)
			if a == nil || winner != nil && hcl.ExprAsKeyword(winner.Expr()) == "all" {
				continue
			}
			if list, ok := a.Expr().(*hclsyntax.TupleConsExpr); winner == nil || !ok || len(list.Exprs) > 0 {
				winner = a
			}
		}
	}
	return winner
}

// Nested returns the blocks of a type in b, static and dynamic.
func Nested(b *syntax.Block, blockType string) []*syntax.Block {
	var found []*syntax.Block
	for _, nested := range b.Blocks {
		if BlockType(nested) == blockType {
			found = append(found, nested)
		}
	}
	return found
}

// BlockType returns a nested block's type, or the type that it generates if it is dynamic.
func BlockType(b *syntax.Block) string {
	if b.Type == "dynamic" && len(b.Labels) == 1 {
		return b.Labels[0]
	}
	return b.Type
}

// Content returns the block that holds b's arguments: b itself, or a dynamic block's content.
func Content(b *syntax.Block) *syntax.Block {
	if b.Type == "dynamic" {
		if content := b.Nested("content"); len(content) > 0 {
			return content[0]
		}
	}
	return b
}

// Iterator returns the name by which a dynamic block's content refers to its element.
func Iterator(dynamic *syntax.Block) string {
	if a := dynamic.Attr("iterator"); a != nil {
		return hcl.ExprAsKeyword(a.Expr())
	}
	return strings.Join(dynamic.Labels, "")
}

// A Resource is a managed resource or a data source.
type Resource struct {
	*Decl
	Type string
	Data bool
	// Original is the same resource before an edit, in a group that Edited returns.
	Original *Resource
}

// MayDrift reports whether ignore_changes may keep its attributes from being what the code says.
// An edit does not decide that: what it starts to ignore has not drifted yet.
func (r *Resource) MayDrift() bool { return cmp.Or(r.Original, r).Lifecycle("ignore_changes") != nil }

// ProviderName returns the provider configuration that the resource uses, such as "aws" or "aws.west".
func (r *Resource) ProviderName() string {
	if a := r.Attr("provider"); a != nil {
		if name := providerName(a.Expr()); name != "" {
			return name
		}
	}
	prefix, _, _ := strings.Cut(r.Type, "_")
	return prefix
}

// A Call is a module block.
type Call struct {
	*Decl
	Source  string  // empty if it is not a constant
	Version string  // the constraint; likewise
	Child   *Module // nil if the module is not at hand
	Cyclic  bool    // the call leads back to its own module

	passed map[string]string
}

// Local reports whether the call's source is a relative path.
func (c *Call) Local() bool { return isLocal(c.Source) }

func isLocal(source string) bool {
	first, _, _ := strings.Cut(strings.ReplaceAll(source, `\`, "/"), "/")
	return first == "." || first == ".."
}

// IsMetaArgument reports whether name, in a module block, is not one of the module's inputs.
func IsMetaArgument(name string) bool {
	return slices.Contains([]string{"source", "version", "count", "for_each", "providers", "depends_on"}, name)
}

// Steps returns the names and literal string keys that lead a reference: a.b["c"] gives a, b, c.
func Steps(t hcl.Traversal) []string { return appendSteps(nil, t) }

func appendSteps(steps []string, t hcl.Traversal) []string {
	for _, step := range t {
		name, ok := StepName(step)
		if !ok {
			break
		}
		steps = append(steps, name)
	}
	return steps
}

// SplitRef divides a reference into what it names and the steps that follow.
func SplitRef(t hcl.Traversal) (ref syntax.Ref, rest hcl.Traversal, ok bool) {
	steps := appendSteps(make([]string, 0, 3), t[:min(len(t), 3)])
	switch {
	case len(steps) == 3 && (steps[0] == "data" || steps[0] == "ephemeral"):
		return syntax.Ref{Root: steps[0] + "." + steps[1], Name: steps[2]}, t[3:], true
	case len(steps) >= 2:
		return syntax.Ref{Root: steps[0], Name: steps[1]}, t[2:], true
	}
	return ref, nil, false
}

// FirstAttribute returns the first attribute name among the steps of a reference, or "".
func FirstAttribute(steps hcl.Traversal) string {
	for _, step := range steps {
		if attr, ok := step.(hcl.TraverseAttr); ok {
			return attr.Name
		}
	}
	return ""
}
