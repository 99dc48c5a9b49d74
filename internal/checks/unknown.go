package checks

import "github.com/tagfix/tagfix/internal/diag"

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
	},
}
