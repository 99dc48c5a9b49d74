package eval

import (
	"path/filepath"
	"strings"

	yaml "github.com/zclconf/go-cty-yaml"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"
)

// libraryFunction returns the functions whose library form behaves as Terraform's does.
func libraryFunction(name string) (function.Function, bool) {
	switch name {
	case "basename":
		return basename(), true
	case "chomp":
		return stdlib.ChompFunc, true
	case "coalescelist":
		return stdlib.CoalesceListFunc, true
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
	case "max":
		return stdlib.MaxFunc, true
	case "min":
		return stdlib.MinFunc, true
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

func basename() function.Function {
	return function.New(&function.Spec{
		Params: []function.Parameter{{Type: cty.String}},
		Type:   function.StaticReturnType(cty.String),
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
			return cty.StringVal(filepath.Base(args[0].AsString())), nil
		},
	})
}

func (f *frame) library(name string, args []*Value, at Place) *Value {
	if name == "replace" && len(args) == 3 {
		if pattern, _ := args[1].String(); len(pattern) > 1 && pattern[0] == '/' && pattern[len(pattern)-1] == '/' {
			name, args = "regexreplace", []*Value{args[0], Text(pattern[1 : len(pattern)-1]).secret(args[1].Sensitive), args[2]}
		}
	}
	impl, ok := libraryFunction(name)
	if !ok {
		return f.doubt()
	}
	return f.apply(name, impl, args, at)
}

// apply calls a library function, or an operator without a name, if its arguments are wholly
// known. An error is not taken as certain, since types are followed only loosely here.
func (f *frame) apply(name string, impl function.Function, args []*Value, at Place) *Value {
	x := export{frame: f, typed: name == "jsonencode" || name == "contains" || name == "format" || name == "distinct"}
	params, values, sizes := impl.Params(), make([]cty.Value, len(args)), make([]int, len(args))
	for i, arg := range args {
		if arg.Kind == failed {
			return arg
		}
		param := impl.VarParam()
		if i < len(params) {
			param = &params[i]
		}
		if param == nil {
			return f.doubt()
		}
		if arg.Kind == Scalar && param.Type.IsPrimitiveType() {
			if arg = f.convertScalar(arg, param.Type); arg.Kind != Scalar {
				return arg
			}
		}
		value, known := x.toCty(arg, maxNesting)
		if !known {
			return f.doubt().secret(x.sensitive)
		}
		var err error
		if values[i], err = convert.Convert(value, param.Type); err != nil {
			return f.doubt()
		}
		sizes[i], x.size = x.size, 0
	}
	if len(args) < len(params) || !f.spend(stepsPerCall+extraSteps(name, args, sizes)) {
		return f.doubt().secret(x.sensitive)
	}
	result, err := impl.Call(values)
	if err != nil {
		return f.doubt().secret(x.sensitive)
	}
	// These return their arguments' elements, whose types may not be what they seem.
	passes := name == "element" || name == "slice" || name == "coalescelist"
	return f.fromCty(result, at).secret(x.sensitive).loosen(passes)
}
