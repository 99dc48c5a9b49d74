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
	"github.com/tagfix/tagfix/internal/terraform/flow"
	"github.com/tagfix/tagfix/internal/terraform/module"
	"github.com/tagfix/tagfix/internal/terraform/splice"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// A Plan collects proposals. It changes only through its methods, and is not safe for concurrent use.
type Plan struct {
	code      *table.Code
	before    *reach.Reach
	after     reach.Draft
	withdrawn map[id]*diag.Blocker   // outlasts the plan: see Retry
	accepted  map[diag.Affected]bool // so does this: see Accepting
	stale     bool                   // it still holds something that was withdrawn

	proposals []*Proposal
	notices   []string
	readOnly  []string // the reasons of the read-only files and directories that kept an edit from being made
	maps      mapChanges
	fixes     map[blockAt][]*Proposal
	merges    map[owner]*Proposal
	used      map[table.ModuleFamily]bool
	values    map[table.ModuleFamily]Values
	tagged    map[*table.Target]bool
	heldBack  map[*table.Target]bool
	altered   map[table.Instance]bool
	ignores   map[*module.Provider]table.IgnoreTags

	declarations map[table.ModuleFamily]splice.Edit
	newFiles     map[*syntax.File]*module.Module
}

type argument struct {
	module *module.Module
	attr   *syntax.Attr
}

type blockAt struct{ dir, address string }

// argumentOf takes an argument that units share for one, so that each gets the changes of all.
func argumentOf(m *module.Module, a *syntax.Attr) argument {
	if m != nil && m.Unit != nil {
		m = nil
	}
	return argument{m, a}
}

// An owner is a local, resource, call or provider.
type owner struct {
	module *module.Module
	ref    syntax.Ref
}

// A Proposal is a diagnostic in the plan, with its fix if it has one.
type Proposal struct {
	id         id
	diagnostic *diag.Diagnostic
	fix        Fix
	number     int         // in the order proposed
	joined     []*Proposal // the proposals whose edits are valid only together, itself among them
}

// At returns a copy of its diagnostic.
func (p *Proposal) At() diag.Diagnostic { return *p.diagnostic }

// A Fix is worded late, since several proposals may change one map or declare one variable.
type Fix struct {
	Edits []splice.Edit
	First []splice.Edit // to be written before the others
	// Change is made to Attr, together with all other changes to that argument.
	Attr   *syntax.Attr
	Change splice.MapChange

	// Copied is an argument whose value, with all changes to it, Paste turns into edits.
	Copied *syntax.Attr
	Paste  func(value string) []splice.Edit

	// BeyondTags is a resource in which the edits are meant to change arguments that are not about tags.
	BeyondTags *module.Decl

	Sources  []*reach.Source // to be declared if they are missing
	After    []*Proposal     // whose edits must be written first
	Awaits   *module.Module  // a module that must be fixed in the same run
	ByOthers bool            // it has no edits, since those of other proposals put it right
}

func (f Fix) edits() bool { return len(f.Edits) > 0 || f.Attr != nil || f.Copied != nil }

// Values is what is planned for the values that were asked for, in one source.
type Values struct {
	Declared  []splice.Pair          // the default of a variable that is yet to be declared
	Proposals map[string][]*Proposal // by key
	Present   map[string]bool        // the keys that it holds already, and that reach something
	Unseen    map[*table.Target]bool // they get a value by way of a remote module, so that no comparison can show it
	Certain   map[string]string      // what the source holds afterwards, however the module is run
}

// Changes reports whether the source gets any new value.
func (v Values) Changes() bool { return len(v.Declared)+len(v.Proposals) > 0 }

// NewPlan returns an empty plan for the code as it stands.
func NewPlan(before *reach.Reach) *Plan {
	return (&Plan{code: before.Code, before: before, withdrawn: map[id]*diag.Blocker{}}).Retry()
}

// Retry returns an empty plan that remembers what was withdrawn from this one.
func (p *Plan) Retry() *Plan {
	return &Plan{
		code: p.code, before: p.before, after: p.before.Draft(), withdrawn: p.withdrawn, accepted: p.accepted,
		maps: mapChanges{}, fixes: map[blockAt][]*Proposal{}, merges: map[owner]*Proposal{}, used: map[table.ModuleFamily]bool{},
		values: map[table.ModuleFamily]Values{}, tagged: map[*table.Target]bool{}, heldBack: map[*table.Target]bool{},
		ignores: map[*module.Provider]table.IgnoreTags{}, altered: map[table.Instance]bool{},
		declarations: map[table.ModuleFamily]splice.Edit{}, newFiles: map[*syntax.File]*module.Module{},
	}
}

