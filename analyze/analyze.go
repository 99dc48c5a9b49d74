// Package analyze loads Terraform and OpenTofu modules, follows the shared tags
// through them, and returns findings with the edits that fix them. It writes
// nothing: hand the findings to package rewrite.
package analyze

import (
	"cmp"
	"slices"
	"sync"

	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/parallel"
	"github.com/tagfix/tagfix/internal/project"
	"github.com/tagfix/tagfix/internal/syntax"
)

// Run analyses the project and reports on the paths in o. The error is for
// options or input files that make the run impossible; configuration files that
// cannot be read or parsed are listed in [Result.Errors].
func Run(o Options) (*Result, error) {
	r, err := start(o)
	if err != nil {
		return nil, err
	}
	outcomes, errors := eachGroup(r, (*group).analyse)

	result := &Result{Errors: errors, Notices: r.notices, Subprojects: r.project.Subprojects}
	var habits habits
	imported := map[int]bool{}
	for _, q := range r.requirements {
		if !slices.ContainsFunc(result.Keys, func(k KeyCoverage) bool { return k.Key == q.Key }) {
			result.Keys = append(result.Keys, KeyCoverage{Key: q.Key})
		}
	}
	for _, out := range outcomes {
		result.Findings = append(result.Findings, out.findings...)
		result.Modules = append(result.Modules, out.modules...)
		result.Notices = append(result.Notices, out.notices...)
		result.Files += out.files
		habits.add(out.habits)
		for i := range result.Keys {
			total, k := &result.Keys[i], out.keys[result.Keys[i].Key]
			total.Present, total.Missing, total.Unknown = total.Present+k.Present, total.Missing+k.Missing, total.Unknown+k.Unknown
		}
		for _, i := range out.imported {
			imported[i] = true
		}
	}
	result.Findings = append(result.Findings, r.notImported(imported)...)
	result.Convention = habits.unusedConvention(r.sources[tagFamily])
	result.Notices = ordered.Distinct(result.Notices)
	slices.SortFunc(result.Modules, func(a, b ModuleCoverage) int { return cmp.Compare(a.Module, b.Module) })
	slices.SortStableFunc(result.Findings, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column))
	})
	return result, nil
}

// A run is the checked options and the loaded project. Groups share it, and only read it.
type run struct {
	settings
	project *project.Project
	files   sync.Map // a path to its one *File
	kinds   sync.Map // typeVersion to *lookup
}

func start(o Options) (*run, error) {
	s, err := newSettings(o)
	if err != nil {
		return nil, err
	}
	p, err := project.Find(project.Request{
		Dir: o.Dir, Root: o.Root, Paths: o.Paths, Exclude: o.Exclude, VarFiles: o.VarFiles, Subproject: o.Subproject, Text: o.Text,
	})
	if err != nil {
		return nil, err
	}
	s.notices = append(s.notices, p.Notices...)
	return &run{settings: s, project: p}, nil
}

// eachGroup works on all groups at once, the largest first so that no core is left
// with it at the end. It also returns the files that could not be read.
func eachGroup[T outcome | explained | survey](r *run, work func(*group) T) ([]T, []FileError) {
	groups := r.project.Groups
	order, sizes, total := make([]int, len(groups)), make([]int, len(groups)), 0
	for i, g := range groups {
		order[i], sizes[i], total = i, g.Size(), total+len(g.Modules)
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(sizes[b], sizes[a]) })
	results := make([]T, len(groups))
	var progress sync.Mutex
	done := 0
	parallel.Each(len(groups), func(turn int) {
		g := groups[order[turn]]
		modules := len(g.Modules)
		g.Load()
		results[order[turn]] = work(newGroup(r, g))
		g.Release()
		if r.Progress != nil {
			progress.Lock()
			defer progress.Unlock()
			done += modules
			r.Progress(done, total)
		}
	})
	errors := fileErrors(r.project.Errors)
	for _, g := range groups {
		errors = append(errors, fileErrors(g.Errors)...)
	}
	slices.SortStableFunc(errors, func(a, b FileError) int { return cmp.Compare(a.File, b.File) })
	return results, slices.Compact(errors)
}

func fileErrors(errors []*syntax.Error) []FileError {
	var converted []FileError
	for _, e := range errors {
		converted = append(converted, FileError{File: e.Path, Line: e.Line, Column: e.Column, SourceLine: e.SourceLine, Message: e.Message})
	}
	return converted
}
