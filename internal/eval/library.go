package eval

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	yaml "github.com/zclconf/go-cty-yaml"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"

	"github.com/tagfix/tagfix/internal/syntax"
)

// libraryFunction returns the functions whose library form behaves as Terraform's does.
func libraryFunction(name string) (function.Function, bool) {
	switch name {
	case "chomp":
		return stdlib.ChompFunc, true
	case "compact":
		return stdlib.CompactFunc, true
	case "contains":
		return stdlib.ContainsFunc, true
	case "distinct":
		return stdlib.DistinctFunc, true
	case "element":
		return stdlib.ElementFunc, true
	case "endswith":
		return predicate(strings.HasSuffix), true
	case "flatten":
		return stdlib.FlattenFunc, true
	case "format":
		return stdlib.FormatFunc, true
	case "join":
		return stdlib.JoinFunc, true
	case "jsondecode":
		return stdlib.JSONDecodeFunc, true
	case "jsonencode":
		return stdlib.JSONEncodeFunc, true
	case "lower":
		return stdlib.LowerFunc, true
	case "regex":
		return stdlib.RegexFunc, true
	case "regexall":
		return stdlib.RegexAllFunc, true
	case "regexreplace":
		return stdlib.RegexReplaceFunc, true
	case "replace":
		return stdlib.ReplaceFunc, true
	case "slice":
		return stdlib.SliceFunc, true
	case "sort":
		return stdlib.SortFunc, true
	case "split":
		return stdlib.SplitFunc, true
	case "startswith":
		return predicate(strings.HasPrefix), true
	case "strcontains":
		return predicate(strings.Contains), true
	case "strlen":
		return stdlib.StrlenFunc, true
	case "strrev":
		return stdlib.ReverseFunc, true
	case "substr":
		return stdlib.SubstrFunc, true
	case "title":
		return stdlib.TitleFunc, true
	case "tobool":
		return stdlib.MakeToFunc(cty.Bool), true
	case "tonumber":
		return stdlib.MakeToFunc(cty.Number), true
	case "tostring":
		return stdlib.MakeToFunc(cty.String), true
	case "trim":
		return stdlib.TrimFunc, true
	case "trimprefix":
		return stdlib.TrimPrefixFunc, true
	case "trimspace":
		return stdlib.TrimSpaceFunc, true
	case "trimsuffix":
		return stdlib.TrimSuffixFunc, true
	case "upper":
		return stdlib.UpperFunc, true
	case "yamldecode":
		return yaml.YAMLDecodeFunc, true
	}
	return function.Function{}, false
}

func predicate(test func(s, part string) bool) function.Function {
	return function.New(&function.Spec{
		Params: []function.Parameter{{Type: cty.String}, {Type: cty.String}},
		Type:   function.StaticReturnType(cty.Bool),
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
			return cty.BoolVal(test(args[0].AsString(), args[1].AsString())), nil
		},
	})
}

func (f *frame) library(name string, args []*Value, at Place) *Value {
	if name == "replace" && len(args) == 3 {
		if pattern, _ := args[1].String(); len(pattern) > 1 && pattern[0] == '/' && pattern[len(pattern)-1] == '/' {
			name, args = "regexreplace", []*Value{args[0], Text(pattern[1 : len(pattern)-1]), args[2]}
		}
	}
	impl, ok := libraryFunction(name)
	if !ok || !f.affordable(name, args) {
		return f.doubt()
	}
	return f.apply(impl, args, at)
}

// affordable turns away the calls whose result or running time can dwarf their arguments.
func (f *frame) affordable(name string, args []*Value) bool {
	sizes := make([]int, len(args)+3)
	first := ""
	for i, arg := range slices.Backward(args) {
		first, _ = arg.String()
		sizes[i] = len(first) + len(arg.Items)
	}
	switch name {
	case "replace", "regexreplace", "regex", "regexall", "join":
		return f.spend(sizes[0] * (sizes[1] + sizes[2]) / 256)
	case "distinct":
		return f.spend(sizes[0] * sizes[0])
	case "format":
		wide, _ := regexp.MatchString(`%[^a-zA-Z%]*\d{4}`, first)
		return !wide && f.spend(strings.Count(first, "%")*(1000+slices.Max(sizes[1:]))/256)
	case "jsondecode", "yamldecode":
		// An alias can make a YAML value exponentially larger than its text.
		aliases := strings.Count(first, " *") + strings.Count(first, "[*") + strings.Count(first, ",*")
		return nesting(first) < 64 && (name == "jsondecode" || aliases < 24) && f.spend(len(first)/16)
	}
	return true
}

func nesting(text string) int {
	depth, deepest := 0, 0
	for _, c := range []byte(text) {
		switch c {
		case '[', '{':
			depth++
			deepest = max(deepest, depth)
		case ']', '}':
			depth = max(depth-1, 0)
		}
	}
	return deepest
}

// apply calls a library function if its arguments are wholly known. An error
// is not taken as certain, since types are followed only loosely here.
func (f *frame) apply(impl function.Function, args []*Value, at Place) *Value {
	f.sensitive = false
	params, values := impl.Params(), make([]cty.Value, len(args))
	for i, arg := range args {
		if arg.Kind == failed {
			return arg
		}
		param := impl.VarParam()
		if i < len(params) {
			param = &params[i]
		}
		value, known := f.toCty(arg)
		if !known || param == nil {
			return f.doubt()
		}
		var err error
		if values[i], err = convert.Convert(value, param.Type); err != nil || !values[i].IsNull() && !modest(values[i]) {
			return f.doubt()
		}
	}
	result, err := impl.Call(values)
	if err != nil {
		return f.doubt()
	}
	return f.fromCty(result, at).secret(f.sensitive)
}

// file evaluates file and fileexists, for files inside the project.
func (f *frame) file(name string, args []hclsyntax.Expression) *Value {
	if len(args) != 1 {
		return f.doubt()
	}
	outer := f.inPath
	f.inPath = true
	path, known := f.eval(args[0]).String()
	f.inPath = outer
	if !filepath.IsAbs(path) {
		path = filepath.Join(f.entry.module.Dir, path)
	}
	// A file that is missing now may be made before Terraform runs.
	real, err := filepath.EvalSymlinks(path)
	if rel, _ := filepath.Rel(f.entry.tree.root, real); !known || err != nil || !filepath.IsLocal(rel) {
		return f.doubt()
	}
	if info, err := os.Stat(real); err != nil || !info.Mode().IsRegular() || name == "file" && info.Size() > maxString {
		return f.doubt()
	} else if name == "fileexists" {
		return boolean(true)
	}
	content, err := syntax.ReadFile(real)
	if err != nil || !utf8.Valid(content) || !f.spend(len(content)/64) {
		return f.doubt()
	}
	return Text(string(content))
}
