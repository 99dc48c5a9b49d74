package module

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// A Unit is what a terragrunt.hcl makes of a module. Terragrunt copies the module's code beside what it generates,
// and runs that as a root module. So each unit is a Module of its own here, whose files are shared with others.
type Unit struct {
	Config  *Config
	Configs []*Config // that one, and all that it includes or reads
	// Source is the terraform block's source, if it is remote, and SourceAt is where it is written.
	Source   string
	SourceAt *syntax.Attr
	// Input is the tags input of a remote source, if that is known.
	Input string
	// Opaque says that something is generated which could not be read.
	Opaque bool
	// VarsElsewhere says that variables may be set in a way that is not followed.
	VarsElsewhere bool

	dir       string
	code      string // the directory of its module's code; empty if that is remote or not known
	generated []generatedCode
	varFiles  []*File // that extra_arguments name
	errors    []*syntax.Error
	loader    *loader
}

type generatedCode struct {
	name     string
	file     *File
	replaces bool // a file of that name in the module
}

func isUnitFile(name string) bool { return name == "terragrunt.hcl" || name == "terragrunt.hcl.json" }

// findUnits makes a module of each unit that the walk has found since it was last called.
func (l *loader) findUnits() {
	var units []*Unit
	included := map[*File]bool{}
	for _, name := range l.unitFiles {
		u := l.readUnit(name)
		for _, c := range u.Configs[1:] {
			included[c.File] = included[c.File] || c.included
		}
		units = append(units, u)
	}
	l.unitFiles = nil
	for _, u := range units {
		if !included[u.Config.File] {
			l.addUnit(u)
		}
	}
}

func (l *loader) addUnit(u *Unit) {
	m, code := l.module(u.dir), (*Module)(nil)
	if u.code != "" && u.code != u.dir {
		code = l.module(u.code)
	}
	switch {
	case m != nil && m.Unit != nil:
		return // Terragrunt takes one of the two forms of the file
	case code == nil && u.SourceAt != nil && u.Source == "" && u.code != u.dir && len(u.errors) == 0:
		u.loader.unread = append(u.loader.unread, unreadFile{u.Config.File, "its source is not known, or holds no Terraform files"})
		return
	case m == nil && code == nil && u.Source == "" && len(u.errors) == 0:
		return // it only holds settings
	case m == nil:
		m = l.newModule(u.dir)
		entries, _ := l.FS.ReadDir(u.dir)
		l.addVarFiles(m, entries)
		l.modules[u.dir], l.listed = m, append(l.listed, m)
	}
	if m.Unit = u; code != nil {
		m.code = Directory{code.Dir, code.Name, code.Path}
		code.runBy = append(code.runBy, m)
		m.copyCode(code)
	}
	m.VarFiles = slices.DeleteFunc(m.VarFiles, func(v *VarFile) bool { return !v.Auto && v.release(m) })
	for _, f := range u.varFiles {
		m.VarFiles, f.Modules = append(m.VarFiles, &VarFile{File: f, Auto: true}), append(f.Modules, m)
	}
	m.addGenerated()
}

// release takes a module off the file's list, and returns true.
func (f *File) release(m *Module) bool {
	f.Modules = slices.DeleteFunc(f.Modules, func(other *Module) bool { return other == m })
	return true
}

// copyCode gives a unit its module's files, but for those of the same name as its own.
func (m *Module) copyCode(code *Module) {
	for _, f := range code.Files {
		if name := code.names[f]; !m.Has(name) && !code.Generates(f) {
			m.addFile(f, name)
		}
	}
	m.taken = slices.Concat(m.taken, code.taken)
	var varFiles []*VarFile
	for _, v := range code.VarFiles {
		if v.Auto {
			varFiles, v.Modules = append(varFiles, &VarFile{File: v.File, Auto: true}), append(v.Modules, m)
		}
	}
	m.VarFiles = append(varFiles, m.VarFiles...)
}

func (m *Module) addGenerated() {
	for _, c := range m.Unit.Configs {
		if !slices.Contains(c.Modules, m) {
			c.Modules = append(c.Modules, m)
		}
	}
	for _, g := range m.Unit.generated {
		same := func(f *File) bool { return m.names[f] == g.name }
		if !g.replaces && slices.ContainsFunc(m.Files, same) {
			continue
		}
		m.Files = slices.DeleteFunc(m.Files, func(f *File) bool { return same(f) && f.release(m) })
		m.addFile(g.file, g.name)
		m.taken = append(slices.Clip(m.taken), g.name)
	}
	// The first file stands for the module, so it is one of its own if it has any.
	rank := func(f *File) string { return fmt.Sprint(IsOverride(m.names[f]), m.Generates(f)) }
	slices.SortStableFunc(m.Files, func(a, b *File) int { return cmp.Compare(rank(a), rank(b)) })
	if len(m.Files) == 0 { // the unit cannot be read
		m.addFile(m.Unit.loader.synthetic(m.Unit.Config.File, nil, ""), "main.tf")
	}
}

// Generates reports whether a file of the module is one that Terragrunt writes into it.
func (m *Module) Generates(f *File) bool {
	return f.host != nil || (m.Unit != nil && slices.ContainsFunc(m.Unit.generated, func(g generatedCode) bool { return g.file == f }))
}

// Code returns the directory of the module's own files, which for a unit need not be its own.
func (m *Module) Code() Directory {
	return cmp.Or(m.code, Directory{m.Dir, m.Name, m.Path})
}

// A Directory is named as in [Module].
type Directory struct{ Dir, Name, Path string }

// retireUnitCode drops the modules that are only there for units to copy or to generate from.
func (l *loader) retireUnitCode() {
	called := map[*Module]bool{}
	for _, m := range l.listed {
		for _, child := range m.reachable {
			called[child] = true
		}
	}
	l.listed = slices.DeleteFunc(l.listed, func(m *Module) bool {
		onlyGenerates := !slices.ContainsFunc(m.Files, func(f *File) bool { return !f.template })
		if m.Unit != nil || called[m] || (len(m.runBy) == 0 && !onlyGenerates) {
			return false
		}
		for _, f := range m.AllFiles() {
			f.release(m)
		}
		return true
	})
}

// An unreadFile is one of Terragrunt's that says what is deployed, in a way that tagfix does not follow.
type unreadFile struct {
	*File
	why string
}

func (l *loader) noteUnread() {
	for _, f := range l.unread {
		named := slices.ContainsFunc(l.chosen, func(dir string) bool { return within(dir, f.real) })
		if dir := filepath.Dir(f.real); named && !f.Excluded && l.uncommitted(dir, f.real) == nil {
			l.project.Notices = append(l.project.Notices, f.path+" is not read: "+f.why)
		}
	}
}

// ConfigOf returns the Terragrunt file of the module's unit that f is, or nil.
func (m *Module) ConfigOf(f *syntax.File) *Config {
	if m.Unit != nil {
		for _, c := range m.Unit.Configs {
			if c.File.File == f {
				return c
			}
		}
	}
	return nil
}

// units returns those that run the module's code, or generate from it.
func (m *Module) units() []*Module {
	units := slices.Clone(m.runBy)
	for _, f := range m.Files {
		if f.template && m.Unit == nil {
			units = append(units, slices.DeleteFunc(slices.Clone(f.Modules), func(user *Module) bool { return user.Unit == nil })...)
		}
	}
	return units
}
