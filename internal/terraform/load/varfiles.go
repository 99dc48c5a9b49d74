package load

import (
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tagfix/tagfix/internal/filename"
	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/terraform/module"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

func (l *loader) addVarFiles(m *module.Module, dir string, entries []fs.DirEntry) {
	for _, e := range entries {
		isEditorLock := strings.HasPrefix(e.Name(), ".#")
		if module.IsVarFile(e.Name()) && !e.IsDir() && !isEditorLock {
			l.addVarFile(m, filepath.Join(dir, e.Name()), true)
		}
	}
}

func (l *loader) addVarFile(m *module.Module, name string, besideCode bool) {
	base := strings.TrimSuffix(filepath.Base(name), ".json")
	hasAutoName := base == "terraform.tfvars" || strings.HasSuffix(base, ".auto.tfvars")
	v := &module.VarFile{File: l.file(name), Auto: hasAutoName && besideCode}
	v.Modules = append(v.Modules, m)
	m.VarFiles = append(m.VarFiles, v)
}

func (l *loader) readGivenVarFiles() error {
	for _, name := range l.VarFiles {
		f := l.varFile(filename.From(l.Dir, name))
		if f.Text.Err != nil && !f.Text.Opaque {
			return fmt.Errorf("variable file: %w", f.Text.Err)
		}
		l.given = append(l.given, f)
	}
	return nil
}

// varFile loads one that the user names. Terraform takes any name, and the name decides how tagfix parses it.
func (l *loader) varFile(name string) *module.File {
	f := l.file(name)
	if f.File != nil {
		return f
	}
	if strings.HasSuffix(name, ".json") && !module.IsVarFile(f.ID.Name) {
		f.ID.Name = "given.tfvars.json"
	} else if !module.IsVarFile(f.ID.Name) {
		f.ID.Name = "given.tfvars"
	}
	f.Text = textIn(l.FS, f.ID)
	f.Load()
	return f
}

// adoptVarFiles gives a root module the variable files that lie under no module and set nothing but its variables.
func adoptVarFiles(m *module.Module, strays []*module.File) {
	if !m.Root || len(m.Callers) > 0 || m.Unit != nil {
		return
	}
	isUndeclared := func(a *syntax.Attr) bool { return m.Variable(a.Name) == nil }
	for _, f := range strays {
		f.Load()
		if len(f.Attrs) > 0 && !slices.ContainsFunc(f.Attrs, isUndeclared) {
			m.VarFiles = append(m.VarFiles, &module.VarFile{File: f, Borrowed: true})
		}
	}
}

// addBorrowed gives a module those of some variable files that it does not have yet.
func addBorrowed(m *module.Module, files []*module.File) {
	for _, f := range files {
		if !slices.ContainsFunc(m.VarFiles, func(v *module.VarFile) bool { return v.ID.Real == f.ID.Real }) {
			m.VarFiles = append(m.VarFiles, &module.VarFile{File: f, Borrowed: !filename.Within(m.Dir, f.ID.Real)})
		}
	}
}

// orderVarFiles adds the given files to m's, and sorts them so that later ones win.
func orderVarFiles(m *module.Module, given []*module.File) {
	first := ordered.Filter(m.VarFiles, m.LoadsFirst)
	m.VarFiles = append(first, slices.DeleteFunc(m.VarFiles, m.LoadsFirst)...)

	// Another module's file is taken only by a root module that is given no file of its own.
	own := func(f *module.File) bool { return slices.Contains(f.Modules, m) }
	mayBorrow := m.Root && !slices.ContainsFunc(given, own)
	for _, f := range given {
		borrowed := len(f.Modules) > 0 && !own(f)
		if len(m.Callers) == 0 && (!borrowed || mayBorrow) {
			m.VarFiles = slices.DeleteFunc(m.VarFiles, func(v *module.VarFile) bool { return v.File == f })
			m.VarFiles = append(m.VarFiles, &module.VarFile{File: f, Given: true, Borrowed: borrowed})
		}
	}

	// Terraform cannot run a module whose own variable file is mistyped.
	for _, v := range m.VarFiles {
		if v.Unreadable() && v.Auto && !v.Opaque() {
			m.Errors = append(m.Errors, v.Text.Err)
		}
	}
}
