// Package terragrunt reads a unit: the files that it includes, its source, and what it generates. It runs nothing.
//
// It works out only what loading needs, such as paths. Package eval gives the inputs their values later.
package terragrunt

import (
	"bytes"
	"cmp"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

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
	Resolve      func(name string) string       // the name with its links resolved
	RepositoryOf func(dir string) string        // the top of the git repository that holds a directory, or ""
	Getenv       func(name string) (string, bool)
	RemoteInput  func(source, version string) string // the tags input of a remote module, or ""; it may be nil
}

func (f Files) isFile(name string) bool {
	info, err := f.FS.Stat(name)
	return err == nil && info.Mode().IsRegular()
}

// A Reader reads the units of one project.
type Reader struct {
	Unread []Unread

	files    Files
	virtuals map[virtualCode]*module.File
}

// Unread is a file that says what is deployed, in a way that tagfix does not follow.
type Unread struct {
	*module.File
	Why string
}

// NewReader returns a reader that has read nothing yet.
func NewReader(files Files) *Reader {
	return &Reader{files: files, virtuals: map[virtualCode]*module.File{}}
}

// Skip records that a file is not followed.
func (r *Reader) Skip(f *module.File, why string) { r.Unread = append(r.Unread, Unread{f, why}) }

// MaxConfigs is the most Terragrunt files that one unit may include and read.
const MaxConfigs = 64

// A unit is one that is being read.
type unit struct {
	*module.Unit
	reader *Reader
	files  Files
	dir    string
	scope  eval.Scope
	done   bool // no more files are read, since groups may then be in use at the same time
}

// Read reads a terragrunt.hcl, and all that it includes, reads and generates.
func (r *Reader) Read(name string) *module.Unit {
	u := &unit{Unit: &module.Unit{}, reader: r, files: r.files, dir: filepath.Dir(name)}
	alone := module.Listing{Directory: module.Directory{Dir: u.dir}, FS: r.files.FS, Unit: u.Unit}
	u.scope = eval.Early(&module.Module{Listing: alone}, r.files.Root, nil)
	u.Config = u.read(name, u.dir, false)

	for _, c := range u.Config.Merged() {
		for _, b := range c.Nested("terraform") {
			if a := b.Attr("source"); a != nil {
				u.readSource(a)
			}
			for _, arguments := range b.Nested("extra_arguments") {
				u.readArguments(arguments)
			}
		}
	}

	// The text of a unit that does not parse may still name its module, which must not be taken for one that nothing runs.
	if u.SourceAt == nil && len(u.Errors) > 0 {
		for _, source := range module.GuessSources(u.Config.Src) {
			u.Code = u.localSource(source)
		}
	}
	u.readGenerators()
	if u.Source != "" {
		u.callRemote()
	}
	u.done = true
	u.scope = eval.Scope{}
	return u.Unit
}

// text returns the value of an argument, which may be nil, if it is a known string.
func (u *unit) text(a *syntax.Attr) (string, bool) { return u.scope.Eval(a).String() }

// configOf returns a file of the unit that has been read, or nil.
func (u *unit) configOf(real string) *module.Config {
	for _, c := range u.Configs {
		if c.ID.Real == real {
			return c
		}
	}
	return nil
}

// read returns a file of the unit. dir is what get_terragrunt_dir gives in it.
func (u *unit) read(name, dir string, included bool) *module.Config {
	f := u.files.Open(name)
	if known := u.configOf(f.ID.Real); known != nil {
		return known
	}
	f.Load()
	if f.Text.Err != nil {
		u.Errors = append(u.Errors, f.Text.Err)
	}

	c := &module.Config{File: f, Locals: map[string]*syntax.Attr{}, Included: included}
	c.Functions = functions{unit: u, config: c, dir: dir, repository: cmp.Or(u.files.RepositoryOf(dir), u.files.Root)}
	u.Configs = append(u.Configs, c)
	if len(u.Configs) > MaxConfigs {
		first := u.Configs[0]
		u.Errors = append(u.Errors, &syntax.Error{
			Path: first.Path, Line: 1, Column: 1,
			Message: fmt.Sprintf("the unit includes or reads more than the limit of %d files; leave it out with --exclude", MaxConfigs),
		})
		return c
	}

	for _, b := range f.Nested("locals") {
		for _, a := range b.Attrs {
			c.Locals[a.Name] = a
		}
	}

	// Terragrunt allows one level of includes.
	if !included {
		for _, b := range f.Nested("include") {
			u.include(c, b, dir)
		}
	}
	c.EachAttr(func(a *syntax.Attr) { u.followReads(c, a) })
	return c
}

func (u *unit) include(c *module.Config, b *syntax.Block, dir string) {
	name, known := u.text(b.Attr("path"))
	name = filename.From(dir, name)
	if !known || !u.files.isFile(name) {
		// A file that is not at hand may generate and set anything.
		u.Opaque = true
		u.VarsElsewhere = true
		u.reader.Skip(c.File, "the file that it includes is not known, or does not exist")
		return
	}
	strategy, _ := u.text(b.Attr("merge_strategy"))
	c.Includes = append(c.Includes, module.Include{
		Name: strings.Join(b.Labels, ""), Config: u.read(name, dir, true), Merged: strategy != "no_merge", Deep: strategy == "deep",
	})
}

// followReads loads the files that an argument reads, since all that units share must be known before any is analysed.
func (u *unit) followReads(c *module.Config, a *syntax.Attr) {
	if !bytes.Contains(a.Text(), []byte(module.ReadFunction)) {
		return
	}
	syntax.Visit(a.Expr(), func(e hclsyntax.Expression) {
		call, isCall := e.(*hclsyntax.FunctionCallExpr)
		if !isCall || call.Name != module.ReadFunction || len(call.Args) == 0 {
			return
		}
		if name, known := u.scope.EvalPart(a, call.Args[0]).String(); known {
			c.Read(name)
		}
	})
}

// readArguments follows the variable files that Terragrunt passes to Terraform.
func (u *unit) readArguments(b *syntax.Block) {
	for _, a := range b.Attrs {
		if !strings.HasSuffix(a.Name, "_var_files") {
			setsVariables := bytes.Contains(a.Text(), []byte("-var")) || bytes.Contains(a.Text(), []byte("TF_VAR_"))
			u.VarsElsewhere = u.VarsElsewhere || setsVariables
			continue
		}
		names := u.scope.Eval(a)
		if names.Kind != eval.List || !names.Known() {
			u.VarsElsewhere = true
			continue
		}
		for _, item := range names.Items {
			name := filename.From(u.dir, item.Text())
			if module.IsVarFile(name) && u.files.isFile(name) {
				u.VarFiles = append(u.VarFiles, u.files.Open(name))
			}
		}
	}
}
