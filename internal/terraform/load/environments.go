package load

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tagfix/tagfix/internal/filename"
	"github.com/tagfix/tagfix/internal/glob"
	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/terraform/module"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// An Environment is one that the user names.
type Environment struct {
	Name      string
	VarFiles  []string // from each root module that has them
	Workspace string
	Within    string // a glob of the directories that it is for; empty means all
}

// filesIn returns the names of those of its variable files that a module has, and whether it is for that module.
func (e Environment) filesIn(m *module.Module) (names []string, applies bool) {
	for _, name := range e.VarFiles {
		if info, err := m.FS.Stat(filename.From(m.Dir, name)); err == nil && !info.IsDir() {
			names = append(names, name)
		}
	}
	_, within := glob.Dir(e.Within, m.Name)
	return names, within && m.Unit == nil && (len(names) > 0 || len(e.VarFiles) == 0)
}

// openEnvironments reads the variable files of the named environments. One that no module has is a mistake.
func (l *loader) openEnvironments() error {
	for _, e := range l.Environments {
		missing := slices.Clone(e.VarFiles)
		for _, m := range l.listed {
			names, applies := e.filesIn(m)
			if !applies {
				continue
			}
			named := &module.Environment{Name: e.Name, Workspace: e.Workspace, Reported: true}
			for _, name := range names {
				f := l.varFile(filename.From(m.Dir, name))
				named.Files = append(named.Files, f.ID.Real)
				l.notes[m].namedFiles = append(l.notes[m].namedFiles, f)
				l.named = append(l.named, f)
			}
			missing = slices.DeleteFunc(missing, func(name string) bool { return slices.Contains(names, name) })

			// A later one of the same name takes the place of an earlier one.
			m.Environments = ordered.Without(m.Environments, func(other *module.Environment) bool { return other.Name == e.Name })
			m.Environments = append(m.Environments, named)
		}
		if len(missing) > 0 && l.Text == nil {
			return fmt.Errorf("environment %q: no root module has the file %s; name it from a root module's directory", e.Name, missing[0])
		}
	}
	return nil
}

// addEnvironments completes those of an entry module, which so far are the ones that the user names.
func addEnvironments(m *module.Module, workspace string) {
	named := m.Environments
	m.Environments = nil
	if !m.Entry() || m.Broken() {
		return
	}
	inferred := inferEnvironments(m)

	// Edits are also checked with the defaults alone, unless the module cannot be run that way.
	runsInSeveralWays := len(inferred) > 0 || !m.Root || len(named) > 0 || workspace != ""
	if runsInSeveralWays && !needsVarFile(m) {
		m.Environments = append(m.Environments, &module.Environment{})
	}
	m.Environments = append(m.Environments, inferred...)

	// --var-file names one environment, and what it leaves open stays unknown.
	isGiven := slices.ContainsFunc(m.VarFiles, func(f *module.VarFile) bool { return f.Given })
	switch {
	case isGiven:
		named = []*module.Environment{{Possible: realNames(optionalVarFiles(m)), Reported: true}}
		if workspace == "" {
			return
		}
	case !m.Deployed() && len(named) == 0:
		return
	case len(named) > 0:
	case len(inferred) > 0:
		named = inferred
	case !m.Root && len(m.VarFiles) == 0:
		named = []*module.Environment{{MayBeCalled: true}}
	default:
		named = m.Environments
	}

	// A workspace gives another environment, so that edits are still checked for any workspace.
	for _, e := range named {
		if e.Workspace == "" && workspace != "" {
			e = new(*e)
			e.Workspace = workspace
		}
		e.Reported = true
		if !slices.Contains(m.Environments, e) {
			m.Environments = append(m.Environments, e)
		}
	}
}

// An environment looks even into the calls that it switches off, in case a run switches one on. But a module with dozens of
// environments switches most of its calls off in each, and nothing of those is created there. So only its first few do.
const (
	manyEnvironments = 16
	fullEnvironments = 4
)

