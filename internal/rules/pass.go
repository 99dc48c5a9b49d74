package rules

import (
	"iter"

	"github.com/tagfix/tagfix/internal/fix/edit"
	"github.com/tagfix/tagfix/internal/fix/propagate"
	"github.com/tagfix/tagfix/internal/formats/cfn"
	"github.com/tagfix/tagfix/internal/memo"
	"github.com/tagfix/tagfix/internal/tags/diag"
	"github.com/tagfix/tagfix/internal/tags/settings"
	"github.com/tagfix/tagfix/internal/tags/table"
	"github.com/tagfix/tagfix/internal/tags/written"
	"github.com/tagfix/tagfix/internal/terraform/eval"
	"github.com/tagfix/tagfix/internal/terraform/module"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// A Pass is what a check works with while it proposes edits.
type Pass struct {
	Table    *table.Table // as the code stands
	Settings *settings.Settings
	Plan     *edit.Plan
	Planner  *propagate.Planner

	// What checks leave for those that require them, and for the driver.
	holding   map[string]func() []int               // inUse: by key, the selectors that hold its operation back
	Unseen    map[string]bool                       // notApplied: the files of the resources whose tags an operation cannot see in full
	written   []*writtenTag                         // findTags
	writtenAt map[diag.Position]*writtenTag         // findTags
	origins   map[*module.Decl][]origin             // stackOrigins
	lacking   []cfn.Import                          // stackOrigins: those that no import block stands for
	marked    map[*cfn.Resource]*module.Decl        // stackOrigins: the blocks that a comment or a reserved key names as counterparts
	unread    map[string]syntax.Ref                 // stackOrigins: by type, where an import block of unknown ID leads
	dropped   map[*syntax.Attr]bool                 // stackTags, listedTags, duplicateKey: arguments that go whole
	reserved  map[diag.Position]bool                // reservedKey: the keys that it has judged
	ignoring  map[*module.Provider]table.IgnoreTags // providerIgnore: what it adds to ignore_tags

	searched     map[string]bool // if not nil, findTags looks only in the modules in these directories
	destinations memo.Map[holder, *destination]
	selectors    memo.Map[string, []int]                            // those that may be about a key
	tagsOf       memo.Map[*module.Module, map[string][]written.Tag] // by key
	done         map[*Check]bool
}

func newPass(plan *edit.Plan) *Pass {
	tab := plan.Before().Table
	return &Pass{
		Table: tab, Settings: tab.Settings, Plan: plan, Planner: propagate.New(plan),
		holding: map[string]func() []int{},
		Unseen:  map[string]bool{}, dropped: map[*syntax.Attr]bool{}, ignoring: map[*module.Provider]table.IgnoreTags{},
		reserved: map[diag.Position]bool{}, done: map[*Check]bool{},
	}
}

// run has each check propose once, after those that it requires.
func (p *Pass) run(checks ...*Check) {
	for _, c := range checks {
		if !p.done[c] && c.Propose != nil {
			p.done[c] = true
			p.run(c.Requires...)
			c.Propose(p)
		}
	}
}

// targets yields the targets of the modules that could be read.
func (p *Pass) targets(yield func(*table.Target) bool) {
	for _, m := range p.Table.Modules {
		for _, t := range p.Table.Targets(m) {
			if !m.Broken() && !yield(t) {
				return
			}
		}
	}
}

// finalTags yields the tags of each such row whose cloud is more than a guess.
func finalTags(tab *table.Table, rule *diag.Rule) iter.Seq2[table.Row, *eval.Value] {
	return func(yield func(table.Row, *eval.Value) bool) {
		for _, row := range tab.EnvironmentRows() {
			cloudIsGuessed := row.Call != nil && row.Remote.Provider == ""
			if cloudIsGuessed || !row.Wants(rule) {
				continue
			}
			for _, set := range row.TagSets() {
				if !yield(row, set.Final) {
					return
				}
			}
		}
	}
}

// onTag completes a diagnostic on one tag of a row.
func onTag(d *diag.Diagnostic, row table.Row, e eval.Entry) *diag.Diagnostic {
	d.Secret = e.Value.Sensitive
	return d.OnKey(e.Key).Affecting(row.Affected())
}
