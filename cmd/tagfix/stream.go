package main

import (
	"bufio"
	"io"
	"os"

	"golang.org/x/term"

	"github.com/tagfix/tagfix/internal/report"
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

// discard forgets the write error, once it has been reported, and drops all later output.
func (s *stream) discard() { s.Reset(io.Discard) }
