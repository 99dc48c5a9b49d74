// Package terragrunt reads a unit: the stacks that make it, the files that it includes, its source, and what it generates. It runs nothing.
//
// It works out only what loading needs, such as paths. Package eval gives the inputs their values later.
package terragrunt

import (
	"bytes"
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tagfix/tagfix/internal/filename"
	"github.com/tagfix/tagfix/internal/terraform/eval"
	"github.com/tagfix/tagfix/internal/terraform/module"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// Files is how a Reader sees the project.
type Files struct {
	FS           module.FS
	Root         string
	Open         func(name string) *module.File // the one File for whatever a name leads to
	OpenVars     func(name string) *module.File // the same, for a variable file of any name
	Resolve      func(name string) string       // the name with its links resolved
	RepositoryOf func(dir string) string        // the top of the git repository that holds a directory, or ""
	Getenv       func(name string) (string, bool)
	RemoteInput  func(source, version string) string // the tags input of a remote module, or ""; it may be nil
}

// A Reader reads the units of one project.
type Reader struct {
	files    Files
	virtuals map[virtualCode]*module.File
}

// NewReader returns a reader that has read nothing yet.
func NewReader(files Files) *Reader {
	return &Reader{files: files, virtuals: map[virtualCode]*module.File{}}
}

// The files that say what is deployed.
const (
	UnitFile  = "terragrunt.hcl"
	StackFile = "terragrunt.stack.hcl"
)

// MaxConfigs is the most Terragrunt files that one unit may include and read.
const MaxConfigs = 64

// A unit is one that is being read.
type unit struct {
	*module.Unit
	reader *Reader
	files  Files
	copies []copied // the innermost last
	scope  eval.Scope
	done   bool // no more files are read, since groups may then be in use at the same time
}

// Read reads a unit, and all that it includes, reads and generates.
func (r *Reader) Read(origin module.Origin) *module.Unit { return r.start(origin).finish() }

// start reads the files of a unit, or of a stack.
func (r *Reader) start(origin module.Origin) *unit {
	dir := filepath.Dir(origin.File)
	u := &unit{Unit: &module.Unit{Origin: origin, Dir: dir, Home: dir}, reader: r, files: r.files}
	alone := module.Listing{Directory: module.Directory{Dir: dir}, FS: r.files.FS, Unit: u.Unit}
	u.scope = eval.Early(&module.Module{Listing: alone}, r.files.Root, nil)
	u.Config = u.followStacks()
	return u
}

// finish works out what the unit's files say.
func (u *unit) finish() *module.Unit {
	u.readSource()
	u.readArguments()
	u.readGenerators()
	u.readDependencies()
	if u.Source != "" {
		u.callRemote()
	}
	u.done = true
	u.scope = eval.Scope{}
	return u.Unit
}

// value returns that of an argument of one of the unit's files. The argument may be nil.
func (u *unit) value(c *module.Config, a *syntax.Attr) *eval.Value {
	return u.scope.Reading(c).Scope().Once(a)
}

func (u *unit) isFile(name string) bool {
	info, err := u.files.FS.Stat(u.original(name))
	return err == nil && info.Mode().IsRegular()
}

// open makes the file that c names one of the unit's.
func (u *unit) open(c *module.Config) {
	c.File = u.files.Open(u.original(c.At))
	c.Load()
	if c.Text.Err != nil && !c.Text.Opaque {
		u.Errors = append(u.Errors, c.Text.Err)
	}
	dir := filepath.Dir(c.Top().At)
	c.Functions = functions{unit: u, config: c, dir: dir, repository: cmp.Or(u.files.RepositoryOf(dir), u.files.Root)}
	c.Locals = map[string]*syntax.Attr{}
	for _, b := range c.Nested("locals") {
		for _, a := range b.Attrs {
			c.Locals[a.Name] = a
		}
	}
	u.Configs = append(u.Configs, c)
}

// read opens a file, and those that it includes and reads.
func (u *unit) read(c *module.Config) *module.Config {
	u.open(c)
	if len(u.Configs) > MaxConfigs {
		u.Errors = append(u.Errors, &syntax.Error{
			Path: u.Configs[0].Path, Line: 1, Column: 1,
			Message: fmt.Sprintf("the unit includes or reads more than the limit of %d files; leave it out with --exclude", MaxConfigs),
		})
		return c
	}

	// Terragrunt allows one level of includes.
	if c.Includer == nil {
		for _, b := range c.Nested("include") {
			u.include(c, b)
		}
	}
	u.followReads(c)
	return c
}

func (u *unit) include(c *module.Config, b *syntax.Block) {
	path := u.value(c, b.Attr("path"))
	name, known := path.String()
	name = filename.From(filepath.Dir(c.At), name)
	if known && u.isFile(name) {
		strategy := u.value(c, b.Attr("merge_strategy")).Text()
		included := u.read(&module.Config{At: name, Includer: c})
		c.Includes = append(c.Includes, module.Include{
			Name: strings.Join(b.Labels, ""), Config: included, Merged: strategy != "no_merge", Deep: strategy == "deep",
		})
		return
	}

	// A file that is not at hand may generate and set anything. One that is not known may name any source, too.
	u.doubt("")
	u.VarsElsewhere = true
	u.Remark = "includes a file that does not exist, so Terragrunt cannot run it"
	if !known && !path.Fails {
		u.Remark = "is not read: the file that it includes is not known"
		u.SourceAt = b.Attr("path")
	}
}

// followReads loads the files that c reads, since all that units share must be known before any is analysed.
func (u *unit) followReads(c *module.Config) {
	c.EachAttr(func(a *syntax.Attr) {
		if bytes.Contains(a.Text(), []byte("read_t")) || bytes.Contains(a.Text(), []byte("values")) {
			u.value(c, a)
		}
	})
}

// readDependencies notes the units whose outputs this one reads. Its own blocks come last, and win.
func (u *unit) readDependencies() {
	u.Dependencies = map[string]string{}
	for _, c := range slices.Backward(u.Configs) {
		for _, b := range c.Nested("dependency") {
			dir, known := u.value(c, b.Attr("config_path")).String()
			if known {
				dir = u.files.Resolve(filename.From(filepath.Dir(c.Top().At), strings.TrimSuffix(dir, UnitFile)))
			}
			u.Dependencies[strings.Join(b.Labels, "")] = dir
		}
	}
}
