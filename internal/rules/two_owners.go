package rules

import (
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
	Report: func(r *Review) {
		for _, row := range r.After.EnvironmentRows() {
			if len(row.CoOwners) == 0 || !row.Wants(TwoOwners) || !managesTags(row) {
				continue
			}
			for _, other := range row.CoOwners {
				if other.SameObject(row) {
					compareOwners(r, row, other.Decl)
				} else {
					checkSingleTags(r, row, other)
				}
			}
		}
	},
}

// managesTags reports whether an apply sets a row's tags to what its code says.
func managesTags(row table.Row) bool { return !row.Absent() && !row.IgnoreList().CoversAll() }

func checkSingleTags(r *Review, row table.Row, other table.CoOwner) {
	for _, set := range row.TagSets() {
		for _, e := range other.Tags(row.In).Entries {
			// The provider does not see reserved keys, so it never removes one.
			if !catalog.Reserved(e.Key) && !ignores(row, e.Key) && disagrees(set.Final, e) {
				r.Warn(row, diag.At(other.Decl).OnKey(e.Key).Says(TwoOwners,
					"it sets %q on %s, which undoes that on every apply; set the key there instead, or have that resource ignore it",
					e.Key, row.Address()))
			}
		}
	}
}

func compareOwners(r *Review, first table.Row, other *module.Decl) {
	t := r.After.Target(other)
	if t == nil {
		return
	}
	second := t.At(first.In)
	if len(first.TagSets()) != 1 || len(second.TagSets()) != 1 || !managesTags(second) {
		return
	}
	if keys := append(undoneBy(first, second), undoneBy(second, first)...); len(keys) > 0 {
		r.Warn(first, diag.At(other).Affecting(second.Affected()).Says(TwoOwners,
			"it is the same object as %s, and they differ in %s, so each apply undoes the last; give both the same tags",
			first.Address(), diag.QuoteAll(ordered.Distinct(keys))))
	}
}

// undoneBy returns the keys of one row that an apply of the other would remove or change.
func undoneBy(ours, theirs table.Row) (keys []string) {
	for _, e := range ours.TagSets()[0].Final.Entries {
		if !e.Maybe && !ignores(theirs, e.Key) && disagrees(theirs.TagSets()[0].Final, e) {
			keys = append(keys, e.Key)
		}
	}
	return keys
}

// ignores reports whether a resource leaves a key alone, by its ignore_changes or its provider's.
func ignores(row table.Row, key string) bool {
	_, listed := row.IgnoreList().Keys[key]
	return listed || row.IgnoredByProvider().Has(key)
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
