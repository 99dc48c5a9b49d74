package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/tagfix/tagfix/analyze"
	"github.com/tagfix/tagfix/internal/ordered"
)

// An impactLine is the changes of one key that look the same.
type impactLine struct {
	change  analyze.TagChange
	values  string
	changes []analyze.TagChange
}

func (l impactLine) label() string {
	return signOf(l.change.Action) + " " + Escape(l.change.Key) + l.values
}

// An effect is one line on what a report's fixes do to tags. Change is empty if the words say it all.
type effect struct{ Change, Words string }

func effects(r *Report) (all []effect) {
	if r.Impact == nil || r.Summary.ChangedFiles == 0 {
		return nil
	}
	for _, l := range impactLines(r.Impact.Changes, false) {
		all = append(all, effect{l.label(), countChanges(l.changes)})
	}
	if caveat := Caveat(*r.Impact); caveat != "" {
		all = append(all, effect{Words: "It " + caveat + "."})
	}
	return all
}

// WriteImpact prints what --impact does: a line for each change to a key, and with Verbose the addresses below it.
func WriteImpact(w io.Writer, impact analyze.Impact, o Options) error {
	p := newPrinter(w, o)
	lines := impactLines(impact.Changes, o.Verbose)

	const widest = 60 // one long value must not push every count off the screen
	labelWidth := 0
	countWidth := 0
	for _, l := range lines {
		labelWidth = max(labelWidth, min(displayWidth(l.label()), widest))
		countWidth = max(countWidth, len(fmt.Sprint(len(l.changes))))
	}
	for _, l := range lines {
		counts := countChanges(l.changes)
		number, _, _ := strings.Cut(counts, " ")
		gap := strings.Repeat(" ", max(0, labelWidth-displayWidth(l.label()))+2+countWidth-len(number))
		p.put(p.paint(map[analyze.Action]string{analyze.Add: green, analyze.Change: yellow, analyze.Remove: red}[l.change.Action], l.label()))
		p.put(gap, counts, "\n")
		for _, c := range l.changes {
			if o.Verbose {
				p.put("    ", Escape(c.Module), ": ", Escape(c.Address), "\n")
			}
		}
	}
	if impact.Unknown > 0 {
		p.printf("? keys that only a plan can show, on %s\n", Plural(impact.Unknown, "resource"))
	}
	return p.out.Flush()
}

func signOf(a analyze.Action) string {
	return map[analyze.Action]string{analyze.Add: "+", analyze.Change: "~", analyze.Remove: "-"}[a]
}

// impactLines groups changes by action, key and values. A key with many values gets one line, unless all are wanted.
func impactLines(changes []analyze.TagChange, all bool) (lines []impactLine) {
	const mostValues = 5
	for _, sameKey := range groupBy(changes, func(c analyze.TagChange) string { return signOf(c.Action) + c.Key }) {
		byValues := groupBy(sameKey, valuesOf)
		if len(byValues) > mostValues && !all {
			lines = append(lines, impactLine{sameKey[0], fmt.Sprintf(" (%d values)", len(byValues)), sameKey})
			continue
		}
		for _, same := range byValues {
			lines = append(lines, impactLine{same[0], valuesOf(same[0]), same})
		}
	}
	slices.SortStableFunc(lines, func(a, b impactLine) int { return cmp.Compare(a.change.Action, b.change.Action) })
	return lines
}

// groupBy returns the groups in the order of their names.
func groupBy(changes []analyze.TagChange, name func(analyze.TagChange) string) (groups [][]analyze.TagChange) {
	_, byName := ordered.Group(changes, name)
	for _, name := range ordered.Keys(byName) {
		groups = append(groups, byName[name])
	}
	return groups
}

func valuesOf(c analyze.TagChange) string {
	show := func(value *string) string {
		if value == nil {
			return "(not shown)"
		}
		return shownValue(analyze.Tag{Known: true, Value: *value})
	}
	switch c.Action {
	case analyze.Add:
		return " = " + show(c.After)
	case analyze.Change:
		return " " + show(c.Before) + " -> " + show(c.After)
	}
	return ""
}

func countChanges(changes []analyze.TagChange) string {
	roots := map[string]bool{}
	calls := 0
	for _, c := range changes {
		roots[c.Module] = true
		if c.Remote {
			calls++
		}
	}
	return andCalls(Plural(len(changes)-calls, "resource"), len(changes)-calls, calls) + " in " + Plural(len(roots), "root module")
}

// andCalls adds the calls of remote modules to the words for some resources.
func andCalls(words string, resources, calls int) string {
	switch {
	case calls == 0:
		return words
	case resources == 0:
		return Plural(calls, "module call")
	}
	return words + " and " + Plural(calls, "module call")
}

// ChangePhrases says in short what some changes do. It counts each block once, as total does.
func ChangePhrases(changes []analyze.TagChange, total int) (phrases []string) {
	for _, same := range groupBy(changes, func(c analyze.TagChange) string { return string(c.Action) }) {
		// Keys that go to the same number of blocks share a phrase.
		keysBy := map[string][]string{}
		var counts []string
		for _, sameKey := range groupBy(same, func(c analyze.TagChange) string { return c.Key }) {
			count := countBlocks(sameKey, total)
			keysBy[count] = append(keysBy[count], sameKey[0].Key)
			counts = append(counts, count)
		}
		const mostKeys = 3
		if len(counts) > mostKeys {
			phrases = append(phrases, doing(same[0].Action, Plural(len(counts), "key"))+" "+countBlocks(same, total))
			continue
		}
		for _, count := range ordered.Distinct(counts) {
			phrases = append(phrases, doing(same[0].Action, strings.Join(keysBy[count], ", "))+" "+count)
		}
	}
	return phrases
}

// doing words an action on some keys, up to a count of resources.
func doing(action analyze.Action, keys string) string {
	preposition := map[analyze.Action]string{analyze.Add: "to", analyze.Change: "on", analyze.Remove: "from"}[action]
	return fmt.Sprintf("%ss %s %s", action, keys, preposition)
}

// Caveat says what an impact's changes do not: that there may be more, or that there are none. It is "" otherwise.
func Caveat(impact analyze.Impact) string {
	switch {
	case impact.Unknown > 0:
		return "may change keys that only a plan can show on " + Plural(impact.Unknown, "resource")
	case len(impact.Changes) > 0:
		return ""
	case len(impact.EmptySources) > 0:
		return "changes no tag until " + strings.Join(impact.EmptySources, " or ") + " has a value"
	}
	return "changes no tag"
}

func countBlocks(changes []analyze.TagChange, total int) string {
	resources := map[string]bool{}
	calls := map[string]bool{}
	for _, c := range changes {
		if c.Remote {
			calls[c.Block] = true
		} else {
			resources[c.Block] = true
		}
	}
	words := Plural(len(resources), "resource")
	if len(resources) <= total { // a shared edit may reach beyond the paths that were named
		words = fmt.Sprintf("%d of %s", len(resources), Plural(total, "resource"))
	}
	return andCalls(words, len(resources), len(calls))
}
