package analyze

import (
	"slices"

	"github.com/tagfix/tagfix/internal/tags/reach"
	"github.com/tagfix/tagfix/internal/tags/table"
	"github.com/tagfix/tagfix/internal/terraform/module"
)

// namedFiles counts the configuration files that the paths name.
func namedFiles(tab *table.Table) int {
	named := map[*module.File]bool{}
	for _, m := range tab.Modules {
		for _, f := range m.AllFiles() {
			isVariableFile := m.Names[f] == "" && m.ConfigOf(f.File) == nil
			isGenerated := f.From != nil
			if f.Selected && !isVariableFile && !isGenerated {
				named[f] = true
			}
		}
	}
	return len(named)
}

// coverage counts the resources of each named module, and those that the source reaches in every instance.
func coverage(before *reach.Reach) (modules []ModuleCoverage) {
	unreached := func(row table.Row) bool {
		inExcludedExample := row.In.Parent != nil && row.In.Entry().Demonstration() != "" && row.In.Entry().Files[0].Excluded
		return !inExcludedExample && !before.Reaches(row)
	}
	for _, m := range before.Table.Modules {
		c := ModuleCoverage{Module: m.Name}
		for _, t := range before.Table.Targets(m) {
			if !t.Counts() {
				continue
			}
			c.Resources++
			if !slices.ContainsFunc(t.Rows(), unreached) {
				c.Reached++
			}
		}
		if c.Resources > 0 {
			modules = append(modules, c)
		}
	}
	return modules
}

// unchecked counts the resources of the named files whose types are not known.
func unchecked(tab *table.Table) (n int) {
	for _, r := range tab.Unchecked {
		if r.Module.Selected && tab.File(r.File()).Selected && !r.Module.Broken() {
			n++
		}
	}
	return n
}

// unreadCalls counts the calls in the named files that may hide resources.
func unreadCalls(tab *table.Table) (n int) {
	for _, m := range tab.Modules {
		for _, t := range tab.Targets(m) {
			isNamed := m.Selected && !m.Broken() && tab.File(t.File()).Selected
			if isNamed && t.Call != nil && !t.Skipped {
				n++
			}
		}
	}
	return n
}
