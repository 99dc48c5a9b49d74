package main

import (
	"bufio"
	"fmt"
	"io"
	"os"

	"golang.org/x/term"

	"github.com/tagfix/tagfix/internal/cli/report"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// A stream is standard output or standard error. It keeps its first write error for Flush.
type stream struct {
	*bufio.Writer
	options report.Options
	ansi    bool // it is a terminal that takes escape sequences
}

func newStream(w io.Writer, f *flags) *stream {
	s := &stream{Writer: bufio.NewWriterSize(w, 64<<10), options: f.reportOptions()}
	if file, ok := w.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		s.options.Terminal = true
		if width, _, err := term.GetSize(int(file.Fd())); err == nil {
			s.options.Width = width
		}
		s.ansi = os.Getenv("TERM") != "dumb" && enableANSI(file)
	}
	colorWelcome := s.ansi && os.Getenv("NO_COLOR") == ""
	s.options.Color = f.Color == "always" || (f.Color == "auto" && colorWelcome)
	return s
}

// stdinName stands for standard input in diffs and findings.
const stdinName = "stdin.tf"

func (c *command) readStdin(stdin io.Reader) ([]byte, error) {
	if f, ok := stdin.(*os.File); ok && term.IsTerminal(int(f.Fd())) {
		c.progress.Stop() // it would draw over what is typed
	}
	text, err := io.ReadAll(io.LimitReader(stdin, syntax.MaxFileSize+1))
	if err != nil {
		return nil, fmt.Errorf("cannot read standard input: %w", err)
	}
	if len(text) > syntax.MaxFileSize {
		return nil, fmt.Errorf("standard input is over the limit of %d MiB; split it into files", syntax.MaxFileSize>>20)
	}
	return text, nil
}

// rewrittenStdin is the text itself after a failure too, so that an editor that filters through tagfix loses nothing.
func (c *command) rewrittenStdin(t *totals) []byte {
	if change, ok := pathsOf(t.changes)[stdinName]; ok {
		return change.Content
	}
	return c.text
}
