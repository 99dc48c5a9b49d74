package eval

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// call evaluates the functions that can say something about partly known
// arguments here, and hands the rest to the library.
func (f *frame) call(e *hclsyntax.FunctionCallExpr) *Value {
	name := strings.TrimPrefix(e.Name, "core::")
	switch {
	case name == "try" && !e.ExpandFinal:
		return f.try(e.Args)
	case name == "can" && len(e.Args) == 1 && !e.ExpandFinal:
		return f.can(e.Args[0])
	case (name == "file" || name == "fileexists") && len(e.Args) == 1:
		return f.file(name, e.Args[0])
	case !supported(name) && f.tracksMarks():
		args, _ := f.all(e.Args)
		return f.doubt().marked(f.heldMarks(args...))
	case !supported(name):
		return f.doubt()
	}
	args, ok := f.all(e.Args)
	if !ok {
		return failure()
	}
	var spread marks
	if e.ExpandFinal {
		written := args
		if args, ok = f.expand(name, written); !ok {
			return f.doubt().marked(f.heldMarks(written...))
		}
		spread = written[len(written)-1].ownMarks()
	}
	v := f.structural(name, args)
	if v == nil {
		at := f.placeOf(e)
		if len(args) == 1 && args[0].Kind == Scalar {
			at = args[0].At // lower(var.stage) is put right where the stage is set
		}
		v = f.library(name, args, at)
	}
	return f.markResult(name, v, args).marked(spread)
}

// expand spreads the last argument, as "..." does.
func (f *frame) expand(name string, args []*Value) ([]*Value, bool) {
	if len(args) == 0 || !f.spend(args[len(args)-1].count()) {
		return nil, false
	}
	last := args[len(args)-1]
	args = slices.Clone(args[:len(args)-1])
	for _, item := range last.Items {
		args = append(args, item.within(last))
	}
	if last.MaybeNull {
		f.doubts++
	}
	if last.Kind != List || last.Open {
		return append(args, orUnknown(last.rest)), name == "merge"
	}
	return args, true
}

func supported(name string) bool {
	switch name {
	case "merge", "lookup", "coalesce", "zipmap", "tomap", "tolist", "toset", "concat", "flatten", "keys", "values", "length",
		"one", "tostring", "tonumber", "tobool", "sensitive", "nonsensitive":
		return true
	case "strlen", "regexreplace": // parts of length and replace
		return false
	}
	_, ok := library[name]
	return ok
}

// structural returns nil for a call that it does not handle.
func (f *frame) structural(name string, args []*Value) *Value {
	if name == "lookup" && (len(args) == 2 || len(args) == 3) {
		return f.lookup(args[0], args[1], args[2:]...)
	}
	for _, arg := range args {
		if !f.spend(arg.count()) {
			return f.doubt()
		}
	}
	switch {
	case name == "merge":
		return f.merge(args)
	case name == "coalesce":
		return f.coalesce(args)
	case name == "concat" && len(args) > 0:
		return f.concat(args)
	case name == "zipmap" && len(args) == 2:
		return f.zipmap(args[0], args[1])
	case len(args) != 1:
		return nil
	case name == "sensitive":
		return args[0].marked(sensitive)
	case name == "nonsensitive":
		f.doubts++ // older versions refuse nonsensitive of a plain value
		return args[0].unmarked(sensitive)
	case args[0].vague():
		f.doubts++
	}
	return f.unary(name, args[0])
}

func (f *frame) unary(name string, v *Value) *Value {
	switch {
	case v.Kind == Null && strings.HasPrefix(name, "to"):
		return v
	case name == "tostring":
		return f.convertScalar(v, cty.String)
	case name == "tonumber":
		return f.convertScalar(v, cty.Number)
	case name == "tobool":
		return f.convertScalar(v, cty.Bool)
	case name == "tomap" && v.Kind == Unknown:
		f.doubts++
		return v.asMap()
	case name == "tomap" && v.Kind == Map, name == "tolist" && v.Kind == List:
		return v.with(func(c *Value) { c.set = false }).loosen(f.unify(v))
	case name == "toset" && v.Kind == List:
		return toSet(v.loosen(f.unify(v)))
	case name == "flatten" && v.Kind == List:
		flat := &Value{Kind: List}
		f.flatten(v, flat, maxNesting)
		return flat
	case name == "one" && v.Kind == List && !v.Open && len(v.Items) == 0:
		return &Value{Kind: Null}
	case name == "one" && v.Kind == List && !v.Open && len(v.Items) == 1:
		return v.Items[0].within(v)
	case name == "length" && v.isString():
		return f.library("strlen", []*Value{v}, v.At)
	case name == "length" || (name == "keys" || name == "values") && v.Kind == Map:
		return f.list(name, v)
	}
	return nil
}
