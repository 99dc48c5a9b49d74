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
	case name == "can" && len(e.Args) == 1:
		if v, doubtful := f.attempt(e.Args[0]); v.Kind == failed || !doubtful {
			return boolean(v.Kind != failed)
		}
		return unknown()
	case name == "file" || name == "fileexists":
		return f.file(name, e.Args)
	case !supported(name):
		return f.doubt()
	}
	args, ok := f.all(e.Args)
	if !ok {
		return failure()
	}
	if e.ExpandFinal && len(args) > 0 {
		last := args[len(args)-1]
		args = args[:len(args)-1]
		for _, item := range last.Items {
			args = append(args, item.secret(last.Sensitive))
		}
		if last.Kind != List || last.Open {
			if f.doubts++; name != "merge" {
				return unknown()
			}
			args = append(args, unknown())
		}
	}
	for _, arg := range args {
		if !f.spend(len(arg.Entries) + len(arg.Items)) {
			return f.doubt()
		}
	}
	if v := f.structural(name, args); v != nil {
		return v
	}
	at := f.placeOf(e)
	if len(args) == 1 && args[0].Kind == Scalar {
		at = args[0].At // lower(var.stage) is put right where the stage is set
	}
	return f.library(name, args, at)
}

func supported(name string) bool {
	switch name {
	case "merge", "lookup", "coalesce", "zipmap", "tomap", "tolist", "toset", "concat", "keys", "values", "length",
		"sensitive", "nonsensitive", "replace", "jsonencode":
		return true
	}
	_, ok := libraryFunction(name)
	return ok
}

// attempt evaluates e, and reports whether it may fail for all that is known.
func (f *frame) attempt(e hclsyntax.Expression) (v *Value, doubtful bool) {
	before := f.doubts
	v = f.eval(e)
	doubtful, f.doubts = f.doubts > before, before
	return v, doubtful
}

func (f *frame) try(args []hclsyntax.Expression) *Value {
	result := failure()
	for _, arg := range args {
		v, doubtful := f.attempt(arg)
		if result = f.either(result, v); v.Kind != failed && !doubtful {
			return result
		}
	}
	f.doubts++
	return result
}

// structural returns nil for a call that it does not handle.
func (f *frame) structural(name string, args []*Value) *Value {
	switch {
	case name == "merge":
		return f.merge(args)
	case name == "coalesce":
		return f.coalesce(args)
	case name == "concat":
		return f.concat(args)
	case name == "lookup" && len(args) == 2:
		return f.index(args[0], args[1])
	case name == "lookup" && len(args) == 3:
		return f.lookup(args[0], args[1], args[2])
	case name == "zipmap" && len(args) == 2:
		return f.zipmap(args[0], args[1])
	case len(args) != 1:
		return nil
	}
	v := args[0]
	if v.Kind == Unknown || v.MaybeNull {
		f.doubts++
	}
	switch {
	case name == "sensitive" || name == "nonsensitive":
		return v.with(func(c *Value) { c.Sensitive = name == "sensitive" })
	case name == "tomap" && v.Kind == Unknown:
		return v.asMap()
	case name == "tomap" && v.Kind == Map, name == "tolist" && v.Kind == List:
		return v.with(func(c *Value) { c.set = false })
	case name == "toset" && v.Kind == List:
		return toSet(v)
	case v.Kind == Null && strings.HasPrefix(name, "to"):
		return v
	case name == "length" && v.Kind == Scalar:
		return f.library("strlen", args, v.At)
	case name != "keys" && name != "values" && name != "length":
		return nil
	}
	return f.list(name, v)
}

// list evaluates keys, values and length.
func (f *frame) list(name string, v *Value) *Value {
	all, open := elements(v)
	list := &Value{Kind: List, Open: open}
	for _, e := range all {
		switch {
		case e.maybe:
			list.Open = true
		case name == "keys":
			list.Items = append(list.Items, e.key)
		default:
			list.Items = append(list.Items, e.value)
		}
	}
	switch {
	case name == "length" && !list.Open && !v.MaybeNull:
		return &Value{Kind: Scalar, scalar: cty.NumberIntVal(int64(len(all)))}
	case name == "length" || v.Kind != Map:
		return f.doubt()
	}
	return list
}

func (f *frame) merge(args []*Value) *Value {
	size := 0
	for _, arg := range args {
		if arg.Kind == Scalar || arg.Kind == List {
			return failure()
		}
		if size += len(arg.Entries); arg.Kind == Unknown {
			f.doubts++
		}
		if !f.spend(size / 8) {
			return f.doubt()
		}
	}
	merged := Merge(args...)
	// Nulls of one map type merge to null, and others to an empty map.
	merged.MaybeNull = len(args) > 0 && !slices.ContainsFunc(args, func(v *Value) bool { return v.Kind != Null && !v.MaybeNull })
	return merged
}

func (f *frame) coalesce(args []*Value) *Value {
	result := failure()
	for _, arg := range args {
		if s, known := arg.with(func(c *Value) { c.MaybeNull = false }).String(); arg.Kind == Null || known && s == "" {
			continue
		}
		if arg.Kind == Unknown {
			return f.doubt()
		}
		result = f.either(result, arg.with(func(c *Value) { c.MaybeNull = false }))
		// A map of which nothing is known, such as a library's input, may be null.
		if !arg.MaybeNull && (!arg.Open || len(arg.Entries) > 0) {
			return result
		}
	}
	f.doubts++
	return result
}

func (f *frame) lookup(m, key, fallback *Value) *Value {
	if m.Kind != Map || key.Kind == Null {
		return f.doubt()
	}
	before := f.doubts
	v := f.index(m, key)
	if f.doubts == before && v.Kind != failed {
		return v
	}
	if f.doubts = before; m.MaybeNull {
		f.doubts++
	}
	return f.either(v, fallback)
}

func (f *frame) concat(args []*Value) *Value {
	list := &Value{Kind: List}
	for _, arg := range args {
		if arg.Kind != List || arg.MaybeNull {
			f.doubts++
			list.Open = true
			continue
		}
		for _, item := range arg.Items {
			list.Items = append(list.Items, item.secret(arg.Sensitive))
		}
		list.Open, list.Parts = list.Open || arg.Open, joinParts(list.Parts, arg.Parts)
	}
	return list
}

func (f *frame) zipmap(keys, values *Value) *Value {
	if keys.Kind != List || keys.Open || keys.Sensitive {
		return f.doubt()
	}
	known := values.Kind == List && !values.Open
	if !known {
		f.doubts++
	} else if len(values.Items) != len(keys.Items) {
		return failure()
	}
	var entries []Entry
	for i, key := range keys.Items {
		name, ok := key.String()
		if !ok || key.Sensitive {
			return f.doubt()
		}
		value := unknown()
		if known {
			value = values.Items[i].secret(values.Sensitive)
		}
		entries = append(entries, Entry{Key: name, Value: value, At: key.At})
	}
	m := MapOf(entries)
	m.Parts = []Place{keys.At}
	return m
}
