package syntax

import (
	"regexp"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
)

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
func SplitRef(t hcl.Traversal) (ref Ref, rest hcl.Traversal, ok bool) {
	steps := appendSteps(make([]string, 0, 3), t[:min(len(t), 3)])
	switch {
	case len(steps) == 3 && (steps[0] == "data" || steps[0] == "ephemeral"):
		return Ref{Root: steps[0] + "." + steps[1], Name: steps[2]}, t[3:], true
	case len(steps) >= 2:
		return Ref{Root: steps[0], Name: steps[1]}, t[2:], true
	}
	return ref, nil, false
}

// StepName returns the attribute name or string key that one step of a reference selects.
func StepName(step hcl.Traverser) (string, bool) {
	switch step := step.(type) {
	case hcl.TraverseRoot:
		return step.Name, true
	case hcl.TraverseAttr:
		return step.Name, true
	case hcl.TraverseIndex:
		if step.Key.Type() == cty.String && step.Key.IsKnown() && !step.Key.IsNull() {
			return step.Key.AsString(), true
		}
	}
	return "", false
}

// instanceKey matches [0] and ["x"]. Inside the quotes, a key may hold brackets and escaped quotes.
var instanceKey = regexp.MustCompile(`\[(?:"(?:\\.|[^"\\])*"|[^\]]*)\]`)

// WithoutIndexes turns module.a["x.y"].b.c[0] into module.a.b.c.
func WithoutIndexes(address string) string { return instanceKey.ReplaceAllString(address, "") }
