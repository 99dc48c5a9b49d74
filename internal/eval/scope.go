package eval

import (
	"strconv"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tagfix/tagfix/internal/project"
	"github.com/tagfix/tagfix/internal/syntax"
)

// Limits on evaluation, in steps of about one expression node. Past them a value is unknown.
const (
	// StepsPerArgument may always be spent on one argument, with all that it refers to.
	StepsPerArgument = 500
	// SpareSteps are shared by the arguments of one entry module that need more.
	SpareSteps = 2_000_000
	// MaxDepth bounds nested expressions and chains of references together.
	MaxDepth = 2_000
	// maxRepeats bounds the elements of one for_each that are looked at one by one.
	maxRepeats = 256
)

// A Scope is an instance, with the names that for_each, dynamic blocks and for expressions add.
type Scope struct {
	*Instance
	bindings *binding
	// Maybe says that this turn of a for_each may not happen.
	Maybe bool
}

type binding struct {
	name  string
	value *Value
	outer *binding
}

// Scope returns the scope of the instance's top level.
func (in *Instance) Scope() Scope { return Scope{Instance: in} }

// Index returns the key of a for_each's turn as an address has it, or "" if there is none or it is not known.
func (s Scope) Index() string {
	if s.bindings != nil {
		if key, known := s.bindings.value.Entries[0].Value.String(); known {
			return "[" + strconv.Quote(key) + "]"
		}
	}
	return ""
}

func (s Scope) bind(name string, v *Value) Scope {
	s.bindings = &binding{name, v, s.bindings}
	return s
}

func (s Scope) frame(a *syntax.Attr) *frame {
	if s.entry.depth == 0 {
		s.entry.allowance = StepsPerArgument
	}
	return &frame{Scope: s, attr: a}
}

// spend takes steps from the budget, and reports whether there were enough.
func (f *frame) spend(steps int) bool {
	e := f.entry
	switch {
	case e.depth > MaxDepth:
		return false
	case steps <= e.allowance:
		e.allowance -= steps
	case steps <= e.spare:
		e.spare -= steps
	default:
		return false
	}
	return true
}

// Eval returns what is known of an argument's value. A missing argument is null.
func (s Scope) Eval(a *syntax.Attr) *Value {
	if a == nil {
		return &Value{Kind: Null}
	}
	if text, ok := a.Literal(); ok {
		return Text(text).with(func(c *Value) { c.At = Place{s.Module, a, a.Value.Start} })
	}
	return s.EvalIn(a, a.Expr())
}

// EvalIn evaluates e, which is a part of a's expression.
func (s Scope) EvalIn(a *syntax.Attr, e hclsyntax.Expression) *Value {
	if v := s.frame(a).eval(e); v.Kind != failed {
		return v
	}
	return &Value{At: Place{s.Module, a, a.Value.Start}}
}

// Assuming evaluates a, in which the variable name has the value v.
func (s Scope) Assuming(name string, v *Value, a *syntax.Attr) *Value {
	variables := MapOf([]Entry{{Key: name, Value: v}})
	variables.Open = true
	return s.bind("var", variables).Eval(a)
}

// Repeat returns a scope for each known element of a for_each, with the element
// under name, and one more for all the elements that are not known.
func (s Scope) Repeat(forEach *syntax.Attr, name string) []Scope {
	if forEach == nil {
		return []Scope{s}
	}
	turns, open := elements(s.Eval(forEach))
	if open || len(turns) > maxRepeats {
		turns = append(turns[:min(len(turns), maxRepeats)], element{unknown(), unknown(), true})
	}
	scopes := make([]Scope, len(turns))
	for i, turn := range turns {
		scopes[i] = s.bind(name, &Value{Kind: Map, Entries: []Entry{{Key: "key", Value: turn.key}, {Key: "value", Value: turn.value}}})
		scopes[i].Maybe = s.Maybe || turn.maybe
	}
	return scopes
}

// Absent reports whether count or for_each is known to leave a block with no instance.
func (in *Instance) Absent(d *project.Decl) bool {
	if a := d.Attr("count"); a != nil {
		if n, known := in.shared(a).as(cty.Number); known && n.AsBigFloat().Sign() == 0 {
			return true
		}
	}
	if a := d.Attr("for_each"); a != nil {
		if turns, open := elements(in.shared(a)); !open && len(turns) == 0 {
			return true
		}
	}
	return in.Parent != nil && !in.Merged && in.Parent.Absent(in.Call.Decl)
}

// JSON returns the text of an argument that holds JSON, as jsonencode or a string.
// What is not known in it becomes null.
func (s Scope) JSON(a *syntax.Attr) []byte {
	if a == nil {
		return nil
	}
	if call, ok := project.Bare(a.Expr()).(*hclsyntax.FunctionCallExpr); ok && call.Name == "jsonencode" && len(call.Args) == 1 {
		f := s.frame(a)
		text, _ := f.library("jsonencode", []*Value{f.nullify(f.eval(call.Args[0]))}, Place{}).String()
		return []byte(text)
	}
	text, _ := s.Eval(a).String()
	return []byte(text)
}

func (f *frame) nullify(v *Value) *Value {
	if !f.spend(1) || v.Kind == Unknown || v.Kind == failed || v.Sensitive {
		return &Value{Kind: Null}
	}
	known := &Value{Kind: v.Kind, scalar: v.scalar}
	for _, e := range v.Entries {
		known.Entries = append(known.Entries, Entry{Key: e.Key, Value: f.nullify(e.Value)})
	}
	for _, item := range v.Items {
		known.Items = append(known.Items, f.nullify(item))
	}
	return known
}
