// Package checks holds the rules, one to a file.
package checks

import (
	"iter"
	"slices"

	"github.com/tagfix/tagfix/internal/cfn"
	"github.com/tagfix/tagfix/internal/diag"
	"github.com/tagfix/tagfix/internal/edit"
	"github.com/tagfix/tagfix/internal/model"
	"github.com/tagfix/tagfix/internal/project"
	"github.com/tagfix/tagfix/internal/propagate"
	"github.com/tagfix/tagfix/internal/reach"
	"github.com/tagfix/tagfix/internal/settings"
	"github.com/tagfix/tagfix/internal/syntax"
	"github.com/tagfix/tagfix/internal/verify"
)

// suite lists every check, in the order in which they run and report unless Requires says otherwise.
func suite() []*Check {
	return []*Check{
		missingTags,
		leftAlone,
		propagation,
		unknowns,
		tagValues,
		findTags,
		renamedKey,
		outdatedValue,
		forbiddenKey,
		duplicateKey,
		keyInUse,
		stackOrigins,
		stackTags,
		reservedKey,
		providerIgnore,
		missingIgnore,
		ignoredTags,
		twoOwners,
		invalidValue,
		missingKey,
		invalidKey,
		tooManyTags,
		partitionUnsupported,
		knockOn,
		notImported,
		comments,
		policiesInCode,
	}
}

// A Check looks at one group of modules, and adds to its plan.
type Check struct {
	Name     string
	Rules    []*diag.Rule // those that it is the home of
	Requires []*Check     // they run first; it reads their results, or their edits in the plan
	Run      func(*Pass)
}

// A Pass is what a check works with. Through the plan it reports, proposes, and sees earlier edits.
type Pass struct {
	*edit.Plan
	Code     *model.Code
	Settings *settings.Settings
	Planner  *propagate.Planner
	Results

	done map[*Check]bool
}

// Results are what checks leave for those that require them, and for the driver.
type Results struct {
	Keys      map[string][Presences]int     // missingKey: resources by what is known of each required key
	Holding   map[string][]int              // keyInUse: by key, the selectors that hold its operation back
	written   []*writtenTag                 // findTags
	writtenAt map[diag.Position]*writtenTag // findTags
	origins   map[*project.Decl][]origin    // stackOrigins
	imported  map[cfn.Resource]bool         // stackOrigins
	dropped   map[*syntax.Attr]bool         // stackTags, duplicateKey: arguments that go whole
	ignoring  map[*model.Target]ignoreAfter // missingIgnore
}

// Rules lists every rule: errors, then warnings, then notes.
func Rules() []*diag.Rule {
	var rules []*diag.Rule
	for _, c := range suite() {
		rules = append(rules, c.Rules...)
	}
	rank := func(r *diag.Rule) int {
		return slices.Index([]diag.Severity{diag.Error, diag.Warning, diag.Note}, r.Severity)
	}
	return slices.SortedStableFunc(slices.Values(append(rules, UnexpectedChange)), func(a, b *diag.Rule) int { return rank(a) - rank(b) })
}

// Find returns the rule of a name, or nil.
func Find(name string) *diag.Rule {
	for _, rule := range Rules() {
		if rule.Name == name {
			return rule
		}
	}
	return nil
}

// An Outcome is a pass from which nothing had to be withdrawn, with its findings and what their edits do to tags.
type Outcome struct {
	*Pass
	Findings []*edit.Finding
	Impact   verify.Impact
}

// Run runs the suite and checks the result, and does both again for as long as an edit has to be withdrawn.
// toFix returns those of a plan's findings whose edits will be written.
func Run(before *reach.Reach, toFix func(*edit.Plan, []*edit.Finding) []*edit.Finding) Outcome {
	for plan := edit.NewPlan(before); ; plan = plan.Retry() {
		p := newPass(plan)
		p.run(suite()...)
		if plan.WithdrawDisagreements(); plan.Stale() {
			continue
		}
		findings := plan.Findings()
		if impact := verify.Check(plan, toFix(plan, findings)); !plan.Stale() {
			return Outcome{p, findings, impact}
		}
	}
}

func newPass(plan *edit.Plan) *Pass {
	code := plan.Before().Code
	return &Pass{
		Plan: plan, Code: code, Settings: code.Settings, Planner: propagate.New(plan),
		Results: Results{dropped: map[*syntax.Attr]bool{}}, done: map[*Check]bool{},
	}
}

func (p *Pass) run(checks ...*Check) {
	for _, c := range checks {
		if !p.done[c] {
			p.done[c] = true
			p.run(c.Requires...)
			c.Run(p)
		}
	}
}

// instances yields the instances of the targets to which a rule applies.
func (p *Pass) instances(rule *diag.Rule) iter.Seq[model.Instance] {
	return func(yield func(model.Instance) bool) {
		for _, i := range p.Code.Instances {
			if i.Wants(rule) && !yield(i) {
				return
			}
		}
	}
}

// targets yields the targets of the modules that could be read.
func (p *Pass) targets(yield func(*model.Target) bool) {
	for _, m := range p.Code.Modules {
		for _, t := range p.Code.Targets(m) {
			if !m.Broken() && !yield(t) {
				return
			}
		}
	}
}
