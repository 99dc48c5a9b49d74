// Package project finds and loads the modules that a run needs: those that the
// paths name, and all that are joined to them by calls or linked files.
package project

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/tagfix/tagfix/internal/parallel"
	"github.com/tagfix/tagfix/internal/syntax"
)

// A Request says what to load. Relative names are taken from Dir.
type Request struct {
	Dir, Root  string
	Paths      []string
	Exclude    []string
	VarFiles   []string
	Subproject string // a file name that marks a nested project
	Text       []byte // if not nil, the only file, named Paths[0]
}

// A Project is the loaded modules.
type Project struct {
	Root string
	// Groups share nothing, so they can be analysed at once. In each, callers come first.
	Groups      [][]*Module
	Errors      []*syntax.Error // of the selected modules
	Subprojects []string
	Notices     []string

	files map[*syntax.File]*File
}

// File returns what is known about a parsed file of the project.
func (p *Project) File(f *syntax.File) *File { return p.files[f] }

type loader struct {
	Request
	project     *Project
	files       map[string]*File   // by real name
	modules     map[string]*Module // by real directory; nil where there is none
	listed      []*Module
	walked      map[string]bool
	unreadable  map[string]*syntax.Error
	subprojects []string
	hclFiles    []string
}

// Load reads what the request needs. Files that cannot be read or parsed are
// not an error here: they are listed in the project, and break their module.
func Load(r Request) (*Project, error) {
	dir, err := filepath.Abs(r.Dir)
	if err != nil {
		return nil, fmt.Errorf("working directory: %w", err)
	}
	l := &loader{Request: r, files: map[string]*File{}, modules: map[string]*Module{}, walked: map[string]bool{}, unreadable: map[string]*syntax.Error{}}
	l.Dir = resolve(dir)
	l.Root = resolve(l.absolute(r.Root))
	l.project = &Project{Root: l.Root, files: map[*syntax.File]*File{}}
	if err := l.find(); err != nil {
		return nil, err
	}
	named, err := l.readNamedVarFiles()
	if err != nil {
		return nil, err
	}
	groups := l.groups()
	modules := slices.Concat(groups...)
	parallel.Each(len(modules), func(i int) { modules[i].parse() })
	l.findTerragrunt(modules)
	for _, group := range groups {
		l.project.Groups = append(l.project.Groups, l.link(group))
	}
	for _, m := range modules {
		if r.Text == nil {
			l.readLockFile(m)
		}
		orderVarFiles(m, named)
		l.collectErrors(m)
	}
	for _, f := range l.files {
		if f.File != nil {
			l.project.files[f.File] = f
		}
	}
	slices.SortStableFunc(l.project.Errors, func(a, b *syntax.Error) int { return strings.Compare(a.Path, b.Path) })
	l.project.Errors = slices.Compact(l.project.Errors)
	return l.project, nil
}

func (l *loader) find() error {
	for _, glob := range l.Exclude {
		if !doublestar.ValidatePattern(filepath.ToSlash(glob)) {
			return fmt.Errorf("exclude %q: not a valid glob; close its brackets, or escape them with a backslash", glob)
		}
	}
	if l.Text != nil {
		l.addText(cmp.Or(append(slices.Clone(l.Paths), "stdin.tf")...))
		return nil
	}
	l.walk(l.Root, nil)
	paths := l.Paths
	if len(paths) == 0 {
		paths = []string{"./..."}
	}
	for _, arg := range paths {
		if err := l.choose(arg); err != nil {
			return err
		}
	}
	l.discoverCalls()
	return nil
}

func (l *loader) addText(name string) {
	f := &File{real: name, path: name, name: name, src: l.Text, Selected: true}
	m := &Module{Dir: l.Dir, Name: ".", Path: ".", Files: []*File{f}, Selected: true, names: map[*File]string{f: name}}
	f.Modules = []*Module{m}
	l.files[name], l.listed = f, []*Module{m}
}

func (m *Module) parse() {
	for _, f := range m.Files {
		f.load()
	}
	for _, v := range m.VarFiles {
		v.load()
	}
	m.index()
}

func (l *loader) collectErrors(m *Module) {
	for _, f := range m.Files {
		// An excluded file that does not parse still stops its module, which must be said.
		if f.err != nil && f.Excluded && m.Selected {
			f.err.Message += " (the file is excluded, but its module cannot be judged without it)"
		}
	}
	if m.Selected {
		l.project.Errors = append(l.project.Errors, m.Errors...)
	}
	for _, v := range m.VarFiles {
		if v.err != nil && !v.Auto && v.Selected && !m.whole {
			l.project.Errors = append(l.project.Errors, v.err)
		}
	}
}
