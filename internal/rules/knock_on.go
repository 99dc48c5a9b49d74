package rules

import (
	"slices"
	"strings"

	"github.com/tagfix/tagfix/internal/tags/diag"
	"github.com/tagfix/tagfix/internal/tags/table"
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

	changes := func(row table.Row) bool {
		now := r.After.SameTarget(r.Before.Target(row.Decl))
		return r.changes(row) && (now == nil || !now.IgnoreList().CoversAll())
	}
	finder := &riskFinder{table: r.Before, risks: map[refs.Name][]risk{}}
	for t := range r.Pass.targets {
		risks := finder.risksOf(t.Decl)
		mayMatter := len(risks) > 0 || t.Remote.KnockOn != ""
		if !mayMatter || !slices.ContainsFunc(t.Rows(), changes) {
			continue
		}
		warnKnockOn(r, t.Decl, risks)
		if t.Remote.KnockOn != "" {
			r.Findings.Warn(diag.At(t.Decl).Affecting(t.Addresses()...).
				Says(KnockOnReplacement, "%s; check the plan with --verify-plan", t.Remote.KnockOn))
		}
	}

	// A call changes if anything below it does.
	for _, m := range r.Before.Modules {
		for _, c := range m.Calls {
			risks := finder.risksOf(c.Decl)
			if len(risks) > 0 && slices.ContainsFunc(slices.Collect(r.Before.RowsIn(r.Before.Below(c))), changes) {
				warnKnockOn(r, c.Decl, risks)
			}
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
