package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/tagfix/tagfix/analyze"
	"github.com/tagfix/tagfix/internal/ordered"
)

// A ruleCount counts the findings of one rule and severity.
type ruleCount struct {
	Rule     analyze.Rule     `json:"rule"`
	Severity analyze.Severity `json:"severity"`
	Count    int              `json:"count"`
	Fixable  int              `json:"fixable"`
}

func countRules(findings []analyze.Finding) []ruleCount {
	order, groups := groupByRule(findings)
	counts := make([]ruleCount, len(order))
	for i, g := range order {
		counts[i] = ruleCount{Rule: g.rule, Severity: g.severity, Count: len(groups[g])}
		for _, f := range groups[g] {
			if f.Fixable {
				counts[i].Fixable++
			}
		}
	}
	return counts
}

type moduleCount struct {
	Module    string `json:"module"`
	Errors    int    `json:"errors"`
	Warnings  int    `json:"warnings"`
	Resources int    `json:"resources"`
	Reached   int    `json:"reached"`
}

// countModules returns the modules that have errors or warnings, those with most first.
func countModules(r *Report) []moduleCount {
	notNotes := ordered.Without(r.Findings, Options{}.hides)
	_, byModule := ordered.Group(notNotes, func(f analyze.Finding) string { return f.Module })
	counts := []moduleCount{}
	for module, findings := range byModule {
		count := moduleCount{
			Module: module, Errors: CountSeverity(findings, analyze.Error).All, Warnings: CountSeverity(findings, analyze.Warning).All,
		}
		coverage := ordered.First(r.Modules, func(m analyze.ModuleCoverage) bool { return m.Module == module })
		count.Resources = coverage.Resources
		count.Reached = coverage.Reached
		counts = append(counts, count)
	}
	slices.SortFunc(counts, func(a, b moduleCount) int {
		return cmp.Or(b.Errors-a.Errors, b.Warnings-a.Warnings, strings.Compare(a.Module, b.Module))
	})
	return counts
}

// WriteCounts prints what --summary does, as text or json.
func WriteCounts(w io.Writer, format string, r *Report, o Options) error {
	p := newPrinter(w, o)
	rules := countRules(ordered.Without(r.Findings, o.hides))
	modules := countModules(r)
	if format == "json" {
		summary, keys := jsonTotals(r)
		return cmp.Or(p.json(jsonCounts{jsonVersion, summary, rules, modules, keys}), p.out.Flush())
	}
	byRule := [][]string{{"Rule", "Severity", "Findings", "-w fixes"}}
	for _, c := range rules {
		byRule = append(byRule, append([]string{string(c.Rule), string(c.Severity)}, numbers(c.Count, c.Fixable)...))
	}
	byModule := [][]string{{"Module", "Errors", "Warnings", "Resources", "With shared tags"}}
	for _, c := range modules {
		byModule = append(byModule, append([]string{c.Module}, numbers(c.Errors, c.Warnings, c.Resources, c.Reached)...))
	}
	byKey := [][]string{{"Required key", "Present", "Missing", "Unknown", "Invalid", "Unverified", "Ignored", "Comply"}}
	shares := r.byKey()
	if len(shares) > 1 {
		shares = append(shares, share{"(all required keys)", r.AllKeys})
	}
	for _, k := range shares {
		counts := numbers(k.Present, k.Missing, k.Unknown, k.Invalid, k.Unverified, k.Ignored, k.Compliant())
		byKey = append(byKey, append([]string{k.Name}, counts...))
	}
	if len(r.Keys) > 0 {
		p.put(strings.Join(append([]string{Compliance(r.AllKeys)}, r.Summary.Unseen()...), "\n"), "\n\n")
	}
	return cmp.Or(p.tables(byKey, byRule, byModule), p.out.Flush())
}

type jsonCounts struct {
	Version int           `json:"version"`
	Summary jsonSummary   `json:"summary"`
	Rules   []ruleCount   `json:"rules"`
	Modules []moduleCount `json:"modules"`
	Keys    []jsonKey     `json:"keys"`
}

// tables prints those that have more than their headings.
func (p printer) tables(tables ...[][]string) error {
	var paragraphs []string
	for _, rows := range tables {
		if len(rows) == 1 {
			continue
		}
		var text strings.Builder
		for _, row := range rows {
			text.WriteString(Escape(row[0]) + "\t" + strings.Join(row[1:], "\t") + "\n")
		}
		paragraphs = append(paragraphs, text.String())
	}
	columns := tabwriter.NewWriter(p.out, 0, 0, 2, ' ', 0)
	fmt.Fprint(columns, strings.Join(paragraphs, "\n"))
	return columns.Flush()
}

func numbers(counts ...int) []string { return ordered.Map(counts, strconv.Itoa) }
