package report

import (
	"cmp"
	"fmt"
	"strconv"

	"github.com/tagfix/tagfix/analyze"
	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/spell"
)

// byCause joins those warnings of one rule that have one cause. Any other finding stands alone.
func byCause(findings []*analyze.Finding) [][]*analyze.Finding {
	order, groups := ordered.Group(findings, func(f *analyze.Finding) any {
		cause := cmp.Or(f.ModuleSource, f.Cause)
		if cause == "" || f.Fixable || f.Severity != analyze.Warning {
			return f
		}
		return cause
	})
	return ordered.Map(order, func(cause any) []*analyze.Finding { return groups[cause] })
}

// OnePerCause returns the findings that text counts: the first of each cause.
func OnePerCause(findings []analyze.Finding) (firsts []analyze.Finding) {
	order, groups := groupByRule(findings)
	for _, g := range order {
		for _, same := range byCause(groups[g]) {
			firsts = append(firsts, *same[0])
		}
	}
	return firsts
}

// sameCause words the lines under a warning that stands for others.
func sameCause(same []*analyze.Finding) (remarks []string) {
	first := same[0]
	if first.ModuleSource != "" && len(same) > 1 {
		return []string{fmt.Sprintf("the same for %s of %s; -v shows all", Plural(len(same)-1, "more call"), first.ModuleSource)}
	}
	var keys, places []string
	for _, f := range same {
		if f.Key != first.Key && f.Key != "" {
			keys = append(keys, strconv.Quote(f.Key))
		}
		if f.File != first.File || f.Address != first.Address {
			places = append(places, f.Address+" ("+position(f.File, f.Line, 0)+")")
		}
	}
	for _, others := range [][]string{keys, places} {
		if len(others) > 0 {
			remarks = append(remarks, "the same for "+spell.Some(ordered.Distinct(others), collapseTo)+"; -v shows all")
		}
	}
	return remarks
}
