// Package edit holds the plan for one group of modules: all that is to be said, and the edits that go with it.
package edit

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/tags/diag"
	"github.com/tagfix/tagfix/internal/tags/reach"
	"github.com/tagfix/tagfix/internal/tags/table"
	"github.com/tagfix/tagfix/internal/terraform/module"
	"github.com/tagfix/tagfix/internal/terraform/splice"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// A Plan collects proposals. It changes only through its methods, and is not safe for concurrent use.
type Plan struct {
	Declarations *Declarations

	table    *table.Table
	before   *reach.Reach
	after    reach.Draft
	verdicts *verdicts
	stale    bool // it still holds something that was withdrawn

	proposals []*Proposal
	unsaid    []*diag.Diagnostic
	notices   []string
	maps      mapChanges
	fixes     map[blockAt][]*Proposal
	worded    map[*Proposal][]Step // while issues are made: by the first of the proposals that are joined

	// What the rules that choose edits tell one another.
	merges   map[owner]*Proposal
	used     map[table.ModuleFamily]bool
	values   map[table.ModuleFamily]Values
	tagged   map[*table.Target]bool
	heldBack map[*table.Target]bool
}

// A blockAt is a block or local, in the module in a directory.
type blockAt struct{ dir, address string }

// An owner is a local, resource, call or provider.
type owner struct {
	module *module.Module
	ref    syntax.Ref
}

// Values is what is planned for the values that were asked for, in one source.
type Values struct {
	Declared  []splice.Pair          // the default of a variable that is yet to be declared
	Proposals map[string][]*Proposal // by key
	Present   map[string]bool        // the keys that it holds already, and that reach something
	Unseen    map[*table.Target]bool // they get a value by way of a remote module, so that no comparison can show it
	Certain   map[string]string      // what the source holds afterwards, however the module is run
}

// NewPlan returns an empty plan for the code as it stands. scope may be nil.
func NewPlan(before *reach.Reach, scope Scope) *Plan {
	return newPlan(before, &verdicts{withdrawn: map[id]*diag.Blocker{}, scope: scope})
}

// Retry returns an empty plan that remembers what was withdrawn from this one.
func (p *Plan) Retry() *Plan { return newPlan(p.before, p.verdicts) }

func newPlan(before *reach.Reach, v *verdicts) *Plan {
	p := &Plan{
		table: before.Table, before: before, after: before.Draft(), verdicts: v,
		maps: mapChanges{}, fixes: map[blockAt][]*Proposal{}, merges: map[owner]*Proposal{},
		used: map[table.ModuleFamily]bool{}, values: map[table.ModuleFamily]Values{},
		tagged: map[*table.Target]bool{}, heldBack: map[*table.Target]bool{},
	}
	p.Declarations = newDeclarations(p)
	return p
}

// Before says what the sources reach as the code stands.
func (p *Plan) Before() *reach.Reach { return p.before }

// After says what they reach once the edits so far are made.
func (p *Plan) After() *reach.Reach { return p.after.Reach }

// Notice adds a remark on the run as a whole.
func (p *Plan) Notice(format string, args ...any) {
	p.notices = append(p.notices, fmt.Sprintf(format, args...))
}

// Notices returns the remarks.
func (p *Plan) Notices() []string { return p.notices }

// Unsaid returns the diagnostics that were left out since the user does not want them.
func (p *Plan) Unsaid() []*diag.Diagnostic { return p.unsaid }

// Report adds a diagnostic that has no fix.
func (p *Plan) Report(d *diag.Diagnostic) { p.Propose(d, Fix{}) }

// Warn is Report, except on an excluded or installed file, which no one asked to have edited.
func (p *Plan) Warn(d *diag.Diagnostic) {
	if !p.table.File(d.File).Excluded && !d.Module.Installed {
		p.Report(d)
	} else {
		p.unsaid = append(p.unsaid, d)
	}
}

// LeaveAlone reports a module that is neither edited nor checked, and about which nothing else is said.
func (p *Plan) LeaveAlone(d *diag.Diagnostic, why *module.ReadOnly) {
	d.Refusing(diag.ReadOnly(why), "left alone")
	if p.table.Settings.Enabled(d.Rule) && !p.table.File(d.File).Excluded && !p.table.Exempt(d.Position, d.Rule) {
		p.add(d, Fix{})
	}
}

// Propose adds a diagnostic with its fix. It returns nil if the rule is off, or a comment exempts the place.
//
// This is the one place that keeps an edit out of the plan. A fix that was withdrawn,
// or that lies where tagfix does not write, becomes a warning, and the result is nil too.
func (p *Plan) Propose(d *diag.Diagnostic, fix Fix) *Proposal {
	inCode := d.File != nil
	if !p.table.Settings.Enabled(d.Rule) || (inCode && (d.Module.Broken() || p.table.Exempt(d.Position, d.Rule))) {
		p.unsaid = append(p.unsaid, d)
		return nil
	}
	if !fix.edits() {
		return p.add(d, fix)
	}
	if b := cmp.Or(p.Refusal(d), p.writesReadOnly(fix)); b != nil {
		p.ProposeUnless(b, d, fix)
		return nil
	}

	proposal := p.add(d, fix)
	p.maps.include(proposal)
	at := blockAt{d.Module.Dir, d.Address}
	p.fixes[at] = append(p.fixes[at], proposal)
	return proposal
}

func (p *Plan) add(d *diag.Diagnostic, fix Fix) *Proposal {
	proposal := &Proposal{id: idOf(d), diagnostic: d, fix: fix, number: len(p.proposals)}
	p.proposals = append(p.proposals, proposal)
	return proposal
}

// ProposeUnless is Propose if there is no blocker, and otherwise warns that the diagnostic is not fixed.
func (p *Plan) ProposeUnless(b *diag.Blocker, d *diag.Diagnostic, fix Fix) *Proposal {
	switch {
	case b == nil:
		return p.Propose(d, fix)
	case d.File == nil:
		p.Report(d.NotFixed(b))
	default:
		p.Warn(d.NotFixed(b))
	}
	return nil
}

// Adopt takes over the diagnostics of another plan, without their fixes.
func (p *Plan) Adopt(other *Plan) {
	for _, proposal := range other.proposals {
		p.Report(proposal.diagnostic)
	}
}

// Fixes returns the proposals that have edits.
func (p *Plan) Fixes() []*Proposal {
	return ordered.Filter(p.proposals, func(proposal *Proposal) bool { return proposal.fix.edits() })
}

// FixesOf returns those for one block or local, in the module in a directory.
func (p *Plan) FixesOf(dir, address string) []*Proposal { return p.fixes[blockAt{dir, address}] }

// Adjusts reports whether the plan edits an argument only so that it keeps its value while a map that it uses changes.
func (p *Plan) Adjusts(m *module.Module, a *syntax.Attr) bool {
	change := p.maps.of(m, a)
	return len(change.Filter) > 0 || change.Reads
}

// GoesBeyondTags reports whether the plan means to change other arguments of a block than its tags.
func (p *Plan) GoesBeyondTags(d *module.Decl) bool {
	changesMore := func(proposal *Proposal) bool { return proposal.fix.BeyondTags == d }
	return d != nil && slices.ContainsFunc(p.FixesOf(d.Module.Dir, d.Address()), changesMore)
}
