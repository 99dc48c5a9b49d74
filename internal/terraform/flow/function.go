package flow

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

func (t *tracer) call(e *hclsyntax.FunctionCallExpr) []link {
	name := strings.TrimPrefix(e.Name, "core::")
	args := e.Args
	switch {
	case len(args) == 0:
		return nil
	case name == "merge":
		return t.merge(e)
	case e.ExpandFinal:
		return t.derived(args...)
	}
	switch name {
	case "tomap", "sensitive", "nonsensitive":
		return t.trace(args[0])
	case "try":
		return append(with(t.trace(args[0]), soft), with(t.all(args[1:]...), Switched|soft)...)
	case "can":
		return with(keysOf(t.trace(args[0])), soft)
	case "coalesce":
		return t.coalesce(args)
	case "lookup":
		if len(args) == 2 {
			return t.index(args[0], args[1])
		} else if len(args) == 3 {
			return append(with(t.index(args[0], args[1]), soft), with(t.trace(args[2]), Switched)...)
		}
	case "length", "keys":
		return keysOf(t.trace(args[0]))
	case "values":
		return place(pick(t.trace(args[0]), anyStep), anyStep)
	case "one", "element":
		return append(pick(t.trace(args[0]), anyStep), t.derived(args[1:]...)...)
	case "concat", "tolist", "toset", "distinct":
		return t.list(args)
	case "flatten":
		links := t.list(args)
		return append(links, pick(links, anyStep)...)
	case "compact", "sort", "join", "setunion":
		return append(t.derived(args[:len(args)-1]...), derive(asList(t.trace(args[len(args)-1])))...)
	}
	return t.derived(args...)
}

// list traces a function that puts its arguments' elements in one list, in no known order.
func (t *tracer) list(args []hclsyntax.Expression) []link {
	var links []link
	for _, l := range asList(t.all(args...)) {
		first, rest := l.At.split()
		if l.At != "" {
			l.At = PathOf(anyStep) + rest
		}
		switch {
		case l.At == "" && len(args) > 1:
			l.Traits |= Yields
		case l.At != "" && (first != anyStep || len(args) > 1):
			l.Traits |= partial
		}
		links = append(links, l)
	}
	return links
}

// asList marks what is itself the argument of a list function, rather than made into a list first.
func asList(links []link) []link {
	for i, l := range links {
		if l.At == "" && l.Traits&(Derived|Mapped) == 0 {
			links[i].Traits |= Listlike
		}
	}
	return links
}

// coalesce also counts an argument as tested, since setting it displaces a fallback that is not empty.
func (t *tracer) coalesce(args []hclsyntax.Expression) []link {
	var links []link
	for i, arg := range args {
		traced := t.trace(arg)
		if i > 0 {
			traced = with(traced, Switched)
		}
		links = append(links, traced...)
		if slices.ContainsFunc(args[i+1:], func(e hclsyntax.Expression) bool { return !holdsNoTag(e) }) {
			links = append(links, keysOf(traced)...)
		}
	}
	return links
}

// merge also notes what each argument wins over, and whether a later one wins over it.
func (t *tracer) merge(e *hclsyntax.FunctionCallExpr) []link {
	var links []link
	beats := ""
	for i, arg := range e.Args {
		traced := t.trace(arg)
		last := i == len(e.Args)-1
		if last && e.ExpandFinal {
			traced = pick(traced, anyStep)
			beats = Several
			last = false
			for j := range traced {
				traced[j].Traits &^= partial // one element is enough to be in the result
			}
		}
		for _, l := range traced {
			if first, _ := l.At.split(); l.At == "" {
				l.Beats = bothBeaten(l.Beats, beats)
				if !last {
					l.Traits |= Yields
				}
			} else if len(e.Args) > 1 && (first == anyStep || first == everyStep) {
				l.Traits |= partial
			}
			links = append(links, l)
		}

		// The next argument wins over this one too.
		if named, ok := syntax.Bare(arg).(*hclsyntax.ScopeTraversalExpr); ok && len(named.Traversal) == 2 {
			beats = bothBeaten(beats, strings.Join(syntax.Steps(named.Traversal), "."))
		} else if !syntax.IsEmpty(arg) {
			beats = Several
		}
	}
	return links
}
