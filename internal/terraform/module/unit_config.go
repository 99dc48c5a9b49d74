package module

import (
	"bytes"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"

	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// A Config is one Terragrunt file, as one unit sees it.
type Config struct {
	*File
	Locals   map[string]*syntax.Attr
	Includes []Include

	unit     *Unit
	dir      string // what get_terragrunt_dir gives: the unit's, unless the file is read by read_terragrunt_config
	included bool
	values   map[*syntax.Attr]cty.Value
}

// An Include is a file that another takes its settings from.
type Include struct {
	Name         string
	Config       *Config
	Merged, Deep bool
}

// MaxConfigs is the most Terragrunt files that one unit may include and read.
const MaxConfigs = 64

// readUnit reads a terragrunt.hcl, and all that it includes, reads and generates. It runs nothing.
func (l *loader) readUnit(name string) *Unit {
	u := &Unit{dir: filepath.Dir(name), loader: l}
	u.Config = u.read(name, u.dir, nil)
	merged := u.Config.Merged()
	for _, c := range merged {
		for _, b := range c.Nested("terraform") {
			if a := b.Attr("source"); a != nil {
				u.readSource(c, a)
			}
			for _, arguments := range b.Nested("extra_arguments") {
				u.readArguments(c, arguments)
			}
		}
	}
	if u.SourceAt == nil && len(u.errors) > 0 { // so that its module is not taken for one that nothing runs
		for _, source := range guessSources(u.Config.src) {
			u.code = u.localSource(source)
		}
	}
	u.readGenerators(merged)
	if u.Source != "" {
		u.callRemote()
	}
	return u
}

// Merged returns the files whose settings c has, the one that loses to all others first and c itself last.
func (c *Config) Merged() (all []*Config) {
	for _, include := range c.Includes {
		if include.Merged {
			all = append(all, include.Config)
		}
	}
	return append(all, c)
}

// read returns a file of the unit. includer is nil unless that is how it comes in.
func (u *Unit) read(name, dir string, includer *Config) *Config {
	f := u.loader.file(name)
	if n := slices.IndexFunc(u.Configs, func(c *Config) bool { return c.File == f }); n >= 0 {
		return u.Configs[n]
	}
	if f.load(); f.err != nil {
		u.errors = append(u.errors, f.err)
	}
	c := &Config{
		File: f, Locals: map[string]*syntax.Attr{},
		unit: u, dir: dir, included: includer != nil, values: map[*syntax.Attr]cty.Value{},
	}
	if u.Configs = append(u.Configs, c); len(u.Configs) > MaxConfigs {
		u.fail(u.Configs[0], 0,
			fmt.Sprintf("the unit includes or reads more than the limit of %d files; leave it out with --exclude", MaxConfigs))
		return c
	}
	for _, b := range f.Nested("locals") {
		for _, a := range b.Attrs {
			c.Locals[a.Name] = a
		}
	}
	for _, b := range f.Nested("include") {
		if includer == nil { // Terragrunt allows one level
			c.include(b)
		}
	}
	c.EachAttr(c.followReads)
	return c
}

// EachAttr visits all of its arguments.
func (c *Config) EachAttr(visit func(*syntax.Attr)) {
	for _, a := range c.Attrs {
		visit(a)
	}
	for _, b := range c.Blocks {
		syntax.EachAttr(b, visit)
	}
}

func (u *Unit) fail(c *Config, offset int, message string) {
	e := &syntax.Error{Path: c.Path, Message: message}
	e.Line, e.Column = c.Position(offset)
	e.SourceLine, u.errors = c.Line(e.Line), append(u.errors, e)
}

func (c *Config) include(b *syntax.Block) {
	name, known := c.text(b.Attr("path"))
	if name = c.absolute(name); !known || !c.unit.loader.isFile(name) {
		c.unit.Opaque, c.unit.VarsElsewhere = true, true // it may generate and set anything
		c.unit.loader.unread = append(c.unit.loader.unread, unreadFile{c.File, "the file that it includes is not known, or does not exist"})
		return
	}
	strategy, _ := c.text(b.Attr("merge_strategy"))
	c.Includes = append(c.Includes, Include{
		Name: strings.Join(b.Labels, ""), Config: c.unit.read(name, c.dir, c), Merged: strategy != "no_merge", Deep: strategy == "deep",
	})
}

// followReads loads the files that an argument reads, since all that units share must be known before any is analysed.
func (c *Config) followReads(a *syntax.Attr) {
	if !bytes.Contains(a.Text(), []byte(ReadFunction)) {
		return
	}
	_ = hclsyntax.VisitAll(a.Expr(), func(node hclsyntax.Node) hcl.Diagnostics {
		if call, ok := node.(*hclsyntax.FunctionCallExpr); ok && call.Name == ReadFunction && len(call.Args) > 0 {
			c.value(call)
		}
		return nil
	})
}

// ReadFunction is the function by which one Terragrunt file reads another.
const ReadFunction = "read_terragrunt_config"

// Read returns the file that ReadFunction gives for a path, or nil.
func (c *Config) Read(name string) *Config {
	real := c.unit.loader.resolve(c.absolute(name))
	if n := slices.IndexFunc(c.unit.Configs, func(other *Config) bool { return other.real == real }); n >= 0 {
		return c.unit.Configs[n]
	}
	return nil
}

func (c *Config) absolute(name string) string {
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(c.dir, name)
}

// Beside returns the name of a file that c's file function reads.
func (c *Config) Beside(name string) string {
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(filepath.Dir(c.real), name)
}

func (l *loader) isFile(name string) bool {
	info, err := l.FS.Stat(name)
	return err == nil && info.Mode().IsRegular()
}

// readSource takes a source that chooses between a remote and a local path for the local one.
func (u *Unit) readSource(c *Config, a *syntax.Attr) {
	u.SourceAt, u.Source, u.code = a, "", ""
	for _, e := range c.branches(a.Expr(), 0) {
		if source, known := stringOf(c.value(e)); known && u.localSource(source) != "" {
			u.code = u.localSource(source)
			return
		}
	}
	if source, known := c.text(a); known {
		u.Source = source
	} else if prefix := c.value(a.Expr()); prefix.Type() == cty.String && !prefix.IsKnown() {
		// What is not known of a remote source is usually its version.
		if start := prefix.Range().StringPrefix(); strings.Contains(start, "://") || strings.Contains(start, "::") {
			u.Source, _, _ = strings.Cut(start, "?")
		}
	}
}

// branches returns what an expression chooses between: the whole first, since that is what applies if it is known.
func (c *Config) branches(e hclsyntax.Expression, depth int) []hclsyntax.Expression {
	const deepest = 8
	all := []hclsyntax.Expression{e}
	switch e := syntax.Bare(e).(type) {
	case *hclsyntax.ConditionalExpr:
		if depth < deepest {
			return slices.Concat(all, c.branches(e.TrueResult, depth+1), c.branches(e.FalseResult, depth+1))
		}
	case *hclsyntax.ScopeTraversalExpr:
		if steps := syntax.Steps(e.Traversal); depth < deepest && len(steps) == 2 && steps[0] == "local" && c.Locals[steps[1]] != nil {
			return c.branches(c.Locals[steps[1]].Expr(), depth+1)
		}
	}
	return all
}

// localSource returns the directory that a source names, or "" if it is remote.
func (u *Unit) localSource(source string) string {
	if !strings.HasPrefix(source, ".") && !filepath.IsAbs(source) {
		return ""
	}
	source, _, _ = strings.Cut(source, "?")
	if !filepath.IsAbs(source) {
		source = filepath.Join(u.dir, source)
	}
	return u.loader.resolve(filepath.Clean(source))
}

// readArguments follows the variable files that Terragrunt passes to Terraform.
func (u *Unit) readArguments(c *Config, b *syntax.Block) {
	for _, a := range b.Attrs {
		if !strings.HasSuffix(a.Name, "_var_files") {
			u.VarsElsewhere = u.VarsElsewhere || bytes.Contains(a.Text(), []byte("-var")) || bytes.Contains(a.Text(), []byte("TF_VAR_"))
			continue
		}
		names := c.value(a.Expr())
		if !names.IsWhollyKnown() || !names.CanIterateElements() {
			u.VarsElsewhere = true
			continue
		}
		for _, element := range names.AsValueSlice() {
			if name, _ := stringOf(element); isVarFile(name) && u.loader.isFile(c.absolute(name)) {
				u.varFiles = append(u.varFiles, u.loader.file(c.absolute(name)))
			}
		}
	}
}

// callRemote stands in for a module that is not at hand with a call of it, which passes on the input that takes its tags.
func (u *Unit) callRemote() {
	source, version := u.Source, ""
	if address, isRegistry := strings.CutPrefix(source, "tfr://"); isRegistry {
		address, query, _ := strings.Cut(address, "?")
		source, version = strings.TrimPrefix(address, "/"), strings.TrimPrefix(query, "version=")
	}
	quote := func(text string) []byte { return hclwrite.TokensForValue(cty.StringVal(text)).Bytes() }
	code := fmt.Sprintf("module \"source\" {\nsource = %s\nversion = %s\n", quote(source), quote(version))
	if u.loader.RemoteInput != nil {
		u.Input = u.loader.RemoteInput(source, version)
	}
	if u.Input != "" {
		code += fmt.Sprintf("%[1]s = var.%[1]s\n}\nvariable %[1]q {\ntype = map(string)\ndefault = {}\n", u.Input)
	}
	host := u.Configs[slices.IndexFunc(u.Configs, func(c *Config) bool { return c.File.File == u.SourceAt.File })].File
	u.generated = append(u.generated, generatedCode{name: "source.tf", file: u.loader.synthetic(host, u.SourceAt, code+"}\n")})
}
