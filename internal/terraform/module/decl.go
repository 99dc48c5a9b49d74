package module

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tagfix/tagfix/internal/catalog/remote/modsource"
	"github.com/tagfix/tagfix/internal/memo"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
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
func (d *Decl) Address() string { return d.Ref.String() }

// Base is the block that declares it.
func (d *Decl) Base() *syntax.Block { return d.Blocks[0] }

// File returns the file of its base block.
func (d *Decl) File() *syntax.File { return d.Blocks[0].File }

// Attr returns the winning definition of an argument, or nil.
func (d *Decl) Attr(name string) *syntax.Attr {
	for _, b := range slices.Backward(d.Blocks) {
		if a := b.Attr(name); a != nil {
			return a
		}
	}
	return nil
}

// Repeated reports whether a resource or call, which may be nil, has count or for_each, so that references to it start with an index.
func (d *Decl) Repeated() bool {
	return d != nil && (d.Attr("count") != nil || d.Attr("for_each") != nil)
}

// RefusesNull reports whether a variable takes its default in place of null.
func (d *Decl) RefusesNull() bool {
	return d.Attr("nullable") != nil && !syntax.IsTrue(d.Attr("nullable"))
}

// Nested returns the winning nested blocks of a type, static and dynamic.
func (d *Decl) Nested(blockType string) []*syntax.Block {
	for _, b := range slices.Backward(d.Blocks) {
		if found := syntax.Nested(b, blockType); len(found) > 0 {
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

// A Resource is a managed resource or a data source.
type Resource struct {
	*Decl
	Type string
	Data bool // a data source, or an ephemeral resource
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

	passed memo.Map[string, string]
}

// constant returns the value of a call's source or version, or "".
func (c *Call) constant(name string) string {
	return cmp.Or(c.Module.Computed[CallArgument{c.Ref.Name, name}], syntax.Literal(c.Attr(name)))
}

// Local reports whether the call's source is a relative path.
func (c *Call) Local() bool { return modsource.IsLocal(c.Source) }

// IsMetaArgument reports whether name, in a module block, is not one of the module's inputs.
func IsMetaArgument(name string) bool {
	return slices.Contains([]string{"source", "version", "count", "for_each", "providers", "depends_on"}, name)
}
