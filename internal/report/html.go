package report

import (
	"cmp"
	"crypto/sha256"
	_ "embed" // for the page's style and script
	"encoding/base64"
	"html"
	"slices"
	"strconv"
	"strings"

	"github.com/tagfix/tagfix/analyze"
)

var (
	//go:embed page.css
	pageStyle string
	//go:embed page.js
	pageScript string
)

// htmlText makes users' text safe in an element or a quoted attribute.
func htmlText(s string) string { return html.EscapeString(Escape(s)) }

// html prints a page that is whole without its script, which only filters and pages the lists.
func (p printer) html(r *Report) {
	script := strings.ReplaceAll(pageScript, "\r\n", "\n") // A browser hashes it so.
	hash := sha256.Sum256([]byte(script))
	p.printf(`<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-%s'">
<title>tagfix report</title>
<style>%s</style>
<script>%s</script>
</head>
<body>
<header><h1>tagfix report <small>%s</small></h1>
`, base64.StdEncoding.EncodeToString(hash[:]), strings.ReplaceAll(pageStyle, "\r\n", "\n"), script, htmlText(r.Version))
	p.put(`<nav><a href="#coverage">Coverage</a> <a href="#findings">Findings</a> <a href="#diff">Diff</a></nav></header>`, "\n<main>\n")
	p.htmlSummary(r)
	p.htmlErrors(r.Errors)
	p.put(`<div id="coverage">`, "\n")
	p.htmlKeys(r.Keys)
	p.htmlModules(r.Modules)
	p.put("</div>\n")
	p.htmlFindings(r.Findings)
	p.htmlChanges(r.Changes)
	p.put("</main>\n</body>\n</html>\n")
}

func (p printer) htmlSummary(r *Report) {
	s := r.Summary
	p.put(`<div class="cards">`)
	if s.Resources > 0 {
		p.printf(`<div><b>%d%%</b>%d of %s get the shared tags`,
			percent(s.Reached, s.Resources), s.Reached, Plural(s.Resources, "resource"))
		p.htmlBar(s.Reached, s.Resources-s.Reached, 0)
		p.put("</div>")
	} else {
		p.put("<div><b>0</b>taggable resources</div>")
	}
	for _, severity := range []analyze.Severity{analyze.Error, analyze.Warning} {
		n, class := countSeverity(r.Findings, severity).All, severity
		if n == 0 {
			class = ""
		}
		_, noun, _ := strings.Cut(Plural(n, string(severity)), " ")
		if fixable := countSeverity(r.Findings, severity).Fixable; fixable > 0 {
			noun += ", " + strconv.Itoa(fixable) + " of them fixable"
		}
		p.printf(`<div><b class="%s">%d</b>%s</div>`, class, n, noun)
	}
	p.printf("<div><b>%d</b>of %s would change</div></div>\n", s.ChangedFiles, Plural(s.Files, "file"))
}

func (p printer) htmlErrors(errs []analyze.FileError) {
	if len(errs) == 0 {
		return
	}
	p.put(`<section id="errors" data-page="10"><h2 class="error">Files that could not be processed</h2>`, "\n")
	for _, e := range errs {
		p.put(`<div class="row"><code>`, htmlText(position(e.File, e.Line, e.Column)), "</code> ", htmlText(e.Message))
		p.htmlSource(e.SourceLine, e.Column)
		p.put("</div>\n")
	}
	p.put(listEnd)
}

const listEnd = `<p class="paging"><span role="status"></span> <button type="button">Show more</button></p></section>` + "\n"

func (p printer) htmlSearch(what string) {
	p.put(`<input type="search" placeholder="Filter `, what, `" aria-label="Filter `, what, `">`)
}

func (p printer) htmlSource(line string, column int) {
	if text, _ := excerpt(line, column); text != "" {
		p.put(` <code class="source">`, html.EscapeString(strings.TrimSpace(text)), "</code>")
	}
}

func (p printer) htmlBar(good, bad, unknown int) {
	p.printf(`<span class="bar" aria-hidden="true"><i class="good" style="flex:%d"></i><i class="bad" style="flex:%d"></i><i style="flex:%d"></i></span>`, good, bad, unknown)
}

func (p printer) htmlKeys(keys []analyze.KeyCoverage) {
	if len(keys) == 0 {
		return
	}
	p.put(`<section id="keys"><h2>Coverage by required key</h2>`, "\n")
	for _, k := range keys {
		p.put(`<div class="meter"><code>`, htmlText(k.Key), "</code>")
		p.htmlBar(k.Present, k.Missing, k.Unknown)
		p.printf("<span>%d present, %d missing, %d unknown</span></div>\n", k.Present, k.Missing, k.Unknown)
	}
	p.put("</section>\n")
}

