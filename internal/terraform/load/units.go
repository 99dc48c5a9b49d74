package load

import (
	"cmp"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tagfix/tagfix/internal/filename"
	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/terraform/module"
	"github.com/tagfix/tagfix/internal/terraform/terragrunt"
)

// units makes modules of the Terragrunt units that a walk finds. It is also how package terragrunt sees the project's files.
type units struct {
	loader  *loader
	reader  *terragrunt.Reader
	found   []string       // the unit and stack files that are yet to be read
	partial []*module.Unit // those that could not be read in full
}

func newUnits(l *loader) *units {
	files := terragrunt.Files{
		FS: l.FS, Root: l.Root, Open: l.file, OpenVars: l.varFile, Resolve: l.resolve, Getenv: l.Getenv,
		RepositoryOf: l.git.topOf, RemoteInput: l.RemoteInput,
	}
	return &units{loader: l, reader: terragrunt.NewReader(files)}
}

// see takes note of a file, if it is one of Terragrunt's that says what is deployed.
func (us *units) see(dir string, e fs.DirEntry) {
	switch e.Name() {
	case terragrunt.UnitFile, terragrunt.UnitFile + ".json", terragrunt.StackFile:
		us.found = append(us.found, filepath.Join(dir, e.Name()))
	}
}

// readFound makes a module of each unit that the walk has found since this was last called.
func (us *units) readFound() error {
	var all []*module.Unit
	for _, name := range us.found {
		made, refusal := us.reader.Units(name)
		if refusal != nil && !us.loader.SkipRefused && !us.loader.excluded(name) {
			return fmt.Errorf("%w, or leave %s out with --exclude", refusal, us.loader.shown(name))
		}
		all = append(all, made...)
	}
	us.found = nil

	// A file that others include, or that a stack copies, deploys nothing by itself.
	serves := map[*module.File]bool{}
	for _, u := range all {
		for _, c := range u.Configs[1:] {
			serves[c.File] = serves[c.File] || c.Includer != nil || c.Stack != nil
		}
	}

	// What a stack makes takes the place of a copy that Terragrunt has left there.
	slices.SortStableFunc(all, func(a, b *module.Unit) int { return len(b.Origin.Blocks) - len(a.Origin.Blocks) })
	for _, u := range all {
		if !serves[u.Configs[0].File] {
			us.add(u)
		}
	}
	return nil
}

func (us *units) add(u *module.Unit) {
	l := us.loader
	if u.Remark != "" {
		us.partial = append(us.partial, u)
	}

	// The unit's own files are copied over its module's.
	var layers []*module.Module
	for _, dir := range ordered.Distinct([]string{u.Home, u.Code}) {
		if dir != "" && dir != u.Dir && l.moduleIn(dir) != nil {
			layers = append(layers, l.moduleIn(dir))
		}
	}

	m := l.modules[u.Dir]
	switch {
	case m != nil && m.Unit != nil:
		return // Terragrunt takes one of the two forms of the file
	case m == nil && len(layers) == 0 && u.Source == "" && len(u.Errors) == 0:
		return // it only holds settings
	case m == nil:
		m = l.newModule(u.Dir)
		entries, _ := l.FS.ReadDir(u.Home) // a unit that is not at hand has no files
		l.addVarFiles(m, u.Home, entries)
		l.add(m)
	}

	m.Unit = u
	for _, code := range layers {
		l.notes[code].runBy = append(l.notes[code].runBy, m)
		copyCode(m, code)
	}
	chooseVarFiles(m, layers)
	for _, f := range ordered.Distinct(ordered.Map(u.Configs, func(c *module.Config) *module.File { return c.File })) {
		f.Modules = append(f.Modules, m)
	}
	us.addGenerated(m)
}

// copyCode gives a unit a module's files, but for those whose names it has already.
func copyCode(m, code *module.Module) {
	m.CodeDir = code.Directory
	for _, f := range code.Files {
		if name := code.Names[f]; !m.Has(name) && !code.Generates(f) {
			m.AddFile(f, name)
		}
	}
	m.Taken = slices.Concat(m.Taken, code.Taken)
}

// chooseVarFiles leaves a unit the variable files that Terraform loads by their names, and then those that Terragrunt passes.
func chooseVarFiles(m *module.Module, layers []*module.Module) {
	byName := map[string]*module.File{}
	for _, layer := range append([]*module.Module{m}, layers...) {
		for _, v := range layer.VarFiles {
			if v.Auto {
				byName[v.ID.Name] = cmp.Or(byName[v.ID.Name], v.File)
			}
		}
	}
	for _, v := range m.VarFiles {
		v.Leave(m)
	}

	m.VarFiles = nil
	files := ordered.Map(ordered.Keys(byName), func(name string) *module.File { return byName[name] })
	files = append(files, m.Unit.VarFiles...)
	for n, f := range files {
		if loadsAgain := slices.Contains(files[n+1:], f); !loadsAgain {
			m.VarFiles = append(m.VarFiles, &module.VarFile{File: f, Auto: true})
			f.Modules = append(f.Modules, m)
		}
	}
}

func (us *units) addGenerated(m *module.Module) {
	for _, g := range m.Unit.Generated {
		hasName := func(f *module.File) bool { return m.Names[f] == g.Name }
		if !g.Replaces && slices.ContainsFunc(m.Files, hasName) {
			continue
		}
		m.RemoveFiles(hasName)
		if g.File != nil {
			m.AddFile(g.File, g.Name)
		}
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
	m.Unit = us.reader.Read(m.Unit.Origin)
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

// noteUnread remarks on the units in the named paths that tagfix could not follow, and marks the modules that they may run.
func (us *units) noteUnread() {
	l := us.loader
	marked := map[string]bool{}
	for _, u := range us.partial {
		f := u.Config.File
		if f.Excluded || l.git.uncommitted(filepath.Dir(f.ID.Real), f.ID.Real) != nil {
			continue
		}
		if slices.ContainsFunc(l.chosen, func(dir string) bool { return filename.Within(dir, u.Origin.File) }) {
			l.notice("%s %s", f.ID.Path, u.Remark)
		}

		if !u.Unread || marked[u.CodeEnd] {
			continue
		}
		marked[u.CodeEnd] = true
		unseen := &module.ReadOnly{
			Path: f.ID.Path, Cause: "is not read, and may run this code with the old key",
			Remedy: "set what its source is made from, or leave it out with --exclude",
		}
		for _, m := range l.listed {
			if strings.HasSuffix(filepath.ToSlash(m.Code().Dir), u.CodeEnd) {
				m.Unseen = cmp.Or(m.Unseen, unseen)
			}
		}
	}
}
