package report

import (
	"strings"

	"github.com/tagfix/tagfix/analyze"
)

// github prints workflow commands, which GitHub Actions shows as annotations.
func (p printer) github(r *Report) {
	data := strings.NewReplacer("%", "%25", "\n", "%0A")
	property := strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C")
	annotate := func(level, title, file string, line, column int, message string) {
		p.put("::", level, " ")
		if file != "" {
			p.put("file=", property.Replace(Escape(file)), ",")
			if line > 0 {
				p.printf("line=%d,col=%d,", line, max(column, 1))
			}
		}
		p.put("title=", property.Replace(Escape(title)), "::", data.Replace(message), "\n")
	}
	for _, e := range r.Errors {
		annotate("error", "tagfix", e.File, e.Line, e.Column, Escape(e.Message))
	}
	for _, f := range r.Findings {
		level := string(f.Severity)
		if f.Severity == analyze.Note {
			level = "notice"
		}
		annotate(level, "tagfix "+string(f.Rule), f.File, f.Line, f.Column, paragraph(&f, p.Verbose))
	}
}
