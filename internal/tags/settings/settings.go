// Package settings holds a run's options once they are checked, with the files that they name read in.
package settings

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/catalog/remote"
	"github.com/tagfix/tagfix/internal/formats/cfn"
	"github.com/tagfix/tagfix/internal/formats/policyfile"
	"github.com/tagfix/tagfix/internal/formats/require"
	"github.com/tagfix/tagfix/internal/glob"
	"github.com/tagfix/tagfix/internal/memo"
	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/shell"
	"github.com/tagfix/tagfix/internal/tags/diag"
	"github.com/tagfix/tagfix/internal/terraform/flow"
	"github.com/tagfix/tagfix/internal/terraform/module"
)

// Settings are shared by all groups of a run, which only read them.
// A field with no comment is the option of that name in package analyze.
type Settings struct {
	Dir           string
	Flags         []string
	OneFile       bool     // the only file is text that was handed in, so no other can be created
	Rules         []string // the names of all rules
	Only, Disable []string
	Skip, Allow   []string

	// Sources are in order of preference. Each list holds a variable, to declare where a module has none of them.
	Sources [catalog.Families][]Reference

	ModuleInputs []ModuleInput
	Follow       []string

	NoHoist, CreateDefaultTags, SourceWins, AllowReplace bool

	paths    []pathBlock
	requests memo.Shared[string, *request] // by directory

	At   []At
	Maps Maps

	Dedupe, OperationsOnly, DefaultTagsOnly bool
	// Selectors returns those of the whole project. It is nil where they are not known.
	Selectors func() []Selector

	// ReaderOfOutput returns where another root module of the project depends on a part of a module's outputs, or "". It may be nil.
	ReaderOfOutput func(root *module.Module, path flow.Path) string

	Partition                  string
	ISOUntaggable, ISOTaggable []string

	IgnoreKeys                              []IgnoreKey
	IgnoreAllTags, IgnoreInProvider, Narrow bool

	PolicyScopes []string
	PolicyAudit  bool
	DroppedRules []policyfile.Dropped // what the policies ask, and is not checked

	Require               []require.Rule
	FailOnUnknown, Staged bool
	Environ               []string
	Now                   time.Time

	Catalog catalog.Catalog
	Remote  remote.Cache
	Stacks  cfn.Input
	Imports bool
	Notices []string // about the options and their files
	// LabelClash is the error of a run that has anything to label, if two of Tags would be one label with two values.
	LabelClash error
}

// A ModuleInput names the input through which remote modules take tags.
type ModuleInput struct {
	Source string // a glob of module sources
	Input  string
	Labels bool // the input takes Google labels
}

// Enabled reports whether a rule is on.
func (s *Settings) Enabled(rule *diag.Rule) bool {
	if rule == diag.Unknown && s.FailOnUnknown {
		return true
	}
	return (len(s.Only) == 0 || slices.Contains(s.Only, rule.Name)) && !slices.Contains(s.Disable, rule.Name)
}

// Today is the day against which exemptions end.
func (s *Settings) Today() time.Time {
	year, month, day := s.Now.Date()
	return time.Date(year, month, day, 0, 0, 0, 0, time.UTC)
}

// SharedStackTags returns the tags that can move from stacks to the source: none unless every stack's are known.
func (s *Settings) SharedStackTags() map[string]string {
	if !s.Enabled(diag.StackTags) || slices.ContainsFunc(s.Stacks.Stacks, func(stack cfn.Stack) bool { return !stack.Described }) {
		return nil
	}
	return s.Stacks.SharedTags()
}

// Check refuses options that name nothing, or that contradict each other. It comes after all that adds to them.
func (s *Settings) Check() error {
	for _, rule := range slices.Concat(s.Only, s.Disable) {
		if !slices.Contains(s.Rules, rule) {
			return fmt.Errorf("there is no rule %q", rule)
		}
	}
	for _, name := range s.Follow {
		if known := catalog.FollowSettings(); !slices.Contains(known, name) {
			return fmt.Errorf("follow %q: use one of %s", name, strings.Join(known, ", "))
		}
	}
	partitions := catalog.Partitions()
	switch {
	case s.Partition != "" && !slices.Contains(partitions, s.Partition):
		return fmt.Errorf("partition %q: not an AWS partition; use one of %s", s.Partition, strings.Join(partitions, ", "))
	case s.Narrow && s.IgnoreAllTags:
		return errors.New("--narrow undoes --ignore-all-tags; use one of them")
	case s.Narrow && len(s.IgnoreKeys) == 0:
		return errors.New("--narrow needs the keys that policy manages, or it would leave none ignored; add --ignore-key or --policy")
	}
	return cmp.Or(s.checkTypeGlobs(), s.checkValues(), s.checkPaths())
}

func (s *Settings) checkTypeGlobs() error {
	for _, rule := range s.Require {
		if bad := glob.Malformed(slices.Concat(rule.Types, rule.Except)); bad != "" {
			return fmt.Errorf("require %q: %q is not a valid glob of resource types", rule.Key, bad)
		}
	}
	// Configs that hold these have always opened, so here it is no error.
	others := slices.Concat(s.ISOTaggable, s.ISOUntaggable)
	for _, k := range s.IgnoreKeys {
		others = append(others, k.Types...)
	}
	if bad := glob.Malformed(others); bad != "" {
		s.Notices = append(s.Notices, fmt.Sprintf("%q is not a valid glob of resource types, so it matches none; close its bracket", bad))
	}
	return nil
}

// Forbids returns what a requirement has against a key's value in the entry module of a directory, or "".
// With no directory, it asks only the requirements that hold everywhere.
func (s *Settings) Forbids(dir string, f catalog.Family, key, value string) string {
	if dir == "" {
		return problemWith(ordered.Filter(s.Require, require.Rule.HoldsEverywhere), f, key, value)
	}
	return problemWith(s.RequiredIn(dir), f, key, value)
}

func problemWith(rules []require.Rule, f catalog.Family, key, value string) string {
	kind := catalog.Type{Cloud: f.Provider().Cloud}
	for _, rule := range rules {
		isForOtherCloud := kind.Cloud != "" && !rule.IsFor(kind.Cloud)
		if isForOtherCloud || rule.KeyFor(kind) != key {
			continue
		}
		if problem, _ := rule.CheckValue(kind, value); problem != "" {
			return problem
		}
	}
	return ""
}

// RemoteInput returns the tags input of a remote module, if that is known, and otherwise "".
func (s *Settings) RemoteInput(source, version string) string {
	if configured, found := s.ConfiguredInput(source); found {
		return configured.Input
	}
	if listed, known := s.Remote.Lookup(source, version); known && !listed.Unverified {
		return listed.Input
	}
	return ""
}

// ConfiguredInput returns the first of ModuleInputs that fits a source.
func (s *Settings) ConfiguredInput(source string) (ModuleInput, bool) {
	for _, m := range s.ModuleInputs {
		if glob.Address([]string{m.Source}, source) {
			return m, true
		}
	}
	return ModuleInput{}, false
}

// Command words the command that does the job of this run on some paths.
func (s *Settings) Command(paths []string) string {
	return shell.Command(append([]string{"tagfix", "-w"}, s.Flags...), ordered.Distinct(paths))
}
