package rules

import (
	"cmp"

	"github.com/tagfix/tagfix/internal/tags/diag"
	"github.com/tagfix/tagfix/internal/terraform/module"
)

// leftAlone reports the modules that no other check looks at, and that do not fail the run either:
// those of Terraform 0.11, and those that do not parse and are not the project's to put right.
//
//	terraform {
//	  required_version = "~> 0.11.0"
//	}
var leftAlone = &Check{Requires: []*Check{missingTags}, Propose: checkLeftAlone}

func checkLeftAlone(p *Pass) {
	for _, m := range p.Table.Modules {
		if why := cmp.Or(m.ReadOnly, m.Legacy); why != nil && m.Broken() {
			p.Plan.LeaveAlone(leftIn(p, m), why)
		}
	}
}

// leftIn starts a diagnostic on a module, with what the source does not reach there.
func leftIn(p *Pass, m *module.Module) *diag.Diagnostic {
	d := &diag.Diagnostic{Position: diag.Position{File: m.Files[0].File}, Module: m}
	for _, f := range m.Files {
		d.Through(f.File)
		for _, b := range f.Nested("terraform") {
			if a := b.Attr("required_version"); a != nil {
				d.Position = diag.PositionOf(a)
			}
		}
	}
	for _, c := range m.Callers {
		d.Through(c.File())
	}
	for _, t := range p.Table.Targets(m) {
		for _, row := range t.Rows() {
			if !t.Skipped && !p.Plan.Before().Reaches(row) {
				d.Affecting(row.Affected())
			}
		}
	}
	return d
}
