package module

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// AllFiles returns its configuration files, then its variable files, then its unit's Terragrunt files.
func (m *Module) AllFiles() []*File {
	files := slices.Clone(m.Files)
	for _, v := range m.VarFiles {
		files = append(files, v.File)
	}
	if m.Unit != nil {
		for _, c := range m.Unit.Configs {
			files = append(files, c.File)
		}
	}
	return files
}

// AddFile keeps the files in the order that Terraform reads them: by name, with overrides last.
func (m *Module) AddFile(f *File, name string) {
	// A second link to one file adds nothing.
	if m.Names[f] != "" {
		return
	}

	// Most files come in order, so the search starts at the end.
	at := len(m.Files)
	for at > 0 && readBefore(name, m.Names[m.Files[at-1]]) {
		at--
	}
	m.Names[f] = name
	m.Files = slices.Insert(m.Files, at, f)
	f.Modules = append(f.Modules, m)
}

func readBefore(a, b string) bool {
	if IsOverride(a) != IsOverride(b) {
		return IsOverride(b)
	}
	return a <= b
}

// RemoveFiles takes some configuration files out of the module.
func (m *Module) RemoveFiles(goes func(*File) bool) {
	var kept []*File
	for _, f := range m.Files {
		if goes(f) {
			f.Leave(m)
			delete(m.Names, f)
		} else {
			kept = append(kept, f)
		}
	}
	m.Files = kept
}

// Has reports whether the directory holds a configuration file of this name, in use or hidden.
func (m *Module) Has(name string) bool { return slices.Contains(m.Taken, name) }

// SharesFiles reports whether one of the module's files is also part of another module.
func (m *Module) SharesFiles() bool {
	isShared := func(f *File) bool { return len(f.Modules) > 1 }
	return m.Unit != nil || slices.ContainsFunc(m.AllFiles(), isShared)
}

// IgnoresNewFiles reports whether git would probably ignore a new file in the module,
// as it does where the files that it tracks were added by force.
func (m *Module) IgnoresNewFiles() bool {
	return slices.ContainsFunc(m.Files, func(f *File) bool { return f.Forced && filepath.Dir(f.ID.Real) == m.Dir })
}

// Borrows reports whether a file is a variable file that lies outside the module, and may serve others too.
func (m *Module) Borrows(f *syntax.File) bool {
	return slices.ContainsFunc(m.VarFiles, func(v *VarFile) bool { return v.Borrowed && v.File.File == f })
}

// Code returns the directory of the module's own files, which for a unit need not be its own.
func (m *Module) Code() Directory { return cmp.Or(m.CodeDir, m.Directory) }
