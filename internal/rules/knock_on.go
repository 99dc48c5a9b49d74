package rules

import (
	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/tags/diag"
	"github.com/tagfix/tagfix/internal/tags/table"
)

var KnockOnReplacement = diag.NewRule("knock-on-replacement", diag.Warning, "A tag change here may replace something else.")

// knockOn warns where a tag change makes some value unknown in the plan, and nobody can know whether that does harm.
// Where it is known to, the edit is not made.
//
//	data "aws_vpc" "main" { id = aws_vpc.main.id }
//
//	resource "example_network" "a" { range = data.aws_vpc.main.cidr_block }
var knockOn = &Check{
	Report: func(r *Review) {
		for _, row := range r.Before.Rows {
			if r.Settings.Enabled(KnockOnReplacement) && r.changes(row) && !r.ignoresTags(row) {
				warnKnockOn(r, row)
			}
		}
	},
}

// ignoresTags reports whether no tag change will reach the block of a row of Before.
func (r *Review) ignoresTags(row table.Row) bool {
	now := r.After.SameTarget(r.Before.Target(row.Decl))
	return now != nil && now.IgnoreList().CoversAll()
}

func warnKnockOn(r *Review, row table.Row) {
	if row.Remote.KnockOn != "" {
		r.Findings.Warn(diag.At(row.Decl).Affecting(row.Affected()).
			Says(KnockOnReplacement, "%s; check the plan with --verify-plan", row.Remote.KnockOn))
	}

	risks := ordered.Without(row.Risks(), func(risk table.Risk) bool { return risk.Certain })
	if len(risks) == 0 {
		return
	}
	harm := "may replace " + risks[0].Affected().Address
	if risks[0].FailsPlan() {
		harm = "may make the plan fail"
	}
	d := diag.At(row.Decl).Says(KnockOnReplacement, "a tag change here leaves a value unknown until apply, which %s (%s); "+
		"check the plan with --verify-plan", harm, risks[0].Chain())
	r.Findings.Warn(d.Affecting(ordered.Map(risks, table.Risk.Affected)...))
}
