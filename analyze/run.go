package analyze

import (
	"cmp"
	"slices"
	"sync"
	"time"

	"github.com/tagfix/tagfix/internal/model"
	"github.com/tagfix/tagfix/internal/parallel"
	"github.com/tagfix/tagfix/internal/project"
	"github.com/tagfix/tagfix/internal/reach"
	"github.com/tagfix/tagfix/internal/require"
	"github.com/tagfix/tagfix/internal/settings"
	"github.com/tagfix/tagfix/internal/survey"
)

// A run is the checked options and the project. Groups share it.
type run struct {
	settings *settings.Settings
	project  *project.Project
	progress func(done, total int)
	known    func([]Finding) []bool
	// selectors finds them the first time that an operation is to be made.
	selectors func() selectors
	files     sync.Map // a path to its one *File
}

func start(o Options) (*run, error) {
	s, err := o.settings()
	if err != nil {
		return nil, err
	}
	request := project.Request{
		Dir: o.Dir, Root: o.Root, Paths: o.Paths, Exclude: o.Exclude, VarFiles: o.VarFiles, Subproject: o.Subproject, Text: o.Text,
		Environ: o.Environ, EditGenerated: o.EditGenerated,
		RemoteInput:     s.RemoteInput,
		SubprojectCalls: len(o.Tags)+len(o.TagExpressions)+len(o.ByPath) > 0,
		CountTagMaps:    slices.Contains(slices.Concat(o.Sources, o.LabelSources), settings.Auto),
		Together:        len(s.Stacks.Resources) > 0, // what a stack lacks shows only in all modules at once
	}
	p, err := project.Find(request)
	r := &run{settings: s, project: p, progress: o.Progress, known: o.Known}
	r.selectors = sync.OnceValue(func() selectors { return r.findSelectors(request) })
	s.Selectors = func() []settings.Selector { return r.selectors().all }
	return r, err
}

// settings checks the options, and reads the files that they name.
func (o Options) settings() (*settings.Settings, error) {
	s := &settings.Settings{
		Dir: o.Dir, OneFile: o.Text != nil, Rules: names(Rules()), Only: names(o.Only), Disable: names(o.Disable), Skip: o.Skip,
		Follow: o.Follow, Allow: o.Allow, Dedupe: o.Dedupe, OperationsOnly: o.OperationsOnly,
		NoHoist: o.NoHoist, CreateDefaultTags: o.CreateDefaultTags, SourceWins: o.SourceWins, AllowReplace: o.AllowReplace,
		Partition: o.Partition, ISOUntaggable: o.ISOUntaggable, ISOTaggable: o.ISOTaggable,
		IgnoreAllTags: o.IgnoreAllTags, IgnoreInProvider: o.IgnoreInProvider, Narrow: o.Narrow,
		Environ: o.Environ, Now: cmp.Or(o.Now, time.Now()),
	}
	for _, m := range o.ModuleInputs {
		s.ModuleInputs = append(s.ModuleInputs, settings.ModuleInput(m))
	}
	if o.OperationsOnly {
		s.Only = names(operationRules(o))
	}
	err := cmp.Or(s.SetSources(o.Sources, o.LabelSources),
		s.SetOperations(settings.Operations{Rename: o.RenameKeys, Set: o.SetValues, Replace: o.ReplaceValues, Remove: o.RemoveKeys}))
	everywhere := PathOptions{Tags: o.Tags, TagExpressions: o.TagExpressions, Require: o.Require}
	for _, path := range append([]PathOptions{everywhere}, o.ByPath...) {
		s.AddRequirements(path.Glob, rulesOf(path.Require))
		if !o.OperationsOnly {
			err = cmp.Or(err, s.AddValues(path.Glob, settings.Values{Tags: path.Tags, Expressions: path.TagExpressions}))
		}
	}
	for _, k := range o.IgnoreKeys {
		err = cmp.Or(err, s.AddIgnoreKey(k.Key, k.Providers, k.Types))
	}
	return s, cmp.Or(err, s.ReadSchemas(o.Schemas), s.ReadPolicies(o.Policies), s.Check(), s.ReadStacks(o.CloudFormation))
}

// operationRules returns the rules of the operations, and those of the warnings about their edits.
func operationRules(o Options) []Rule {
	rules := []Rule{
		RenamedKey, OutdatedValue, ForbiddenKey, DuplicateKey, KeyInUse,
		HeldBack, ForcesReplacement, DisruptiveUpdate, NotRewritten, KnockOnReplacement, IgnoredTags,
	}
	if o.CreateDefaultTags && o.Dedupe {
		rules = append(rules, MissingTags)
	}
	return rules
}

func rulesOf(requirements []Requirement) (rules []require.Rule) {
	for _, q := range requirements {
		rules = append(rules, require.Rule{Key: q.Key, OneOf: q.OneOf, Pattern: q.Pattern, Types: q.Types, Except: q.Except, TFLintRule: q.TFLintRule})
	}
	return rules
}

func names(rules []Rule) (all []string) {
	for _, rule := range rules {
		all = append(all, string(rule))
	}
	return all
}

// eachGroup works on all groups at once, the largest first so that no core is left
// with it at the end. It also returns the files that could not be read.
func eachGroup[T outcome | explained | survey.Survey | selectors](r *run, work func(*reach.Reach) T) ([]T, []FileError) {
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
		results[order[turn]] = work(reach.New(model.New(r.settings, g, r.project.Root)))
		g.Release()
		if r.progress != nil {
			progress.Lock()
			defer progress.Unlock()
			done += modules
			r.progress(done, total)
		}
	})
	return results, r.fileErrors()
}

func (r *run) fileErrors() (errors []FileError) {
	all := r.project.Errors
	for _, g := range r.project.Groups {
		all = append(all, g.Errors...)
	}
	for _, e := range all {
		errors = append(errors, FileError{File: e.Path, Line: e.Line, Column: e.Column, SourceLine: e.SourceLine, Message: e.Message})
	}
	slices.SortStableFunc(errors, func(a, b FileError) int { return cmp.Compare(a.File, b.File) })
	return slices.Compact(errors)
}
