package analyze

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tagfix/tagfix/internal/filename"
	"github.com/tagfix/tagfix/internal/fix/baseline"
	"github.com/tagfix/tagfix/internal/formats/require"
	"github.com/tagfix/tagfix/internal/memo"
	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/parallel"
	"github.com/tagfix/tagfix/internal/tags/reach"
	"github.com/tagfix/tagfix/internal/tags/settings"
	"github.com/tagfix/tagfix/internal/tags/table"
	"github.com/tagfix/tagfix/internal/terraform/load"
	"github.com/tagfix/tagfix/internal/terraform/module"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// A run is the checked options. Groups share it.
type run struct {
	settings *settings.Settings
	request  load.Request
	progress func(done, total int)
	byValue  bool
	known    *baseline.Baseline // nil if there is none
	// selectors finds them the first time that an operation is to be made.
	selectors func() selectors
	files     memo.Shared[string, *File] // by path
	// outlivesFaults says that a panic ends only its own group. That is not so where other groups rely on the result.
	outlivesFaults bool
}

func start(o Options) (*run, error) {
	s, err := o.settings()
	if err != nil {
		return nil, err
	}
	dir, err := filepath.Abs(o.Dir)
	if err != nil {
		return nil, fmt.Errorf("working directory: %w", err)
	}
	if resolved, err := filepath.EvalSymlinks(dir); err == nil { // if it fails, so will each path
		dir = resolved
	}
	r := &run{settings: s, outlivesFaults: true, progress: o.Progress, byValue: o.ByValue, request: load.Request{
		Dir: dir, Root: o.Root, Paths: o.Paths, Exclude: o.Exclude, VarFiles: o.VarFiles, Subproject: o.Subproject, Text: o.Text,
		Environ: o.Environ, EditGenerated: o.EditGenerated,
		RemoteInput:     s.RemoteInput,
		SubprojectCalls: len(o.Tags)+len(o.TagExpressions)+len(o.ByPath) > 0,
		CountTagMaps:    slices.Contains(slices.Concat(o.Sources, o.LabelSources), settings.Auto),
		Together:        s.Stacks.Given(), // what a stack lacks shows only in all modules at once
	}}
	for _, path := range o.AllPaths() {
		for _, e := range path.Environments {
			r.request.Environments = append(r.request.Environments,
				load.Environment{Name: e.Name, VarFiles: e.VarFiles, Workspace: e.Workspace, Within: path.Glob})
		}
	}
	if o.Known != nil {
		r.known = o.Known.known
	}
	s.ReaderOfOutput = r.newOutputReaders().find
	r.selectors = sync.OnceValue(r.findSelectors)
	s.Selectors = func() []settings.Selector { return r.selectors().all }
	return r, nil
}

// find lists the modules in a view of the files, or on disk if that is nil.
func (r *run) find(view module.FS) (p *load.Project, err error) {
	request := r.request
	request.FS = view
	defer func() {
		if cause := recover(); cause != nil {
			err = errors.New(faultMessage("the project", cause))
		}
	}()
	return load.Find(request)
}

// onEachGroup is for the jobs that look at the disk once, and describe the code in full.
func onEachGroup[T any](o Options, work func(*reach.Reach) T) ([]T, []FileError, error) {
	r, err := start(o)
	if err != nil {
		return nil, nil, err
	}
	r.request.EveryCall = true
	p, err := r.find(nil)
	if err != nil {
		return nil, nil, err
	}
	results, errors := eachGroup(r, p, work)
	return results, errors, nil
}

func (r *run) absolute(name string) string { return filename.From(r.request.Dir, name) }

// everything is the path that names all of the project.
func (r *run) everything() []string {
	return []string{filepath.ToSlash(r.absolute(r.request.Root)) + "/..."}
}

