package unknowngen

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"
)

const region = "us-east-1"

// A probe is a resource that exists, with every argument set, and whose subjects turn unknown.
// Its configuration has the other arguments unknown too, which gets them past validation.
// ignore_changes then hands the provider their values from the state.
type probe struct {
	resource *argument
	subjects []*argument       // top-level
	depth    int               // at which blocks are unknown as a whole; those above are written out
	flags    bool              // the value of every bool in the state
	choices  map[string]string // valid values for the state, by attribute name

	answered bool
	askAgain bool
	changes  bool
	replaced []string // the paths that the plan blames, without their indexes
}

func (p *probe) text(n int) string {
	var out strings.Builder
	var ignored []string
	fmt.Fprintf(&out, "resource %q \"p%d\" {\n", p.resource.name, n)
	for _, a := range p.resource.within {
		if slices.Contains(p.subjects, a) {
			writeUnknown(&out, a, p.depth)
		} else {
			writeUnknown(&out, a, 1)
			ignored = append(ignored, a.name)
		}
	}
	fmt.Fprintf(&out, "lifecycle {\nignore_changes = [%s]\n}\n}\n", strings.Join(ignored, ", "))
	return out.String()
}

func writeUnknown(out *strings.Builder, a *argument, depth int) {
	switch {
	case a.block == nil:
		fmt.Fprintf(out, "%s = local.unknown\n", a.name)
	case a.depth >= depth:
		fmt.Fprintf(out, "dynamic %q {\nfor_each = local.unknown\ncontent {\n", a.name)
		writeRequired(out, a.block)
		out.WriteString("}\n}\n")
	default:
		fmt.Fprintf(out, "%s {\n", a.name)
		for _, inner := range a.within {
			writeUnknown(out, inner, depth)
		}
		out.WriteString("}\n")
	}
}

func writeRequired(out *strings.Builder, b *tfjson.SchemaBlock) {
	for name, attribute := range b.Attributes {
		if attribute.Required {
			fmt.Fprintf(out, "%s = local.unknown\n", name)
		}
	}
	for name, nested := range b.NestedBlocks {
		if nested.MinItems > 0 {
			fmt.Fprintf(out, "%s {\n", name)
			writeRequired(out, nested.Block)
			out.WriteString("}\n")
		}
	}
}

// state makes up the values of a block. Only subjects have blocks in their blocks, which keeps the state small.
func (p *probe) state(a *argument) map[string]any {
	values := map[string]any{}
	for name, attribute := range a.block.Attributes {
		if !attribute.WriteOnly {
			values[name] = p.value(name, attribute.AttributeType)
		}
	}
	for _, inner := range a.within {
		isAside := inner.depth == 1 && !slices.Contains(p.subjects, inner)
		switch {
		case inner.block == nil:
		case inner.nesting == tfjson.SchemaNestingModeSingle:
			values[inner.name] = p.state(inner)
		case isAside && a.block.NestedBlocks[inner.name].MinItems == 0, inner.depth > p.depth+1:
			values[inner.name] = []any{}
		default:
			values[inner.name] = []any{p.state(inner)}
		}
	}
	return values
}

func (p *probe) value(name string, t cty.Type) any {
	switch {
	case t == cty.String:
		return cmp.Or(p.choices[name], plausibleString(name))
	case t == cty.Number:
		return 60 // above most minimums
	case t == cty.Bool:
		return p.flags
	case t == cty.NilType || t == cty.DynamicPseudoType:
		return nil
	case t.IsMapType():
		return map[string]any{"key": p.value(name, t.ElementType())}
	case t.IsCollectionType():
		return []any{p.value(name, t.ElementType())}
	}
	object := map[string]any{}
	for name, inner := range t.AttributeTypes() {
		object[name] = p.value(name, inner)
	}
	return object
}

// plausibleString gets past the provider's own types, which parse what they find in the state.
func plausibleString(name string) string {
	endsIn := func(words ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.HasSuffix("_"+name, "_"+word) })
	}
	switch {
	case name == "region":
		return region
	case endsIn("arn", "arns", "role"):
		return "arn:aws:iam::123456789012:role/a"
	case endsIn("policy", "policies", "document", "json"):
		return "{}"
	case endsIn("at", "time", "date", "timestamp"):
		return "2020-01-01T00:00:00Z"
	case endsIn("cidr", "cidr_block", "cidr_blocks", "cidr_ipv4"):
		return "10.0.0.0/16"
	}
	return "a"
}

var refusedChoice = regexp.MustCompile(`(\w+)(?:\[[^\n]*\])?\nGiven Value: .*\nValid Values: \[([^ \]]+)`)

// learnChoice takes a valid value from an error that lists some, and reports whether to ask again.
func (p *probe) learnChoice(detail string) bool {
	match := refusedChoice.FindStringSubmatch(detail)
	if match == nil || p.choices[match[1]] != "" {
		return false
	}
	if p.choices == nil {
		p.choices = map[string]string{}
	}
	p.choices[match[1]] = match[2]
	return true
}
