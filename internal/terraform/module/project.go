// Package module finds and loads the modules that a run needs: those that the
// paths name, and all that are joined to them by calls or linked files.
package module

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// A Request says what to load. Relative names are taken from Dir.
type Request struct {
	Dir, Root  string
	Paths      []string
	Exclude    []string
	VarFiles   []string
	Environ    []string // as "NAME=value", for TF_DATA_DIR and TF_VAR_ entries
	Subproject string   // a file name that marks a nested project
	Text       []byte   // if not nil, the only file, named Paths[0]
	FS         FS       // nil means the disk
	Together   bool     // all modules form one group, which exists even if there are none

	// Changed, if it is not nil, narrows the paths to the modules that have one of these files, whose names are absolute.
	// All modules that those bear on are then selected, and so are the modules in the directories Also.
	Changed, Also []string

	EditGenerated bool // generated files are like any others
	CountTagMaps  bool // for [Group.TagMaps]
	// RemoteInput returns the tags input of a remote module that a unit runs, or "". It may be nil.
	RemoteInput     func(source, version string) string
	SubprojectCalls bool // a module that a nested project calls is known for a library
}

// getenv returns the last value of an environment variable, and whether it has one.
func (r Request) getenv(name string) (string, bool) {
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

type loader struct {
	Request
	project     *Project
	files       map[string]*File   // by real name
	modules     map[string]*Module // by real directory; nil where there is none
	listed      []*Module
	walked      map[string]bool
	unreadable  map[string]*syntax.Error
	subprojects []string
	dataDir     string   // where init installs modules; absolute, or relative to a root module
	unitFiles   []string // that are yet to be read
	unread      []unreadFile
	virtuals    map[virtualCode]*File
	strays      []*File  // the variable files that lie under no module
	named       []*File  // the variable files that the request names
	chosen      []string // the directories that the paths name, or that hold the files which they name
	git         repositories
	tagMaps     map[string][]TagMaps
}

func newLoader(r Request) *loader {
	dataDir, _ := r.getenv("TF_DATA_DIR")
	return &loader{
		Request: r, dataDir: cmp.Or(dataDir, ".terraform"), files: map[string]*File{}, modules: map[string]*Module{},
		walked: map[string]bool{}, unreadable: map[string]*syntax.Error{}, virtuals: map[virtualCode]*File{},
		git: repositories{tops: map[string]string{}, ignores: map[string]func() ignoreList{}},
	}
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
	l := newLoader(r)
	l.Dir = l.resolve(dir)
	l.Root = l.resolve(l.absolute(r.Root))
	l.project = &Project{Root: l.Root}
	if err := l.find(); err != nil {
		return nil, err
	}
	if l.named, err = l.readNamedVarFiles(); err != nil {
		return nil, err
	}
	if l.Text == nil {
		l.markUncommitted()
		l.dropSubprojects()
	}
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
	groups := l.groups()
	if r.Changed != nil {
		l.selectWhole(groups)
	}
	if r.Together {
		groups = [][]*Module{slices.Concat(groups...)}
	}
	for _, modules := range groups {
		slices.SortFunc(modules, byDir)
		l.project.Groups = append(l.project.Groups, &Group{Modules: modules, loader: l})
	}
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
	l.askGit(l.repositoryOf(l.Root)) // it answers while the walk goes on
	l.walk(l.Root, nil)
	l.git.sideBySide = l.onlyClones()
	l.findUnits()
	paths := l.Paths
	if len(paths) == 0 {
		paths = []string{"./..."}
	}
	for _, arg := range paths {
		if err := l.choose(arg); err != nil {
			return err
		}
	}
	l.forgetIgnored()
	l.discoverCalls()
	l.retireUnitCode()
	l.noteUnread()
	return nil
}

func (l *loader) addText(name string) {
	f := (&File{real: name, path: name, name: name, Selected: true, editGenerated: l.EditGenerated}).setContent(l.Text)
	m := &Module{Dir: l.Dir, Name: ".", Path: ".", FS: l.FS, Files: []*File{f}, Selected: true, names: map[*File]string{f: name}}
	f.Modules = []*Module{m}
	l.files[name], l.listed = f, []*Module{m}
}
