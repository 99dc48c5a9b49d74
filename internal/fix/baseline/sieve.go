package baseline

import (
	"slices"
	"strings"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/fix/edit"
	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/tags/diag"
	"github.com/tagfix/tagfix/internal/tags/settings"
	"github.com/tagfix/tagfix/internal/tags/table"
)

// A Sieve is a baseline held against the findings of a plan that knows nothing of it.
// It then keeps a second plan to what is new.
type Sieve struct {
	// Known counts the findings that hold nothing new, and Fresh the others.
	Known, Fresh int

	baseline *Baseline
	table    *table.Table
	fresh    map[debt]bool
	touched  map[diag.Affected]bool // they are new, or have some new debt
	existed  map[diag.Affected]bool // as an older table shows
	owed     map[keyOn]bool         // the keys of their old debts
}

// Exists is the rule of a debt that every row has, so that one which is new stands out though nothing is wrong with it.
const Exists = "exists"

// A keyOn is a key of a row, in any spelling.
type keyOn struct {
	diag.Affected
	label string
}

// Of returns what matching needs of a plan's findings.
func Of(tab *table.Table, planned []*edit.Issue) []Entry {
	return ordered.Map(planned, func(issue *edit.Issue) Entry { return entryOf(tab, &issue.Diagnostic) })
}

func entryOf(tab *table.Table, d *diag.Diagnostic) Entry {
	e := Entry{Rule: d.Rule.Name, Module: ".", Address: d.Address, Key: d.Key, File: d.InputFile, Message: d.Text(), Affects: d.Affects}
	if d.File != nil {
		file, _, module := tab.Locate(d)
		e.File = file.Path
		e.Module = module
	}
	return e
}

// Sieve compares the baseline with all the findings of a group.
//
// debts are what the table itself shows of its rows, or nil if the baseline has no such entries.
// With them, no row is new merely since the plan for it, or what holds that plan back, is another.
func (b *Baseline) Sieve(tab *table.Table, planned []*edit.Issue, debts []Entry) *Sieve {
	s := &Sieve{
		baseline: b.following(tab.Moves()), table: tab,
		fresh: map[debt]bool{}, touched: map[diag.Affected]bool{}, existed: map[diag.Affected]bool{}, owed: map[keyOn]bool{},
	}
	for i, v := range s.baseline.judge(debts) {
		s.note(debts[i], v.fresh)
	}

	findings := Of(tab, planned)
	verdicts := s.baseline.judge(findings)
	if debts == nil && b.stored {
		s.excuseKeysOfSource(planned, findings, verdicts)
	}
	for i, v := range verdicts {
		issue := planned[i]
		if debts != nil && (issue.Blocker != nil || issue.Rule.FollowsFromTable()) {
			v.fresh = ordered.Filter(v.fresh, s.Touches)
		}
		if len(issue.Affects) > 0 {
			v.known = len(v.fresh) == 0
		}
		if !v.known {
			s.Fresh++
		} else if issue.Severity != diag.Note {
			s.Known++
		}
		s.note(findings[i], v.fresh)
	}
	return s
}

// excuseKeysOfSource takes the keys that the shared tags would bring out of the verdicts on the rows that are known to go without those.
func (s *Sieve) excuseKeysOfSource(planned []*edit.Issue, findings []Entry, verdicts []verdict) {
	unreached := map[diag.Affected]bool{}
	newlyHeld := map[diag.Affected]bool{}
	for i, f := range findings {
		lacksSource := Entry{Rule: diag.MissingTags.Name, Module: f.Module}
		for _, a := range f.Affects {
			unreached[a] = unreached[a] || s.baseline.holds(lacksSource, a)

			// A baseline lists the keys that are missing after the edits. So it has none of those that this edit was to bring.
			newlyHeld[a] = newlyHeld[a] || (planned[i].Blocker != nil && s.baseline.lists(lacksSource, a))
		}
	}

	for i, issue := range planned {
		isItsKey := func(v settings.Value) bool { return catalog.Labels.Key(v.Key) == catalog.Labels.Key(issue.Key) }
		verdicts[i].fresh = ordered.Without(verdicts[i].fresh, func(a diag.Affected) bool {
			if issue.Blocker != nil {
				return unreached[a] && slices.ContainsFunc(s.table.Settings.ValuesIn(a.Entry), isItsKey)
			}
			return issue.Rule == diag.MissingKey && (newlyHeld[a] || (unreached[a] && issue.Fixable))
		})
	}
}

