package rules

import (
	"slices"
	"strings"

	"github.com/tagfix/tagfix/internal/tags/diag"
	"github.com/tagfix/tagfix/internal/tags/table"
	"github.com/tagfix/tagfix/internal/terraform/module"
)

var KnockOnReplacement = diag.NewRule("knock-on-replacement", diag.Warning, "A tag change here may replace something else.")

// knockOn warns where a tag change makes some value unknown in the plan, and that may replace another resource.
// Tagging the VPC puts the data source off until apply:
//
//	data "aws_vpc" "main" { id = aws_vpc.main.id }
//
//	resource "aws_subnet" "a" { cidr_block = data.aws_vpc.main.cidr_block }
var knockOn = &Check{
	Name:     "knock-on replacement",
	Rules:    []*diag.Rule{KnockOnReplacement},
	Requires: []*Check{missingTags, tagValues, missingIgnore, duplicateKey}, // narrowing lets new tags through
	Run:      checkKnockOn,
}

func checkKnockOn(p *Pass) {
	if !p.Settings.Enabled(KnockOnReplacement) {
		return
	}
	changing := map[*module.Decl]bool{}
	for _, i := range p.Code.Instances {
		if p.Changes(i) && !p.ignoresAll(i.Target) {
			changing[i.Decl] = true
			for in := i.In; in.Parent != nil; in = in.Parent {
				changing[in.Call.Decl] = true
			}
		}
	}
	find := p.Code.NewRiskFinder()
	for _, m := range p.Code.Modules {
		for _, r := range m.Resources {
			if changing[r.Decl] {
				warnKnockOn(p, r.Decl, find.Risks(r.Decl))
			}
		}
		for _, c := range m.Calls {
			if !changing[c.Decl] {
				continue
			}
			if t := p.Code.Target(c.Decl); t != nil && t.Remote.KnockOn != "" {
				p.Warn(diag.At(c.Decl).Says(KnockOnReplacement, "%s; check the plan with --verify-plan", t.Remote.KnockOn).Affecting(t.Addresses()...))
			}
			warnKnockOn(p, c.Decl, find.Risks(c.Decl))
		}
	}
}

func (p *Pass) ignoresAll(t *table.Target) bool {
	if list, planned := p.ignoring[p.Code.Target(t.Decl)]; planned {
		return list.CoversAll()
	}
	return t.IgnoreList().CoversAll()
}

func warnKnockOn(p *Pass, changing *module.Decl, risks []table.Risk) {
	if len(risks) == 0 {
		return
	}
	first := risks[0]
	chain := slices.Concat([]string{changing.Address()}, first.Chain, []string{first.Argument + " of " + first.Block.Address()})
	harm := "may replace " + first.Block.Address()
	if first.Block.Provider != nil {
		harm = "may make the plan fail, since " + first.Block.Address() + " is configured with it"
	}
	d := diag.At(changing).Says(KnockOnReplacement, "a tag change here leaves a value unknown until apply, which %s (%s); "+
		"check the plan with --verify-plan", harm, strings.Join(chain, " -> "))
	for _, risk := range risks {
		d.Affecting(p.Code.AddressesOf(risk.Block)...)
	}
	p.Warn(d)
}
