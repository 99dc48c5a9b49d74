package eval

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tagfix/tagfix/internal/terraform/module"
)

// call evaluates the functions that can say something about partly known
// arguments here, and hands the rest to the library.
func (f *frame) call(e *hclsyntax.FunctionCallExpr) *Value {
	name := strings.TrimPrefix(e.Name, "core::")
	if slices.Contains(module.VolatileFunctions(), name) {
		args, _ := f.all(e.Args)
		return f.doubt().marked(volatile | f.heldMarks(args...))
	}

	// In a Terragrunt file, any other function is Terragrunt's.
	if c := f.config(); c != nil && !Knows(name) {
		return f.terragruntCall(c, e)
	}
	switch {
	// These take their arguments as they are written.
	case name == "try" && !e.ExpandFinal:
		return callTry(f, e.Args)
	case name == "can" && len(e.Args) == 1 && !e.ExpandFinal:
		return callCan(f, e.Args[0])
	case isFileFunction(name) && len(e.Args) > 0:
		return f.file(name, e)
	// The result is unknown, but is marked as the arguments are.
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
		args, ok = f.expand(name, written)
		if !ok {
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

	// Only merge can do with a list that is not wholly known: the rest is one more unknown map.
	if last.Kind != List || last.Open {
		return append(args, orUnknown(last.rest)), name == "merge"
	}
	return args, true
}

// Knows reports whether a function of this name can be evaluated.
func Knows(name string) bool {
	return supported(name) || isFileFunction(name) || name == "try" || name == "can"
}

// Exists reports whether Terraform or OpenTofu has a function of this name, or a provider may.
func Exists(name string) bool {
	const notEvaluated = `abspath base64gunzip base64gzip cidrcontains cidrhost cidrnetmask cidrsubnet cidrsubnets
		rsadecrypt templatestring textdecodebase64 textencodebase64 uuidv5`
	name = strings.TrimPrefix(name, "core::")
	others := append(strings.Fields(notEvaluated), module.VolatileFunctions()...)
	return Knows(name) || slices.Contains(others, name) || strings.HasPrefix(name, "provider::")
}

// supported reports whether a function is one that takes its arguments evaluated.
func supported(name string) bool {
	_, inLibrary := library()[name]
	return inLibrary || structurals()[name] != nil || name == "lookup"
}

// structural returns nil for a call that it does not handle.
func (f *frame) structural(name string, args []*Value) *Value {
	// Only lookup costs the same however large its arguments are.
	if name == "lookup" && (len(args) == 2 || len(args) == 3) {
		return callLookup(f, args[0], args[1], args[2:]...)
	}
	for _, arg := range args {
		if !f.spend(arg.count()) {
			return f.doubt()
		}
	}
	if impl := structurals()[name]; impl != nil {
		return impl(f, args)
	}
	return nil
}
