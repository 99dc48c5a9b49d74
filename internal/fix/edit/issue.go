package edit

import (
	"slices"

	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/tags/diag"
	"github.com/tagfix/tagfix/internal/tags/table"
	"github.com/tagfix/tagfix/internal/terraform/module"
	"github.com/tagfix/tagfix/internal/terraform/splice"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// An Issue is the proposals that have one cause, with the edits that fix it. Users see it as a finding.
type Issue struct {
	diag.Diagnostic
	Edits   []Step
	Fixable bool // it is gone once the edits of all issues are made

	lacks    []string // what the read-only file or directory that it stands for is not given
	awaits   *module.Module
	fixes    int  // how many of its proposals have edits
	byOthers bool // other issues carry the edits that fix it
}

// A Step is one edit of an issue's fix.
type Step struct {
	splice.Patch
	Prerequisite bool // it must be written before the issue's others
	Joined       bool // it is valid only together with one in another file
}

// Issues joins the proposals that have one cause, and keeps those that the named paths concern.
func (p *Plan) Issues() (shown []*Issue) {
	p.orderReleased()
	complete := true // every planned edit is in some issue that is shown
	for _, issue := range p.joined() {
		if !issue.moveToCall(p.table) {
			continue
		}
		visible := issue.inView(p.table)
		if others := p.unnamedPaths(issue); visible && len(others) > 0 {
			command := p.table.Settings.Command(append([]string{issue.Module.Path}, others...))
			issue.Says(diag.NotRewritten, "%s; the edit is valid only together with one in another module: run %s", issue.Text(), command)
			issue.Edits = nil
			complete = false
			visible = p.table.Settings.Enabled(diag.NotRewritten)
		}
		if visible {
			shown = append(shown, issue)
		} else if len(issue.Edits) > 0 {
			complete = false
		}
	}

	shown = joinReadOnly(shown)
	for _, issue := range shown {
		issue.Affects = diag.Sorted(issue.Affects)
		issue.Fixable = len(issue.Edits) > 0 || (issue.byOthers && complete)
	}
	return shown
}

// joined words the proposals, and makes one issue of those that say the same at one place.
func (p *Plan) joined() []*Issue {
	type cause struct {
		id            id
		address, text string
		inputLine     int
		moves         bool
	}

	// All issues on one map carry all its edits, which for very many would be quadratic.
	const mostCarriers = 50
	carriers := map[argument]int{}

	p.worded = map[*Proposal][]Step{}
	var issues []*Issue
	first := map[cause]*Issue{}
	for _, proposal := range p.proposals {
		d := proposal.diagnostic
		fix := proposal.fix
		issue := &Issue{Diagnostic: *d, byOthers: fix.ByOthers, awaits: fix.Awaits}
		if fix.edits() {
			issue.fixes = 1
		}
		if fix.changesMap() && d.Rule != diag.MissingTags && fix.First == nil {
			carriers[argumentOf(d.Module, fix)]++
			issue.byOthers = carriers[argumentOf(d.Module, fix)] > mostCarriers
		}
		if len(proposal.joined) > mostCarriers {
			issue.byOthers = proposal != proposal.joined[0]
		}
		if !issue.byOthers {
			issue.Edits = p.steps(proposal)
		}

		c := cause{proposal.id, d.Address, d.Text(), d.InputLine, d.OnceEdited != nil}
		if first[c] == nil {
			first[c] = issue
			issues = append(issues, issue)
		} else {
			first[c].join(issue)
		}
	}
	return issues
}

func (issue *Issue) join(other *Issue) {
	issue.Affecting(other.Affects...).Through(other.Via...)
	issue.byOthers = issue.byOthers && other.byOthers
	issue.Secret = issue.Secret || other.Secret
	issue.Edits = ordered.Distinct(slices.Concat(issue.Edits, other.Edits))
	issue.OnceEdited = ordered.Distinct(append(issue.OnceEdited, other.OnceEdited...))
	issue.fixes += other.fixes

	// Of the modules that share a file, the issue belongs to one that is named.
	if issue.Module != other.Module && other.Module.Selected && !issue.Module.Selected {
		issue.Module = other.Module
	}
}

// inView reports whether a path names the issue's file, or one that brings it into view.
func (issue *Issue) inView(tab *table.Table) bool {
	named := func(file *syntax.File) bool { return tab.File(file).Selected }
	switch {
	case issue.File == nil:
		return true
	case issue.Module.Unit != nil && !issue.Module.Selected:
		return false // though it shares the file with a unit that is named
	}
	return named(issue.File) || (!tab.File(issue.File).Excluded && slices.ContainsFunc(issue.Via, named))
}

// unnamedPaths returns the modules and files that an issue would edit though no path names them.
func (p *Plan) unnamedPaths(issue *Issue) (paths []string) {
	if issue.awaits != nil {
		paths = append(paths, issue.awaits.Path)
	}
	for _, e := range issue.Edits {
		owners := p.Owners(e.File)
		if servesUnnamedUnits(p.table.File(e.File)) {
			paths = append(paths, e.File.Path)
		} else if len(owners) > 0 && !slices.ContainsFunc(owners, func(m *module.Module) bool { return m.Selected }) {
			paths = append(paths, owners[0].Path)
		}
	}
	return paths
}

// Owners returns the modules of a file, which need not exist yet.
func (p *Plan) Owners(f *syntax.File) []*module.Module {
	if m := p.Declarations.NewIn(f); m != nil {
		return []*module.Module{m}
	}
	return p.table.File(f).Modules
}

// Written returns the edits of some issues, and whether those are all that the plan has.
func (p *Plan) Written(issues []*Issue) (edits []splice.Patch, all bool) {
	fixes := 0
	seen := map[splice.Patch]bool{} // issues that change one map all carry its edits
	for _, issue := range issues {
		if issue.Fixable {
			fixes += issue.fixes
		}
		for _, e := range issue.Edits {
			if !seen[e.Patch] {
				seen[e.Patch] = true
				edits = append(edits, e.Patch)
			}
		}
	}
	return edits, fixes == len(p.Fixes())
}

// PartlyLoaded returns the directories of the modules that some issues need edited, and of whose callers some were not loaded.
func (p *Plan) PartlyLoaded(issues []*Issue) (dirs []string) {
	for _, issue := range issues {
		modules := []*module.Module{issue.awaits}
		for _, e := range issue.Edits {
			modules = append(modules, p.Owners(e.File)...)
		}
		for _, m := range modules {
			if m != nil && m.Partial {
				dirs = append(dirs, m.Dir)
			}
		}
	}
	return ordered.Distinct(dirs)
}
