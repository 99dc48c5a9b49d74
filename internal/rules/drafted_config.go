package rules

import (
	"slices"
	"strings"
	"sync"

	"github.com/tagfix/tagfix/internal/fix/edit"
	"github.com/tagfix/tagfix/internal/formats/drafted"
	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/tags/diag"
	"github.com/tagfix/tagfix/internal/terraform/module"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// draftedConfig takes out of a draft from -generate-config-out what is null, and what the provider would refuse.
// It names what only a person can write, such as a function's code.
//
//	resource "aws_vpc" "main" {                  resource "aws_vpc" "main" {
//	  cidr_block          = "10.0.0.0/16"   =>     cidr_block = "10.0.0.0/16"
//	  ipv4_netmask_length = null                 }
//	  ipv6_netmask_length = 0
//	}
var draftedConfig = &Check{
	Propose: func(p *Pass) {
		for _, m := range p.Table.Modules {
			imports := sync.OnceValue(func() []importBlock { return importsOf(p.Table, m) })
			for _, r := range m.Resources {
				// In an override, a null takes a value away.
				isDraft := !r.Data && len(r.Blocks) == 1 && drafted.Wrote(r.Base())
				importsIt := func(i importBlock) bool { return i.Block == r.Decl }
				if isDraft && !p.Table.Unwanted(r.Decl) && slices.ContainsFunc(imports(), importsIt) {
					reviewDraft(p, r, imports)
				}
			}
		}
	},
}

func reviewDraft(p *Pass, r *module.Resource, imports func() []importBlock) {
	var tags *syntax.Attr // other rules see to them
	if t := p.Table.Target(r.Decl); t != nil {
		tags = t.Site.Attr
	}
	review := drafted.Check(r.Base(), tags, func(resourceType, argument string) bool {
		return slices.ContainsFunc(r.Module.Resources, func(other *module.Resource) bool {
			return other.Type == resourceType && !other.Data && namesResource(other.Attr(argument), r, imports())
		})
	})
	at := func() *diag.Diagnostic { return diag.At(r.Decl).Affecting(p.Table.AddressesOf(r.Decl)...) }
	if len(review.Edits) > 0 {
		d := at().Says(diag.DraftedConfig, "the draft has %s", surplus(review))
		p.Plan.Propose(d, edit.Fix{Edits: review.Edits, BeyondTags: r.Decl})
	}
	for _, advice := range review.ByHand {
		p.Plan.Warn(at().Says(diag.DraftedConfig, "%s", advice))
	}
}

// namesResource reports whether an argument refers to a resource, or is the ID that it is imported by.
func namesResource(a *syntax.Attr, r *module.Resource, imports []importBlock) bool {
	return a != nil && (slices.Contains(a.Refs(), r.Ref) || slices.ContainsFunc(imports, func(i importBlock) bool {
		return i.Block == r.Decl && slices.Contains(i.IDs, syntax.Literal(a))
	}))
}

func surplus(review drafted.Review) string {
	var parts []string
	if len(review.Refused) > 0 {
		parts = append(parts, "values that the provider refuses ("+strings.Join(ordered.Distinct(review.Refused), ", ")+")")
	}
	if review.Nulls > 0 {
		parts = append(parts, "nulls that say nothing")
	}
	return strings.Join(parts, ", and ")
}
