package main

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/tagfix/tagfix/analyze"
	"github.com/tagfix/tagfix/internal/cli/report"
	"github.com/tagfix/tagfix/internal/cli/save"
	"github.com/tagfix/tagfix/internal/ordered"
)

var errHalfWritten = errors.New("a change to several files is half written, since a run was cut short; run tagfix -w to finish it")

// resume deals with the changes that killed runs left half written, in dirs or above them.
// A run that writes finishes them, and any other fails.
func (c *command) resume(ctx context.Context, p project, dirs []string) error {
	return errors.Join(ordered.Map(save.Records(dirs...), func(dir string) error { return c.resumeIn(ctx, p, dir) })...)
}

func (c *command) resumeIn(ctx context.Context, p project, dir string) error {
	// The run that made the record may have had another root, and may still be alive.
	if c.writesFiles() && dir != p.root {
		unlock, err := save.Lock(ctx, dir)
		if err != nil {
			return err
		}
		defer unlock()
	}
	rest, err := save.Resume(dir)
	switch {
	case errors.Is(err, os.ErrNotExist):
		return nil
	case err != nil:
	case c.writesFiles():
		done, failures := rest.Finish()
		if len(done) > 0 {
			c.remark("wrote " + report.Plural(len(done), "file") + " of a change that an earlier run left half written")
		}
		return c.writeErrors(failures)
	case rest.Half:
		err = errHalfWritten
	default:
		return nil
	}
	return analyze.FileError{File: c.relative(filepath.Join(dir, save.RecordName)), Message: err.Error()}
}

// analyzeWhole analyses a project. If the run writes, that is after all half-written changes are finished.
func (c *command) analyzeWhole(ctx context.Context, p project, o analyze.Options) (*analyze.Result, error) {
	if c.writesFiles() {
		if err := c.resume(ctx, p, p.dirs()); err != nil {
			return nil, err
		}
	}
	result, err := analyzeUntil(ctx, o)
	if err != nil {
		return nil, err
	}

	// A run that started further down left its record there, and only now is it known which modules the paths hold.
	dirs := append(p.dirs(), moduleDirs(p.root, result)...)
	stale := c.writesFiles() && len(save.Records(dirs...)) > 0
	err = c.resume(ctx, p, dirs)
	switch {
	case !stale:
		result.Errors = append(result.Errors, fileErrors(err)...)
		return result, nil
	case err != nil:
		return nil, err
	}
	return analyzeUntil(ctx, o)
}

func moduleDirs(root string, result *analyze.Result) []string {
	return ordered.Map(result.Modules, func(m analyze.ModuleCoverage) string { return filepath.Join(root, m.Module) })
}
