package module

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// A VarFile is a file that may set a module's variables.
type VarFile struct {
	*File
	Auto     bool // Terraform always loads it
	Named    bool // the user says that it is loaded
	Borrowed bool // it lies outside the module, and may serve others too
}

// Unreadable reports whether the file's content is not known.
func (v *VarFile) Unreadable() bool { return v.err != nil }

// Opaque reports whether it is unreadable by design: encrypted, or a link to a file that is kept out of version control.
func (v *VarFile) Opaque() bool { return v.opaque }

func (l *loader) addVarFile(m *Module, name string) {
	base := strings.TrimSuffix(filepath.Base(name), ".json")
	v := &VarFile{File: l.file(name)}
	v.Auto = filepath.Dir(name) == m.Dir && (base == "terraform.tfvars" || strings.HasSuffix(base, ".auto.tfvars"))
	v.Modules = append(v.Modules, m)
	m.VarFiles = append(m.VarFiles, v)
}

func (l *loader) readNamedVarFiles() ([]*File, error) {
	var named []*File
	for _, name := range l.VarFiles {
		f := l.file(l.absolute(name))
		if strings.HasSuffix(name, ".json") {
			f.name = "named.tfvars.json"
		} else if !isVarFile(f.name) {
			f.name = "named.tfvars"
		}
		if f.File == nil {
			f.setText(l.FS) // again, to be parsed by that name
		}
		if f.load(); f.err != nil && !f.opaque {
			return nil, fmt.Errorf("variable file: %w", f.err)
		}
		named = append(named, f)
	}
	return named, nil
}

// adoptVarFiles gives a root module the variable files that lie under no module and set nothing but its variables.
func adoptVarFiles(m *Module, strays []*File) {
	if !m.Root || len(m.Callers) > 0 || m.Unit != nil {
		return
	}
	for _, f := range strays {
		if f.load(); len(f.Attrs) > 0 && !slices.ContainsFunc(f.Attrs, func(a *syntax.Attr) bool { return m.Variable(a.Name) == nil }) {
			m.VarFiles = append(m.VarFiles, &VarFile{File: f, Borrowed: true})
		}
	}
}

// orderVarFiles adds the named files to m's, and sorts them so that later ones win.
// Another module's file is taken only by a root module that has no named file of its own.
func orderVarFiles(m *Module, named []*File) {
	isFirst := func(v *VarFile) bool { return strings.HasPrefix(v.name, "terraform.tfvars") }
	first := slices.DeleteFunc(slices.Clone(m.VarFiles), func(v *VarFile) bool { return !isFirst(v) })
	m.VarFiles = append(first, slices.DeleteFunc(m.VarFiles, isFirst)...)
	own := func(f *File) bool { return slices.Contains(f.Modules, m) }
	mayBorrow := m.Root && !slices.ContainsFunc(named, own)
	for _, f := range named {
		borrowed := len(f.Modules) > 0 && !own(f)
		if len(m.Callers) == 0 && (!borrowed || mayBorrow) {
			m.VarFiles = slices.DeleteFunc(m.VarFiles, func(v *VarFile) bool { return v.File == f })
			m.VarFiles = append(m.VarFiles, &VarFile{File: f, Named: true, Borrowed: borrowed})
		}
	}
	for _, v := range m.VarFiles {
		if v.err != nil && v.Auto && !v.opaque {
			m.Errors = append(m.Errors, v.err)
		}
	}
}
