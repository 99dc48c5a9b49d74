package main

import (
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// instance is a module as one call uses it, with one input being followed.
type instance struct {
	*module
	input    string // set in the outermost instance only
	caller   *instance
	call     *call
	children map[string]*instance
	memo     map[string]flow
}

func instantiate(m *module, caller *instance, c *call) *instance {
	in := &instance{module: m, caller: caller, call: c, children: map[string]*instance{}, memo: map[string]flow{}}
	for name, c := range m.calls {
		if c.module != nil {
			in.children[name] = instantiate(c.module, in, c)
		}
	}
	return in
}

// scope evaluates flows in an instance, with the iterators that are in force.
type scope struct {
	*instance
	iterators map[string]flow
	constants *hcl.EvalContext // the iterators whose value is known
}

func (s scope) with(name string, f flow) scope {
	iterators := map[string]flow{}
	maps.Copy(iterators, s.iterators)
	iterators[name] = f
	s.iterators = iterators
	return s
}

// iterating binds name.key and name.value to the elements of a collection.
func (s scope) iterating(name string, collection flow) scope {
	return s.with(name, flow{attrs: map[string]flow{"key": collection.own(), "value": collection.element()}})
}

// inside returns the scope of a resource's or a call's arguments.
func (in *instance) inside(body *hclsyntax.Body) scope {
	s := scope{instance: in}
	return s.iterating("each", s.eval(argument(body, "for_each")))
}

// once also cuts cycles: a value does not depend on the input through itself.
func (in *instance) once(key string, compute func() flow) flow {
	if _, seen := in.memo[key]; !seen {
		in.memo[key] = flow{}
		in.memo[key] = compute()
	}
	return in.memo[key]
}

func (in *instance) variable(name string) flow {
	if in.caller == nil {
		return flow{whole: name == in.input}
	}
	return in.once("var."+name, func() flow {
		return in.caller.inside(in.call.body).eval(argument(in.call.body, name))
	})
}

func (in *instance) output(name string) flow {
	return in.once("output."+name, func() flow { return scope{instance: in}.eval(in.outputs[name]) })
}

// called is the flow of module.NAME, of which only the wanted output is
// evaluated, since the others may depend on the expression that asks.
func (in *instance) called(name, wanted string) flow {
	child := in.children[name]
	if child == nil {
		return flow{} // passing it the input is reported by itself
	}
	outputs := flow{attrs: map[string]flow{}}
	for output := range child.outputs {
		if output == wanted || child.outputs[wanted] == nil {
			outputs.attrs[output] = child.output(output)
		}
	}
	if body := child.call.body; argument(body, "count") != nil || argument(body, "for_each") != nil {
		return holding(outputs)
	}
	return outputs
}

// resourceTags is the flow of a resource's attribute such as tags or tags_all.
func (in *instance) resourceTags(resourceType, name, attribute string) flow {
	attribute = strings.TrimSuffix(attribute, "_all")
	for _, b := range in.blocks {
		if b.Type == "resource" && slices.Equal(b.Labels, []string{resourceType, name}) {
			return in.once(resourceType+"."+name+"."+attribute, func() flow {
				return in.inside(b.Body).eval(argument(b.Body, attribute))
			})
		}
	}
	return flow{}
}

func (s scope) eval(expr hclsyntax.Expression) flow {
	switch e := expr.(type) {
	case *hclsyntax.ScopeTraversalExpr, *hclsyntax.RelativeTraversalExpr, *hclsyntax.IndexExpr, *hclsyntax.SplatExpr:
		return s.reference(e)
	case *hclsyntax.ParenthesesExpr:
		return s.eval(e.Expression)
	case *hclsyntax.TemplateWrapExpr:
		return s.eval(e.Wrapped)
	case *hclsyntax.ObjectConsExpr:
		return s.object(e)
	case *hclsyntax.TupleConsExpr:
		return holding(s.anyOf(e.Exprs...))
	case *hclsyntax.ConditionalExpr:
		return s.conditional(e)
	case *hclsyntax.ForExpr:
		return s.loop(e)
	case *hclsyntax.FunctionCallExpr:
		return s.function(e)
	case *hclsyntax.BinaryOpExpr:
		if isEmpty(e.RHS) {
			return s.eval(e.LHS).own()
		}
		return s.anyOf(e.LHS, e.RHS).flat()
	case *hclsyntax.UnaryOpExpr:
		return s.eval(e.Val).flat()
	case *hclsyntax.TemplateExpr:
		return s.anyOf(e.Parts...).flat()
	case *hclsyntax.TemplateJoinExpr:
		return s.eval(e.Tuple).flat()
	}
	return flow{}
}

func (s scope) anyOf(exprs ...hclsyntax.Expression) (f flow) {
	for _, expr := range exprs {
		f = join(f, s.eval(expr))
	}
	return f
}

func (s scope) object(e *hclsyntax.ObjectConsExpr) flow {
	named, computed := flow{attrs: map[string]flow{}}, flow{}
	for _, item := range e.Items {
		value := s.eval(item.ValueExpr)
		if name := literal(item.KeyExpr); name == "" {
			key := s.eval(item.KeyExpr.(*hclsyntax.ObjectConsKeyExpr).Wrapped)
			computed = join(computed, join(key.flat(), holding(value)))
		} else if value.depends() {
			named.attrs[name] = value
		}
	}
	return join(named, computed)
}

func (s scope) conditional(e *hclsyntax.ConditionalExpr) flow {
	yes, no := s.eval(e.TrueResult), s.eval(e.FalseResult)
	f := join(yes, no)
	if s.eval(e.Condition).depends() {
		f.part = true
		f.drops = f.drops || yes.whole && !no.whole && !isEmpty(e.FalseResult) || no.whole && !yes.whole && !isEmpty(e.TrueResult)
	}
	return f
}

// loopValue unrolls a loop over constant names, so that picking those names out
// of an object does not count as reading the rest of it.
func (s scope) loopValue(e *hclsyntax.ForExpr) (f flow) {
	list := e.CollExpr
	if names := namesOf(list); len(names) == 2 && names[0] == "local" {
		list = s.locals[names[1]]
	}
	tuple, ok := list.(*hclsyntax.TupleConsExpr)
	if !ok {
		s.constants = nil
		return s.eval(e.ValExpr)
	}
	for _, item := range tuple.Exprs {
		s.constants = &hcl.EvalContext{Variables: map[string]cty.Value{e.ValVar: cty.StringVal(literal(item))}}
		f = join(f, s.eval(e.ValExpr))
	}
	return f
}

func (s scope) loop(e *hclsyntax.ForExpr) flow {
	collection := s.eval(e.CollExpr)
	s = s.with(e.KeyVar, collection.own()).with(e.ValVar, collection.element())
	value := s.loopValue(e)
	if e.Group {
		value = holding(value)
	}
	f := join(collection.own(), s.anyOf(e.KeyExpr, e.CondExpr).flat())
	f.whole = collection.whole
	return join(f, holding(value))
}
