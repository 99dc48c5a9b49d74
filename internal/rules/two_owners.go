package rules

import (
	"slices"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/tags/diag"
	"github.com/tagfix/tagfix/internal/tags/table"
	"github.com/tagfix/tagfix/internal/terraform/eval"
	"github.com/tagfix/tagfix/internal/terraform/module"
)

var TwoOwners = diag.NewRule("two-owners", diag.Warning, "Two resources set the tags of one object, and undo each other.")

// twoOwners warns where two resources disagree about one object's tags, so that each apply undoes the last.
// The subnet removes the key, unless it ignores it or sets the same value:
//
//	resource "aws_subnet" "a" {}
//
//	resource "aws_ec2_tag" "tier" {
//	  resource_id = aws_subnet.a.id
//	  key         = "Tier"
//	}
var twoOwners = &Check{
	Name:     "two owners",
	Rules:    []*diag.Rule{TwoOwners},
	Requires: []*Check{missingTags, tagValues, missingIgnore},
	Run: func(p *Pass) {
		for _, i := range p.Code.Instances {
			if len(i.CoOwners) == 0 || !i.Wants(TwoOwners) || i.In.Absent(i.Decl) || p.ignoring[i.Target].CoversAll() {
				continue
			}
			for _, other := range i.CoOwners {
				if other.SameObject(i) {
					compareOwners(p, i, other.Decl)
				} else {
					checkSingleTags(p, i, other)
				}
			}
		}
	},
}

func checkSingleTags(p *Pass, i table.Instance, other table.CoOwner) {
	for _, set := range i.TagSets() {
		own := p.Planner.TagsAfter(i, set)
		for _, e := range other.Tags(i.In).Entries {
			// The provider does not see reserved keys, so it never removes one.
			if !catalog.Reserved(e.Key) && !p.ignores(i, e.Key) && disagrees(own, e) {
				p.Warn(diag.At(other.Decl).OnKey(e.Key).Affecting(i.Affected()).Says(TwoOwners,
					"it sets %q on %s, which undoes that on every apply; set the key there instead, or have that resource ignore it", e.Key, i.Address()))
			}
		}
	}
}

func compareOwners(p *Pass, first table.Instance, other *module.Decl) {
	t := p.Code.Target(other)
	if t == nil || len(first.TagSets()) != 1 || len(t.At(first.In).TagSets()) != 1 || first.In.Absent(other) || p.ignoring[t].CoversAll() {
		return
	}
	second := t.At(first.In)
	var keys []string
	for _, sides := range [][2]table.Instance{{first, second}, {second, first}} {
		ours, theirs := p.Planner.TagsAfter(sides[0], sides[0].TagSets()[0]), p.Planner.TagsAfter(sides[1], sides[1].TagSets()[0])
		for _, e := range ours.Entries {
			if !e.Maybe && !p.ignores(sides[1], e.Key) && disagrees(theirs, e) {
				keys = append(keys, e.Key)
			}
		}
	}
	if len(keys) > 0 {
		p.Warn(diag.At(other).Affecting(first.Affected(), second.Affected()).Says(TwoOwners,
			"it is the same object as %s, and they differ in %s, so each apply undoes the last; give both the same tags",
			first.Address(), diag.QuoteAll(ordered.Distinct(keys))))
	}
}

// ignores reports whether a resource will leave a key alone, by its ignore_changes or its provider's.
func (p *Pass) ignores(i table.Instance, key string) bool {
	list := p.ignoring[i.Target]
	_, listed := list.Keys[key]
	return listed || slices.Contains(list.added, key) || p.IgnoredByProvider(i).Has(key)
}

// disagrees reports whether some tags are sure to lack a tag, or to give its key another value.
func disagrees(tags *eval.Value, e eval.Entry) bool {
	own, found := tags.Entry(e.Key)
	if !found {
		return !tags.Open
	}
	ours, oursKnown := own.Value.String()
	theirs, theirsKnown := e.Value.String()
	return oursKnown && theirsKnown && ours != theirs
}
