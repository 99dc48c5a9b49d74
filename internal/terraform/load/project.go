// Package load finds and loads the modules that a run needs: those that the
// paths name, and all that are joined to them by calls or linked files.
package load

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/tagfix/tagfix/internal/filename"
	"github.com/tagfix/tagfix/internal/terraform/git"
	"github.com/tagfix/tagfix/internal/terraform/module"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// A Request says what to load. Relative names are taken from Dir.
type Request struct {
	Dir, Root    string
	Paths        []string
	Exclude      []string
	VarFiles     []string
	Environments []Environment
	Environ      []string  // as "NAME=value", for TF_DATA_DIR and TF_VAR_ entries
	Subproject   string    // a file name that marks a nested project
	Text         []byte    // if not nil, the only file, named Paths[0]
	FS           module.FS // nil means the disk
	Together     bool      // all modules form one group, which exists even if there are none

	// Changed, if it is not nil, narrows the paths to the modules that have one of these files, whose names are absolute.
	// All modules that those bear on are then selected, and so are the modules in the directories Also.
	Changed, Also []string
	// Earlier are the directories that a later revision has loaded for the same change. They count as changed.
	Earlier []string

	Mentioning string // if not empty, only the modules whose text holds it, and the units that have a dependency, are selected

	SkipRefused     bool // a stack that cannot be expanded is left out, as if it were excluded
	EveryCall       bool // no environment is sparse
	EditGenerated   bool // generated files are like any others
	CountTagMaps    bool // for [Group.TagMaps]
	SubprojectCalls bool // a module that a nested project calls is known for a library

	// RemoteInput returns the tags input of a remote module that a unit runs, or "". It may be nil.
	RemoteInput func(source, version string) string
}

// Getenv returns the last value of an environment variable, and whether it has one.
func (r Request) Getenv(name string) (string, bool) {
	for _, setting := range slices.Backward(r.Environ) {
		if value, ok := strings.CutPrefix(setting, name+"="); ok {
			return value, true
		}
	}
	return "", false
}

// A Project is the modules that a run needs.
type Project struct {
	Root        string
	Groups      []*Group
	Errors      []*syntax.Error // directories that could not be listed
	Subprojects []string
	Notices     []string
}

// A loader lists the files and modules of one project. Once Find has returned, groups only read it.
type loader struct {
	Request
	project *Project
	dataDir string // where init installs modules; absolute, or relative to a root module

	files       map[string]*module.File   // by real name
	modules     map[string]*module.Module // by real directory; nil where there is none
	listed      []*module.Module
	notes       map[*module.Module]*notes
	walked      map[string]bool
	unreadable  map[string]*syntax.Error
	subprojects []string

	strays []*module.File // the variable files that lie under no module
	given  []*module.File // the variable files that the request names
	named  []*module.File // and those of its environments
	chosen []string       // the directories that the paths name, or that hold the files which they name

	wrappers      []*module.File // the files of Atmos and of Terraform Stacks
	units         *units
	git           *repositories
	tagMaps       map[string][]TagMaps
	rootsKeepTags bool
}

// notes are what only loading needs to know of a module.
type notes struct {
	reachable     map[string]*module.Module // by the local sources in its files
	runBy         []*module.Module          // the units whose code it is
	whole         bool                      // it is selected as a directory
	lockError     *syntax.Error
	installations []installation    // sorted by key
	varFiles      []*module.VarFile // those in or below its directory, before others are added
	namedFiles    []*module.File    // of the environments that the user names
}

func (n *notes) called() []*module.Module {
	return slices.DeleteFunc(slices.Collect(maps.Values(n.reachable)), func(m *module.Module) bool { return m == nil })
}

func newLoader(r Request) *loader {
	dataDir, _ := r.Getenv("TF_DATA_DIR")
	l := &loader{
		Request: r, project: &Project{Root: r.Root}, dataDir: cmp.Or(dataDir, ".terraform"),
		files: map[string]*module.File{}, modules: map[string]*module.Module{}, notes: map[*module.Module]*notes{},
		walked: map[string]bool{}, unreadable: map[string]*syntax.Error{},
	}
	l.git = &repositories{loader: l, tops: map[string]string{}, ignores: map[string]func() git.Ignored{}}
	l.units = newUnits(l)
	return l
}

// Find lists the modules that the request needs, in groups that are yet to be loaded.
func Find(r Request) (*Project, error) {
	dir, err := filepath.Abs(r.Dir)
	if err != nil {
		return nil, fmt.Errorf("working directory: %w", err)
	}
	if r.FS == nil {
		r.FS = disk{}
	}
	r.Dir = resolveLinks(r.FS, dir)
	r.Root = resolveLinks(r.FS, filename.From(r.Dir, r.Root))

	l := newLoader(r)
	if err := l.list(); err != nil {
		return nil, err
	}
	if err := cmp.Or(l.readGivenVarFiles(), l.openEnvironments()); err != nil {
		return nil, err
	}
	if l.Text == nil {
		l.git.markUncommitted()
		l.git.dropSubprojects()
	}

	// Only now is it known who may set the variables that a source is made from.
	l.dropUncertainSources()
	if r.SubprojectCalls {
		l.markCalledBySubprojects()
	}
	if r.CountTagMaps {
		l.countTagMaps()
	}

	if r.Changed != nil {
		l.narrowToChange()
	}
	if r.Mentioning != "" {
		l.narrowToMentions()
	}
	groups := l.groups()
	if r.Changed != nil {
		l.selectWhole(groups)
	}
	if r.Together {
		groups = [][]*module.Module{slices.Concat(groups...)}
	}
	for _, modules := range groups {
		l.project.Groups = append(l.project.Groups, l.newGroup(modules))
	}
	return l.project, nil
}

// list finds the modules of the whole project, and marks those that the paths name.
func (l *loader) list() error {
	for _, glob := range l.Exclude {
		if !doublestar.ValidatePattern(filepath.ToSlash(glob)) {
			return fmt.Errorf("exclude %q: not a valid glob; close its brackets, or escape them with a backslash", glob)
		}
	}
	if l.Text != nil {
		l.addText(cmp.Or(append(slices.Clone(l.Paths), "stdin.tf")...))
		return nil
	}

	// git answers while the walk goes on.
	l.git.ask(l.git.topOf(l.Root))
	l.walk(l.Root, nil)
	l.git.noteClones()
	if err := l.units.readFound(); err != nil {
		return err
	}

	paths := l.Paths
	if len(paths) == 0 {
		paths = []string{"./..."}
	}
	for _, arg := range paths {
		if err := l.choose(arg); err != nil {
			return err
		}
	}
	l.git.forgetIgnored()
	l.discoverCalls()
	l.units.retireCode()
	l.markWrapped()
	l.units.noteUnread()
	return nil
}

// addText makes a module of the one file that the request holds.
func (l *loader) addText(name string) {
	id := module.TextID{Real: name, Path: name, Name: name}
	f := &module.File{ID: id, Text: module.TextOf(l.Text, id), Standing: module.Standing{Selected: true}, EditGenerated: l.EditGenerated}
	m := l.newModule(l.Dir)
	m.Name = "."
	m.Selected = true
	m.AddFile(f, name)
	l.files[name] = f
	l.add(m)
}

func (l *loader) notice(format string, args ...any) {
	l.project.Notices = append(l.project.Notices, fmt.Sprintf(format, args...))
}
