// Package analyze loads Terraform and OpenTofu modules, follows the shared tags
// through them, and returns findings with the edits that fix them. It writes
// nothing: hand the findings to package rewrite.
//
// All edits are first made in memory and checked by their result. One that would break
// the code, or change more than was asked, is left out, and a held-back finding says why.
package analyze

import (
	"cmp"
	"maps"
	"slices"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/checks"
	"github.com/tagfix/tagfix/internal/edit"
	"github.com/tagfix/tagfix/internal/model"
	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/project"
	"github.com/tagfix/tagfix/internal/reach"
	"github.com/tagfix/tagfix/internal/settings"
	"github.com/tagfix/tagfix/internal/survey"
)

// Run analyses the project and reports on the paths in o. The error is for
// options or input files that make the run impossible; configuration files that
// cannot be read or parsed are listed in [Result.Errors].
func Run(o Options) (*Result, error) {
	r, err := start(o)
	if err != nil {
		return nil, err
	}
	outcomes, errors := eachGroup(r, r.check)
	result := &Result{Errors: errors, Notices: slices.Concat(r.settings.Notices, r.project.Notices), Subprojects: r.project.Subprojects}
	var sources survey.Survey
	causes := map[string]string{}
	for _, out := range outcomes {
		if out.hasLabels && r.settings.LabelClash != nil {
			return nil, r.settings.LabelClash
		}
		maps.Copy(causes, out.causes)
		result.Findings = append(result.Findings, out.Findings...)
		result.Modules = append(result.Modules, out.Modules...)
		result.Notices = append(result.Notices, out.Notices...)
		result.Choices = append(result.Choices, out.Choices...)
		result.Files += out.Files
		result.ReachedByAuto += out.ReachedByAuto
		sources.Add(out.sources)
	}
	result.Keys, result.Impact = keyCoverage(r.settings, outcomes), totalImpact(r.settings, outcomes)
	result.Convention = sources.UnusedSource(r.settings.Sources[catalog.Tags])
	result.Notices = ordered.Distinct(append(result.Notices, projectNotices(outcomes)...))
	slices.SortStableFunc(result.Choices, func(a, b Choice) int { return cmp.Compare(a.Module, b.Module) })
	result.Findings = append(joinReadOnly(result.Findings, causes), r.keysInUse(outcomes)...)
	slices.SortFunc(result.Modules, func(a, b ModuleCoverage) int { return cmp.Compare(a.Module, b.Module) })
	slices.SortStableFunc(result.Findings, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column))
	})
	return result, nil
}

// An outcome is one group's part of the result.
type outcome struct {
	Result
	keys    map[string][checks.Presences]int
	holding map[string][]int // by key, the selectors that hold its operation back
	sources survey.Survey
	placed  map[string]bool // the keys that were asked for, and that some resource has or gets

	causes    map[string]string // of the findings on read-only files and directories, by their message
	libraries []string          // the modules that get no values
	staleDocs []string          // the READMEs that lack a new variable
	unread    int               // remote modules that get a new key unseen
	hasLabels bool              // a named module has something to label
}

func (r *run) check(before *reach.Reach) (out outcome) {
	out.Files, out.Modules = coverage(before)
	auto := before.Auto()
	out.sources, out.Choices = survey.CountSources(auto), choices(before)
	_, byAuto := coverage(auto)
	for _, m := range byAuto {
		out.ReachedByAuto += m.Reached
	}
	done := checks.Run(before, r.toFix)
	out.Findings, out.Notices, out.keys = r.findings(done.Plan, done.Findings), done.Notices(), done.Keys
	out.Impact = Impact{
		Changes: tagChanges(done.Impact.Changes), Unknown: len(done.Impact.Unknown), EmptySources: slices.Sorted(maps.Keys(done.Impact.Empty)),
	}
	out.placed, out.holding = done.Impact.Placed(done.Plan), done.Holding
	out.causes, out.libraries = readOnlyCauses(done.Findings), done.Planner.Libraries()
	out.staleDocs, out.unread = staleDocs(done.Declaring(r.toFix(done.Plan, done.Findings))), done.Planner.UnreadModules()
	out.hasLabels = slices.ContainsFunc(before.Code.Modules, func(m *project.Module) bool {
		return m.Selected && m.ReadOnly == nil && !m.Broken() && before.Code.TagsBelow(m, catalog.Labels)
	})
	return out
}

// toFix leaves out the findings that the caller knows already.
func (r *run) toFix(plan *edit.Plan, findings []*edit.Finding) (fresh []*edit.Finding) {
	if r.known == nil {
		return findings
	}
	findings = slices.SortedStableFunc(slices.Values(findings), func(a, b *edit.Finding) int { return a.Offset - b.Offset })
	for n, known := range r.known(r.findings(plan, findings)) {
		if !known {
			fresh = append(fresh, findings[n])
		}
	}
	return fresh
}

// coverage counts what the paths name, before any edit.
func coverage(before *reach.Reach) (files int, modules []ModuleCoverage) {
	named := map[*project.File]bool{}
	unreached := func(i model.Instance) bool { return !before.Reaches(i) }
	for _, m := range before.Code.Modules {
		for _, f := range m.AllFiles() {
			if isValues := m.NameOf(f) == "" && m.ConfigOf(f.File) == nil; f.Selected && !isValues && !f.Virtual() {
				named[f] = true
			}
		}
		c := ModuleCoverage{Module: m.Name}
		for _, t := range before.Code.Targets(m) {
			if !t.Counts() {
				continue
			}
			if c.Resources++; !slices.ContainsFunc(t.Instances(), unreached) {
				c.Reached++
			}
		}
		if c.Resources > 0 {
			modules = append(modules, c)
		}
	}
	return len(named), modules
}

func keyCoverage(s *settings.Settings, outcomes []outcome) (keys []KeyCoverage) {
	for _, rule := range s.Require {
		total := KeyCoverage{Key: rule.Key}
		for _, out := range outcomes {
			counts := out.keys[rule.Key]
			total.Present += counts[checks.Present]
			total.Missing += counts[checks.Absent]
			total.Unknown += counts[checks.Uncertain]
		}
		keys = append(keys, total)
	}
	return ordered.Distinct(keys)
}

// VerifyPlan reads the output of "show -json" for a plan. It returns how many
// resources change in their tags alone, and a finding for each other change and
// for each requirement in o that the planned tags break. It reads no configuration.
func VerifyPlan(o Options, file string) (tagOnly int, findings []Finding, err error) {
	s, err := o.settings()
	if err != nil {
		return 0, nil, err
	}
	tagOnly, found, err := checks.VerifyPlan(s, file)
	for _, d := range found {
		findings = append(findings, findingOf(d))
	}
	return tagOnly, findings, err
}