func (p printer) htmlModules(modules []analyze.ModuleCoverage) {
	modules = slices.DeleteFunc(slices.Clone(modules), func(m analyze.ModuleCoverage) bool { return m.Resources == 0 })
	slices.SortStableFunc(modules, func(a, b analyze.ModuleCoverage) int {
		return (b.Resources - b.Reached) - (a.Resources - a.Reached)
	})
	p.put(`<section id="modules" data-page="10"><h2>Coverage by module <small>most resources without the shared tags first</small></h2><div class="filters">`)
	p.htmlSearch("modules")
	p.put("</div>\n")
	for _, m := range modules {
		p.put(`<div class="row meter"><code>`, htmlText(cmp.Or(m.Module, ".")), "</code> ")
		p.htmlBar(m.Reached, m.Resources-m.Reached, 0)
		p.printf("<span>%d of %d (%d%%)</span></div>\n", m.Reached, m.Resources, percent(m.Reached, m.Resources))
	}
	p.put(listEnd)
}

func (p printer) htmlFindings(all []analyze.Finding) {
	findings := slices.Clone(all)
	slices.SortStableFunc(findings, func(a, b analyze.Finding) int { return rank(a.Severity) - rank(b.Severity) })
	counts := map[string]int{}
	var rules []string
	order, groups := groupByRule(findings)
	for _, g := range order {
		rule := string(g.rule)
		if counts[rule] == 0 {
			rules = append(rules, rule)
		}
		counts[rule] += len(groups[g])
	}

	p.put(`<section id="findings" data-page="25"><h2>Findings</h2><div class="filters">`)
	p.htmlSearch("findings")
	p.put(`<select name="rule" aria-label="Rule"><option value="">All rules</option>`)
	for _, rule := range rules {
		p.printf(`<option value="%[1]s">%[1]s (%d)</option>`, htmlText(rule), counts[rule])
	}
	p.put(`</select><select name="severity" aria-label="Severity"><option value="">All severities</option>`)
	for _, severity := range []analyze.Severity{analyze.Error, analyze.Warning, analyze.Note} {
		p.printf(`<option value="%[1]s">%[1]s (%d)</option>`, severity, countSeverity(all, severity).All)
	}
	p.put("</select></div>\n<table><thead><tr><th>Severity</th><th>Rule</th><th>Where</th><th>Finding</th></tr></thead><tbody>\n")
	for _, f := range findings {
		p.htmlFinding(&f)
	}
	p.put("</tbody></table>", listEnd)
}

// htmlFinding puts spaces between cells, so that the filter sees separate words.
func (p printer) htmlFinding(f *analyze.Finding) {
	p.printf(`<tr class="row" data-rule="%[1]s" data-severity="%[2]s"><td class="%[2]s">%[2]s </td><td>%[1]s `,
		htmlText(string(f.Rule)), f.Severity)
	if f.Fixable {
		p.put("<small>fixable </small>")
	}
	p.put("</td><td><code>", htmlText(f.Address), " </code><small>", htmlText(position(f.File, f.Line, 0)), " </small></td><td>", htmlText(f.Message))
	p.htmlSource(f.SourceLine, f.Column)
	if affected := affectedList(f, true); affected != "" {
		p.put(" <details><summary>Affects ", Plural(len(f.Affects), "resource"),
			"</summary> <code>", htmlText(affected), "</code></details>")
	}
	p.put("</td></tr>\n")
}

func (p printer) htmlChanges(changes []Change) {
	const openUpTo = 10
	start := `<details class="row">`
	if len(changes) <= openUpTo {
		start = `<details class="row" open>`
	}
	p.put(`<section id="diff" data-page="25"><h2>Diff <small>what <code>tagfix -w</code> would change</small></h2><div class="filters">`)
	p.htmlSearch("files and lines")
	p.put("</div>\n")
	tags := [...]string{hunkLine: "i", addedLine: "ins", removedLine: "del", contextLine: "span"}
	for _, change := range changes {
		p.put(start, "<summary><code>", htmlText(change.File), "</code> ")
		if change.Sensitive {
			p.put("<small>sensitive</small></summary> <p>The diff is ", withheld, ".</p></details>\n")
			continue
		}
		var body strings.Builder
		var counts [len(tags)]int
		for kind, line := range diffLines(change.Diff) {
			if kind != headerLine {
				counts[kind]++
				body.WriteString("<" + tags[kind] + ">" + html.EscapeString(line) + "\n</" + tags[kind] + ">")
			}
		}
		p.printf(`<small class="added">+%d</small> <small class="error">-%d</small></summary> `, counts[addedLine], counts[removedLine])
		p.put("<pre><code>", body.String(), "</code></pre></details>\n")
	}
	p.put(listEnd)
}
