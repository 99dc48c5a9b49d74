package baseline

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tagfix/tagfix/internal/fix/edit"
	"github.com/tagfix/tagfix/internal/tags/diag"
	"github.com/tagfix/tagfix/internal/tags/table"
)

// A Sieve is a baseline held against the findings of a plan that knows nothing of it.
// It then picks out what is new in a second plan, which leaves the old debts alone.
type Sieve struct {
	// Known counts the findings that hold nothing new, and Fresh the others.
	Known, Fresh int
	// Lacking are the resources that are known to lack the source.
	Lacking map[diag.Affected]bool

	baseline *Baseline
	table    *table.Table
	fresh    map[debt]bool
	touched  map[diag.Affected]bool // they have some new debt
}

// Of returns what matching needs of a plan's findings.
func Of(tab *table.Table, planned []*edit.Issue) []Entry {
	findings := make([]Entry, len(planned))
	for i, f := range planned {
		findings[i] = Entry{
			Rule: f.Rule.Name, Module: ".", Address: f.Address, Key: f.Key, File: f.InputFile, Message: f.Text(), Affects: f.Affects,
		}
		if f.File != nil {
			file, _, module := tab.Locate(&f.Diagnostic)
			findings[i].File = file.Path
			findings[i].Module = module
		}
	}
	return findings
}

// Sieve compares the baseline with all the findings of a group.
func (b *Baseline) Sieve(tab *table.Table, planned []*edit.Issue) *Sieve {
	s := &Sieve{Lacking: map[diag.Affected]bool{}, baseline: b, table: tab, fresh: map[debt]bool{}, touched: map[diag.Affected]bool{}}
	findings := Of(tab, planned)
	for i, v := range b.judge(findings) {
		if !v.known {
			s.Fresh++
		} else if planned[i].Severity != diag.Note {
			s.Known++
		}
		for _, a := range v.fresh {
			s.fresh[findings[i].debt(a)] = true
			s.touched[a] = true
		}
	}
	for _, f := range findings {
		for _, a := range f.Affects {
			if f.Rule == diag.MissingTags.Name && !s.fresh[f.debt(a)] {
				s.Lacking[a] = true
			}
		}
	}
	return s
}

// New returns the findings that hold something new, and has them name only that. A nil sieve keeps all.
func (s *Sieve) New(planned []*edit.Issue) (fresh []*edit.Issue) {
	if s == nil {
		return planned
	}
	findings := Of(s.table, planned)
	for i, v := range s.baseline.judge(findings) {
		f := planned[i]
		if len(f.Affects) == 0 {
			if !v.known {
				fresh = append(fresh, f)
			}
			continue
		}

		// Tell the resources that are new to the finding from those that are not.
		byBaseline := map[diag.Affected]bool{}
		for _, a := range v.fresh {
			byBaseline[a] = true
		}
		var old, added []diag.Affected
		for _, a := range f.Affects {
			// A resource that had nothing new gets no finding merely because its old ones are not fixed.
			if s.fresh[findings[i].debt(a)] || (byBaseline[a] && s.touched[a]) {
				added = append(added, a)
			} else {
				old = append(old, a)
			}
		}
		if len(added) == 0 {
			continue
		}
		if others := otherBlocks(old, added); len(others) > 0 && len(f.Edits) > 0 {
			f.Unfix(fmt.Sprintf("the edit would also change what is not new, such as %s; "+
				"make it in a run without a baseline, --staged or --since, or exempt the new code", others[0].Address))
			// No retry could pass such a commit. The new code has what its siblings have, and a gate with --since still fails.
			if s.table.Settings.Staged && f.Rule == diag.MissingTags {
				f.Rule = diag.HeldBack
				f.Severity = diag.HeldBack.Severity
			}
		}
		f.Affects = added
		fresh = append(fresh, f)
	}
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
