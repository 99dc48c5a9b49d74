// Package analyze loads Terraform and OpenTofu modules, follows the shared tags
// through them, and returns findings with the edits that fix them. It writes
// nothing: hand the findings to package rewrite.
//
// All edits are first made in memory and checked by their result. One that would break
// the code, or change more than was asked, is left out, and a held-back finding says why.
package analyze

import (
	"cmp"
	"slices"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/fix/baseline"
	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/tags/reach"
	"github.com/tagfix/tagfix/internal/tags/survey"
	"github.com/tagfix/tagfix/internal/terraform/load"
)

// Run analyses the project and reports on the paths in o. The error is for
// options or input files that make the run impossible; configuration files that
// cannot be read or parsed are listed in [Result.Errors].
func Run(o Options) (*Result, error) {
	r, err := start(o)
	if err != nil {
		return nil, err
	}
	if o.Staged || o.Since != "" {
		return r.runOnChange(o.Staged, o.Since)
	}

	var known func() *baseline.Baseline
	if r.known != nil {
		known = func() *baseline.Baseline { return r.known }
	}
	project, err := r.find(nil)
	if err != nil {
		return nil, err
	}
	result, _, err := r.analyze(project, known)
	if err != nil {
		return nil, err
	}

	// No change to the code brings these, so only a run on all of it has them.
	r.addUncheckedPolicies(result)
	return result, nil
}

// analyze works on the modules of one view of the files.
// If known is not nil, it leaves out what is known. It asks for that as late as it can, since working it out takes time.
// unsure are the directories of the modules that it would edit though some of their callers were not loaded.
func (r *run) analyze(project *load.Project, known func() *baseline.Baseline) (result *Result, unsure []string, err error) {

	r.files.Clear()
	parts, errors := eachGroup(r, project, func(before *reach.Reach) part { return r.check(before, known) })

	// Keys that would be one label matter only where there is something to label.
	if r.settings.LabelClash != nil && slices.ContainsFunc(parts, func(p part) bool { return p.hasLabels }) {
		return nil, nil, r.settings.LabelClash
	}

	result = r.join(parts)
	result.Errors = errors
	result.Subprojects = project.Subprojects
	result.Notices = ordered.Distinct(slices.Concat(r.settings.Notices, project.Notices, result.Notices))

	// That a key has no place is old news unless a new finding is about it.
	if known != nil {
		result.Impact.Unplaced = slices.DeleteFunc(result.Impact.Unplaced, func(key string) bool {
			return !slices.ContainsFunc(result.Findings, func(f Finding) bool { return f.Key == key })
		})
	}
	for _, p := range parts {
		unsure = append(unsure, p.unsure...)
	}
	return result, unsure, nil
}

// join makes one result of the parts that the groups give.
func (r *run) join(parts []part) *Result {
	result := &Result{ByValue: Breakdown{}}
	var sources survey.Survey
	for _, p := range parts {
		result.Findings = append(result.Findings, p.Findings...)
		result.Modules = append(result.Modules, p.Modules...)
		result.Notices = append(result.Notices, p.Notices...)
		result.Choices = append(result.Choices, p.Choices...)
		result.AllKeys.Add(p.AllKeys)
		result.ByValue.Add(p.ByValue)
		result.Files += p.Files
		result.ReachedByAuto += p.ReachedByAuto
		result.Unchecked += p.Unchecked
		result.UnreadCalls += p.UnreadCalls
		result.Known += p.Known
		sources.Add(p.sources)
	}
	result.Findings = slices.Concat(joinReadOnly(parts), result.Findings, r.keysInUse(parts))
	result.Notices = append(result.Notices, projectNotices(parts, r.settings.OperationsOnly)...)
	result.Keys = keyCoverage(r.settings, parts)
	result.Unpicked = unpicked(r.settings, parts)
	result.Impact = totalImpact(r.settings, parts)
	result.Convention = sources.UnusedSource(r.settings.Sources[catalog.Tags])

	slices.SortStableFunc(result.Choices, func(a, b Choice) int { return cmp.Compare(a.Module, b.Module) })
	slices.SortFunc(result.Modules, func(a, b ModuleCoverage) int { return cmp.Compare(a.Module, b.Module) })
	Sort(result.Findings)
	return result
}
