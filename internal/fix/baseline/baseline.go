// Package baseline tells the findings that are known already from those that are new.
// What is known is a resource's debt under one rule, wherever the finding on it stands.
package baseline

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/tagfix/tagfix/internal/tags/diag"
	"github.com/tagfix/tagfix/internal/tags/table"
)

// An Entry holds what matching needs of one.
type Entry struct {
	Rule, Module, Address, Key string
	File, Message              string // they only break ties
	// Affects has no entry modules if it comes from a report, which does not give them.
	Affects []diag.Affected
}

// A Baseline is the findings of an earlier run.
type Baseline struct {
	entries  []Entry
	debts    map[debt]bool
	modules  map[debt][]string // for debts with no entry module: where their findings stood
	inverted bool
	stored   bool // it comes from a file, which another release may have written
	moves    []table.Move
}

// A debt is what one rule has against one resource.
type debt struct {
	rule, key string
	diag.Affected
}

// New returns the baseline of some findings.
func New(findings []Entry) *Baseline {
	b := &Baseline{entries: findings, debts: map[debt]bool{}, modules: map[debt][]string{}}
	for _, f := range findings {
		for _, a := range f.Affects {
			if d := f.debt(a); a.Entry == "" {
				b.modules[d] = append(b.modules[d], f.module())
			} else {
				b.debts[d] = true
			}
		}
	}
	return b
}

// AllBut returns a baseline to which only these findings are new.
func AllBut(findings []Entry) *Baseline {
	b := New(findings)
	b.inverted = true
	return b
}

// Entries returns what it was made from.
func (b *Baseline) Entries() []Entry { return b.entries }

// following returns the baseline for code in which some blocks have been moved.
func (b *Baseline) following(moves []table.Move) *Baseline {
	moved := *b
	moved.moves = moves
	return &moved
}

// formerly returns a row under each address that it has had, the present one first.
func (b *Baseline) formerly(a diag.Affected) []diag.Affected {
	const longestChain = 64
	names := []diag.Affected{a}
	for n := 0; n < min(len(names), longestChain); n++ {
		for _, move := range b.moves {
			if former, moved := move.Undo(names[n]); moved && !slices.Contains(names, former) {
				names = append(names, former)
			}
		}
	}
	return names
}

func (f Entry) debt(a diag.Affected) debt {
	return debt{f.Rule, asStored(f.Key), diag.Affected{Entry: asStored(a.Entry), Address: asStored(a.Address)}}
}

func (f Entry) module() string { return path.Clean(cmp.Or(f.Module, path.Dir(f.File))) }

// A debt is reported under the rule of its edit, or under that of what holds the edit back.
var (
	editRules = []*diag.Rule{diag.MissingTags, diag.MissingKey, diag.RenamedKey, diag.OutdatedValue, diag.ForbiddenKey}
	holdRules = []*diag.Rule{
		diag.HeldBack, diag.ForcesReplacement, diag.DisruptiveUpdate, diag.SourceConflict, diag.UnknownModule, diag.NotRewritten,
	}
)

func (f Entry) isUnder(rules []*diag.Rule) bool {
	return slices.ContainsFunc(rules, func(rule *diag.Rule) bool { return rule.Name == f.Rule })
}

// holds reports whether the baseline has a finding's debt on one resource.
// What is held back changes with the code around it, and from one release to the next. The debt stays the same.
func (b *Baseline) holds(f Entry, a diag.Affected) bool {
	var otherNames []*diag.Rule
	if b.stored && f.isUnder(holdRules) {
		otherNames = slices.Concat(editRules, holdRules)
	} else if b.stored && f.isUnder(editRules) {
		otherNames = holdRules
	}
	return b.lists(f, a) || slices.ContainsFunc(otherNames, func(rule *diag.Rule) bool {
		return b.lists(Entry{Rule: rule.Name, Module: f.Module, Key: f.Key}, a)
	})
}

// lists is holds for the finding's own rule alone.
func (b *Baseline) lists(f Entry, a diag.Affected) bool {
	modules := b.modules[f.debt(diag.Affected{Address: a.Address})]
	// A shared edit takes a finding up to the entry module, and one that can no longer be shared takes it down again.
	return b.debts[f.debt(a)] || slices.Contains(modules, asStored(f.Module)) || slices.Contains(modules, asStored(a.Entry))
}

// A verdict says what is new about a finding.
type verdict struct {
	known bool
	fresh []diag.Affected
}

func (b *Baseline) judge(findings []Entry) []verdict {
	verdicts := make([]verdict, len(findings))
	for i, whole := range b.matchWhole(findings) {
		f := findings[i]
		v := &verdicts[i]
		for _, a := range f.Affects {
			holds := func(as diag.Affected) bool { return b.holds(f, as) }
			if held := whole || holds(a) || slices.ContainsFunc(b.formerly(a), holds); held == b.inverted {
				v.fresh = append(v.fresh, a)
			}
		}
		v.known = len(v.fresh) == 0
		if len(f.Affects) == 0 {
			v.known = whole != b.inverted
		}
	}
	return verdicts
}

// matchWhole pairs findings with entries by rule, module, address and key, where one of the two names no resources.
// Each entry matches one finding at most.
func (b *Baseline) matchWhole(findings []Entry) []bool {
	type identity struct{ rule, module, address, key, file, message string }
	matched := make([]bool, len(findings))
	used := make([]bool, len(b.entries))
	pass := func(exact, byDirectory bool) {
		identify := func(f Entry) identity {
			if byDirectory {
				f.Module = ""
			}
			id := identity{rule: f.Rule, module: asStored(f.module()), address: asStored(f.Address), key: asStored(f.Key)}
			if exact {
				id.file = asStored(f.File)
				id.message = asStored(f.Message)
			}
			return id
		}
		waiting := map[identity][]int{}
		for i, f := range findings {
			waiting[identify(f)] = append(waiting[identify(f)], i)
		}
		for n, entry := range b.entries {
			if used[n] || (byDirectory && entry.Module != "") {
				continue
			}
			for _, i := range waiting[identify(entry)] {
				byResource := len(entry.Affects) > 0 && len(findings[i].Affects) > 0 && entry.Module != ""
				if !matched[i] && !byResource {
					matched[i] = true
					used[n] = true
					break
				}
			}
		}
	}
	pass(true, false) // Of two findings that differ only in their message, the new one is left.
	pass(false, false)
	pass(false, true) // Files are named from the working directory, but modules from the project's root.
	return matched
}

// asStored is s as it comes back from JSON, which replaces each byte that is not UTF-8.
func asStored(s string) string { return strings.Map(func(r rune) rune { return r }, s) }

// Has reports, for each finding, whether nothing about it is new.
func (b *Baseline) Has(findings []Entry) (known []bool) {
	for _, v := range b.judge(findings) {
		known = append(known, v.known)
	}
	return known
}
