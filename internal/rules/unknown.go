package rules

import (
	"github.com/tagfix/tagfix/internal/fix/edit"
	"github.com/tagfix/tagfix/internal/tags/diag"
	"github.com/tagfix/tagfix/internal/terraform/module"
)

// unknowns passes on what kept something from being a target, such as a type that the catalog lacks.
//
//	resource "example_thing" "a" {}
var unknowns = &Check{
	Name:  "unknowns",
	Rules: []*diag.Rule{diag.Unknown},
	Run: func(p *Pass) {
		for _, note := range p.Code.Notes {
			p.Report(note)
		}
		first := map[moduleType]*edit.Proposal{}
		for _, r := range p.Code.Unchecked {
			if key := (moduleType{r.Module, r.Type}); first[key] != nil {
				p.Credit(first[key], p.Code.AddressesOf(r.Decl), r.Base().File)
			} else {
				d := diag.At(r.Decl).Says(diag.Unknown, "tagfix does not know whether %s takes tags; "+
					"pass the provider's schema with --schema, or name the argument in a resource block of .tagfix.hcl", r.Type)
				first[key] = p.Propose(d.Affecting(p.Code.AddressesOf(r.Decl)...).Failing(p.Settings.FailOnUnknown), edit.Fix{})
			}
		}
	},
}

type moduleType struct {
	module       *module.Module
	resourceType string
}
