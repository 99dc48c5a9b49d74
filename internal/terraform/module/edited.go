package module

import (
	"cmp"
	"maps"
	"path"
	"path/filepath"
	"slices"

	"github.com/tagfix/tagfix/internal/parallel"
)

// Edited returns the loaded group as it would be if some files had other contents. The keys are those files'
// paths: of a configuration or variable file, or of a new .tf file in a module's directory. Other keys are ignored.
//
// Only those files are parsed. The others keep their *syntax.File, and all that refers to them is made anew,
// so either group can be released without the other. A call with a new local source is not followed.
func (g *Group) Edited(contents map[string][]byte) *Group {
	c := copier{
		contents: contents, pending: maps.Clone(contents), overlay: overlay{g.loader.FS, map[string][]byte{}},
		modules: map[*Module]*Module{}, files: map[*File]*File{},
	}
	l := newLoader(g.loader.Request)
	l.FS, l.subprojects = c.overlay, g.loader.subprojects
	for _, m := range g.Modules {
		c.modules[m] = new(*m.unparsed)
	}
	for _, f := range g.files {
		c.copyFile(f)
	}
	l.named, l.strays = c.currentFiles(g.loader.named), c.currentFiles(g.loader.strays)
	byPath := map[string][]*Module{}
	for _, f := range c.files {
		if f.host == nil && g.loader.Text == nil {
			l.files[f.real] = f
		}
	}
	for _, original := range g.Modules {
		m := c.modules[original]
		if c.redirect(m); !m.Installed {
			byPath[m.Code().Path] = append(byPath[m.Code().Path], m)
		}
	}
	for name, content := range c.pending {
		for _, m := range byPath[path.Dir(name)] {
			if real := filepath.Join(m.Code().Dir, path.Base(name)); path.Ext(name) == ".tf" && !m.Has(path.Base(name)) {
				c.overlay.contents[real] = content
				f := l.file(real)
				f.Selected, f.Outside = m.whole && !f.Excluded, f.Outside && !m.whole
				m.taken = append(slices.Clip(m.taken), path.Base(name))
				m.addFile(f, path.Base(name))
			}
		}
	}
	for _, original := range g.Modules {
		if m := c.modules[original]; m.Unit != nil {
			m.Files = slices.DeleteFunc(m.Files, func(f *File) bool { return (f.host != nil || f.template) && f.release(m) })
			maps.DeleteFunc(m.names, func(f *File, _ string) bool { return f.host != nil || f.template })
			m.Unit = l.readUnit(filepath.Join(m.Dir, original.Unit.Config.name))
			m.addGenerated()
		}
	}
	for _, f := range l.named {
		f.load()
	}
	edited := &Group{Modules: slices.SortedFunc(maps.Values(c.modules), byDir), loader: l}
	parallel.Each(len(edited.Modules), func(i int) { edited.Modules[i].parse() })
	edited.connect()
	for m, copied := range c.modules {
		for _, r := range copied.Resources {
			r.Original = m.Resource(r.Ref)
		}
	}
	return edited
}

// An overlay is an FS in which some files have other contents.
type overlay struct {
	FS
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
	contents map[string][]byte
	pending  map[string][]byte // those that no known file has taken
	overlay  overlay
	modules  map[*Module]*Module
	files    map[*File]*File
}

func (c copier) copyFile(f *File) {
	fresh := &File{
		Selected: f.Selected, Excluded: f.Excluded, Outside: f.Outside,
		text: f.text, real: f.real, path: f.path, name: f.name,
		uncommitted: f.uncommitted, generated: f.generated, editGenerated: f.editGenerated, forced: f.forced,
		template: f.template, host: f.host,
	}
	for _, m := range f.Modules {
		fresh.Modules = append(fresh.Modules, cmp.Or(c.modules[m], m))
	}
	if content, edited := c.contents[f.path]; edited && f.host == nil {
		c.overlay.contents[f.real] = content
		delete(c.pending, f.path)
		fresh.setContent(content)
	} else {
		fresh.loaded.Do(func() { fresh.File, fresh.Directives = f.File, f.Directives })
	}
	c.files[f] = fresh
}

// currentFiles returns the copies of files. One that the group does not use yet is copied only if it is edited.
func (c copier) currentFiles(files []*File) []*File {
	current := make([]*File, len(files))
	for i, f := range files {
		if _, edited := c.contents[f.path]; edited && c.files[f] == nil {
			c.copyFile(f)
		}
		current[i] = cmp.Or(c.files[f], f)
	}
	return current
}

// redirect makes the copy of a module refer to the other copies.
func (c copier) redirect(m *Module) {
	names, varFiles, reachable := m.names, m.VarFiles, m.reachable
	m.FS, m.Files = c.overlay, c.currentFiles(m.Files)
	m.names, m.VarFiles, m.reachable = map[*File]string{}, nil, map[string]*Module{}
	for f, name := range names {
		m.names[c.files[f]] = name
	}
	for _, v := range varFiles {
		m.VarFiles = append(m.VarFiles, &VarFile{File: c.files[v.File], Auto: v.Auto})
	}
	for source, child := range reachable {
		m.reachable[source] = c.modules[child]
	}
}
