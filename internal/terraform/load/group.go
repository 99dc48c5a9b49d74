package load

import (
	"slices"
	"strings"

	"github.com/tagfix/tagfix/internal/parallel"
	"github.com/tagfix/tagfix/internal/terraform/module"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// A Group is a set of modules that calls and linked files join. Groups can be
// loaded and used at the same time, each by one goroutine.
type Group struct {
	Modules []*module.Module // once loaded, callers come first
	Errors  []*syntax.Error  // of the selected modules

	loader *loader
	notes  map[*module.Module]*notes
	files  map[*syntax.File]*module.File
}

func (l *loader) newGroup(modules []*module.Module) *Group {
	slices.SortFunc(modules, func(a, b *module.Module) int { return strings.Compare(a.Dir, b.Dir) })
	g := &Group{Modules: modules, loader: l, notes: map[*module.Module]*notes{}}
	for _, m := range modules {
		g.notes[m] = l.notes[m]
	}
	return g
}

// Size is the number of bytes in the group's files.
func (g *Group) Size() int {
	size := 0
	for _, m := range g.Modules {
		for _, f := range m.Files {
			size += len(f.Text.Content())
		}
	}
	return size
}

// Load parses the modules and connects them. A file that cannot be read or parsed breaks its module.
func (g *Group) Load() {
	parallel.Each(len(g.Modules), func(i int) {
		m := g.Modules[i]
		if g.loader.Text == nil {
			g.notes[m].lockError = readLockFile(m)
			g.notes[m].installations = readInstallations(m, g.loader.dataDir)
		}
		g.parse(m)
	})
	g.connect()
	workspace, _ := g.loader.Getenv("TF_WORKSPACE")
	for _, m := range g.Modules {
		addEnvironments(m, workspace)
		if !g.loader.EveryCall {
			markSparse(m.Environments)
		}
	}
}

func (g *Group) parse(m *module.Module) {
	g.notes[m].varFiles = slices.Clone(m.VarFiles)
	for _, f := range m.AllFiles() {
		f.Load()
	}
	m.Index()
}

// connect joins parsed modules to one another and to their variable files.
func (g *Group) connect() {
	g.link()
	g.files = map[*syntax.File]*module.File{}
	for _, m := range g.Modules {
		if err := g.notes[m].lockError; err != nil {
			m.Errors = append(m.Errors, err)
		}
		if g.loader.Text == nil && !m.Installed {
			adoptVarFiles(m, g.loader.strays)
			addBorrowed(m, g.notes[m].namedFiles)
			orderVarFiles(m, g.loader.given)
		}
		for _, f := range m.AllFiles() {
			g.files[f.File] = f
			if f.From != nil {
				f.Standing = f.From.Standing // generated code is treated just as the file that it comes from
			}
		}

		// What does not parse fails the run only if it is the user's to put right, and in a syntax that tagfix reads.
		m.MarkLegacy()
		if m.Legacy == nil && m.ReadOnly == nil {
			g.collectErrors(m)
		}
	}
}

func (g *Group) collectErrors(m *module.Module) {
	for _, err := range m.Errors {
		if !m.Selected {
			break
		}
		if slices.ContainsFunc(m.Files, func(f *module.File) bool { return f.Text.Err == err && f.Excluded }) {
			explained := *err
			explained.Message += " (the file is excluded, but its module cannot be judged without it)"
			err = &explained
		}
		g.Errors = append(g.Errors, err)
	}

	// A variable file that Terraform does not load by itself is an error only where a path names it outright.
	for _, v := range m.VarFiles {
		namedOutright := v.Selected && !g.notes[m].whole
		if v.Unreadable() && !v.Opaque() && !v.Auto && namedOutright {
			g.Errors = append(g.Errors, v.Text.Err)
		}
	}
}

// Root is the top of the project.
func (g *Group) Root() string { return g.loader.Root }

// File returns what is known about one of the group's parsed files.
func (g *Group) File(f *syntax.File) *module.File { return g.files[f] }

// Release lets go of all that was parsed, so that a large project is never in memory at once.
func (g *Group) Release() {
	for _, f := range g.files {
		// Variable files from outside its modules may serve other groups too.
		servesOthers := len(f.Modules) == 0 || slices.Contains(g.loader.given, f) || slices.Contains(g.loader.strays, f) ||
			slices.Contains(g.loader.named, f)
		if !servesOthers {
			f.File = nil
			f.Text = nil
		}
	}
	for _, m := range g.Modules {
		*m = module.Module{}
	}
	g.files = nil
}
