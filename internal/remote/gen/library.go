package main

import (
	"errors"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/hashicorp/go-version"
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/remote/modsource"
)

// library loads modules from the clones in one directory.
type library struct {
	catalog    *catalog.Catalog
	knownTypes map[string]catalog.Type
	clones     map[string]string // directories, by registry address
	opened     map[string]*repository
	// Consecutive releases share most files, so parsed ones are kept for a while.
	recent, earlier map[string]*hclsyntax.Body
}

func newLibrary(dir string) (*library, error) {
	if _, err := os.Stat(dir); err != nil {
		return nil, err
	}
	lib := &library{
		catalog:    catalog.New(),
		knownTypes: map[string]catalog.Type{},
		clones:     map[string]string{},
		opened:     map[string]*repository{},
		recent:     map[string]*hclsyntax.Body{},
	}
	clones, err := filepath.Glob(filepath.Join(dir, "*", "terraform-*"))
	for _, clone := range clones {
		addr, _ := modsource.Parse(path.Join("github.com", filepath.Base(filepath.Dir(clone)), filepath.Base(clone)))
		name, _ := addr.ListName()
		lib.clones[name] = clone
	}
	return lib, err
}

func (lib *library) close() (err error) {
	for _, repo := range lib.opened {
		err = errors.Join(err, repo.close())
	}
	return err
}

// open returns the clone that a module source names, or nil if there is none.
func (lib *library) open(source string) (*repository, error) {
	addr, _ := modsource.Parse(source)
	name, public := addr.ListName()
	if !public || lib.clones[name] == "" {
		return nil, nil
	}
	if lib.opened[name] == nil {
		repo, err := openRepository(name, lib.clones[name])
		if err != nil {
			return nil, err
		}
		lib.opened[name] = repo
	}
	return lib.opened[name], nil
}

// age forgets the parsed files that were not used since it was last called.
func (lib *library) age() {
	lib.recent, lib.earlier = map[string]*hclsyntax.Body{}, lib.recent
}

// parse returns a nil body for a file with a syntax error.
func (lib *library) parse(repo *repository, blob string) (*hclsyntax.Body, error) {
	body, ok := lib.recent[blob]
	if !ok {
		body, ok = lib.earlier[blob]
	}
	if !ok {
		src, err := repo.read(blob)
		if err != nil {
			return nil, err
		}
		if file, diags := hclsyntax.ParseConfig(src, blob, hcl.InitialPos); !diags.HasErrors() {
			body = file.Body.(*hclsyntax.Body)
		}
	}
	lib.recent[blob] = body
	return body, nil
}

// module is one directory of a release, with the modules that it calls.
type module struct {
	variables map[string]*hclsyntax.Body
	locals    map[string]hclsyntax.Expression
	outputs   map[string]hclsyntax.Expression
	calls     map[string]*call
	blocks    []*hclsyntax.Block // resources, data sources, providers and the like
}

type call struct {
	source string
	body   *hclsyntax.Body
	module *module // nil if it could not be read
}

// maxCallDepth stops modules that call themselves.
const maxCallDepth = 10

// load returns nil for a module that is missing or does not parse.
func (lib *library) load(rel *release, dir string, depth int) (*module, error) {
	dirs, err := rel.directories()
	if err != nil || dirs[dir] == nil || depth > maxCallDepth {
		return nil, err
	}
	m := &module{
		variables: map[string]*hclsyntax.Body{},
		locals:    map[string]hclsyntax.Expression{},
		outputs:   map[string]hclsyntax.Expression{},
		calls:     map[string]*call{},
	}
	for _, blob := range dirs[dir] {
		body, err := lib.parse(rel.repo, blob)
		if body == nil {
			return nil, err
		}
		for _, block := range body.Blocks {
			m.add(block)
		}
	}
	for _, c := range m.calls {
		if c.module, err = lib.loadCalled(rel, dir, c, depth+1); err != nil {
			return nil, err
		}
	}
	return m, nil
}

func (m *module) add(block *hclsyntax.Block) {
	name := strings.Join(block.Labels, ".")
	switch block.Type {
	case "variable":
		m.variables[name] = block.Body
	case "locals":
		for name, attr := range block.Body.Attributes {
			m.locals[name] = attr.Expr
		}
	case "output":
		m.outputs[name] = argument(block.Body, "value")
	case "module":
		m.calls[name] = &call{source: literal(argument(block.Body, "source")), body: block.Body}
	default:
		m.blocks = append(m.blocks, block)
	}
}

func (lib *library) loadCalled(from *release, dir string, c *call, depth int) (*module, error) {
	if modsource.IsLocal(c.source) {
		return lib.load(from, path.Join(dir, c.source), depth)
	}
	repo, err := lib.open(c.source)
	if repo == nil {
		return nil, err
	}
	addr, _ := modsource.Parse(c.source)
	constraint := literal(argument(c.body, "version")) + strings.TrimPrefix(addr.Ref, "tags/")
	allowed, invalid := version.NewConstraint(constraint)
	for _, rel := range repo.releases {
		if constraint == "" || constraint == rel.commit || invalid == nil && allowed.Check(rel.version) {
			return lib.load(rel, path.Clean(addr.Subdir), depth)
		}
	}
	return nil, nil
}

// argument returns nil if the body does not set it.
func argument(body *hclsyntax.Body, name string) hclsyntax.Expression {
	if attr := body.Attributes[name]; attr != nil {
		return attr.Expr
	}
	return nil
}

// literal returns the value of a constant string, and else "".
func literal(expr hclsyntax.Expression) string { return literalIn(nil, expr) }

func literalIn(ctx *hcl.EvalContext, expr hclsyntax.Expression) string {
	if expr == nil {
		return ""
	}
	v, diags := expr.Value(ctx)
	if diags.HasErrors() || v.Type() != cty.String || v.IsNull() || !v.IsKnown() {
		return ""
	}
	return v.AsString()
}

// isEmpty reports whether an expression is a constant null, {} or [].
func isEmpty(expr hclsyntax.Expression) bool {
	if f, ok := expr.(*hclsyntax.FunctionCallExpr); ok && f.Name == "tomap" && len(f.Args) == 1 {
		expr = f.Args[0]
	}
	v, diags := expr.Value(nil)
	return !diags.HasErrors() && v.IsKnown() && (v.IsNull() || v.CanIterateElements() && v.LengthInt() == 0)
}
