package load

import (
	"cmp"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"

	"github.com/tagfix/tagfix/internal/parallel"
	"github.com/tagfix/tagfix/internal/terraform/module"
)

// Edited returns the loaded group as it would be if some files had other contents. The keys are those files'
// paths: of a configuration or variable file, or of a new .tf file in a module's directory. Other keys are ignored.
//
// Only those files are parsed. The others keep their *syntax.File, and all that refers to them is made anew,
// so either group can be released without the other. A call with a new local source is not followed.
func (g *Group) Edited(contents map[string][]byte) *Group {
	c := newCopier(g, contents)
	for _, f := range g.files {
		c.copyFile(f)
	}
	c.loader.given = c.currentFiles(g.loader.given)
	c.loader.strays = c.currentFiles(g.loader.strays)
	for _, m := range g.Modules {
		c.redirect(c.modules[m], g.notes[m])
	}
	c.addNewFiles()

	// What a unit generates is made from its files, which may have been edited.
	for _, m := range g.Modules {
		if m.Unit != nil {
			c.loader.units.reread(c.modules[m])
		}
	}
	for _, f := range c.loader.given {
		f.Load()
	}

	edited := c.loader.newGroup(slices.Collect(maps.Values(c.modules)))
	parallel.Each(len(edited.Modules), func(i int) { edited.parse(edited.Modules[i]) })
	edited.connect()
	for m, copied := range c.modules {
		for _, r := range copied.Resources {
			r.Original = m.Resource(r.Ref)
		}
	}
	return edited
}

// An overlay is a view in which some files have other contents.
type overlay struct {
	module.FS
	contents map[string][]byte // by real name
}

func (o overlay) ReadFile(name string) ([]byte, error) {
	if content, edited := o.contents[name]; edited {
		return content, nil
	}
	return o.FS.ReadFile(name)
}

// A copier maps a group's modules and files to their copies. What belongs to other groups is not copied,
// and not written to, since they may be in use.
type copier struct {
	loader   *loader // of the copies
	overlay  overlay
	contents map[string][]byte
	pending  map[string][]byte // those that no known file has taken
	modules  map[*module.Module]*module.Module
	files    map[*module.File]*module.File
}

func newCopier(g *Group, contents map[string][]byte) copier {
	c := copier{
		overlay: overlay{g.loader.FS, map[string][]byte{}}, contents: contents, pending: maps.Clone(contents),
		modules: map[*module.Module]*module.Module{}, files: map[*module.File]*module.File{},
	}
	request := g.loader.Request
	request.FS = c.overlay
	c.loader = newLoader(request)
	c.loader.subprojects = g.loader.subprojects
	c.loader.tagMaps = g.loader.tagMaps
	c.loader.rootsKeepTags = g.loader.rootsKeepTags
	for _, m := range g.Modules {
		c.modules[m] = &module.Module{Listing: m.Listing}
	}
	return c
}

func (c copier) copyFile(f *module.File) {
	// Generated code has the path of the file that it comes from, but not its content.
	var text *module.Text
	if content, edited := c.contents[f.ID.Path]; edited && f.From == nil {
		c.overlay.contents[f.ID.Real] = content
		delete(c.pending, f.ID.Path)
		text = module.TextOf(content, f.ID)
	}

	copied := f.Copy(text)
	for _, m := range f.Modules {
		copied.Modules = append(copied.Modules, cmp.Or(c.modules[m], m))
	}
	c.files[f] = copied
	if f.From == nil && c.loader.Text == nil {
		c.loader.files[f.ID.Real] = copied
	}
}

// currentFiles returns the copies of files. One that the group does not use yet is copied only if it is edited.
func (c copier) currentFiles(files []*module.File) []*module.File {
	current := make([]*module.File, len(files))
	for i, f := range files {
		if _, edited := c.contents[f.ID.Path]; edited && c.files[f] == nil {
			c.copyFile(f)
		}
		current[i] = cmp.Or(c.files[f], f)
	}
	return current
}

// redirect makes the copy of a module refer to the other copies. old are the notes on the original.
func (c copier) redirect(m *module.Module, old *notes) {
	m.FS = c.overlay
	m.Files = c.currentFiles(m.Files)

	names := m.Names
	m.Names = map[*module.File]string{}
	for f, name := range names {
		m.Names[c.files[f]] = name
	}
	m.VarFiles = nil
	for _, v := range old.varFiles {
		m.VarFiles = append(m.VarFiles, &module.VarFile{File: c.files[v.File], Auto: v.Auto})
	}

	copied := *old
	copied.namedFiles = c.currentFiles(old.namedFiles)
	copied.reachable = map[string]*module.Module{}
	for source, child := range old.reachable {
		copied.reachable[source] = c.modules[child]
	}
	c.loader.notes[m] = &copied
}

// addNewFiles gives each content that no file has taken to the modules whose code is in its directory.
func (c copier) addNewFiles() {
	byPath := map[string][]*module.Module{}
	for _, m := range c.modules {
		if !m.Installed {
			byPath[m.Code().Path] = append(byPath[m.Code().Path], m)
		}
	}
	for name, content := range c.pending {
		base := path.Base(name)
		for _, m := range byPath[path.Dir(name)] {
			if path.Ext(name) != ".tf" || m.Has(base) {
				continue
			}
			real := filepath.Join(m.Code().Dir, base)
			c.overlay.contents[real] = content
			f := c.loader.file(real)
			if c.loader.notes[m].whole {
				f.Selected = !f.Excluded
				f.Outside = false
			}
			m.Taken = append(slices.Clip(m.Taken), base)
			m.AddFile(f, base)
		}
	}
}

// ReadDir lists the new files too.
func (o overlay) ReadDir(dir string) ([]fs.DirEntry, error) {
	entries, err := o.FS.ReadDir(dir)
	for name := range o.contents {
		if filepath.Dir(name) == dir && !hasEntry(entries, filepath.Base(name)) {
			entries = append(entries, fs.FileInfoToDirEntry(storedFile{name: filepath.Base(name)}))
			slices.SortFunc(entries, byName)
		}
	}
	return entries, err
}
