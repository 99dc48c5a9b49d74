package load

import (
	"cmp"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/tagfix/tagfix/internal/filename"
	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/terraform/module"
	"github.com/tagfix/tagfix/internal/terraform/terragrunt"
)

// units makes modules of the Terragrunt units that a walk finds. It is also how package terragrunt sees the project's files.
type units struct {
	loader *loader
	reader *terragrunt.Reader
	found  []string // the unit files that are yet to be read
}

func newUnits(l *loader) *units {
	files := terragrunt.Files{
		FS: l.FS, Root: l.Root, Open: l.file, Resolve: l.resolve, Getenv: l.Getenv,
		RepositoryOf: l.git.topOf, RemoteInput: l.RemoteInput,
	}
	return &units{loader: l, reader: terragrunt.NewReader(files)}
}

// see takes note of a file, if it is one of Terragrunt's that says what is deployed.
func (us *units) see(dir string, e fs.DirEntry) {
	switch e.Name() {
	case "terragrunt.hcl", "terragrunt.hcl.json":
		us.found = append(us.found, filepath.Join(dir, e.Name()))
	case "terragrunt.stack.hcl":
		us.reader.Skip(us.loader.entry(dir, e), "tagfix does not make the units of a stack")
	}
}

// readFound makes a module of each unit that the walk has found since this was last called.
func (us *units) readFound() {
	var all []*module.Unit
	included := map[*module.File]bool{}
	for _, name := range us.found {
		u := us.reader.Read(name)
		all = append(all, u)
		for _, c := range u.Configs[1:] {
			included[c.File] = included[c.File] || c.Included
		}
	}

	// A terragrunt.hcl that others include is no unit itself.
	for n, u := range all {
		if !included[u.Config.File] {
			us.add(u, filepath.Dir(us.found[n]))
		}
	}
	us.found = nil
}

func (us *units) add(u *module.Unit, dir string) {
	l := us.loader
	m := l.moduleIn(dir)
	var code *module.Module
	if u.Code != "" && u.Code != dir {
		code = l.moduleIn(u.Code)
	}

	runsNothing := code == nil && u.Source == "" && len(u.Errors) == 0
	switch {
	case m != nil && m.Unit != nil:
		return // Terragrunt takes one of the two forms of the file
	case runsNothing && u.SourceAt != nil && u.Code != dir:
		us.reader.Skip(u.Config.File, "its source is not known, or holds no Terraform files")
		return
	case runsNothing && m == nil:
		return // it only holds settings
	case m == nil:
		m = l.newModule(dir)
		entries, _ := l.FS.ReadDir(dir)
		l.addVarFiles(m, entries)
		l.add(m)
	}

	m.Unit = u
	if code != nil {
		l.notes[code].runBy = append(l.notes[code].runBy, m)
		copyCode(m, code)
	}

	// Terragrunt passes Terraform only the variable files that the unit names.
	var varFiles []*module.VarFile
	for _, v := range m.VarFiles {
		if v.Auto {
			varFiles = append(varFiles, v)
		} else {
			v.Leave(m)
		}
	}
	for _, f := range u.VarFiles {
		varFiles = append(varFiles, &module.VarFile{File: f, Auto: true})
		f.Modules = append(f.Modules, m)
	}
	m.VarFiles = varFiles
	us.addGenerated(m)
}

// copyCode gives a unit its module's files, but for those of the same name as its own.
func copyCode(m, code *module.Module) {
	m.CodeDir = code.Directory
	for _, f := range code.Files {
		if name := code.Names[f]; !m.Has(name) && !code.Generates(f) {
			m.AddFile(f, name)
		}
	}
	m.Taken = slices.Concat(m.Taken, code.Taken)

	var varFiles []*module.VarFile
	for _, v := range code.VarFiles {
		if v.Auto {
			varFiles = append(varFiles, &module.VarFile{File: v.File, Auto: true})
			v.Modules = append(v.Modules, m)
		}
	}
	m.VarFiles = append(varFiles, m.VarFiles...)
}

func (us *units) addGenerated(m *module.Module) {
	for _, c := range m.Unit.Configs {
		if !slices.Contains(c.Modules, m) {
			c.Modules = append(c.Modules, m)
		}
	}
	for _, g := range m.Unit.Generated {
		hasName := func(f *module.File) bool { return m.Names[f] == g.Name }
		if !g.Replaces && slices.ContainsFunc(m.Files, hasName) {
			continue
		}
		m.RemoveFiles(hasName)
		m.AddFile(g.File, g.Name)
		m.Taken = append(slices.Clip(m.Taken), g.Name)
	}

	// The first file stands for the module, so it is one of its own if it has any.
	rank := func(f *module.File) string { return fmt.Sprint(module.IsOverride(m.Names[f]), m.Generates(f)) }
	slices.SortStableFunc(m.Files, func(a, b *module.File) int { return cmp.Compare(rank(a), rank(b)) })

	// A unit that cannot be read still needs a file for its findings to stand in.
	if len(m.Files) == 0 {
		m.AddFile(us.reader.Synthetic(m.Unit.Config.File, nil, ""), "main.tf")
	}
}

// reread reads the unit of a copied module again, with all that it generates.
func (us *units) reread(m *module.Module) {
	m.RemoveFiles(func(f *module.File) bool { return f.From != nil || f.Template })
	m.Unit = us.reader.Read(filepath.Join(m.Dir, m.Unit.Config.ID.Name))
	us.addGenerated(m)
}

// using returns the units that run a module's code, or generate from it.
func (us *units) using(m *module.Module) []*module.Module {
	all := slices.Clone(us.loader.notes[m].runBy)
	for _, f := range m.Files {
		if f.Template && m.Unit == nil {
			all = append(all, ordered.Without(f.Modules, func(user *module.Module) bool { return user.Unit == nil })...)
		}
	}
	return all
}

// retireCode drops the modules that are only there for units to copy or to generate from.
func (us *units) retireCode() {
	l := us.loader
	called := map[*module.Module]bool{}
	for _, m := range l.listed {
		for _, child := range l.notes[m].reachable {
			called[child] = true
		}
	}
	l.listed = slices.DeleteFunc(l.listed, func(m *module.Module) bool {
		onlyTemplates := ordered.All(m.Files, func(f *module.File) bool { return f.Template })
		servesUnits := len(l.notes[m].runBy) > 0 || onlyTemplates
		if m.Unit != nil || called[m] || !servesUnits {
			return false
		}
		for _, f := range m.AllFiles() {
			f.Leave(m)
		}
		return true
	})
}

// noteUnread remarks on the Terragrunt files in the named paths that tagfix could not follow.
func (us *units) noteUnread() {
	l := us.loader
	for _, f := range us.reader.Unread {
		named := slices.ContainsFunc(l.chosen, func(dir string) bool { return filename.Within(dir, f.ID.Real) })
		if named && !f.Excluded && l.git.uncommitted(filepath.Dir(f.ID.Real), f.ID.Real) == nil {
			l.notice("%s is not read: %s", f.ID.Path, f.Why)
		}
	}
}
