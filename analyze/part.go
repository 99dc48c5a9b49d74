package analyze

import (
	"slices"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/fix/baseline"
	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/rules"
	"github.com/tagfix/tagfix/internal/tags/reach"
	"github.com/tagfix/tagfix/internal/tags/survey"
	"github.com/tagfix/tagfix/internal/terraform/module"
)

// A part is what one group of modules adds to the result.
type part struct {
	Result
	readOnly []readOnlyFinding // these are not in Findings
	keys     Breakdown         // by required key
	holding  map[string][]int  // by key, the selectors that hold its operation back
	picks    picks
	sources  survey.Survey
	placed   map[string]bool // the keys that were asked for, and that some resource has or gets

	libraries []string // the modules that get no values
	staleDocs []string // the READMEs that lack a new variable
	unsure    []string // see run.analyze
	unseen    []string // the files of the resources whose tags an operation cannot see in full
	unread    int      // remote modules that get a new key unseen
	hasLabels bool     // a named module has something to label
}

// check runs the rules on one group.
func (r *run) check(before *reach.Reach, known func() *baseline.Baseline) part {
	p := describe(before)

	var outcome rules.Outcome
	if known == nil {
		outcome = rules.Run(before)
	} else {
		outcome = r.allFindings(before).Sift(known(), r.request.Changed != nil)
	}
	plan := outcome.Pass.Plan
	for i, f := range r.findings(outcome) {
		if cause := outcome.Issues[i].ReadOnly(); cause != nil {
			p.readOnly = append(p.readOnly, readOnlyFinding{f, *cause})
		} else {
			p.Findings = append(p.Findings, f)
		}
	}
	p.Known = outcome.Known
	p.countCompliance(before.Table, r.byValue)
	p.Notices = outcome.Notices
	p.unseen = ordered.Keys(outcome.Pass.Unseen)
	p.holding = outcome.Pass.Holding()
	p.unsure = plan.PartlyLoaded(outcome.Issues)

	// What the edits lead to.
	impact := outcome.Result.Impact
	p.Impact = Impact{Changes: tagChanges(impact.Changes), Unknown: len(impact.Unknown), EmptySources: ordered.Keys(impact.Empty)}
	p.placed = outcome.Result.Placed(plan)
	p.libraries = outcome.Pass.Planner.Values.Libraries()
	if len(impact.Changes)+len(impact.Unknown) > 0 {
		p.unread = outcome.Pass.Planner.Values.UnreadModules()
	}
	p.staleDocs = staleDocs(plan.Declarations.MadeBy(outcome.Issues))
	return p
}

// describe returns a part with the counts of the code as it stands.
func describe(before *reach.Reach) part {
	tab := before.Table
	auto := before.Auto()
	p := part{sources: survey.CountSources(auto)}
	p.picks = picksOf(tab)
	p.Files = namedFiles(tab)
	p.Modules = coverage(before)
	p.Unchecked = unchecked(tab)
	p.UnreadCalls = unreadCalls(tab)
	p.Choices = choices(before)
	for _, m := range coverage(auto) {
		p.ReachedByAuto += m.Reached
	}
	p.hasLabels = slices.ContainsFunc(tab.Modules, func(m *module.Module) bool {
		return m.Selected && m.ReadOnly == nil && !m.Broken() && tab.TagsBelow(m, catalog.Labels)
	})
	return p
}

// allFindings returns what a baseline is compared with. A saved one holds checked findings, but two revisions can do without the check.
func (r *run) allFindings(before *reach.Reach) rules.Outcome {
	if r.known != nil {
		return rules.Run(before)
	}
	return rules.Draft(before)
}
