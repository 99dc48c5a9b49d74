package module

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// Limits on one computed string. They also end cycles.
const (
	maxComputedSteps = 200
	maxComputedBytes = 4096
)

// A computed string is what an expression comes to while the module's variables keep their defaults.
type computed struct {
	text      string
	variables []string // those that it reads
	readsPath bool     // it takes path.module to be ".", as it is in a root module
}

// A computer works out templates of variables, locals and path.module. The evaluator cannot: it needs the calls linked.
type computer struct {
	computed
	module *Module
	steps  int
}

func compute(m *Module, a *syntax.Attr) (computed, bool) {
	c := computer{module: m}
	ok := c.write(a.Expr(), nil)
	return c.computed, ok
}

// write appends the string that some steps into e lead to, and reports whether there is one.
func (c *computer) write(e hclsyntax.Expression, steps hcl.Traversal) bool {
	if c.steps++; c.steps > maxComputedSteps {
		return false
	}
	switch e := syntax.Bare(e).(type) {
	case *hclsyntax.ScopeTraversalExpr:
		ref, rest, _ := syntax.SplitRef(e.Traversal)
		return c.reference(ref, append(rest[:len(rest):len(rest)], steps...))
	case *hclsyntax.ObjectConsExpr:
		return len(steps) > 0 && c.write(itemOf(e, steps[0]), steps[1:])
	case *hclsyntax.TemplateExpr:
		for _, part := range e.Parts {
			if !c.write(part, nil) {
				return false
			}
		}
		return len(steps) == 0
	}
	text, ok := syntax.String(e)
	c.text += text
	return ok && len(steps) == 0 && len(c.text) <= maxComputedBytes
}

func (c *computer) reference(ref syntax.Ref, steps hcl.Traversal) bool {
	var a *syntax.Attr
	switch v := c.module.Variable(ref.Name); {
	case ref.Root == "path" && ref.Name == "module":
		c.text, c.readsPath = c.text+".", true
		return len(steps) == 0
	case ref.Root == "local":
		a = c.module.Locals[ref.Name]
	case ref.Root == "var" && v != nil && !syntax.IsTrue(v.Attr("sensitive")): // OpenTofu refuses that, and a message would show it
		a, c.variables = v.Attr("default"), append(c.variables, ref.Name)
	}
	return a != nil && c.write(a.Expr(), steps)
}

// itemOf returns the value that a step selects from an object whose keys are all constant, or nil.
func itemOf(object *hclsyntax.ObjectConsExpr, step hcl.Traverser) (value hclsyntax.Expression) {
	name, named := syntax.StepName(step)
	for _, item := range object.Items {
		key, constant := syntax.String(item.KeyExpr)
		if !constant || !named {
			return nil
		}
		if key == name {
			value = item.ValueExpr
		}
	}
	return value
}
