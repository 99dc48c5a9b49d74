package analyze

import (
	"path/filepath"
	"slices"

	"github.com/tagfix/tagfix/internal/fix/baseline"
	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/rules"
	"github.com/tagfix/tagfix/internal/shell"
)

// filesOf returns where a finding stands, and then the files that it edits.
func filesOf(f Finding) []string {
	files := []string{f.File}
	for _, e := range f.Edits {
		files = append(files, e.File.Path)
	}
	return ordered.Distinct(files)
}

func (c *change) isUnstaged(file string) bool {
	_, differs := c.unstaged.Older[c.absolute(file)]
	return differs
}

// dependsOnUnstaged reports whether the disk differs from the index in a directory that has findings or edits.
func (c *change) dependsOnUnstaged(staged *Result) bool {
	dirs := map[string]bool{}
	for name := range c.unstaged.Older {
		dirs[filepath.Dir(name)] = true
	}
	return slices.ContainsFunc(staged.Findings, func(f Finding) bool {
		return slices.ContainsFunc(filesOf(f), func(file string) bool { return dirs[filepath.Dir(c.absolute(file))] })
	})
}

// onDisk plans the findings on the index again, for the files as they are on disk, since those are the ones that get written.
// What the disk has put right already, the commit still lacks.
func (c *change) onDisk(staged *Result) (*Result, error) {
	others := baseline.AllBut(toMatch(staged.Findings))
	project, err := c.find(nil)
	if err != nil {
		return nil, err
	}
	result, _, err := c.analyze(project, func() *baseline.Baseline { return others })
	if err != nil {
		return nil, err
	}
	edited := map[string]bool{}
	for _, f := range result.Findings {
		for _, e := range f.Edits {
			edited[e.File.Path] = true
		}
	}
	remaining := baseline.New(toMatch(result.Findings)).Has(toMatch(staged.Findings))
	for i, f := range staged.Findings {
		lacking := slices.DeleteFunc(filesOf(f), func(file string) bool { return edited[file] || !c.isUnstaged(file) })
		switch {
		case f.Severity != Error:
			continue
		case f.Fixable && len(lacking) > 0 && c.settings.Enabled(rules.NotStaged):
			f.Rule = NotStaged
			f.Message += ", and the fix depends on changes that are not staged; run " + shell.Command([]string{"git", "add"}, lacking)
		case remaining[i]:
			continue
		case f.Rule != NotStaged:
			f.Message += "; changes that are not staged put this right, so git add them"
		}
		f.Fixable = false
		f.Edits = nil
		result.Findings = append(result.Findings, f)
	}
	Sort(result.Findings)
	result.Known = staged.Known
	return result, nil
}
