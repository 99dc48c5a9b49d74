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
	"github.com/tagfix/tagfix/internal/fix/baseline"
	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/rules"
	"github.com/tagfix/tagfix/internal/tags/reach"
	"github.com/tagfix/tagfix/internal/tags/settings"
	"github.com/tagfix/tagfix/internal/tags/survey"
	"github.com/tagfix/tagfix/internal/tags/table"
	"github.com/tagfix/tagfix/internal/terraform/module"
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
	result, _, err := r.analyze(nil, known)
	if err == nil {
		r.addUncheckedPolicies(result) // no change to the code brings these, so a run on one leaves them out
	}
	return result, err
}

// analyze works on one view of the files, and leaves out what is known, if that is not nil. It asks for that as late as it can.
// unsure are the directories of the modules that it would edit though some of their callers were not loaded.
func (r *run) analyze(view module.FS, known func() *baseline.Baseline) (result *Result, unsure []string, err error) {
	p, err := r.find(view)
	if err != nil {
		return nil, nil, err
	}
	r.files.Clear()
	outcomes, errors := eachGroup(r, p, func(before *reach.Reach) outcome { return r.check(before, known) })
	result = &Result{Errors: errors, Notices: slices.Concat(r.settings.Notices, p.Notices), Subprojects: p.Subprojects}
	var sources survey.Survey
	causes := map[string]string{}
	for _, out := range outcomes {
		if out.hasLabels && r.settings.LabelClash != nil {
			return nil, nil, r.settings.LabelClash
		}
		maps.Copy(causes, out.causes)
		result.Findings = append(result.Findings, out.Findings...)
		result.Modules = append(result.Modules, out.Modules...)
		result.Notices = append(result.Notices, out.Notices...)
		result.Choices = append(result.Choices, out.Choices...)
		result.Files += out.Files
		result.ReachedByAuto += out.ReachedByAuto
		result.Unchecked += out.Unchecked
		result.Known += out.Known
		sources.Add(out.sources)
		unsure = append(unsure, out.unsure...)
	}
	result.Keys, result.AllKeys = keyCoverage(r.settings, outcomes)
	if result.Impact = totalImpact(r.settings, outcomes); known != nil {
		result.Impact.Unplaced = slices.DeleteFunc(result.Impact.Unplaced, func(key string) bool {
			return !slices.ContainsFunc(result.Findings, func(f Finding) bool { return f.Key == key })
		})
	}
	result.Convention = sources.UnusedSource(r.settings.Sources[catalog.Tags])
	result.Notices = ordered.Distinct(append(result.Notices, projectNotices(outcomes)...))
	slices.SortStableFunc(result.Choices, func(a, b Choice) int { return cmp.Compare(a.Module, b.Module) })
	result.Findings = append(joinReadOnly(result.Findings, causes), r.keysInUse(outcomes)...)
	slices.SortFunc(result.Modules, func(a, b ModuleCoverage) int { return cmp.Compare(a.Module, b.Module) })
	sortFindings(result.Findings)
	return result, unsure, nil
}

func sortFindings(findings []Finding) {
	slices.SortStableFunc(findings, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column))
	})
}

// An outcome is one group's part of the result.
type outcome struct {
	Result
	keys    map[string][rules.Presences]int
	allKeys [rules.Presences]int
	holding map[string][]int // by key, the selectors that hold its operation back
	sources survey.Survey
	placed  map[string]bool // the keys that were asked for, and that some resource has or gets

	causes    map[string]string // of the findings on read-only files and directories, by their message
	libraries []string          // the modules that get no values
	staleDocs []string          // the READMEs that lack a new variable
	unsure    []string          // see run.analyze
	unread    int               // remote modules that get a new key unseen
	hasLabels bool              // a named module has something to label
}

func (r *run) check(before *reach.Reach, known func() *baseline.Baseline) (out outcome) {
	out.Files, out.Modules = coverage(before)
	out.Unchecked = unchecked(before.Code)
	auto := before.Auto()
	out.sources, out.Choices = survey.CountSources(auto), choices(before)
	_, byAuto := coverage(auto)
	for _, m := range byAuto {
		out.ReachedByAuto += m.Reached
	}
	var done rules.Outcome
	if known == nil {
		done = rules.Run(before)
	} else {
		done = r.allFindings(before).Sift(known())
	}
	out.Known, out.allKeys, out.unsure = done.Known, done.AllKeys, done.PartlyLoaded(done.Findings)
	out.Findings, out.Notices, out.keys = r.findings(done.Plan, done.Findings), done.Notices(), done.Keys
	out.Impact = Impact{
		Changes: tagChanges(done.Impact.Changes), Unknown: len(done.Impact.Unknown), EmptySources: slices.Sorted(maps.Keys(done.Impact.Empty)),
	}
	out.placed, out.holding = done.Impact.Placed(done.Plan), done.Holding
	out.causes, out.libraries = readOnlyCauses(done.Findings), done.Planner.Libraries()
	out.staleDocs, out.unread = staleDocs(done.Declaring(done.Findings)), done.Planner.UnreadModules()
	out.hasLabels = slices.ContainsFunc(before.Code.Modules, func(m *module.Module) bool {
		return m.Selected && m.ReadOnly == nil && !m.Broken() && before.Code.TagsBelow(m, catalog.Labels)
	})
	return out
}

// allFindings returns what a baseline is compared with. A saved one holds checked findings, but two revisions can do without the check.
func (r *run) allFindings(before *reach.Reach) rules.Outcome {
	if r.known != nil {
		return rules.Run(before)
	}
	return rules.Draft(before)
}

// coverage counts what the paths name, before any edit.
func coverage(before *reach.Reach) (files int, modules []ModuleCoverage) {
	named := map[*module.File]bool{}
	unreached := func(i table.Instance) bool {
		inExcludedExample := i.In.Parent != nil && i.In.Entry().Demonstration() != "" && i.In.Entry().Files[0].Excluded
		return !inExcludedExample && !before.Reaches(i)
	}
	for _, m := range before.Code.Modules {
		for _, f := range m.AllFiles() {
			if isValues := m.Names[f] == "" && m.ConfigOf(f.File) == nil; f.Selected && !isValues && f.From == nil {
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

func unchecked(code *table.Code) (n int) {
	for _, r := range code.Unchecked {
		if r.Module.Selected && code.File(r.Base().File).Selected && !r.Module.Broken() {
			n++
		}
	}
	return n
}

func keyCoverage(s *settings.Settings, outcomes []outcome) (keys []KeyCoverage, all KeyCoverage) {
	add := func(total *KeyCoverage, counts [rules.Presences]int) {
		total.Present += counts[rules.Present]
		total.Missing += counts[rules.Absent]
		total.Unknown += counts[rules.Uncertain]
	}
	for _, rule := range s.Require {
		if rule.Optional {
			continue
		}
		total := KeyCoverage{Key: rule.Key}
		for _, out := range outcomes {
			add(&total, out.keys[rule.Key])
		}
		keys = append(keys, total)
	}
	for _, out := range outcomes {
		add(&all, out.allKeys)
	}
	return ordered.Distinct(keys), all
}
