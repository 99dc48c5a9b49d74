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
	Report: func(r *Review) {
		for _, note := range r.Before.Notes {
			r.Findings.Report(note)
		}

		// A file that Terraform does not load by itself is no error. But the checks pass over its environment.
		for _, m := range r.Before.Modules {
			for _, v := range m.VarFiles {
				isPassedOver := v.Unreadable() && !v.Opaque() && !v.Auto
				if m.Selected && isPassedOver && len(r.Settings.Require) > 0 {
					r.Findings.Notice("the values of a variable file are not checked: %v", v.Text.Err)
				}
			}
		}

		// One note speaks for all resources of a type in a module.
		first := map[moduleType]*edit.Proposal{}
		for _, resource := range r.Before.Unchecked {
			key := moduleType{resource.Module, resource.Type}
			addresses := r.Before.AddressesOf(resource.Decl)
			if first[key] != nil {
				first[key].Credit(addresses, resource.File())
				continue
			}
			d := diag.At(resource.Decl).Says(diag.Unknown, "tagfix does not know whether %s takes tags; "+
				"pass the provider's schema with --schema, or name the argument in a resource block of .tagfix.hcl", resource.Type)
			first[key] = r.Findings.Propose(d.Affecting(addresses...).Failing(r.Settings.FailOnUnknown), edit.Fix{})
		}
	},
}

type moduleType struct {
	module       *module.Module
	resourceType string
}
