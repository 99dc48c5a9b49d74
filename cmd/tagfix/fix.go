package main

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"github.com/tagfix/tagfix/analyze"
	"github.com/tagfix/tagfix/internal/cli/report"
	"github.com/tagfix/tagfix/internal/cli/save"
	"github.com/tagfix/tagfix/internal/filename"
	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/rewrite"
)

var errInterrupted = errors.New("interrupted; each file is wholly old or wholly new, and running again completes the work")

// An outcome is what came of one project.
type outcome struct {
	project
	result    *analyze.Result
	requests  []report.Request
	required  []analyze.Requirement
	remaining []analyze.Finding
	fixed     []analyze.Finding   // by -w
	changes   []rewrite.Change    // pending, or with -w written
	unwritten int                 // changes that -w did not make
	baseline  string              // the name of its baseline file, if it has one
	reasons   map[string][]string // for the changes of a run on what is new, by path
	// Whether the run was left to the default source, and whether that is for want of any config.
	defaultSource, unconfigured bool
}

// fix runs each project in turn. One that fails does not stop the others.
func (c *command) fix() ([]*outcome, error) {
	// Neither Ctrl-C nor a closed terminal may stop the writing in the middle of a change.
	ctx := context.Background()
	if c.writesFiles() {
		signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
		if !signal.Ignored(syscall.SIGHUP) { // as under nohup, where the run is to go on
			signals = append(signals, syscall.SIGHUP)
		}
		var stop func()
		ctx, stop = signal.NotifyContext(ctx, signals...)
		defer stop()
	}

	// A glob may name a block in any project, so all are read before the first is written.
	if c.writesFiles() && len(c.flags.Settings.At) > 0 && !c.flags.onChange() {
		outcomes, err := c.eachProject(ctx, c.inventory)
		if mistake := c.unpicked(outcomes...); mistake != nil && err == nil {
			return nil, mistake
		}
	}
	outcomes, err := c.eachProject(ctx, c.fixProject)
	return outcomes, errors.Join(err, c.unpicked(outcomes...))
}

// eachProject works on each in turn. work is told whether its project is the only one, as far as is known.
func (c *command) eachProject(ctx context.Context, work func(ctx context.Context, p project, isOnly bool) (*outcome, error)) ([]*outcome, error) {
	pending, err := c.findProjects()
	errs := []error{err}
	var outcomes []*outcome
	for len(pending) > 0 {
		var p project
		p, pending = takeFirst(pending)
		o, err := work(ctx, p, len(pending)+len(outcomes) == 0)
		if o != nil {
			outcomes = append(outcomes, o)

			// A directory with a config of its own is a project that runs later.
			for _, name := range o.result.Subprojects {
				if dir := filename.From(c.dir, name); dir != p.root && p.covers(dir) {
					pending = addTarget(pending, dir, c.everythingBelow(dir))
				}
			}
		}
		if ctx.Err() != nil {
			if o != nil {
				errs = append(errs, err)
			}
			errs = append(errs, errInterrupted)
			break
		}
		errs = append(errs, err)
	}
	return outcomes, errors.Join(errs...)
}

func (c *command) writesFiles() bool { return c.flags.Write && !c.flags.readsStdin() }

// inventory reads the tags of a project, and plans nothing.
func (c *command) inventory(_ context.Context, p project, _ bool) (*outcome, error) {
	s, err := c.settings(p)
	if err != nil {
		return nil, err
	}
	result, err := analyze.Inventory(s.Options)
	if err != nil {
		return nil, err
	}
	return &outcome{project: p, result: result, required: s.Require}, nil
}

// fixProject returns an outcome if the analysis ran, and an error for what went wrong before or after.
func (c *command) fixProject(ctx context.Context, p project, isOnly bool) (*outcome, error) {
	if c.flags.Inventory {
		o, err := c.inventory(ctx, p, isOnly)
		if err != nil {
			return nil, err
		}
		if err := c.unpicked(o); err != nil && isOnly && len(o.result.Subprojects) == 0 {
			return nil, err
		}
		return o, c.resume(ctx, p, p.dirs())
	}
	s, err := c.settings(p)
	if err != nil {
		return nil, err
	}
	s.Known, err = c.baseline(s.Baseline)
	if err != nil {
		return nil, err
	}

	// Two runs that write to one project take turns, from reading to writing.
	if c.writesFiles() {
		c.progress.Set("waiting for another run of tagfix", 0, 0)
		unlock, err := save.Lock(ctx, p.root)
		if err != nil {
			return nil, err
		}
		defer unlock()
	}

	c.progress.Set("reading modules", 0, 0)
	result, err := c.analyzeWhole(ctx, p, s.Options)
	if err != nil {
		return nil, err
	}
	o := &outcome{project: p, result: result, remaining: slices.Clone(result.Findings), baseline: s.Baseline}
	if err := c.unpicked(o); err != nil && isOnly && len(result.Subprojects) == 0 {
		return nil, err
	}
	if c.flags.WriteBaseline {
		return o, nil
	}

	o.requests = report.Requests(s.Options)
	o.defaultSource = len(s.Sources) == 0 && !s.OperationsOnly
	o.unconfigured = c.configFile(p) == ""

	c.progress.Set("rewriting", 0, 0)
	o.changes, err = rewrite.Apply(o.remaining)
	if err != nil || len(o.changes) == 0 {
		// Edits were refused, or belong to findings that are not new, so -w would not deliver them.
		changed := pathsOf(o.changes)
		for i, f := range o.remaining {
			o.remaining[i].Fixable = fixedBy(f, changed, false)
		}
	}
	if c.flags.Write {
		if c.flags.onChange() {
			o.reasons = reasonsByFile(o.remaining)
		}
		err = errors.Join(err, c.write(ctx, o))
	}
	return o, err
}

// unpicked refuses each --at that names nothing in any of some projects. A run on a change reads too few modules to tell.
func (c *command) unpicked(outcomes ...*outcome) error {
	var errs []error
	for _, at := range c.flags.Settings.At {
		namesNothing := func(o *outcome) bool { return o.result.Unpicked[at] != nil && len(o.result.Errors) == 0 }
		if len(outcomes) > 0 && ordered.All(outcomes, namesNothing) && !c.flags.onChange() {
			errs = append(errs, outcomes[0].result.Unpicked[at])
		}
	}
	return errors.Join(errs...)
}

// analyzeUntil gives up when ctx ends. That is safe, since analysis writes nothing.
func analyzeUntil(ctx context.Context, o analyze.Options) (*analyze.Result, error) {
	var result *analyze.Result
	var err error
	done := make(chan struct{})
	go func() {
		defer close(done)
		result, err = analyze.Run(o)
	}()
	select {
	case <-done:
		return result, err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// fixedBy reports whether f is gone once the changed files are written. Complete says that no change is missing.
func fixedBy(f analyze.Finding, changed map[string]rewrite.Change, complete bool) bool {
	if !f.Fixable || complete {
		return f.Fixable
	}
	// One with no edits of its own may depend on any of the missing changes.
	return len(f.Edits) > 0 && !slices.ContainsFunc(f.Edits, func(e analyze.Edit) bool {
		_, ok := changed[e.File.Path]
		return !ok
	})
}

func pathsOf(changes []rewrite.Change) map[string]rewrite.Change {
	byPath := make(map[string]rewrite.Change, len(changes))
	for _, change := range changes {
		byPath[change.File.Path] = change
	}
	return byPath
}
