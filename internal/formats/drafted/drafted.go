// Package drafted works out what has to go from a resource that -generate-config-out wrote, before the provider accepts it.
//
// A draft spells out every argument. A null is the same as none, and the provider treats a zero value
// as none too, except that it checks it like any other value.
package drafted

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/terraform/splice"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// Wrote reports whether -generate-config-out wrote a block: its file starts with the mark, or the block came from one that did.
func Wrote(b *syntax.Block) bool {
	const mark = "# __generated__ by "
	f := b.File
	inHeader := func(comment syntax.Span) bool {
		return comment.Start < f.Blocks[0].Start && bytes.HasPrefix(f.Src[comment.Start:], []byte(mark))
	}
	header := f.Comments[:min(len(f.Comments), 20)]
	return len(header) > 0 && (slices.ContainsFunc(header, inHeader) || strings.Contains(splice.CommentsAbove(b), mark))
}

// A Review is what one resource needs.
type Review struct {
	Edits   []splice.Patch
	Refused []string // the paths of what goes or changes, nulls aside
	Nulls   int
	ByHand  []string // what only a person can write
}

// An item is an argument or a nested block.
type item struct {
	path     string
	parent   *item
	attr     *syntax.Attr // nil for a block
	block    *syntax.Block
	children []*item
	gone     bool
}

type reviewer struct {
	Review
	facts
	root *item
	all  []*item // a block comes after what is in it
}

// Check reviews a resource, and leaves alone the argument keep, which may be nil.
// ownedElsewhere reports whether a resource of some type names this one in an argument.
func Check(b *syntax.Block, keep *syntax.Attr, ownedElsewhere func(resourceType, argument string) bool) Review {
	r := &reviewer{facts: factsOf(b.Labels[0]), root: &item{block: b}}
	r.collect(r.root, keep)
	for _, i := range r.all {
		// The mark says that a value was left out, which its reader should still see.
		i.gone = (i.isNull() && !i.isWithheld()) || (i.attr != nil && string(i.attr.Text()) == r.unset[i.path])
	}
	r.dropRepeats()
	r.dropInline(ownedElsewhere)
	for r.dropRefused() {
		continue // what went may have been needed by something else
	}
	r.report(r.root)
	return r.Review
}

// collect lists the arguments and blocks below one, less those that are Terraform's own.
func (r *reviewer) collect(parent *item, keep *syntax.Attr) {
	add := func(i *item, name string) *item {
		i.parent = parent
		i.path = strings.TrimPrefix(parent.path+"."+name, ".")
		parent.children = append(parent.children, i)
		return i
	}
	for _, a := range parent.block.Attrs {
		if isMeta := parent == r.root && slices.Contains([]string{"count", "for_each", "provider", "depends_on"}, a.Name); a != keep && !isMeta {
			r.all = append(r.all, add(&item{attr: a}, a.Name))
		}
	}
	for _, b := range parent.block.Blocks {
		i := add(&item{block: b}, syntax.BlockType(b))
		if !slices.Contains([]string{"dynamic", "lifecycle", "provisioner", "connection"}, b.Type) {
			r.collect(i, keep)
			r.all = append(r.all, i)
		}
	}
}

func (i *item) isNull() bool { return i.attr != nil && string(i.attr.Text()) == "null" }

func (i *item) isWithheld() bool {
	return bytes.HasPrefix(bytes.TrimLeft(i.attr.File.Src[i.attr.End:], " "), []byte("# sensitive"))
}

func (i *item) isSet() bool { return !i.gone && !i.isNull() && (i.parent == nil || i.parent.isSet()) }

func (i *item) isZero() bool {
	if i.attr != nil {
		return slices.Contains([]string{`""`, "0", "false", "[]", "{}", "null"}, string(i.attr.Text()))
	}
	isStatic := i.parent != nil && i.block.Type != "dynamic"
	return isStatic && !slices.ContainsFunc(i.children, func(child *item) bool { return !child.gone && !child.isZero() })
}

// sees reports whether something is set at a path, in the blocks around i as far as the path shares them.
func (i *item) sees(path string) bool {
	scope := i
	for scope.parent != nil && !strings.HasPrefix(path, scope.path+".") {
		scope = scope.parent
	}
	return scope.holds(path)
}

