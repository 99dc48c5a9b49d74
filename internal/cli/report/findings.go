package report

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/tagfix/tagfix/analyze"
	"github.com/tagfix/tagfix/internal/spell"
)

// A group names the findings of one rule that have one severity.
type group struct {
	rule     analyze.Rule
	severity analyze.Severity
}

// groupByRule orders the groups with errors first, and then by name.
func groupByRule(findings []analyze.Finding) ([]group, map[group][]*analyze.Finding) {
	groups := map[group][]*analyze.Finding{}
	for i, f := range findings {
		g := group{f.Rule, f.Severity}
		groups[g] = append(groups[g], &findings[i])
	}
	return slices.SortedFunc(maps.Keys(groups), func(a, b group) int {
		return cmp.Or(rank(a.severity)-rank(b.severity), cmp.Compare(a.rule, b.rule))
	}), groups
}

var severities = []analyze.Severity{analyze.Error, analyze.Warning, analyze.Note}

func rank(s analyze.Severity) int { return slices.Index(severities, s) }

// sentence is the message, led by the address unless it starts with that already.
func sentence(f *analyze.Finding) string {
	if namesItself(f) {
		return f.Message
	}
	return f.Address + ": " + f.Message
}

func namesItself(f *analyze.Finding) bool {
	return f.Address == "" || strings.HasPrefix(f.Message, f.Address+" ") || strings.HasPrefix(f.Message, f.Address+":")
}

// affectedList lists what f affects: a few names and a count, or all. It is empty if that is only f's own address,
// which unless all is set may be led by the calls of its module.
func affectedList(f *analyze.Finding, all bool) string {
	const few = 3
	n := len(f.Affects)
	isOwnAddress := func(address string) bool {
		return address == f.Address || (!all && strings.HasSuffix(address, "."+f.Address))
	}
	switch {
	case n == 1 && isOwnAddress(f.Affects[0]):
		return ""
	case all || n <= few+1:
		return spell.Some(f.Affects, n)
	}
	return spell.Some(f.Affects, few)
}

// paragraph is the sentence and what it affects, escaped, for formats that have one field for both.
func paragraph(f *analyze.Finding, all bool) string {
	if affected := affectedList(f, all); affected != "" {
		return Escape(sentence(f)) + "\nAffects " + Escape(affected)
	}
	return Escape(sentence(f))
}

func position(file string, line, column int) string {
	if line > 0 {
		file += ":" + strconv.Itoa(line)
		if column > 0 {
			file += ":" + strconv.Itoa(column)
		}
	}
	return file
}

// Plural counts a noun: "1 file", "2 files".
func Plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return strconv.Itoa(n) + " " + noun + "s"
}

// percent rounds down, so that 100 means all.
func percent(part, whole int) int {
	if whole == 0 {
		return 100
	}
	return 100 * part / whole
}

// worstFirst orders findings by severity, and otherwise as they are.
func worstFirst(findings []analyze.Finding) []analyze.Finding {
	return slices.SortedStableFunc(slices.Values(findings), func(a, b analyze.Finding) int { return rank(a.Severity) - rank(b.Severity) })
}

// A Tally counts the findings of one severity.
type Tally struct {
	Name         string
	All, Fixable int
}

// CountSeverity returns that.
func CountSeverity(findings []analyze.Finding, severity analyze.Severity) Tally {
	t := Tally{Name: string(severity)}
	for _, f := range findings {
		if f.Severity == severity {
			t.All++
			if f.Fixable {
				t.Fixable++
			}
		}
	}
	return t
}

// withheld stands in for a diff or a fix.
const withheld = "left out, since the file holds the value of a sensitive variable"
