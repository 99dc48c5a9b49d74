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

// library holds the functions whose library form behaves as Terraform's does.
var library = map[string]function.Function{
	"basename":     basename(),
	"chomp":        stdlib.ChompFunc,
	"coalescelist": stdlib.CoalesceListFunc,
	"compact":      stdlib.CompactFunc,
	"contains":     stdlib.ContainsFunc,
	"distinct":     stdlib.DistinctFunc,
	"element":      stdlib.ElementFunc,
	"endswith":     predicate(strings.HasSuffix),
	"format":       stdlib.FormatFunc,
	"join":         stdlib.JoinFunc,
	"jsondecode":   stdlib.JSONDecodeFunc,
	"jsonencode":   stdlib.JSONEncodeFunc,
	"lower":        stdlib.LowerFunc,
	"max":          stdlib.MaxFunc,
	"min":          stdlib.MinFunc,
	"regex":        stdlib.RegexFunc,
	"regexall":     stdlib.RegexAllFunc,
	"regexreplace": stdlib.RegexReplaceFunc,
	"replace":      stdlib.ReplaceFunc,
	"slice":        stdlib.SliceFunc,
	"sort":         stdlib.SortFunc,
	"split":        stdlib.SplitFunc,
	"startswith":   predicate(strings.HasPrefix),
	"strcontains":  predicate(strings.Contains),
	"strlen":       stdlib.StrlenFunc,
	"strrev":       stdlib.ReverseFunc,
	"substr":       stdlib.SubstrFunc,
	"title":        stdlib.TitleFunc,
	"trim":         stdlib.TrimFunc,
	"trimprefix":   stdlib.TrimPrefixFunc,
	"trimspace":    stdlib.TrimSpaceFunc,
	"trimsuffix":   stdlib.TrimSuffixFunc,
	"upper":        stdlib.UpperFunc,
	"yamldecode":   yaml.YAMLDecodeFunc,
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
			name, args = "regexreplace", []*Value{args[0], Text(pattern[1 : len(pattern)-1]).marked(args[1].ownMarks()), args[2]}
		}
	}
	impl, ok := library[name]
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
			return f.doubt()
		}
		var err error
		if values[i], err = convert.Convert(value, param.Type); err != nil {
			return f.doubt()
		}
		sizes[i], x.size = x.size, 0
	}
	if len(args) < len(params) || !f.spend(stepsPerCall+extraSteps(name, args, sizes)) {
		return f.doubt()
	}
	result, err := impl.Call(values)
	if err != nil {
		return f.doubt()
	}
	// These return their arguments' elements, whose types may not be what they seem.
	passes := name == "element" || name == "slice" || name == "coalescelist"
	return f.fromCty(result, at).marked(x.marks).loosen(passes)
}
