package load

import (
	"encoding/json"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/go-version"

	"github.com/tagfix/tagfix/internal/catalog/remote"
	"github.com/tagfix/tagfix/internal/filename"
	"github.com/tagfix/tagfix/internal/terraform/module"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// An installation is one entry of the list that init leaves of the modules which it fetched.
type installation struct{ Key, Source, Version, Dir string }

func manifestIn(dataDir string) string { return filepath.Join(dataDir, "modules", "modules.json") }

// isDataDir reports whether dir is what TF_DATA_DIR puts in the place of some .terraform. What it holds is not the project's.
func (l *loader) isDataDir(dir string) bool {
	if filepath.Base(dir) != filepath.Base(l.dataDir) {
		return false
	}
	_, err := l.FS.Stat(manifestIn(dir))
	return err == nil
}

// readInstallations reads the list in m's data directory. If it cannot be read, nothing is installed.
func readInstallations(m *module.Module, dataDir string) []installation {
	data, err := m.FS.ReadFile(manifestIn(filename.From(m.Dir, dataDir)))
	var manifest struct{ Modules []installation }
	if err != nil || json.Unmarshal(data, &manifest) != nil {
		return nil
	}

	// This puts each module before those that it calls.
	slices.SortFunc(manifest.Modules, func(a, b installation) int { return strings.Compare(a.Key, b.Key) })
	return manifest.Modules
}

// readLockFile fills in the provider versions that init chose.
func readLockFile(m *module.Module) *syntax.Error {
	const name = ".terraform.lock.hcl"
	id := module.TextID{Real: filepath.Join(m.Dir, name), Path: path.Join(m.Path, name), Name: name}
	if _, err := m.FS.Stat(id.Real); err != nil {
		return nil
	}
	f := &module.File{ID: id, Text: textIn(m.FS, id)}
	f.Load()
	m.Locks = map[string]string{}
	for _, b := range f.Nested("provider") {
		if len(b.Labels) == 1 {
			m.Locks[path.Base(b.Labels[0])] = syntax.Literal(b.Attr("version"))
		}
	}
	return f.Text.Err
}

// linkInstalled connects remote calls below root to their installed copies. loaded has those by directory.
func (g *Group) linkInstalled(root *module.Module, loaded map[string]*module.Module) {
	// A key is the names of a chain of calls, with dots between them.
	byKey := map[string]*module.Module{"": root}
	for _, installed := range g.notes[root].installations {
		dot := strings.LastIndex(installed.Key, ".")
		parent := byKey[installed.Key[:max(dot, 0)]]
		if parent == nil {
			continue
		}
		c := parent.Call(installed.Key[dot+1:])
		if c == nil {
			continue
		}
		if c.Child == nil && installed.serves(c) {
			dir := g.loader.resolve(filename.From(root.Dir, installed.Dir))
			if loaded[dir] == nil {
				loaded[dir] = g.loadInstalled(dir)
			}
			c.Child = loaded[dir]
		}
		byKey[installed.Key] = c.Child
	}
}

// serves reports whether the copy is of what the call asks for now. The code may have changed since init.
func (i installation) serves(c *module.Call) bool {
	if c.Local() {
		return c.Module.Installed
	}
	wanted, badConstraint := version.NewConstraint(c.Version)
	have, badVersion := version.NewVersion(i.Version)
	versionFits := badConstraint != nil || badVersion != nil || wanted.Check(have)
	return versionFits && remote.Same(c.Source, i.Source)
}

// loadInstalled loads a module apart from the project's own, since two groups may share one copy.
func (g *Group) loadInstalled(dir string) *module.Module {
	m := newLoader(g.loader.Request).moduleIn(dir)
	if m == nil {
		return nil
	}
	m.Installed = true
	m.VarFiles = nil
	for _, f := range m.Files {
		f.Outside = true
		f.Excluded = false
	}
	g.notes[m] = &notes{}
	g.parse(m)
	return m
}
