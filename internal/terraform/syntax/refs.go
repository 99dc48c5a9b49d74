package syntax

import (
	"bytes"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// Ref names what a reference points at:
//
//	var.tags, var["tags"]  {"var", "tags"}
//	aws_vpc.main.id        {"aws_vpc", "main"}
//	data.aws_vpc.main.id   {"data.aws_vpc", "main"}, and likewise for ephemeral
type Ref struct{ Root, Name string }

// Var returns the reference to a variable.
func Var(name string) Ref { return Ref{"var", name} }

// Local returns the reference to a local value.
func Local(name string) Ref { return Ref{"local", name} }

// Refs returns every reference of two or more names in the value. It may repeat
// one, and includes those to the variables of "for" expressions. In native
// syntax it builds no tree. The result is not cached.
//
// To use each as a whole is to read each.value, so that is among them.
func (a *Attr) Refs() []Ref {
	refs := a.namedRefs()
	text := a.Text()
	mentions := bytes.Count(text, []byte("each"))
	if mentions == 0 || mentions == bytes.Count(text, []byte("each.")) {
		return refs
	}
	isWholeEach := func(t hcl.Traversal) bool { return len(t) == 1 && t.RootName() == "each" }
	if slices.ContainsFunc(a.Expr().Variables(), isWholeEach) {
		refs = append(refs, Ref{"each", "value"})
	}
	return refs
}

func (a *Attr) namedRefs() []Ref {
	if a.json != nil {
		return treeRefs(a.Expr())
	}
	if text := a.Text(); !bytes.ContainsAny(text, ".[") || isPlainString(text) {
		return nil
	}
	src := a.File.Src
	r := recogniser{wantRefs: true}
	r.src = src[:a.Value.End+newlineAt(src, a.Value.End)]
	r.end = a.Value.Start
	r.startValue()
	r.next()
	if r.expression() && r.previousEnd == a.Value.End {
		return r.refs
	}

	// The recogniser cannot vouch for every expression.
	return treeRefs(a.Expr())
}

func treeRefs(expr hclsyntax.Expression) []Ref {
	var refs []Ref
	for _, traversal := range expr.Variables() {
		path := refPath{root: traversal.RootName()}
		for _, step := range traversal[1:] {
			name, ok := StepName(step)
			if !ok || path.root == "" {
				break
			}
			refs = path.extend(refs, name)
		}
	}
	return refs
}

// A refPath is a reference that needs another name. Its zero value needs none.
type refPath struct{ root string }

// extend adds a name to the path, and appends the path to refs if it is whole.
func (p *refPath) extend(refs []Ref, name string) []Ref {
	root := p.root
	if root == "data" || root == "ephemeral" {
		p.root += "." + name
		return refs
	}
	p.root = ""
	return append(refs, Ref{root, name})
}

// String returns the reference as it is written.
func (r Ref) String() string { return r.Root + "." + r.Name }