// markSparse marks the rest. Reported environments are counted apart, so that the report still has a row for every resource.
func markSparse(environments []*module.Environment) {
	if len(environments) <= manyEnvironments {
		return
	}
	counts := map[bool]int{}
	for _, e := range environments {
		counts[e.Reported]++
		e.Sparse = counts[e.Reported] > fullEnvironments
	}
}

// optionalVarFiles returns those that Terraform does not load by itself, less the settings of a backend.
func optionalVarFiles(m *module.Module) []*module.VarFile {
	isVariable := func(a *syntax.Attr) bool { return m.Variable(a.Name) != nil }
	return ordered.Without(m.VarFiles, func(f *module.VarFile) bool {
		forBackend := strings.Contains(filename.Relative(m.Dir, f.ID.Real), "backend") && !slices.ContainsFunc(f.Attrs, isVariable)
		return f.Auto || f.Given || forBackend
	})
}

// inferEnvironments makes one of each file that sets a variable in common with another. The other files lie under all of them.
func inferEnvironments(m *module.Module) (all []*module.Environment) {
	var layers, alternatives []*module.VarFile
	files := optionalVarFiles(m)
	for _, f := range files {
		conflicts := func(other *module.VarFile) bool { return other != f && f.SharesVariable(other) }
		if f.Unreadable() || slices.ContainsFunc(files, conflicts) {
			alternatives = append(alternatives, f)
		} else {
			layers = append(layers, f)
		}
	}
	_, byDir := ordered.Group(alternatives, dirOf)
	for _, f := range alternatives {
		// Where each environment has a directory, as prod/ and test/ do, no file of another's is used with it.
		isRival := func(other *module.VarFile) bool { return areRivals(byDir[dirOf(f)], byDir[dirOf(other)]) }

		// A file of another set of alternatives may be used with this one, and so may one that it overrides.
		mayJoin := func(other *module.VarFile) bool {
			return other != f && (!f.SharesVariable(other) || soundsShared(other.ID.Name)) && !isRival(other)
		}
		all = append(all, &module.Environment{
			Name:     filename.Relative(m.Dir, f.ID.Real),
			Files:    append(realNames(ordered.Without(layers, isRival)), f.ID.Real),
			Possible: realNames(ordered.Filter(alternatives, mayJoin)),
		})
	}
	if len(all) == 0 && len(layers) > 0 {
		names := ordered.Map(layers, func(f *module.VarFile) string { return filename.Relative(m.Dir, f.ID.Real) })
		all = append(all, &module.Environment{Name: strings.Join(names, " + "), Files: realNames(layers)})
	}
	return all
}

func dirOf(f *module.VarFile) string { return filepath.Dir(f.ID.Real) }

// areRivals reports whether the files of two directories are alternatives as a whole: both have a file of their own for one variable.
func areRivals(ours, theirs []*module.VarFile) bool {
	if len(theirs) == 0 || filename.Within(dirOf(theirs[0]), dirOf(ours[0])) || soundsShared(filepath.Base(dirOf(theirs[0]))) {
		return false
	}
	return slices.ContainsFunc(theirs, func(other *module.VarFile) bool {
		isAlternative := func(f *module.VarFile) bool {
			return f.SharesVariable(other) && (f.ID.Name == other.ID.Name || !soundsShared(other.ID.Name))
		}
		return slices.ContainsFunc(ours, isAlternative)
	})
}

func soundsShared(name string) bool {
	return slices.ContainsFunc([]string{"common", "global", "shared", "default", "base", "all."}, func(word string) bool {
		return strings.HasPrefix(name, word)
	})
}

func realNames(files []*module.VarFile) []string {
	return ordered.Map(files, func(f *module.VarFile) string { return f.ID.Real })
}

// needsVarFile reports whether some variable has no default, and only optional files set it.
func needsVarFile(m *module.Module) bool {
	optional := optionalVarFiles(m)
	return len(optional) > 0 && slices.ContainsFunc(m.Variables, func(v *module.Decl) bool {
		sets := func(f *module.VarFile) bool { return f.Attr(v.Ref.Name) != nil }
		values := m.ValuesOf(v.Ref.Name)
		return len(values) > 0 && len(values) == len(ordered.Filter(optional, sets))
	})
}
