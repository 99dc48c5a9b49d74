package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/tagfix/tagfix/analyze"
	"github.com/tagfix/tagfix/internal/cli/config"
	"github.com/tagfix/tagfix/internal/cli/report"
	"github.com/tagfix/tagfix/internal/cli/save"
	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
	"github.com/tagfix/tagfix/internal/textfile"
)

// defaultBaseline is where --write-baseline writes, in a project that names no file.
const defaultBaseline = ".tagfix-baseline.json"

// baseline reads each file once, since it may be a pipe that several projects need.
func (c *command) baseline(name string) (*analyze.Baseline, error) {
	if name == "" || c.flags.WriteBaseline || c.baselines[name] != nil {
		return c.baselines[name], nil
	}
	data, err := textfile.Read(name)
	if err == nil {
		c.baselines[name], err = analyze.ReadBaseline(filepath.ToSlash(name), data)
	}
	if errors.Is(err, os.ErrNotExist) {
		err = fmt.Errorf(`%w; write it with "tagfix --write-baseline"`, err)
	}
	return c.baselines[name], err
}

// writeBaselines saves each project's errors and warnings. It writes nothing after a failure, since findings would be missing.
func (c *command) writeBaselines(outcomes []*outcome, failure error) (int, error) {
	c.progress.Stop()
	if errs := c.total(outcomes, failure).errors; len(errs) > 0 {
		c.printErrors(errs)
		return exitTrouble, errors.New("no baseline was written; put that right, or leave it out with --exclude")
	}
	byFile := map[string][]analyze.Finding{}
	projects := map[string][]project{}
	unnamed := map[string]bool{}
	for _, o := range outcomes {
		name := cmp.Or(o.baseline, c.relative(filepath.Join(o.root, defaultBaseline)))
		isNote := func(f analyze.Finding) bool { return f.Severity == analyze.Note }
		byFile[name] = append(byFile[name], slices.DeleteFunc(o.remaining, isNote)...)
		projects[name] = append(projects[name], o.project)
		unnamed[name] = o.baseline == ""
	}
	for _, name := range ordered.Keys(byFile) {
		content, err := refreshed(name, byFile[name], projects[name])
		if err == nil {
			err = replaceFile(name, content)
		}
		if err != nil {
			return exitTrouble, err
		}
		line := fmt.Sprintf("wrote %s to %s", report.Plural(len(byFile[name]), "finding"), filepath.ToSlash(name))
		if unnamed[name] {
			line += fmt.Sprintf("; to use it, put baseline = %q in %s", defaultBaseline, config.FileName)
		}
		c.remark(line)
	}
	return exitClean, nil
}

// refreshed returns a baseline with the findings of some paths, and the entries that the file has for all others.
func refreshed(name string, findings []analyze.Finding, projects []project) ([]byte, error) {
	covers := func(module string) bool {
		return slices.ContainsFunc(projects, func(p project) bool { return p.namesWhole(filepath.Join(p.root, module)) })
	}
	data, err := textfile.Read(name)
	if errors.Is(err, os.ErrNotExist) || ordered.All(projects, func(p project) bool { return p.covers(p.root) }) {
		return analyze.FormatBaseline(findings), nil
	} else if err != nil {
		return nil, err
	}
	old, err := analyze.ReadBaseline(filepath.ToSlash(name), data)
	if err != nil {
		return nil, err
	}
	return old.Refreshed(findings, covers), nil
}

func replaceFile(name string, content []byte) error {
	file := save.File{Path: name, New: content, Create: true}
	if real, err := filepath.EvalSymlinks(name); err == nil {
		file.Path = real
		file.Create = false
		file.Old, err = syntax.ReadFile(real)
		if err != nil {
			return err
		}
	}
	if _, failures := save.Write(context.Background(), filepath.Dir(file.Path), []save.File{file}); len(failures) > 0 {
		return analyze.FileError{File: filepath.ToSlash(name), Message: failures[0].Message}
	}
	return nil
}