// note records which of a finding's debts are new, and which are old.
func (s *Sieve) note(f Entry, fresh []diag.Affected) {
	for _, a := range fresh {
		s.fresh[f.debt(a)] = true
		s.touched[a] = true
	}
	for _, a := range f.Affects {
		switch {
		case s.fresh[f.debt(a)] || s.baseline.inverted:
		case f.Rule == Exists:
			s.existed[a] = true
		case f.Key != "":
			s.owed[keyOn{a, catalog.Labels.Key(f.Key)}] = true
		}
	}
}

// Any reports whether anything is new.
func (s *Sieve) Any() bool { return s.Fresh > 0 || len(s.touched) > 0 }

// Touches reports whether a row is new, or has a new debt.
func (s *Sieve) Touches(row diag.Affected) bool { return s.touched[row] }

// IsNew reports whether a row has a new debt, and nothing shows that it was there before.
func (s *Sieve) IsNew(row diag.Affected) bool { return s.touched[row] && !s.existed[row] }

// MayChange reports whether a key of such a row is no old debt.
func (s *Sieve) MayChange(row diag.Affected, key string) bool {
	return s.touched[row] && !s.owed[keyOn{row, catalog.Labels.Key(key)}]
}

// split tells the rows that are new to each finding from those that are not. known says that the finding holds nothing new.
func (s *Sieve) split(findings []Entry, each func(i int, old, added []diag.Affected, known bool)) {
	for i, v := range s.baseline.judge(findings) {
		byBaseline := map[diag.Affected]bool{}
		for _, a := range v.fresh {
			byBaseline[a] = true
		}
		var old, added []diag.Affected
		for _, a := range findings[i].Affects {
			// A row that had nothing new gets no finding merely because its old ones are not fixed.
			if s.fresh[findings[i].debt(a)] || (byBaseline[a] && s.MayChange(a, findings[i].Key)) {
				added = append(added, a)
			} else {
				old = append(old, a)
			}
		}
		each(i, old, added, len(added) == 0 && (len(old) > 0 || v.known))
	}
}

// Withdraw takes out of a plan the edits that are meant for old rows, alone or beside new ones. A nil sieve leaves all.
func (s *Sieve) Withdraw(plan *edit.Plan) {
	if s == nil {
		return
	}
	proposals := plan.Fixes()
	findings := ordered.Map(proposals, func(p *edit.Proposal) Entry { return entryOf(s.table, new(p.At())) })
	s.split(findings, func(i int, old, added []diag.Affected, _ bool) {
		// A key that the change took from old rows goes back where it was. The check of the result sees whether that reaches others.
		isPutBack := findings[i].Rule == diag.MissingKey.Name && !ordered.All(added, s.IsNew)
		if others := otherBlocks(old, added); len(others) > 0 && !isPutBack {
			plan.Withdraw(proposals[i], plan.ChangesOld(proposals[i].At().Rule, others[0]))
		}
	})
}

// New returns the findings that hold something new, and has them name only that. A nil sieve keeps all.
func (s *Sieve) New(planned []*edit.Issue) (fresh []*edit.Issue) {
	if s == nil {
		return planned
	}
	s.split(Of(s.table, planned), func(i int, _, added []diag.Affected, known bool) {
		if !known {
			planned[i].Affects = added
			fresh = append(fresh, planned[i])
		}
	})
	return fresh
}

// otherBlocks returns the old resources that are not merely other instances of the new ones' blocks, which no edit can tell apart.
func otherBlocks(old, added []diag.Affected) []diag.Affected {
	block := func(a diag.Affected) string {
		parts := strings.Split(a.Address, ".")
		return strings.Join(parts[max(0, len(parts)-2):], ".")
	}
	blocks := map[string]bool{}
	for _, a := range added {
		blocks[block(a)] = true
	}
	return slices.DeleteFunc(old, func(a diag.Affected) bool { return blocks[block(a)] })
}
