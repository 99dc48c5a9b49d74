package project

import (
	"bytes"
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tagfix/tagfix/internal/syntax"
)

// A VarFile is a file that may set a module's variables.
type VarFile struct {
	*File
	Auto     bool // Terraform always loads it
	Named    bool // the user says that it is loaded
	Borrowed bool // it belongs to another module
}

// Unreadable reports whether the file's content is not known.
func (v *VarFile) Unreadable() bool { return v.err != nil }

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
		}
		if f.load(); f.err != nil {
			return nil, fmt.Errorf("variable file: %w", f.err)
		}
		named = append(named, f)
	}
	return named, nil
}

// orderVarFiles adds the named files to m's, and sorts them so that later ones win.
// A module with a named file of its own does not take those of other modules.
func orderVarFiles(m *Module, named []*File) {
	rank := func(v *VarFile) int {
		if strings.HasPrefix(v.name, "terraform.tfvars") {
			return 0
		}
		return 1
	}
	slices.SortStableFunc(m.VarFiles, func(a, b *VarFile) int { return cmp.Compare(rank(a), rank(b)) })
	own := func(f *File) bool { return slices.Contains(f.Modules, m) }
	for _, f := range named {
		borrowed := len(f.Modules) > 0 && !own(f)
		if len(m.Callers) == 0 && (!borrowed || !slices.ContainsFunc(named, own)) {
			m.VarFiles = slices.DeleteFunc(m.VarFiles, func(v *VarFile) bool { return v.File == f })
			m.VarFiles = append(m.VarFiles, &VarFile{File: f, Named: true, Borrowed: borrowed})
		}
	}
	for _, v := range m.VarFiles {
		if v.err != nil && v.Auto {
			m.Errors = append(m.Errors, v.err)
		}
	}
}

// Terragrunt is what is known of the Terragrunt files that run a module.
type Terragrunt struct {
	Path  string   // one file that runs it
	texts [][]byte // all of the project's, since they include one another
}

// MaySet reports whether any Terragrunt file speaks of the variable.
func (t *Terragrunt) MaySet(variable string) bool {
	return t != nil && slices.ContainsFunc(t.texts, func(text []byte) bool { return bytes.Contains(text, []byte(variable)) })
}

// findTerragrunt marks the modules that hold a terragrunt.hcl, or that one names as its source.
func (l *loader) findTerragrunt(modules []*Module) {
	if !slices.ContainsFunc(l.hclFiles, func(name string) bool { return filepath.Base(name) == "terragrunt.hcl" }) {
		return
	}
	texts := make([][]byte, len(l.hclFiles))
	for i, name := range l.hclFiles {
		f := l.file(name)
		f.load()
		texts[i] = f.Src
		source := terragruntSource(f.File)
		for _, m := range modules {
			here := filepath.Base(name) == "terragrunt.hcl" && filepath.Dir(name) == m.Dir
			if m.Terragrunt == nil && (here || source != "" && strings.HasSuffix(filepath.ToSlash(m.Dir), source)) {
				m.Terragrunt = &Terragrunt{Path: f.path, texts: texts}
			}
		}
	}
}

// terragruntSource returns the constant end of a terraform block's source, such as "/modules/app".
func terragruntSource(f *syntax.File) string {
	for _, b := range f.Nested("terraform") {
		if a := b.Attr("source"); a != nil {
			source, _, _ := strings.Cut(strings.Trim(string(a.Text()), `"`), "?")
			source = source[strings.LastIndex(source, "}")+1:]
			if i := strings.LastIndex(source, "//"); i >= 0 {
				source = source[i:]
			}
			return strings.TrimSuffix(path.Clean("/"+source), "/")
		}
	}
	return ""
}
