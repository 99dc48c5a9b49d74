package report

import (
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/tagfix/tagfix/analyze"
)

// Terminal styles, as SGR parameters.
const (
	bold   = "1"
	dim    = "2"
	red    = "31"
	green  = "32"
	yellow = "33"
	cyan   = "36"
)

var severityStyles = map[analyze.Severity]string{analyze.Error: red, analyze.Warning: yellow, analyze.Note: cyan}

func (p printer) paint(style, text string) string {
	if !p.Color || style == "" || text == "" {
		return text
	}
	return "\x1b[" + style + "m" + text + "\x1b[0m"
}

// A rule with more than collapseAbove findings shows only the first few.
const (
	collapseAbove = 5
	collapseTo    = 3
)

func (p printer) text(r *Report) {
	hidden := map[*analyze.Finding]bool{}
	remarks := map[*analyze.Finding][]string{}
	var counts []string
	order, groups := groupByRule(r.Findings)
	if p.Verbose {
		order = nil // nothing is left out
	}

	// Leave out all but one warning of each cause, and all but the first few findings of a rule.
	for _, g := range order {
		var kept []*analyze.Finding
		for _, same := range byCause(groups[g]) {
			kept = append(kept, same[0])
			remarks[same[0]] = sameCause(same)
			for _, f := range same[1:] {
				hidden[f] = true
			}
		}
		if g.rule == analyze.UnknownModule {
			counts = append(counts, "an unknown module that has nothing to tag can be left out with --skip 'SOURCE*'")
			continue
		}
		if len(kept) <= collapseAbove {
			continue
		}
		files := map[string]bool{}
		for _, f := range kept[collapseTo:] {
			hidden[f] = true
			files[f.File] = true
		}
		more := Plural(len(kept)-collapseTo, "more "+Escape(string(g.rule))+" "+string(g.severity))
		counts = append(counts, "... and "+more+" in "+Plural(len(files), "file")+"; -v shows all")
	}

	var last analyze.Finding
	for i, f := range r.Findings {
		if hidden[&r.Findings[i]] {
			continue
		}
		// Five keys that one resource lacks need not quote its line five times.
		if f.File == last.File && f.Line == last.Line && f.Rule == last.Rule {
			f.SourceLine = ""
		}
		p.finding(&f, remarks[&r.Findings[i]]...)
		last = f
	}
	for _, count := range counts {
		p.put(p.paint(yellow, count), "\n")
	}
}

func (p printer) finding(f *analyze.Finding, remarks ...string) {
	p.heading(position(f.File, f.Line, f.Column), f.Severity)
	rule := "[" + Escape(string(f.Rule)) + "]"
	if p.Width == 0 {
		// One line, for editors and grep.
		p.put(Escape(sentence(f)), " ", p.paint(dim, rule), "\n")
	} else {
		if f.Fixable && f.Severity != analyze.Note {
			rule += " -w fixes this"
		}
		p.put(p.paint(dim, rule), "\n  ", Wrap(Escape(sentence(f)), p.Width, 2, 2), "\n")
		defer p.put("\n")
	}
	if text, _ := excerpt(f.SourceLine, f.Column); text != "" {
		p.margin(f.Line, strconv.Itoa(f.Line), "|", text)
	}
	if affected := affectedList(f, p.Verbose); affected != "" {
		remarks = slices.Insert(remarks, 0, "affects "+affected)
	}
	for _, remark := range remarks {
		indent := marginWidth(f.Line) + len(" = ")
		p.margin(f.Line, "", "=", Wrap(Escape(remark), p.Width, indent, indent))
	}
}

// WriteErrors prints errors as text, with the source line and a caret.
func WriteErrors(w io.Writer, errs []analyze.FileError, o Options) error {
	p := newPrinter(w, o)
	for _, e := range errs {
		p.heading(position(e.File, e.Line, e.Column), analyze.Error)
		used := displayWidth(Escape(position(e.File, e.Line, e.Column))) + len(": error: ")
		p.put(Wrap(Escape(e.Message), p.Width, used, 2), "\n")
		if text, indent := excerpt(e.SourceLine, e.Column); text != "" {
			p.margin(e.Line, strconv.Itoa(e.Line), "|", text)
			if e.Column > 0 {
				p.margin(e.Line, "", "|", strings.Repeat(" ", indent)+p.paint(red, "^"))
			}
		}
	}
	return p.out.Flush()
}

func (p printer) heading(where string, severity analyze.Severity) {
	if where != "" {
		p.put(p.paint(bold, Escape(where)+":"), " ")
	}
	p.put(p.paint(bold+";"+severityStyles[severity], string(severity)+":"), " ")
}

// margin prints text beside a label, in a margin that is wide enough for the number of line.
func (p printer) margin(line int, label, bar, text string) {
	padding := marginWidth(line) - len(label)
	p.put(strings.Repeat(" ", padding), p.paint(dim, label+" "+bar), " ", text, "\n")
}

func marginWidth(line int) int { return max(5, len(strconv.Itoa(line))) }

// Wrap breaks escaped text between words, so that a terminal does not break it within them.
// The first line has used cells taken already, and the others are indented. A width of 0 changes nothing.
func Wrap(text string, width, used, indent int) string {
	if width == 0 {
		return text
	}
	var out strings.Builder
	for i, word := range strings.Split(text, " ") {
		cells := displayWidth(word)
		if used > indent && used+1+cells > width {
			out.WriteString("\n" + strings.Repeat(" ", indent))
			used = indent
		} else if i > 0 {
			out.WriteByte(' ')
			used++
		}
		out.WriteString(word)
		used += cells
	}
	return out.String()
}
