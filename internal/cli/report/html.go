package report

import (
	"crypto/sha256"
	_ "embed" // for the page, its style and its script
	"encoding/base64"
	"html"
	"slices"
	"strings"
	"text/template"

	"github.com/tagfix/tagfix/analyze"
)

var (
	//go:embed page.html
	pageTemplate string
	//go:embed page.css
	pageStyle string
	//go:embed page.js
	pageScript string
)

// A page is what page.html is filled with.
type page struct {
	Report
	Style, Script, ScriptHash, Withheld string
	ByRule                              []ruleCount
	BySeverity                          []Tally
	ByKey, ByDirectory                  []share
	Splits                              []split
	Effects                             []effect
}

const mostSplits = 30

// html prints a page that is whole without its script, which only filters and pages the lists.
func (p printer) html(name string, r *Report) error {
	// Git may have checked the files out with CRLF, and a browser hashes the script with LF.
	withLF := strings.NewReplacer("\r\n", "\n").Replace
	hash := sha256.Sum256([]byte(withLF(pageScript)))
	data := page{
		Report: *r, Style: withLF(pageStyle), Script: withLF(pageScript),
		ScriptHash: base64.StdEncoding.EncodeToString(hash[:]), Withheld: withheld, ByRule: countRules(r.Findings),
	}
	for _, severity := range severities {
		data.BySeverity = append(data.BySeverity, CountSeverity(r.Findings, severity))
	}
	data.Findings = worstFirst(r.Findings)
	data.Effects = effects(r)
	data.ByKey = r.byKey()
	data.ByDirectory = r.byDirectory()
	data.Splits = r.byValue(mostSplits)
	data.Modules = slices.SortedStableFunc(slices.Values(r.Modules), func(a, b analyze.ModuleCoverage) int {
		return (b.Resources - b.Reached) - (a.Resources - a.Reached)
	})
	funcs := template.FuncMap{
		"text": htmlText, "source": htmlSource, "diff": htmlDiff, "reach": reachBar, "values": someValues, "shortfall": shortfall,
		"plural": Plural, "percent": percent, "position": position, "rules": ruleOptions, "affected": affectedList,
	}
	return template.Must(template.New("page").Funcs(funcs).Parse(withLF(pageTemplate))).ExecuteTemplate(p.out, name, data)
}

// ruleOptions lists a rule once, even if its findings differ in severity.
func ruleOptions(counts []ruleCount) (options []Tally) {
	for _, c := range counts {
		if i := slices.IndexFunc(options, func(t Tally) bool { return t.Name == string(c.Rule) }); i >= 0 {
			options[i].All += c.Count
		} else {
			options = append(options, Tally{Name: string(c.Rule), All: c.Count})
		}
	}
	return options
}

// reachBar lets the reach of the shared tags be drawn like the coverage of a key.
func reachBar(reached, resources int) analyze.KeyCoverage {
	return analyze.KeyCoverage{Present: reached, Missing: resources - reached}
}

// htmlText makes users' text safe in an element or a quoted attribute.
func htmlText(s string) string { return html.EscapeString(Escape(s)) }

func htmlSource(line string, column int) string {
	if text, _ := excerpt(line, column); text != "" {
		return ` <code class="source">` + html.EscapeString(strings.TrimSpace(text)) + "</code>"
	}
	return ""
}

type markedDiff struct {
	Markup         string
	Added, Removed int
}

// htmlDiff is not left to the template, which would be slow with so many lines.
func htmlDiff(diff []byte) markedDiff {
	tags := [...]string{hunkLine: "i", addedLine: "ins", removedLine: "del", contextLine: "span"}
	var markup strings.Builder
	var counts [len(tags)]int
	for kind, line := range diffLines(diff) {
		if kind != headerLine {
			counts[kind]++
			markup.WriteString("<" + tags[kind] + ">" + html.EscapeString(line) + "\n</" + tags[kind] + ">")
		}
	}
	return markedDiff{markup.String(), counts[addedLine], counts[removedLine]}
}
