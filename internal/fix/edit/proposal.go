package edit

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/tags/diag"
	"github.com/tagfix/tagfix/internal/tags/reach"
	"github.com/tagfix/tagfix/internal/terraform/module"
	"github.com/tagfix/tagfix/internal/terraform/splice"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// A Proposal is a diagnostic in the plan, with its fix if it has one.
type Proposal struct {
	id         id
	diagnostic *diag.Diagnostic
	fix        Fix
	number     int         // in the order proposed
	joined     []*Proposal // the proposals whose edits are valid only together, itself among them
}

// A Fix is worded late, since several proposals may change one map or declare one variable.
type Fix struct {
	Edits []splice.Patch
	First []splice.Patch // to be written before the others

	// Change is made to Attr, or else to New, together with all other changes to that argument.
	Attr   *syntax.Attr
	New    splice.NewArgument
	Change splice.MapChange

	// Copied is an argument whose value, with all changes to it, Paste turns into edits.
	Copied *syntax.Attr
	Paste  func(value string) []splice.Patch

	// BeyondTags is a resource in which the edits are meant to change arguments that are not about tags.
	BeyondTags *module.Decl

	Sources  []*reach.Source // to be declared if they are missing
	After    []*Proposal     // whose edits must be written first
	Awaits   *module.Module  // a module that must be fixed in the same run
	ByOthers bool            // it has no edits, since those of other proposals put it right
}

func (f Fix) edits() bool { return len(f.Edits) > 0 || f.changesMap() || f.Copied != nil }

func (f Fix) changesMap() bool { return f.Attr != nil || f.New.Holder != nil }

// takesAway reports whether the fix removes or replaces something that is written.
func (f Fix) takesAway() bool {
	replaces := func(e splice.Patch) bool { return e.Start < e.End && strings.TrimSpace(e.Text) == "" }
	return len(f.Change.Remove)+len(f.Change.Drop)+len(f.Change.Replace) > 0 || slices.ContainsFunc(f.Edits, replaces)
}

// At returns a copy of its diagnostic.
func (p *Proposal) At() diag.Diagnostic { return *p.diagnostic }

// Credit names more resources that the proposal puts right, and the files that bring it into view for them.
func (p *Proposal) Credit(affected []diag.Affected, via ...*syntax.File) {
	p.diagnostic.Affecting(affected...).Through(via...)
}

// Needs has some sources declared with the proposal's edits, where they are missing. The proposal may be nil.
func (p *Proposal) Needs(sources []*reach.Source) {
	if p != nil {
		p.fix.Sources = append(p.fix.Sources, sources...)
	}
}

// Amend replaces the proposal's edits by some that also need other proposals and sources.
func (p *Proposal) Amend(with Fix) {
	others := ordered.Without(with.After, func(other *Proposal) bool { return other == p })
	p.fix.Edits = with.Edits
	p.fix.After = ordered.Distinct(append(p.fix.After, others...))
	p.fix.Sources = ordered.Distinct(append(p.fix.Sources, with.Sources...))
}

// Join has the edits of some proposals written together or not at all. Any of them may be nil.
func Join(proposals []*Proposal) {
	proposals = ordered.Without(proposals, func(proposal *Proposal) bool { return proposal == nil })
	for _, proposal := range proposals {
		proposal.joined = proposals
	}
}

// The ranks say how much is lost in withdrawing a proposal, the most first.
const (
	rankValue = iota // a value in the source serves all resources
	rankCall         // a call serves all below it
	rankOwn          // one resource's own edit
	rankHoist        // nothing is lost, since each resource then gets an edit of its own
)

func (p *Proposal) rank() int {
	change := p.fix.Change
	overwrites := p.diagnostic.Rule == diag.InvalidValue && len(change.Replace) > 0
	root, _, _ := strings.Cut(p.diagnostic.Address, ".")
	switch {
	case len(change.Add)+len(change.Insert) > 0 || overwrites:
		return rankValue
	case root == "module":
		return rankCall
	case root == "local" || root == "provider":
		return rankHoist
	}
	return rankOwn
}

// ByValue orders proposals by how much is lost in withdrawing them, the most first.
func ByValue(a, b *Proposal) int {
	// Calls are planned from the bottom up, so the later one serves more.
	if a.rank() == rankCall && b.rank() == rankCall {
		return b.number - a.number
	}
	return cmp.Or(a.rank()-b.rank(), a.number-b.number)
}