func (i *item) holds(path string) bool {
	return slices.ContainsFunc(i.children, func(child *item) bool {
		return child.isSet() && (child.path == path || (strings.HasPrefix(path, child.path+".") && child.holds(path)))
	})
}

func (r *reviewer) dropRepeats() {
	for _, i := range r.all {
		if other := r.repeats[i.path]; other != "" && i.sees(other) && !r.isZeroAt(other) {
			i.gone = true
		}
	}
}

func (r *reviewer) isZeroAt(path string) bool {
	return !slices.ContainsFunc(r.all, func(i *item) bool { return i.path == path && !i.isZero() })
}

// dropInline sees to lists such as a route table's routes. Their objects must have every key, so an unset one is null.
func (r *reviewer) dropInline(ownedElsewhere func(resourceType, argument string) bool) {
	for _, i := range r.root.children {
		owner, argument, isInline := strings.Cut(r.inline[i.path], ".")
		if !isInline || i.attr == nil || !i.isSet() {
			continue
		}
		var edits []splice.Patch
		syntax.Visit(i.attr.Expr(), func(node hclsyntax.Expression) {
			if e, isString := node.(*hclsyntax.TemplateExpr); isString && string(e.Range().SliceBytes(i.attr.File.Src)) == `""` {
				edits = append(edits, splice.ChangeMap(i.attr, splice.NewExpression(e, "null"))...)
			}
		})
		i.gone = len(edits) > 0 && ownedElsewhere(owner, argument)
		if !i.gone && len(edits) > 0 {
			r.Edits = append(r.Edits, edits...)
			r.Refused = append(r.Refused, i.path)
		}
	}
}

// dropRefused drops the zero values that are refused as things stand, and reports whether there were any.
func (r *reviewer) dropRefused() bool {
	refused := ordered.Filter(r.all, func(i *item) bool {
		if !i.isSet() || !i.isZero() {
			return false
		}
		return r.zero[i.path] || r.conflict(i) != "" || r.unmetNeed(i) != "" || len(r.unsetGroups(i)) > 0
	})

	for _, i := range refused {
		i.gone = true
	}
	return len(refused) > 0
}

// conflict returns what is set though it conflicts with i, or "".
func (r *reviewer) conflict(i *item) string {
	return ordered.First(r.conflicts[i.path], i.sees)
}

func (r *reviewer) unmetNeed(i *item) string {
	return ordered.First(r.needs[i.path], func(path string) bool { return !i.sees(path) })
}

// unsetGroups returns the groups of a block's arguments of which one must be set, and none is.
func (r *reviewer) unsetGroups(i *item) (groups [][]string) {
	for _, group := range r.oneOf {
		block := strings.TrimSuffix(group[0][:strings.LastIndexByte(group[0], '.')+1], ".")
		if i.block != nil && block == i.path && !slices.ContainsFunc(group, i.sees) {
			groups = append(groups, group)
		}
	}
	return groups
}

// report turns what is gone below a block into edits, and what is still wrong into advice.
func (r *reviewer) report(block *item) {
	for _, group := range r.unsetGroups(block) {
		r.ByHand = append(r.ByHand, cmp.Or(r.advice[group[0]], "the draft has no value for "+strings.Join(group, " or ")+"; write one"))
	}
	for _, i := range block.children {
		other := r.conflict(i)
		needed := r.unmetNeed(i)
		switch {
		case i.gone:
			r.remove(i)
		case !i.isSet():
		case other > i.path:
			r.ByHand = append(r.ByHand, fmt.Sprintf("%s conflicts with %s; remove one of them", i.path, other))
		case needed != "":
			r.ByHand = append(r.ByHand, fmt.Sprintf("%s needs %s; write that, or remove it", i.path, needed))
		case slices.Contains(r.all, i) && i.block != nil:
			r.report(i)
		}
	}
}

func (r *reviewer) remove(i *item) {
	if i.isNull() {
		r.Nulls++
	} else {
		r.Refused = append(r.Refused, i.path)
	}
	if i.attr != nil {
		r.Edits = append(r.Edits, splice.Remove(i.parent.block, i.attr.Span)...)
	} else {
		r.Edits = append(r.Edits, splice.Remove(i.parent.block, i.block.Span)...)
	}
}
