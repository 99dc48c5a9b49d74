package main

import "github.com/hashicorp/hcl/v2/hclsyntax"

// function returns the flow of a call. Of a function that is not named here,
// the result may depend on anything in the arguments.
func (s scope) function(e *hclsyntax.FunctionCallExpr) flow {
	if len(e.Args) == 0 {
		return flow{}
	}
	switch e.Name {
	case "merge", "concat", "try", "tomap", "tolist", "toset", "distinct", "nonsensitive", "sensitive":
		if last := len(e.Args) - 1; e.ExpandFinal {
			return join(s.anyOf(e.Args[:last]...), s.eval(e.Args[last]).element())
		}
		return s.anyOf(e.Args...)
	case "coalesce":
		var f flow
		for _, arg := range e.Args {
			next := s.eval(arg)
			next.drops = next.drops || f.whole && !next.whole && !isEmpty(arg)
			f = join(f, next)
		}
		return f
	case "lookup":
		return s.lookup(e.Args)
	case "one", "element":
		return join(s.eval(e.Args[0]).element(), s.anyOf(e.Args[1:]...).flat())
	case "keys":
		f := s.eval(e.Args[0])
		return join(f.own(), flow{whole: f.whole})
	case "length", "can":
		return s.eval(e.Args[0]).own()
	case "values":
		f := s.eval(e.Args[0])
		return join(f.own(), holding(f.element()))
	case "flatten":
		return flatten(s.eval(e.Args[0]))
	}
	return s.anyOf(e.Args...).flat()
}

func (s scope) lookup(args []hclsyntax.Expression) flow {
	if len(args) < 2 {
		return flow{}
	}
	collection, fallback := s.eval(args[0]), s.anyOf(args[2:]...)
	if name := literal(args[1]); name != "" {
		return join(collection.attr(name), fallback)
	}
	return join(join(collection.element(), s.eval(args[1]).flat()), fallback)
}

// flatten takes each level that holds unnamed elements for a list.
func flatten(list flow) flow {
	out := list.own()
	for list.each != nil {
		out.whole = out.whole || list.whole
		out = join(out, list.own())
		list = *list.each
		out = join(out, holding(flow{whole: list.whole, part: list.part, attrs: list.attrs}))
	}
	return out
}