// settings checks the options, and reads the files that they name.
func (o Options) settings() (*settings.Settings, error) {
	if o.DefaultTagsOnly {
		o.CreateDefaultTags = true
		o.OperationsOnly = true
	}
	// A shared edit would change what is not named, and a provider that is named gets the shared tags as its defaults.
	if len(o.At) > 0 {
		o.NoHoist = true
		o.CreateDefaultTags = slices.ContainsFunc(o.At, func(at string) bool { return strings.Contains(at, "provider.") })
	}
	s := &settings.Settings{
		Dir: o.Dir, OneFile: o.Text != nil, Rules: names(Rules()), Only: names(o.Only), Disable: names(o.Disable), Skip: o.Skip,
		Follow: o.Follow, Allow: o.Allow, Dedupe: o.Dedupe, OperationsOnly: o.OperationsOnly, DefaultTagsOnly: o.DefaultTagsOnly,
		NoHoist: o.NoHoist, CreateDefaultTags: o.CreateDefaultTags, SourceWins: o.SourceWins, AllowReplace: o.AllowReplace,
		Partition: o.Partition, ISOUntaggable: o.ISOUntaggable, ISOTaggable: o.ISOTaggable,
		IgnoreAllTags: o.IgnoreAllTags, IgnoreInProvider: o.IgnoreInProvider, Narrow: o.Narrow,
		PolicyScopes: o.PolicyScopes, PolicyAudit: o.PolicyAudit,
		Imports: o.Imports, FailOnUnknown: o.FailOnUnknown, Staged: o.Staged, Environ: o.Environ, Flags: o.Flags,
		Now: cmp.Or(o.Now, time.Now()),
	}
	for _, m := range o.ModuleInputs {
		s.ModuleInputs = append(s.ModuleInputs, settings.ModuleInput(m))
	}
	if o.OperationsOnly {
		s.Only = names(operationRules(o))
	}
	err := cmp.Or(s.SetSources(o.Sources, o.LabelSources), s.SetAt(o.At), s.SetMaps(o.AddMaps, o.DropMaps))
	for _, path := range o.AllPaths() {
		err = cmp.Or(err, s.AddPath(path.Glob, settings.Given{
			Tags: path.Tags, TagExpressions: path.TagExpressions, Require: rulesOf(path.Require), Rename: path.RenameKeys,
			Set: path.SetValues, SetExpressions: path.SetExpressions, Replace: path.ReplaceValues, Remove: path.RemoveKeys,
		}))
	}
	for _, r := range o.ResourceTags {
		err = cmp.Or(err, s.Catalog.Declare(r.Type, r.Attribute))
	}
	for _, k := range o.IgnoreKeys {
		err = cmp.Or(err, s.AddIgnoreKey(k.Key, k.Providers, k.Types))
	}
	return s, cmp.Or(err, s.ReadSchemas(o.Schemas), s.ReadPolicies(o.Policies), s.Check(), s.ReadStacks(o.CloudFormation))
}

// operationRules returns the rules of the operations, and those of the warnings about their edits.
func operationRules(o Options) []Rule {
	rules := []Rule{
		RenamedKey, OutdatedValue, ForbiddenKey, OutdatedMap, DuplicateKey, KeyInUse,
		HeldBack, ForcesReplacement, DisruptiveUpdate, NotRewritten, NotApplied, KnockOnReplacement, IgnoredTags,
	}
	if o.DefaultTagsOnly || (o.CreateDefaultTags && o.Dedupe) {
		rules = append(rules, MissingTags)
	}
	if len(o.At) > 0 {
		rules = append(rules, UnknownModule)
	}
	if len(o.At) > 0 && len(o.Tags)+len(o.TagExpressions) > 0 {
		rules = append(rules, MissingKey)
	}
	return rules
}

func rulesOf(requirements []Requirement) (rules []require.Rule) {
	for _, q := range requirements {
		rules = append(rules, require.Rule{
			Key: q.Key, Optional: q.Optional, OneOf: q.OneOf, Pattern: q.Pattern,
			Types: q.Types, Except: q.Except, TFLintRule: q.TFLintRule,
		})
	}
	return rules
}

func names(rules []Rule) []string {
	return ordered.Map(rules, func(rule Rule) string { return string(rule) })
}

// eachGroup works on all groups at once, the largest first so that no core is left
// with it at the end. It also returns the files that could not be read.
func eachGroup[T any](r *run, p *load.Project, work func(*reach.Reach) T) ([]T, []FileError) {
	groups := p.Groups
	var order, sizes []int
	total := 0
	for i, g := range groups {
		order = append(order, i)
		sizes = append(sizes, g.Size())
		total += len(g.Modules)
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(sizes[b], sizes[a]) })

	results := make([]T, len(groups))
	var progress sync.Mutex
	done := 0
	parallel.Each(len(groups), func(turn int) {
		g := groups[order[turn]]
		modules := len(g.Modules)
		if r.outlivesFaults {
			defer reportFault(g)
		}
		g.Load()
		results[order[turn]] = work(reach.New(table.Load(r.settings, g)))

		// Only the results are kept, so memory follows the largest groups and not the project.
		g.Release()
		if r.progress != nil {
			progress.Lock()
			defer progress.Unlock()
			done += modules
			r.progress(done, total)
		}
	})
	return results, fileErrors(p)
}

// reportFault is deferred. It turns a panic into an error of the group, which then has no findings and so no edits.
func reportFault(g *load.Group) {
	if cause := recover(); cause != nil {
		where := "."
		if len(g.Modules) > 0 {
			where = g.Modules[0].Path
		}
		g.Errors = append(g.Errors, &syntax.Error{Path: where, Message: faultMessage("this module and those joined to it", cause)})
	}
}

func faultMessage(what string, cause any) string {
	return fmt.Sprintf("tagfix failed on %s (%v), and edits nothing there; this is a fault in tagfix: please report it", what, cause)
}

func fileErrors(p *load.Project) (errors []FileError) {
	all := p.Errors
	for _, g := range p.Groups {
		all = append(all, g.Errors...)
	}
	for _, e := range all {
		errors = append(errors, FileError{File: e.Path, Line: e.Line, Column: e.Column, SourceLine: e.SourceLine, Message: e.Message})
	}
	slices.SortStableFunc(errors, func(a, b FileError) int { return cmp.Compare(a.File, b.File) })
	return slices.Compact(errors)
}

// wholeProject is the request for all modules, whichever ones the paths name.
func (r *run) wholeProject() load.Request {
	request := r.request
	if request.Text == nil {
		request.Paths = r.everything()
		request.Exclude = nil
		request.SkipRefused = true
		request.Changed = nil
	}
	return request
}
