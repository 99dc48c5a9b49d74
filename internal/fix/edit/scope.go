package edit

import (
	"github.com/tagfix/tagfix/internal/tags/diag"
	"github.com/tagfix/tagfix/internal/tags/table"
)

// A Scope is the rows that a run answers for, if it leaves old findings alone.
type Scope interface {
	// MayChange reports whether a key of a row may change. With no key, it asks for any.
	MayChange(row diag.Affected, key string) bool
	// IsNew tells such a row from one that was there before, and has got worse.
	IsNew(row diag.Affected) bool
}

// Scope returns that of the plan, or nil if all may change.
func (p *Plan) Scope() Scope { return p.verdicts.scope }

// MayChange asks it.
func (p *Plan) MayChange(row table.Row, key string) bool {
	return p.Scope() == nil || p.Scope().MayChange(row.Affected(), key)
}

// ChangesOld returns the blocker for an edit of a rule that would reach a row outside the scope.
// The finding stays an error, except where no retry of a commit could pass: the new code then has what its siblings have.
func (p *Plan) ChangesOld(rule *diag.Rule, old diag.Affected) *diag.Blocker {
	address := old.Address
	if old.Entry != "." {
		address += " in " + old.Entry // the new row may have the same address
	}
	if p.table.Settings.Staged && rule == diag.MissingTags {
		rule = diag.HeldBack
	}
	return rule.Blocks("the edit would also change what is not new, such as %s; "+
		"make it in a run without a baseline, --staged or --since, or exempt the new code", address)
}
