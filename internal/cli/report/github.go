package report

import (
	"fmt"
	"strings"

	"github.com/tagfix/tagfix/analyze"
)

// GitHub shows this many annotations of each level for one step, and cuts a message at this many bytes.
const (
	githubAnnotations = 10
	githubMessage     = 4000
)

type annotation struct {
	title, file  string
	line, column int
	message      string
}

// github prints workflow commands, which GitHub Actions shows as annotations. The last of a level counts those that have no room.
func (p printer) github(r *Report) {
	byLevel := map[analyze.Severity][]annotation{}
	for _, e := range r.Errors {
		byLevel[analyze.Error] = append(byLevel[analyze.Error], annotation{"tagfix", r.fromTop(e.File), e.Line, e.Column, Escape(e.Message)})
	}
	for _, f := range r.Findings {
		a := annotation{"tagfix " + string(f.Rule), r.fromTop(f.File), f.Line, f.Column, paragraph(&f, p.Verbose)}
		byLevel[f.Severity] = append(byLevel[f.Severity], a)
	}
	for _, severity := range severities {
		all := byLevel[severity]
		if shown := githubAnnotations - 1; len(all) > githubAnnotations && !p.Verbose {
			rest := fmt.Sprintf("%s, of %d in all; run tagfix --check, or add -v to have them in this log",
				Plural(len(all)-shown, "more "+string(severity)), len(all))
			all = append(all[:shown], annotation{title: "tagfix", message: rest})
		}
		for _, a := range all {
			p.annotate(strings.Replace(string(severity), string(analyze.Note), "notice", 1), a)
		}
	}
}

func (p printer) annotate(level string, a annotation) {
	data := strings.NewReplacer("%", "%25", "\n", "%0A")
	property := strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C")
	p.put("::", level, " ")
	if a.file != "" {
		p.put("file=", property.Replace(Escape(a.file)), ",")
		if a.line > 0 {
			p.printf("line=%d,col=%d,", a.line, max(a.column, 1))
		}
	}
	p.put("title=", property.Replace(Escape(a.title)), "::", data.Replace(shorten(a.message, githubMessage)), "\n")
}
