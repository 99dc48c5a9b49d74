package rules

import (
	"slices"
	"strings"

	"github.com/tagfix/tagfix/internal/tags/diag"
	"github.com/tagfix/tagfix/internal/terraform/module"
	"github.com/tagfix/tagfix/internal/terraform/refs"
)

var KnockOnReplacement = diag.NewRule("knock-on-replacement", diag.Warning, "A tag change here may replace something else.")

// knockOn warns where a tag change makes some value unknown in the plan, and that may replace another resource.
// Tagging the VPC puts the data source off until apply:
//
//	data "aws_vpc" "main" { id = aws_vpc.main.id }
//
//	resource "aws_subnet" "a" { cidr_block = data.aws_vpc.main.cidr_block }
var knockOn = &Check{
	Report: checkKnockOn,
}

func checkKnockOn(r *Review) {
	if !r.Settings.Enabled(KnockOnReplacement) {
		return
	}

	// A call changes if anything below it does.
	changing := map[*module.Decl]bool{}
	for _, row := range r.Before.Rows {
		if !r.changes(row) {
			continue
		}
		if now := r.After.SameTarget(r.Before.Target(row.Decl)); now != nil && now.IgnoreList().CoversAll() {
			continue
		}
		changing[row.Decl] = true
		for in := row.In; in.Parent != nil; in = in.Parent {
			changing[in.Call.Decl] = true
		}
	}

	finder := &riskFinder{table: r.Before, risks: map[refs.Name][]risk{}}
	for _, m := range r.Before.Modules {
		for _, resource := range m.Resources {
			if changing[resource.Decl] {
				warnKnockOn(r, resource.Decl, finder.risksOf(resource.Decl))
			}
		}
		for _, c := range m.Calls {
			if !changing[c.Decl] {
				continue
			}
			if t := r.Before.Target(c.Decl); t != nil && t.Remote.KnockOn != "" {
				r.Findings.Warn(diag.At(c.Decl).Affecting(t.Addresses()...).
					Says(KnockOnReplacement, "%s; check the plan with --verify-plan", t.Remote.KnockOn))
			}
			warnKnockOn(r, c.Decl, finder.risksOf(c.Decl))
		}
	}
}

func warnKnockOn(r *Review, changing *module.Decl, risks []risk) {
	if len(risks) == 0 {
		return
	}
	first := risks[0]
	chain := slices.Concat([]string{changing.Address()}, first.chain, []string{first.argument + " of " + first.block.Address()})
	harm := "may replace " + first.block.Address()
	if first.block.Provider != nil {
		harm = "may make the plan fail, since " + first.block.Address() + " is configured with it"
	}
	d := diag.At(changing).Says(KnockOnReplacement, "a tag change here leaves a value unknown until apply, which %s (%s); "+
		"check the plan with --verify-plan", harm, strings.Join(chain, " -> "))
	for _, risk := range risks {
		d.Affecting(r.Before.AddressesOf(risk.block)...)
	}
	r.Findings.Warn(d)
}
