package report

import (
	"fmt"
	"io"
	"sync"
	"time"
)

const (
	progressDelay    = time.Second
	progressInterval = 100 * time.Millisecond
	progressWidth    = 60 // A line that wraps cannot be erased.
	eraseLine        = "\r\x1b[K"
)

// Progress is a line on a terminal that shows that a slow run is alive. A nil *Progress does nothing.
type Progress struct {
	mu          sync.Mutex
	out         io.Writer
	timer       *time.Timer
	stage       string
	done, total int
	frames      int // drawn so far
	stopped     bool
}

// StartProgress draws on the terminal w, from one second on.
func StartProgress(w io.Writer) *Progress {
	p := &Progress{out: w, stage: "working"}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.timer = time.AfterFunc(progressDelay, p.draw)
	return p
}

// Set says what the run is doing, such as "reading files". Counts of 0 are not shown. Any goroutine may call it.
func (p *Progress) Set(stage string, done, total int) {
	if p == nil {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.stage = stage
	p.done = done
	p.total = total
}

// Stop erases the line. Call it before printing anything; calling it again does nothing.
func (p *Progress) Stop() {
	if p == nil {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.frames > 0 && !p.stopped {
		fmt.Fprint(p.out, eraseLine)
	}
	p.stopped = true
	p.timer.Stop()
}

func (p *Progress) draw() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.stopped {
		return
	}
	const spinner = `|/-\`
	line := fmt.Sprintf("%c tagfix: %s", spinner[p.frames%len(spinner)], Escape(p.stage))
	if p.total > 0 {
		line += fmt.Sprintf(" %d/%d", p.done, p.total)
	}
	fmt.Fprint(p.out, eraseLine+shorten(line, progressWidth))
	p.frames++
	p.timer.Reset(progressInterval)
}
