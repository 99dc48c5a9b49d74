package eval

import (
	"errors"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"

	answers "github.com/tagfix/tagfix/internal/memo"
)

// library calls a function of the library by its name.
func (f *frame) library(name string, args []*Value, at Place) *Value {
	fn, ok := library()[name]
	if !ok {
		return f.doubt()
	}

	// Terraform takes a pattern between slashes for a regular expression.
	if name == "replace" && len(args) == 3 {
		if pattern, _ := args[1].String(); len(pattern) > 1 && pattern[0] == '/' && pattern[len(pattern)-1] == '/' {
			fn = libraryFunction{impl: stdlib.RegexReplaceFunc, cost: regexReplaceSteps}
			args = []*Value{args[0], Text(pattern[1 : len(pattern)-1]).marked(args[1].ownMarks()), args[2]}
		}
	}
	return f.apply(fn, args, at)
}

// texts holds what was found and parsed of data files and templates. Each instance reads those, before the edits and after.
type texts struct {
	files     answers.Map[string, foundFile]
	prices    answers.Map[decoding, int]
	decoded   answers.Map[decoding, decoded]
	templates answers.Map[string, hclsyntax.Expression] // nil if it does not parse
}

// A decoding is a call of a function that decodes a text.
type decoding struct {
	impl function.Function
	text string
}

type decoded struct {
	value cty.Value
	err   error
}

func (t *texts) price(fn libraryFunction, args []*Value, sizes []int) int {
	if !fn.decodes {
		return fn.steps(args, sizes)
	}
	return t.prices.Of(decoding{fn.impl, args[0].text}, func() int { return fn.steps(args, sizes) })
}

func (t *texts) call(fn libraryFunction, args []cty.Value) (cty.Value, error) {
	if !fn.decodes || args[0].IsNull() {
		return fn.impl.Call(args)
	}
	d := t.decoded.Of(decoding{fn.impl, args[0].AsString()}, func() (d decoded) {
		d.value, d.err = fn.impl.Call(args)
		return d
	})
	return d.value, d.err
}

// apply calls a library function or an operator, if its arguments are wholly known.
func (f *frame) apply(fn libraryFunction, args []*Value, at Place) *Value {
	x := export{frame: f, typed: fn.typed, inexact: fn.passes}
	params := fn.impl.Params()
	if len(args) < len(params) || (len(args) > len(params) && fn.impl.VarParam() == nil) {
		return failure()
	}
	values := make([]cty.Value, len(args))
	sizes := make([]int, len(args))
	types := make([]cty.Type, len(args))
	// The types of collections are followed only loosely, so an error over one may be ours, unless it must be of strings.
	exactTypes := true
	for i, arg := range args {
		if arg.Kind == failed {
			return arg
		}

		// Find the parameter that takes this argument.
		param := fn.impl.VarParam()
		if i < len(params) {
			param = &params[i]
		}
		exactTypes = exactTypes && (param.Type.IsPrimitiveType() || param.Type.Equals(cty.List(cty.String)) || arg.isString())
		if arg.Kind == Scalar && param.Type.IsPrimitiveType() {
			arg = toScalar(f, arg, param.Type)
			if arg.Kind != Scalar {
				return arg
			}
		}

		// The library takes nothing that is only partly known.
		value, known := x.toCty(arg, maxNesting)
		if !known {
			return f.doubt()
		}
		values[i] = value
		types[i] = param.Type
		sizes[i] = x.size
		x.size = 0
	}
	if !f.spend(f.entry.tree.texts.price(fn, args, sizes)) {
		return f.doubt()
	}
	// The arguments are converted only once the call is paid for, since making a set is much of its cost.
	for i, t := range types {
		var err error
		values[i], err = convert.Convert(values[i], t)
		if err != nil {
			return f.doubt()
		}
	}

	// An error is Terraform's too only if the library was given the types that Terraform would give it.
	result, err := f.entry.tree.texts.call(fn, values)
	if err != nil {
		if _, panicked := errors.AsType[function.PanicError](err); exactTypes && !panicked {
			return failure().marked(x.marks)
		}
		return f.doubt()
	}

	v := f.fromCty(result, at)
	if x.inexact {
		v.forgetShapes()
	}
	return v.marked(x.marks).loosen(fn.passes)
}
