// Package rules holds the rules, one to a file.
package rules

import (
	"iter"
	"slices"

	"github.com/tagfix/tagfix/internal/fix/baseline"
	"github.com/tagfix/tagfix/internal/fix/edit"
	"github.com/tagfix/tagfix/internal/fix/propagate"
	"github.com/tagfix/tagfix/internal/fix/verify"
	"github.com/tagfix/tagfix/internal/formats/cfn"
	"github.com/tagfix/tagfix/internal/tags/diag"
	"github.com/tagfix/tagfix/internal/tags/reach"
	"github.com/tagfix/tagfix/internal/tags/settings"
	"github.com/tagfix/tagfix/internal/tags/table"
	"github.com/tagfix/tagfix/internal/terraform/module"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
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
		listedTags,
		reservedKey,
		providerIgnore,
		missingIgnore,
		ignoredTags,
		twoOwners,
		invalidValue,
		missingKey,
		misspeltKey,
		invalidKey,
		tooManyTags,
		partitionUnsupported,
		knockOn,
		draftedConfig,
		notImported,
		notRetained,
		notStaged,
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
	Code     *table.Code
	Settings *settings.Settings
	Planner  *propagate.Planner
	Results

	done map[*Check]bool
}

// Results are what checks leave for those that require them, and for the driver.
type Results struct {
	Keys      map[string][Presences]int      // missingKey: resources by what is known of each required key
	AllKeys   [Presences]int                 // missingKey: and by the worst that is known of any
	Holding   map[string][]int               // keyInUse: by key, the selectors that hold its operation back
	written   []*writtenTag                  // findTags
	writtenAt map[diag.Position]*writtenTag  // findTags
	origins   map[*module.Decl][]origin      // stackOrigins
	lacking   []cfn.Import                   // stackOrigins: those that no import block stands for
	marked    map[*cfn.Resource]*module.Decl // stackOrigins: the blocks that a comment or a reserved key names as counterparts
	unread    map[string]syntax.Ref          // stackOrigins: by type, where an import block of unknown ID leads
	dropped   map[*syntax.Attr]bool          // stackTags, listedTags, duplicateKey: arguments that go whole
	ignoring  map[*table.Target]ignoreAfter  // missingIgnore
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
	rules = append(rules, UnexpectedChange, UncheckedPolicy)
	return slices.SortedStableFunc(slices.Values(rules), func(a, b *diag.Rule) int { return rank(a) - rank(b) })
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
	Known    int // how many findings a baseline has kept out
}

// Run runs the suite and checks the result, and does both again for as long as an edit has to be withdrawn.
func Run(before *reach.Reach) Outcome { return settle(edit.NewPlan(before), nil) }

// Draft runs the suite without checking the result, so its edits must not be written.
func Draft(before *reach.Reach) Outcome { return draft(edit.NewPlan(before)) }

// Sift returns what a baseline lacks of an outcome. Those findings are planned anew, so that no shared edit fixes the others.
func (all Outcome) Sift(known *baseline.Baseline) Outcome {
	sieve := known.Sieve(all.Code, all.Findings)
	if sieve.Fresh == 0 {
		return Outcome{Pass: all.Pass, Known: sieve.Known}
	}
	fresh := settle(all.Accepting(sieve.Lacking), sieve)
	fresh.Known = sieve.Known
	return fresh
}

func settle(plan *edit.Plan, sieve *baseline.Sieve) Outcome {
	for {
		done := draft(plan)
		if sieve != nil {
			done.Findings = sieve.New(done.Findings)
		}
		impact, passed := verify.Check(done.Plan, done.Findings)
		if passed {
			done.Impact = impact
			return done
		}
		plan = done.Retry()
	}
}

func draft(plan *edit.Plan) Outcome {
	for ; ; plan = plan.Retry() {
		p := newPass(plan)
		p.run(suite()...)
		if plan.WithdrawDisagreements(); !plan.Stale() {
			return Outcome{Pass: p, Findings: plan.Findings()}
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
func (p *Pass) instances(rule *diag.Rule) iter.Seq[table.Instance] {
	return func(yield func(table.Instance) bool) {
		for _, i := range p.Code.Instances {
			if i.Wants(rule) && !yield(i) {
				return
			}
		}
	}
}

// targets yields the targets of the modules that could be read.
func (p *Pass) targets(yield func(*table.Target) bool) {
	for _, m := range p.Code.Modules {
		for _, t := range p.Code.Targets(m) {
			if !m.Broken() && !yield(t) {
				return
			}
		}
	}
}
