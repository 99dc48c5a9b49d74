package rules

import (
	"cmp"

	"github.com/tagfix/tagfix/internal/fix/edit"
	"github.com/tagfix/tagfix/internal/fix/verify"
	"github.com/tagfix/tagfix/internal/tags/diag"
	"github.com/tagfix/tagfix/internal/tags/settings"
	"github.com/tagfix/tagfix/internal/tags/table"
	"github.com/tagfix/tagfix/internal/terraform/eval"
)

// A Review is what a check works with while it reports. It reads After, so what it says
// is just what the next run finds once the edits are written.
type Review struct {
	Settings      *settings.Settings
	Before, After *table.Table // they are one table if nothing is edited
	Pass          *Pass        // whose edits lead from one to the other
	Findings      *edit.Plan   // takes diagnostics on Before

	issues    []*edit.Issue // of Pass
	complete  bool          // After has all the edits that the request asks for
	result    *verify.Result
	unwritten map[statement]*diag.Diagnostic // the diagnostics that stand in text which the edits write
}

// A statement is what diagnostics have in common that are one finding.
type statement struct {
	at   diag.Position
	text string
}

func newReview(p *Pass, result *verify.Result) *Review {
	return &Review{
		Settings: result.Before.Settings, Before: result.Before, After: result.After, Pass: p,
		Findings: edit.NewPlan(p.Plan.Before(), nil), result: result, unwritten: map[statement]*diag.Diagnostic{},
	}
}

// Report adds a diagnostic on After that is about a row, unless the row is never created.
func (r *Review) Report(row table.Row, d *diag.Diagnostic) {
	if !row.Absent() {
		r.Findings.Report(r.original(row, d))
	}
}

// Warn is Report, except on an excluded or installed file, which no one asked to have edited.
func (r *Review) Warn(row table.Row, d *diag.Diagnostic) { r.Findings.Warn(r.original(row, d)) }

// original restates a diagnostic on After in terms of the files as they are.
func (r *Review) original(row table.Row, d *diag.Diagnostic) *diag.Diagnostic {
	original, found := r.result.Original(d.Affecting(row.Affected()))
	if found {
		return original
	}

	// Until its place is written, it stands at each resource that it is about.
	atResource, _ := r.result.Original(row.Blame())
	original.MoveTo(atResource)

	said := statement{d.Position, d.Text()}
	joined := cmp.Or(r.unwritten[said], d)
	joined.Affects = append(joined.Affects, row.Affected())
	r.unwritten[said] = joined
	original.OnceEdited = []*diag.Diagnostic{joined}
	return original
}

// positionBefore returns where something that is written in After stands as the files are, or the zero position.
func (r *Review) positionBefore(place eval.Place) diag.Position {
	d, _ := r.result.Original(&diag.Diagnostic{Position: diag.PositionAt(place), Module: place.Module})
	return d.Position
}

// changes reports whether the edits change the tags of a row of Before, or bring it a source that may do so later.
func (r *Review) changes(row table.Row) bool { return r.result.Retagged(row) || r.Pass.Plan.Gains(row) }

// heldBack reports whether a row of After is left without the source.
func (r *Review) heldBack(row table.Row) bool {
	return r.Pass.Plan.HeldBack(r.Before.SameTarget(row.Target))
}
