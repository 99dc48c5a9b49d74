package edit

import (
	"cmp"
	"slices"

	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/spell"
	"github.com/tagfix/tagfix/internal/tags/diag"
	"github.com/tagfix/tagfix/internal/tags/table"
	"github.com/tagfix/tagfix/internal/terraform/module"
)

// ReadOnly returns the file or directory that the issue stands for, if it is about one that is never written. Otherwise it returns nil.
func (issue *Issue) ReadOnly() *module.ReadOnly {
	if issue.Blocker == nil {
		return nil
	}
	return issue.Blocker.ReadOnly
}

// moveToCall moves an issue in a read-only module to the call of that module, which is where the user can see it.
// It returns false if every such call is exempt.
func (issue *Issue) moveToCall(tab *table.Table) (wanted bool) {
	if issue.ReadOnly() == nil {
		return true
	}
	calls := callsInto(issue.Module, *issue.ReadOnly(), map[*module.Module]bool{})
	if len(calls) == 0 {
		return true
	}
	calls = slices.DeleteFunc(calls, func(c *module.Call) bool {
		return tab.SkippedCall(c) || tab.Exempt(diag.StartOf(c.Base()), issue.Rule)
	})
	if len(calls) == 0 {
		return false
	}

	issue.Through(issue.File)
	for _, c := range calls {
		issue.Through(c.File())
	}
	issue.MoveTo(diag.At(calls[0].Decl))
	return true
}

// callsInto returns the calls by which the rest of the project comes to a module that is read-only for a cause.
func callsInto(m *module.Module, cause module.ReadOnly, seen map[*module.Module]bool) (calls []*module.Call) {
	covered := func(m *module.Module) bool { return m.ReadOnly != nil && *m.ReadOnly == cause }
	if seen[m] || !covered(m) {
		return nil
	}
	seen[m] = true
	for _, c := range m.Callers {
		if covered(c.Module) {
			calls = append(calls, callsInto(c.Module, cause, seen)...)
		} else if !c.Module.Broken() {
			calls = append(calls, c)
		}
	}
	return calls
}

// joinReadOnly leaves one issue for each read-only file or directory, at the first of their places. It lists all that is not given.
func joinReadOnly(issues []*Issue) (kept []*Issue) {
	first := map[module.ReadOnly]*Issue{}
	for _, issue := range issues {
		if issue.ReadOnly() == nil {
			kept = append(kept, issue)
			continue
		}
		joined := first[*issue.ReadOnly()]
		if joined == nil {
			joined = issue
			first[*issue.ReadOnly()] = issue
			kept = append(kept, issue)
		} else {
			joined.absorb(issue)
		}
		joined.lacks = append(joined.lacks, diag.Sentence(issue.Message, issue.Blocker.Reason))
	}

	const mostListed = 8
	for _, issue := range first {
		issue.Refusing(diag.ReadOnly(issue.ReadOnly()), "%s", spell.Some(ordered.Distinct(issue.lacks), mostListed))
	}
	return kept
}

func (issue *Issue) absorb(other *Issue) {
	issue.Affecting(other.Affects...)
	if isEarlier := cmp.Or(cmp.Compare(other.File.Path, issue.File.Path), other.Offset-issue.Offset) < 0; isEarlier {
		issue.MoveTo(&other.Diagnostic)
		issue.Secret = other.Secret
	}
	if issue.Key != other.Key {
		issue.Key = ""
	}
}