// Accepting returns an empty plan that is to leave some resources without the source, as a baseline does.
func (p *Plan) Accepting(lacking map[diag.Affected]bool) *Plan {
	plan := NewPlan(p.before)
	plan.accepted = lacking
	return plan
}

// Accepts reports whether an instance is one of those.
func (p *Plan) Accepts(i table.Instance) bool { return len(p.accepted) > 0 && p.accepted[i.Affected()] }

// AcceptsAll reports whether a target is to have no edit of its own, since each instance that lacks the source is accepted.
func (p *Plan) AcceptsAll(t *table.Target) bool {
	if len(p.accepted) == 0 {
		return false
	}
	wanted := func(i table.Instance) bool { return !p.Accepts(i) && !p.before.Reaches(i) }
	return slices.ContainsFunc(t.Instances(), p.Accepts) && !slices.ContainsFunc(t.Instances(), wanted)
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

// Report adds a diagnostic that has no fix.
func (p *Plan) Report(d *diag.Diagnostic) { p.Propose(d, Fix{}) }

// Warn is Report, except on an excluded or installed file, which no one asked to have edited.
func (p *Plan) Warn(d *diag.Diagnostic) {
	if !p.code.File(d.File).Excluded && !d.Module.Installed {
		p.Report(d)
	}
}

// Propose adds a diagnostic with its fix. It returns nil if the rule is off, or a comment exempts the place.
// A fix that is withdrawn, or that lies where tagfix does not write, becomes a warning, and the result is nil too.
func (p *Plan) Propose(d *diag.Diagnostic, fix Fix) *Proposal {
	inCode := d.File != nil
	if !p.code.Settings.Enabled(d.Rule) || (inCode && (d.Module.Broken() || p.code.Exempt(d.Position, d.Rule))) {
		return nil
	}
	proposal := &Proposal{id: idOf(d), diagnostic: d, fix: fix, number: len(p.proposals)}
	if fix.edits() {
		if b := cmp.Or(p.Refusal(d), p.writesReadOnly(fix)); b != nil {
			p.Warn(d.NotFixed(b))
			return nil
		}
		p.maps.include(proposal)
		p.fixes[blockAt{d.Module.Dir, d.Address}] = append(p.fixes[blockAt{d.Module.Dir, d.Address}], proposal)
	}
	p.proposals = append(p.proposals, proposal)
	return proposal
}

// Join has the edits of some proposals written together or not at all. Any of them may be nil.
func (p *Plan) Join(proposals []*Proposal) {
	proposals = slices.DeleteFunc(slices.Clone(proposals), func(proposal *Proposal) bool { return proposal == nil })
	for _, proposal := range proposals {
		proposal.joined = proposals
	}
}

// Fixes returns the proposals that have edits.
func (p *Plan) Fixes() []*Proposal {
	return slices.DeleteFunc(slices.Clone(p.proposals), func(proposal *Proposal) bool { return !proposal.fix.edits() })
}

// FixesOf returns those for one block or local, in the module in a directory.
func (p *Plan) FixesOf(dir, address string) []*Proposal { return p.fixes[blockAt{dir, address}] }

// ProposeUnless is Propose if there is no blocker, and otherwise warns that the diagnostic is not fixed.
func (p *Plan) ProposeUnless(b *diag.Blocker, d *diag.Diagnostic, fix Fix) {
	if b != nil {
		p.Warn(d.NotFixed(b))
	} else {
		p.Propose(d, fix)
	}
}

// Merge proposes a fix that merges a source in at a site, for the sake of some targets of its module.
// After takes it into account even if its rule is off, so that warnings can say what it would do.
func (p *Plan) Merge(d *diag.Diagnostic, fix Fix, site flow.Site, s *reach.Source, targets ...*table.Target) {
	p.after.Merge(site, s)
	for _, t := range targets {
		p.tagged[t] = true
	}
	fix.Sources = append(fix.Sources, s)
	if proposal := p.Propose(d, fix); proposal != nil {
		p.merges[owner{site.Module, site.Owner}] = proposal
		for _, used := range fix.Sources {
			if own := p.after.Source(used.Module, used.Family); used.Text == own.Text {
				p.used[used.ModuleFamily] = true
			}
		}
	}
}

// MergeAt returns the proposal that merges the source into a local, resource, call or provider, or nil.
func (p *Plan) MergeAt(m *module.Module, ref syntax.Ref) *Proposal { return p.merges[owner{m, ref}] }

// Uses reports whether some edit uses a module's source.
func (p *Plan) Uses(source table.ModuleFamily) bool { return p.used[source] }

// AdoptWrapper has a called module's edits use its own local from now on, if its input flows into that.
func (p *Plan) AdoptWrapper(s *reach.Source) *reach.Source { return p.after.AdoptWrapper(s) }

// HoldBack records that a target is left without the source.
func (p *Plan) HoldBack(t *table.Target) { p.heldBack[t] = true }

// HeldBack reports whether it was.
func (p *Plan) HeldBack(t *table.Target) bool { return p.heldBack[t] }

// SetValues records what is planned for a source's values.
func (p *Plan) SetValues(source table.ModuleFamily, v Values) { p.values[source] = v }

// Values returns that.
func (p *Plan) Values(source table.ModuleFamily) Values { return p.values[source] }

// Gains reports whether the edits bring new tags to a target.
func (p *Plan) Gains(i table.Instance) bool {
	if p.tagged[i.Target] {
		return true
	}
	return (!p.before.Reaches(i) || p.values[i.Entry()].Changes()) && p.after.Reaches(i)
}

// Alter records that an edit renames or removes one of a target's tags, or changes its value.
func (p *Plan) Alter(i table.Instance) { p.altered[i] = true }

// Changes reports whether the edits change a target's tags in any way.
func (p *Plan) Changes(i table.Instance) bool { return p.altered[i] || p.Gains(i) }

// Ignore proposes a fix that has a provider configuration ignore more keys.
func (p *Plan) Ignore(d *diag.Diagnostic, fix Fix, provider *module.Provider, added table.IgnoreTags) {
	p.ignores[provider] = added
	p.Propose(d, fix)
}

// IgnoredByProvider returns what a target's provider will ignore.
func (p *Plan) IgnoredByProvider(i table.Instance) table.IgnoreTags {
	ignored := i.IgnoredByProvider()
	if provider, _ := i.IgnoringProvider(); provider != nil {
		ignored.Keys = append(ignored.Keys, p.ignores[provider].Keys...)
		ignored.Prefixes = append(ignored.Prefixes, p.ignores[provider].Prefixes...)
	}
	return ignored
}

// Amend replaces a proposal's edits by some that also need other proposals and sources.
func (p *Plan) Amend(proposal *Proposal, with Fix) {
	fix := &proposal.fix
	others := slices.DeleteFunc(slices.Clone(with.After), func(other *Proposal) bool { return other == proposal })
	fix.Edits = with.Edits
	fix.After, fix.Sources = ordered.Distinct(append(fix.After, others...)), ordered.Distinct(append(fix.Sources, with.Sources...))
}

// Credit names more resources that a proposal puts right, and the files that bring it into view for them.
func (p *Plan) Credit(proposal *Proposal, addresses []diag.Affected, via ...*syntax.File) {
	proposal.diagnostic.Affecting(addresses...).Through(via...)
}

// Overwrites reports whether the proposal sets a new value in the argument that holds a position.
func (p *Proposal) Overwrites(at diag.Position) bool {
	a := p.fix.Attr
	return len(p.fix.Change.Replace) > 0 && a.File == at.File && a.Start <= at.Offset && at.Offset < a.End
}

// Adjusts reports whether the plan edits an argument only so that it keeps its value while a map that it uses changes.
func (p *Plan) Adjusts(m *module.Module, a *syntax.Attr) bool {
	change := p.maps[argumentOf(m, a)]
	return change != nil && (len(change.Filter) > 0 || change.Reads)
}

// GoesBeyondTags reports whether the plan means to change other arguments of a block than its tags.
func (p *Plan) GoesBeyondTags(d *module.Decl) bool {
	return d != nil && slices.ContainsFunc(p.FixesOf(d.Module.Dir, d.Address()), func(fix *Proposal) bool { return fix.fix.BeyondTags == d })
}

// MergedInto returns the source that the plan merges into an argument ahead of its own keys, or "".
func (p *Plan) MergedInto(m *module.Module, a *syntax.Attr) string {
	if change := p.maps[argumentOf(m, a)]; change != nil {
		return change.Merge
	}
	return ""
}

// Adopt takes over the diagnostics of another plan, without their fixes.
func (p *Plan) Adopt(other *Plan) {
	p.readOnly = append(p.readOnly, other.readOnly...)
	for _, proposal := range other.proposals {
		p.Report(proposal.diagnostic)
	}
}
