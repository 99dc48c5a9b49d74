package module

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/go-version"

	"github.com/tagfix/tagfix/internal/catalog/remote"
)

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

// readInstallations reads the list of the modules that init left in m's data directory.
func (m *Module) readInstallations(dataDir string) {
	if !filepath.IsAbs(dataDir) {
		dataDir = filepath.Join(m.Dir, dataDir)
	}
	data, err := m.FS.ReadFile(manifestIn(dataDir))
	var manifest struct{ Modules []installation }
	if err != nil || json.Unmarshal(data, &manifest) != nil {
		return // as if nothing were installed
	}
	slices.SortFunc(manifest.Modules, func(a, b installation) int { return strings.Compare(a.Key, b.Key) })
	m.installations = manifest.Modules
}

// linkInstalled connects remote calls below root to their installed copies. loaded has those by directory.
func (l *loader) linkInstalled(root *Module, loaded map[string]*Module) {
	byKey := map[string]*Module{"": root}
	for _, installed := range root.installations {
		dot := strings.LastIndex(installed.Key, ".")
		parent := byKey[installed.Key[:max(dot, 0)]]
		if parent == nil || parent.Call(installed.Key[dot+1:]) == nil {
			continue
		}
		c := parent.Call(installed.Key[dot+1:])
		if c.Child == nil && installed.serves(c) {
			dir := filepath.FromSlash(installed.Dir)
			if !filepath.IsAbs(dir) {
				dir = filepath.Join(root.Dir, dir)
			}
			if dir = l.resolve(dir); loaded[dir] == nil {
				loaded[dir] = l.installed(dir)
			}
			c.Child = loaded[dir]
		}
		byKey[installed.Key] = c.Child
	}
}

func (i installation) serves(c *Call) bool {
	if c.Local() {
		return c.Module.Installed
	}
	wanted, badConstraint := version.NewConstraint(c.Version)
	have, badVersion := version.NewVersion(i.Version)
	return remote.Same(c.Source, i.Source) && (badConstraint != nil || badVersion != nil || wanted.Check(have))
}

// installed loads a module apart from the project's own, since two groups may share one copy.
func (l *loader) installed(dir string) *Module {
	m := newLoader(l.Request).module(dir)
	if m == nil {
		return nil
	}
	m.Installed, m.VarFiles = true, nil
	for _, f := range m.Files {
		f.Outside, f.Excluded = true, false
	}
	m.parse()
	return m
}
