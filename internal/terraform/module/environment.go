package module

import (
	"slices"

	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// An Environment is one way to run an entry module: some of its variable files, with a workspace.
// Files are given by their real names, so that it holds for an edited copy of the module too.
type Environment struct {
	Name      string
	Workspace string   // empty if it is not known
	Files     []string // later ones win
	Possible  []string // that may apply as well, and lose to those

	// Reported says that findings and counts cover it. Edits are checked in the others too.
	Reported bool

	// Sparse says that the module calls which it switches off are not looked into. Other environments stand for those.
	Sparse bool

	// MayBeCalled says that nothing shows the module to be a root. Callers may then add keys to its maps, and set all else.
	MayBeCalled bool
}

// VarFilesNamed returns those of its variable files that have some real names, in that order.
func (m *Module) VarFilesNamed(names []string) (files []*VarFile) {
	if m.varFiles == nil {
		m.varFiles = map[string]*VarFile{}
		for _, f := range m.VarFiles {
			m.varFiles[f.ID.Real] = f
		}
	}
	for _, name := range names {
		if f := m.varFiles[name]; f != nil {
			files = append(files, f)
		}
	}
	return files
}

// SharesVariable reports whether two files set a variable in common, and so are alternatives.
func (v *VarFile) SharesVariable(other *VarFile) bool {
	return slices.ContainsFunc(v.Attrs, func(a *syntax.Attr) bool { return other.Attr(a.Name) != nil })
}
