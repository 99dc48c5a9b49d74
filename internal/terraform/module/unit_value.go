package module

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/tryfunc"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"

	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// The loader has to know some values of a Terragrunt file before any module is loaded: the paths of its includes, source and
// templates. This evaluates those. Package eval does the rest, since it keeps where each value is written.

// maxValueSize bounds a local, which might otherwise double in size with each other local that it passes through.
const maxValueSize = 100_000

func (c *Config) text(a *syntax.Attr) (string, bool) {
	if a == nil {
		return "", false
	}
	return stringOf(c.value(a.Expr()))
}

func stringOf(v cty.Value) (string, bool) {
	if v.Type() != cty.String || !v.IsKnown() || v.IsNull() {
		return "", false
	}
	return v.AsString(), true
}

// value is unknown where it depends on what tagfix does not run, and where Terragrunt would fail.
func (c *Config) value(e hclsyntax.Expression) cty.Value {
	functions, loops := map[string]function.Function{}, false
	_ = hclsyntax.VisitAll(e, func(node hclsyntax.Node) hcl.Diagnostics {
		switch node := node.(type) {
		case *hclsyntax.FunctionCallExpr:
			functions[node.Name] = c.function(node.Name)
		case *hclsyntax.ForExpr:
			loops = true // no path needs one, and it could take any time
		}
		return nil
	})
	if loops {
		return cty.DynamicVal
	}
	variables, locals := map[string]cty.Value{}, map[string]cty.Value{}
	for _, name := range e.Variables() {
		switch steps := syntax.Steps(name); {
		case steps[0] == "local" && len(steps) > 1:
			locals[steps[1]] = c.attrValue(c.Locals[steps[1]])
		case steps[0] == "include":
			variables["include"] = c.exposed()
		default:
			variables[steps[0]] = cty.DynamicVal
		}
	}
	variables["local"] = cty.ObjectVal(locals)
	if v, _ := e.Value(&hcl.EvalContext{Variables: variables, Functions: functions}); sizeOf(v, maxValueSize) < maxValueSize {
		return v
	}
	return cty.DynamicVal
}

func sizeOf(v cty.Value, limit int) int {
	text, _ := stringOf(v)
	size := 1 + len(text)
	if v.IsKnown() && !v.IsNull() && v.CanIterateElements() {
		for elements := v.ElementIterator(); size < limit && elements.Next(); {
			_, element := elements.Element()
			size += sizeOf(element, limit-size)
		}
	}
	return size
}

func (c *Config) attrValue(a *syntax.Attr) cty.Value {
	if _, done := c.values[a]; !done {
		if c.values[a] = cty.DynamicVal; a != nil { // ends cycles
			c.values[a] = c.value(a.Expr())
		}
	}
	return c.values[a]
}

// object is the file as another sees it.
func (c *Config) object() cty.Value {
	locals := map[string]cty.Value{}
	for _, name := range slices.Sorted(maps.Keys(c.Locals)) {
		locals[name] = c.attrValue(c.Locals[name])
	}
	return cty.ObjectVal(map[string]cty.Value{"locals": cty.ObjectVal(locals), "inputs": c.attrValue(c.Attr("inputs"))})
}

func (c *Config) exposed() cty.Value {
	named := map[string]cty.Value{}
	for _, include := range c.Includes {
		if include.Name == "" {
			return include.Config.object()
		}
		named[include.Name] = include.Config.object()
	}
	return cty.ObjectVal(named)
}

func (c *Config) function(name string) function.Function {
	if f, isPure := map[string]function.Function{
		"try": tryfunc.TryFunc, "lookup": stdlib.LookupFunc, "merge": stdlib.MergeFunc, "coalesce": stdlib.CoalesceFunc,
		"lower": stdlib.LowerFunc, "upper": stdlib.UpperFunc, "split": stdlib.SplitFunc, "element": stdlib.ElementFunc,
		"trimprefix": stdlib.TrimPrefixFunc, "trimsuffix": stdlib.TrimSuffixFunc, "contains": stdlib.ContainsFunc,
	}[name]; isPure {
		return f
	}
	return function.New(&function.Spec{
		VarParam: &function.Parameter{Type: cty.DynamicPseudoType, AllowUnknown: true, AllowDynamicType: true, AllowNull: true},
		Type:     function.StaticReturnType(cty.DynamicPseudoType),
		Impl:     func(args []cty.Value, _ cty.Type) (cty.Value, error) { return c.call(name, args), nil },
	})
}

func (c *Config) call(name string, args []cty.Value) cty.Value {
	var texts []string
	for _, arg := range args {
		if text, known := stringOf(arg); known {
			texts = append(texts, text)
		} else if name != ReadFunction || len(texts) == 0 {
			return cty.DynamicVal
		}
	}
	switch text, known := c.Function(name, texts); {
	case known:
		return cty.StringVal(text)
	case len(texts) == 0:
	case name == ReadFunction && c.unit.loader.isFile(c.absolute(texts[0])):
		return c.unit.read(c.absolute(texts[0]), filepath.Dir(c.absolute(texts[0])), nil).object()
	case name == "basename":
		return cty.StringVal(filepath.Base(texts[0]))
	case name == "dirname":
		return cty.StringVal(filepath.Dir(texts[0]))
	}
	return cty.DynamicVal
}

// Function returns the result of one of Terragrunt's functions of paths, or of get_env for a variable that is set.
func (c *Config) Function(name string, args []string) (result string, known bool) {
	l := c.unit.loader
	slashed := filepath.ToSlash
	switch parent, repository := c.parentDir(args), cmp.Or(l.repositoryOf(c.dir), l.Root); name {
	case "get_terragrunt_dir":
		return slashed(c.dir), true
	case "get_original_terragrunt_dir":
		return slashed(c.unit.dir), true
	case "get_parent_terragrunt_dir":
		return slashed(parent), true
	case "path_relative_to_include":
		return relative(parent, c.dir), true
	case "path_relative_from_include":
		return relative(c.dir, parent), true
	case "get_repo_root":
		return slashed(repository), true
	case "get_path_from_repo_root":
		return relative(repository, c.dir), true
	case "get_path_to_repo_root":
		return relative(c.dir, repository), true
	case "find_in_parent_folders":
		return c.findInParents(args)
	case "get_env": // its default is no more than a guess at how Terragrunt is run
		if len(args) > 0 {
			return l.getenv(args[0])
		}
	}
	return "", false
}

// parentDir returns the directory of the included file that a function is about: c, if it is one.
func (c *Config) parentDir(args []string) string {
	for _, include := range c.Includes {
		if len(args) == 0 || args[0] == include.Name {
			return filepath.Dir(include.Config.real)
		}
	}
	return filepath.Dir(c.real)
}

func (c *Config) findInParents(args []string) (string, bool) {
	name := cmp.Or(append(slices.Clone(args[:min(1, len(args))]), "terragrunt.hcl")...)
	for dir := c.dir; dir != filepath.Dir(dir); {
		dir = filepath.Dir(dir)
		if _, err := c.unit.loader.FS.Stat(filepath.Join(dir, name)); err == nil {
			return filepath.ToSlash(filepath.Join(dir, name)), true
		}
	}
	if len(args) > 1 {
		return args[1], true
	}
	return "", false
}
