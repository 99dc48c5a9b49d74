package settings

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/flow"
	"github.com/tagfix/tagfix/internal/syntax"
)

// A Reference is a place that shared tags may come from, such as var.tags.
type Reference struct {
	flow.Origin
	Text string
}

// Variable returns the reference to a variable.
func Variable(name string) Reference {
	return Reference{flow.Origin{Ref: syntax.Ref{Root: "var", Name: name}}, "var." + name}
}

// IsVariable reports whether the reference names a whole variable.
func (r Reference) IsVariable() bool { return r.Ref.Root == "var" && r.Path == "" }

// SetSources reads a family's sources.
func (s *Settings) SetSources(f catalog.Family, texts []string) error {
	for _, text := range texts {
		r, ok := parseReference(text)
		if !ok {
			return fmt.Errorf("source %q: not a reference that tagfix can follow; write var.NAME, local.NAME or module.NAME.OUTPUT", text)
		}
		s.Sources[f] = append(s.Sources[f], r)
	}
	if !slices.ContainsFunc(s.Sources[f], Reference.IsVariable) {
		s.Sources[f] = append(s.Sources[f], Variable(f.String()))
	}
	return nil
}

func parseReference(text string) (Reference, bool) {
	steps := strings.Split(text, ".")
	fewest, known := map[string]int{"var": 2, "local": 2, "module": 3}[steps[0]]
	if !known || len(steps) < fewest || slices.ContainsFunc(steps, func(step string) bool { return !hclsyntax.ValidIdentifier(step) }) {
		return Reference{}, false
	}
	return Reference{flow.Origin{Ref: syntax.Ref{Root: steps[0], Name: steps[1]}, Path: flow.PathOf(steps[2:]...)}, text}, true
}
