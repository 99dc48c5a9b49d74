package module

import (
	"slices"

	"github.com/tagfix/tagfix/internal/parallel"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// A Group is a set of modules that calls and linked files join. Groups can be
// loaded and used at the same time, each by one goroutine.
type Group struct {
	Modules []*Module       // once loaded, callers come first
	Errors  []*syntax.Error // of the selected modules

	loader *loader
	files  map[*syntax.File]*File
}

// Size is the number of bytes in the group's files.
func (g *Group) Size() int {
	size := 0
	for _, m := range g.Modules {
		for _, f := range m.Files {
			size += len(f.src)
		}
	}
	return size
}

// Load parses the modules and connects them. A file that cannot be read or parsed breaks its module.
func (g *Group) Load() {
	parallel.Each(len(g.Modules), func(i int) {
		m := g.Modules[i]
		if g.loader.Text == nil {
			m.readLockFile()
			m.readInstallations(g.loader.dataDir)
		}
		m.parse()
	})
	g.connect()
}

// connect joins parsed modules to one another and to their variable files.
func (g *Group) connect() {
	l := g.loader
	g.Modules = l.link(g.Modules)

	g.files = map[*syntax.File]*File{}
	for _, m := range g.Modules {
		if m.lockError != nil {
			m.Errors = append(m.Errors, m.lockError)
		}
		if l.Text == nil && !m.Installed {
			adoptVarFiles(m, l.strays)
			orderVarFiles(m, l.named)
		}
		for _, f := range m.AllFiles() {
			if g.files[f.File] = f; f.host != nil {
				f.mirrorHost()
			}
		}
		// What does not parse fails the run only if it is the user's to put right, and in a syntax that tagfix reads.
		if m.markLegacy(); m.Legacy == nil && m.ReadOnly == nil {
			g.collectErrors(m)
		}
	}
}

// File returns what is known about one of the group's parsed files.
func (g *Group) File(f *syntax.File) *File { return g.files[f] }

// Release lets go of all that was parsed, so that a large project is never in memory at once.
func (g *Group) Release() {
	for _, f := range g.files {
		// Variable files from outside its modules may serve other groups too.
		if len(f.Modules) > 0 && !slices.Contains(g.loader.named, f) && !slices.Contains(g.loader.strays, f) {
			f.File, f.text = nil, nil
		}
	}
	for _, m := range g.Modules {
		*m = Module{}
	}
	g.files = nil
}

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

func (m *Module) parse() {
	m.unparsed = new(*m)
	m.VarFiles = slices.Clone(m.VarFiles) // connect reorders them in place
	for _, f := range m.AllFiles() {
		f.load()
	}
	m.index()
}

func (g *Group) collectErrors(m *Module) {
	for _, err := range m.Errors {
		if !m.Selected {
			break
		}
		if slices.ContainsFunc(m.Files, func(f *File) bool { return f.err == err && f.Excluded }) {
			explained := *err
			explained.Message += " (the file is excluded, but its module cannot be judged without it)"
			err = &explained
		}
		g.Errors = append(g.Errors, err)
	}
	for _, v := range m.VarFiles {
		if v.err != nil && !v.opaque && !v.Auto && v.Selected && !m.whole {
			g.Errors = append(g.Errors, v.err)
		}
	}
}
