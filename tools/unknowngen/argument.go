package unknowngen

import (
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"

	"github.com/tagfix/tagfix/internal/ordered"
)

// An outcome is written as the table's mark for it.
type outcome string

const (
	notKnown outcome = "?"
	inPlace  outcome = "="
	replaces outcome = "!"
)

// deepest keeps out the recursive blocks of firewall rules and dashboards, which are without number.
const deepest = 5

// An argument is an attribute that can be set, a nested block, or a whole resource type.
type argument struct {
	name    string
	path    string // dotted, and empty for a type
	depth   int    // the number of names in path
	outcome outcome

	attribute *tfjson.SchemaAttribute
	block     *tfjson.SchemaBlock
	nesting   tfjson.SchemaNestingMode
	within    []*argument // empty for a block that is too deep to examine
}

func newType(name string, schema *tfjson.SchemaBlock) *argument {
	t := &argument{name: name, block: schema, outcome: notKnown}
	t.addContents()
	return t
}

func (a *argument) addContents() {
	add := func(name string) *argument {
		path := strings.TrimPrefix(a.path+"."+name, ".")
		inner := &argument{name: name, path: path, depth: a.depth + 1, outcome: notKnown}
		a.within = append(a.within, inner)
		return inner
	}
	// The SDK lets these be set, but no configuration does. The row * covers timeouts.
	isImplied := func(name string) bool {
		return a.depth == 0 && slices.Contains([]string{"id", "tags_all", "timeouts"}, name)
	}
	for _, name := range ordered.Keys(a.block.Attributes) {
		attribute := a.block.Attributes[name]
		if attribute.Required || attribute.Optional && !isImplied(name) {
			add(name).attribute = attribute
		}
	}
	for _, name := range ordered.Keys(a.block.NestedBlocks) {
		if isImplied(name) {
			continue
		}
		inner := add(name)
		inner.block = a.block.NestedBlocks[name].Block
		inner.nesting = a.block.NestedBlocks[name].NestingMode
		if inner.depth < deepest {
			inner.addContents()
		}
	}
}

// all lists a and everything within it, outer before inner.
func (a *argument) all() []*argument {
	list := []*argument{a}
	for _, inner := range a.within {
		list = append(list, inner.all()...)
	}
	return list
}

// doubtMixedBlocks withdraws "in place" from blocks that hold anything else, since unknown blocks may differ in any argument.
func (a *argument) doubtMixedBlocks() {
	for _, inner := range a.within {
		inner.doubtMixedBlocks()
		if a.outcome == inPlace && inner.outcome == replaces {
			a.outcome = notKnown
		}
	}
}

// isWithin reports whether a dotted path is outer, or leads through it.
func isWithin(path, outer string) bool { return strings.HasPrefix(path+".", outer+".") }

// doubt withdraws "in place" from a and everything within it.
func (a *argument) doubt() {
	for _, inner := range a.all() {
		if inner.outcome == inPlace {
			inner.outcome = notKnown
		}
	}
}

func (a *argument) isFlag() bool { return a.attribute != nil && a.attribute.AttributeType == cty.Bool }
