package rules

import (
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tagfix/tagfix/internal/fix/edit"
	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/tags/diag"
	"github.com/tagfix/tagfix/internal/tags/table"
	"github.com/tagfix/tagfix/internal/terraform/eval"
	"github.com/tagfix/tagfix/internal/terraform/splice"
)

// listedTags turns CloudFormation's list of tags, which converters copy and the provider refuses, into a map.
// Reserved keys and the stack's tags go in the same edit. It reports under drafted-config.
//
//	tags = [                                  tags = {
//	  { Key = "Name", Value = "a" },    =>      Name = "a"
//	]                                         }
var listedTags = &Check{
	Requires: []*Check{missingTags, tagValues, stackOrigins},
	Propose: func(p *Pass) {
		for t := range p.targets {
			if listed := t.ListedTags(); len(listed) > 0 && t.Wants(diag.DraftedConfig) {
				convertList(p, t, listed)
			}
		}
	},
}

func convertList(p *Pass, t *table.Target, listed []splice.Pair) {
	a := t.Site.Attr
	shared := p.Settings.SharedStackTags()
	d := diag.AtAttr(t.Module, a).Affecting(t.Addresses()...).
		Says(diag.DraftedConfig, "its tags are a list of Key and Value, as in CloudFormation, and the provider wants a map")

	// Leave out the reserved keys, and the stack's tags where the source brings them.
	var needs edit.Fix
	kept := ordered.Without(listed, func(tag splice.Pair) bool {
		value, isShared := shared[tag.Key]
		fromStack := isShared && tag.Value == splice.Quote(value) && (stackTag{p, t, tag.Key, value, ""}).arrives(d, &needs)
		return fromStack || t.Cloud().Reserves(tag.Key)
	})

	fix := edit.Fix{Attr: a, Change: splice.NewMap(a, kept)}
	if len(kept) == 0 {
		fix = edit.Removing(t.Module, a, splice.MapChange{Drop: a.Expr().(*hclsyntax.TupleConsExpr).Exprs})
	}
	fix.After = needs.After
	fix.Sources = needs.Sources
	fix.First = p.originComments(t.Rows(), eval.Place{Module: t.Module, Attr: a})
	p.dropped[a] = p.Plan.Propose(d, fix) != nil
}
