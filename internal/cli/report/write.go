package report

import (
	"bufio"
	"fmt"
	"io"
	"strings"

	"github.com/tagfix/tagfix/internal/ordered"
)

// Formats lists the names that Write accepts.
func Formats() []string {
	return []string{"text", "json", "sarif", "junit", "github", "markdown", "html"}
}

// Write prints r, less the findings that o hides.
// The text format holds the findings alone: no summary, and no r.Errors (see WriteErrors).
func Write(w io.Writer, format string, r *Report, o Options) error {
	shown := *r
	shown.Findings = ordered.Without(r.Findings, o.hides)
	p := newPrinter(w, o)
	var err error
	switch format {
	case "text":
		p.text(&shown)
	case "json":
		err = p.json(newJSONReport(&shown))
	case "sarif":
		err = p.json(newSARIF(&shown, o))
	case "junit":
		err = p.junit(&shown)
	case "github":
		p.github(&shown)
	case "markdown":
		p.put(markdown(&shown, o))
	case "html":
		err = p.html("page", &shown)
	default:
		err = fmt.Errorf("unknown format %q; use one of %s", format, strings.Join(Formats(), ", "))
	}
	if err != nil {
		return err
	}
	return p.out.Flush()
}

// A printer keeps the first error of its writes, and returns it from out.Flush.
type printer struct {
	out *bufio.Writer
	Options
}

func newPrinter(w io.Writer, o Options) printer { return printer{bufio.NewWriter(w), o} }

func (p printer) put(parts ...string) {
	for _, part := range parts {
		_, _ = p.out.WriteString(part)
	}
}

func (p printer) printf(format string, args ...any) { fmt.Fprintf(p.out, format, args...) }
