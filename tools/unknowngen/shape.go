package unknowngen

import (
	"go/ast"
	"maps"
	"slices"
	"strings"
)

// A shape is what the source shows of a schema, a resource or a map of schemas. It is nil where that cannot be read.
type shape struct {
	outcome outcome
	within  map[string]*shape
}

// either is the shape of something that is one of two, depending on a condition.
func either(a, b *shape) *shape {
	if a == nil || b == nil {
		return nil
	}
	both := &shape{a.outcome, maps.Clone(a.within)}
	if a.outcome != b.outcome {
		both.outcome = notKnown
	}
	for name, inner := range b.within {
		both.set(name, inner, true)
	}
	return both
}

func (s *shape) set(name string, inner *shape, conditional bool) {
	if old, exists := s.within[name]; exists && conditional {
		inner = either(old, inner)
	}
	s.within[name] = inner
}

// A scope evaluates the expressions of one function call.
type scope struct {
	file     *file
	receiver string
	locals   map[string]*shape
	depth    int
}

// maxCalls ends recursion.
const maxCalls = 20

// shapeOf evaluates a declaration. Nothing is cached, since callers alter what they get.
func shapeOf(d *declaration, arguments []*shape, depth int) *shape {
	if d == nil || depth > maxCalls {
		return nil
	}
	s := &scope{d.file, receiverOf(d.function), map[string]*shape{}, depth + 1}
	if d.function == nil {
		return s.eval(d.value)
	}
	for _, parameters := range d.function.Type.Params.List {
		for _, name := range parameters.Names {
			if len(arguments) > 0 {
				s.locals[name.Name], arguments = arguments[0], arguments[1:]
			}
		}
	}
	return s.run(d.function.Body)
}

func (s *scope) eval(e ast.Expr) *shape {
	switch e := e.(type) {
	case *ast.UnaryExpr:
		return s.eval(e.X)
	case *ast.StarExpr:
		return s.eval(e.X)
	case *ast.TypeAssertExpr:
		return s.eval(e.X)
	case *ast.CompositeLit:
		return s.literal(e)
	case *ast.FuncLit:
		return s.run(e.Body)
	case *ast.CallExpr:
		return s.call(e)
	case *ast.IndexExpr:
		if outer := s.eval(e.X); outer != nil {
			return outer.within[s.key(e.Index)]
		}
		return nil
	case *ast.SelectorExpr:
		if e.Sel.Name == "Schema" || e.Sel.Name == "Elem" {
			return s.eval(e.X)
		}
	case *ast.Ident:
		if local, isLocal := s.locals[e.Name]; isLocal {
			return local
		}
	}
	return shapeOf(s.file.find(e, s.receiver), nil, s.depth)
}

// key returns the value of a string literal or constant.
func (s *scope) key(e ast.Expr) string {
	if d := s.file.find(e, ""); d != nil && d.value != nil {
		return text(d.value)
	}
	return text(e)
}

func (s *scope) literal(e *ast.CompositeLit) *shape {
	result := &shape{inPlace, map[string]*shape{}}
	if _, isMap := e.Type.(*ast.MapType); isMap {
		for _, element := range e.Elts {
			pair := element.(*ast.KeyValueExpr)
			result.within[s.key(pair.Key)] = s.eval(pair.Value)
		}
		return result
	}
	fields := fieldsOf(e)
	if flag := fields["ForceNew"]; flag != nil {
		result.outcome = forceNew(flag)
	}
	for _, name := range []string{"Elem", "Schema", "SchemaFunc"} {
		if inner := s.eval(fields[name]); inner != nil {
			result.within = inner.within
		}
	}
	return result
}

func forceNew(flag ast.Expr) outcome {
	switch lastName(flag) {
	case "true":
		return replaces
	case "false":
		return inPlace
	}
	return notKnown
}

func (s *scope) call(e *ast.CallExpr) *shape {
	if function, isInline := e.Fun.(*ast.FuncLit); isInline {
		return s.run(function.Body)
	}
	var arguments []*shape
	for _, argument := range e.Args {
		arguments = append(arguments, s.eval(argument))
	}
	name := lastName(e.Fun)
	if name != "make" && !strings.EqualFold(name, "MergeSchemas") {
		return shapeOf(s.file.find(e.Fun, s.receiver), arguments, s.depth)
	}
	merged := &shape{inPlace, map[string]*shape{}}
	for _, argument := range arguments {
		if argument != nil {
			maps.Copy(merged.within, argument.within)
		}
	}
	return merged
}

// run follows the assignments of a function's body, and returns what it may return.
func (s *scope) run(body *ast.BlockStmt) *shape {
	var results []*shape
	ast.Inspect(body, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.ReturnStmt:
			if len(node.Results) > 0 {
				results = append(results, s.eval(node.Results[0]))
			}
		case *ast.AssignStmt:
			conditional := !slices.Contains(body.List, ast.Stmt(node))
			s.assign(node.Lhs[0], node.Rhs[0], conditional)
		case *ast.ExprStmt:
			s.eval(node.X) // a call may alter its arguments
		case *ast.RangeStmt:
			s.copyInLoop(node)
		default:
			return true
		}
		return false
	})
	if len(results) == 0 {
		return nil
	}
	result := results[0]
	for _, other := range results[1:] {
		result = either(result, other)
	}
	return result
}

func (s *scope) assign(target, value ast.Expr, conditional bool) {
	switch target := target.(type) {
	case *ast.Ident:
		assigned := s.eval(value)
		if old, exists := s.locals[target.Name]; exists && conditional {
			assigned = either(old, assigned)
		}
		s.locals[target.Name] = assigned
	case *ast.IndexExpr:
		if outer := s.eval(target.X); outer != nil {
			outer.set(s.key(target.Index), s.eval(value), conditional)
		}
	case *ast.SelectorExpr:
		owner := s.eval(target.X)
		switch field := target.Sel.Name; {
		case owner == nil:
		case field == "ForceNew" && forceNew(value) != owner.outcome:
			owner.outcome = notKnown
		case field == "Elem" || field == "Schema":
			old := owner.within
			owner.within = map[string]*shape{}
			if both := either(&shape{within: old}, s.eval(value)); both != nil {
				owner.within = both.within
			}
		}
	}
}

// copyInLoop follows "for k, v := range a { b[k] = v }". What other loops add stays not known.
func (s *scope) copyInLoop(loop *ast.RangeStmt) {
	from := s.eval(loop.X)
	if from == nil || len(loop.Body.List) != 1 {
		return
	}
	assignment, isAssignment := loop.Body.List[0].(*ast.AssignStmt)
	if !isAssignment || lastName(assignment.Rhs[0]) != lastName(loop.Value) {
		return
	}
	target, isEntry := assignment.Lhs[0].(*ast.IndexExpr)
	if !isEntry {
		return
	}
	if to := s.eval(target.X); to != nil {
		maps.Copy(to.within, from.within)
	}
}
