package settings

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/terraform/flow"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// A Reference is a place that shared tags may come from, such as var.tags.
type Reference struct {
	flow.Origin
	Text string
}

// Two sources are words instead of references.
const (
	Auto     = "auto"         // the tags that a module already has
	Defaults = "default_tags" // its provider's default tags or labels
)

// ParseReference reads var.NAME, local.NAME, module.NAME.OUTPUT or data.TYPE.NAME.ATTRIBUTE, or a part of one.
func ParseReference(text string) (Reference, bool) {
	steps := strings.Split(text, ".")
	fewest, known := map[string]int{"var": 2, "local": 2, "module": 3, "data": 4}[steps[0]]
	if !known || len(steps) < fewest || slices.ContainsFunc(steps, func(step string) bool { return !hclsyntax.ValidIdentifier(step) }) {
		return Reference{}, false
	}
	if steps[0] == "data" {
		steps = slices.Replace(steps, 0, 2, "data."+steps[1])
	}
	return Reference{flow.Origin{Ref: syntax.Ref{Root: steps[0], Name: steps[1]}, Path: flow.PathOf(steps[2:]...)}, text}, true
}

// Variable returns the reference to a variable.
func Variable(name string) Reference {
	return Reference{flow.Origin{Ref: syntax.Var(name)}, "var." + name}
}

// IsVariable reports whether the reference names a whole variable.
func (r Reference) IsVariable() bool { return r.Ref.Root == "var" && r.Path == "" }

// IsWord reports whether it is Auto or Defaults.
func (r Reference) IsWord() bool { return r.Text == Auto || r.Text == Defaults }

// SetSources reads the sources of tags and of labels. A word among those of tags applies to labels too.
func (s *Settings) SetSources(tags, labels []string) error {
	words := ordered.Filter(tags, func(text string) bool { return Reference{Text: text}.IsWord() })
	for f, texts := range [catalog.Families][]string{tags, slices.Concat(labels, words)} {
		for _, text := range texts {
			r, ok := ParseReference(text)
			r.Text = text
			if !ok && !r.IsWord() {
				return fmt.Errorf("source %q: not a reference that tagfix can follow; "+
					"write auto, default_tags, var.NAME, local.NAME or module.NAME.OUTPUT", text)
			}
			s.Sources[f] = append(s.Sources[f], r)
		}
		if !slices.ContainsFunc(s.Sources[f], Reference.IsVariable) {
			s.Sources[f] = append(s.Sources[f], Variable(catalog.Family(f).String()))
		}
	}
	return nil
}
