package refs

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tagfix/tagfix/internal/terraform/module"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// Two steps of a selection have no name.
const (
	anyElement = "\x00"  // an index that is a number, or is computed
	splat      = "\x00*" // [*]
)

// A Selection is an expression that only selects from one named value, as aws_subnet.a[count.index].id does.
// The spellings a.b and a["b"] give the same step.
type Selection struct {
	Ref   syntax.Ref
	Steps []string
}

// Select returns the selection that an expression is, if it is one.
func Select(e hclsyntax.Expression) (Selection, bool) {
	root, steps := unwind(e)
	reference, isReference := root.(*hclsyntax.ScopeTraversalExpr)
	if !isReference {
		return Selection{}, false
	}
	ref, rest, ok := syntax.SplitRef(reference.Traversal)
	return Selection{ref, append(stepsOf(rest), steps...)}, ok
}

// unwind divides an expression into what it selects from, and the steps that it takes.
func unwind(e hclsyntax.Expression) (root hclsyntax.Expression, steps []string) {
	switch e := syntax.Bare(e).(type) {
	case *hclsyntax.IndexExpr:
		root, steps = unwind(e.Collection)
		if key, constant := syntax.String(e.Key); constant {
			return root, append(steps, key)
		}
		return root, append(steps, anyElement)
	case *hclsyntax.RelativeTraversalExpr:
		root, steps = unwind(e.Source)
		return root, append(steps, stepsOf(e.Traversal)...)
	case *hclsyntax.SplatExpr:
		root, steps = unwind(e.Source)
		_, inEach := unwind(e.Each)
		return root, slices.Concat(steps, []string{splat}, inEach)
	default:
		return e, nil
	}
}

func stepsOf(traversal hcl.Traversal) (steps []string) {
	for _, step := range traversal {
		name, named := syntax.StepName(step)
		if !named {
			name = anyElement
		}
		steps = append(steps, name)
	}
	return steps
}

// attribute returns the attribute or output that the steps select in a block, which may be nil, or "" if it may be any.
func (s Selection) attribute(block *module.Decl) string {
	steps := s.Steps

	// The first step picks an instance, if the block has several. A splat makes a list even of a single one.
	if len(steps) > 0 {
		byKey := block != nil && block.Attr("for_each") != nil
		byIndex := steps[0] == anyElement && block.Repeated()
		if byKey || byIndex || steps[0] == splat {
			steps = steps[1:]
		}
	}
	if len(steps) == 0 || steps[0] == anyElement || steps[0] == splat {
		return ""
	}
	return steps[0]
}

// Attribute returns the resource that an expression selects from, or nil, and the attribute that it names, or "".
func Attribute(m *module.Module, e hclsyntax.Expression) (*module.Resource, string) {
	return Leaf{Module: m, Expr: e}.Attribute()
}

// Attributes returns the attributes of a resource, or the outputs of a call, that an argument names.
// whole says that it also uses the resource or call in some other way.
func Attributes(m *module.Module, a *syntax.Attr, ref syntax.Ref) (names []string, whole bool) {
	// The outermost selection from each reference is met first, and says most.
	var last hclsyntax.Expression
	syntax.Visit(a.Expr(), func(e hclsyntax.Expression) {
		root, _ := unwind(e)
		reference, isReference := root.(*hclsyntax.ScopeTraversalExpr)
		if !isReference || root == last {
			return
		}
		if named, _, _ := syntax.SplitRef(reference.Traversal); named != ref {
			return
		}
		last = root
		s, _ := Select(e)
		if name := s.attribute(m.Declared(ref)); name != "" {
			names = append(names, name)
		} else {
			whole = true
		}
	})
	return names, whole
}

// Reaching returns the selections in an argument that may read what some steps lead to, or a part of it.
// The first step may stand anywhere in a selection. The Rest of each leaf are the steps that it does not take itself.
func Reaching(a *syntax.Attr, steps []string) (leaves []Leaf) {
	mayMatch := func(taken, step string) bool { return taken == step || strings.HasPrefix(taken, anyElement) }

	// The outermost selection from each reference is met first, and says most.
	var last hclsyntax.Expression
	syntax.Visit(a.Expr(), func(e hclsyntax.Expression) {
		root, taken := unwind(e)
		if call, isCall := e.(*hclsyntax.FunctionCallExpr); isCall && call.Name == "lookup" && len(call.Args) > 1 {
			root, taken = unwind(&hclsyntax.IndexExpr{Collection: call.Args[0], Key: call.Args[1]})
		}
		reference, isReference := root.(*hclsyntax.ScopeTraversalExpr)
		if !isReference || root == last {
			return
		}
		last = root
		taken = append(stepsOf(reference.Traversal), taken...)
		taken = taken[max(0, slices.Index(taken, steps[0])):]
		shared := min(len(taken), len(steps))
		if slices.EqualFunc(taken[:shared], steps[:shared], mayMatch) {
			leaves = append(leaves, Leaf{Attr: a, Expr: e, Rest: steps[shared:]})
		}
	})
	return leaves
}
