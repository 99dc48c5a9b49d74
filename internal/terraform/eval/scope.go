package eval

import (
	"bytes"
	"slices"
	"strconv"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tagfix/tagfix/internal/terraform/refs"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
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
	if key, known := s.key(); known {
		return "[" + strconv.Quote(key) + "]"
	}
	return ""
}

// key returns the known key of the turn of the top-level block's for_each.
func (s Scope) key() (string, bool) {
	for b := s.bindings; b != nil; b = b.outer {
		if b.name == "each" {
			return b.value.Get("key").key()
		}
	}
	return "", false
}

// Turn tells the scope from the other turns of every for_each and dynamic block around it, as far as their keys are known.
func (s Scope) Turn() (keys string) {
	for b := s.bindings; b != nil; b = b.outer {
		if key := b.value.Get("key"); key != nil {
			keys += strconv.Quote(key.Text())
		}
	}
	return keys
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

// Eval returns what is known of an argument's value. A missing argument is null.
func (s Scope) Eval(a *syntax.Attr) *Value {
	if a == nil {
		return s.entry.tree.null
	}
	if s.Module.GeneratedFromEnvironment(a.File) {
		return s.argument(a).marked(environmental)
	}
	return s.argument(a)
}

func (s Scope) argument(a *syntax.Attr) *Value {
	if text, ok := a.Literal(); ok {
		return textAt(text, Place{s.Module, a, a.Value.Start})
	}
	cuts := s.entry.cuts
	if v := s.frame(a).eval(a.Expr()); v.Kind != failed {
		return s.entry.since(cuts, v)
	}
	return &Value{At: Place{s.Module, a, a.Value.Start}, Fails: true}
}

// Once is Eval for an argument that others ask about too. Outside any for_each, it is evaluated only once.
func (s Scope) Once(a *syntax.Attr) *Value {
	if a == nil || s.bindings != nil {
		return s.Eval(a)
	}
	return s.shared(a)
}

// ScopesOf returns an argument's scope in each turn of the for_each and dynamic blocks around it.
func (in *Instance) ScopesOf(a *syntax.Attr) []Scope {
	scopes := []Scope{in.Scope()}
	if a == nil {
		return scopes
	}

	// Find the dynamic blocks around the argument.
	var around []*syntax.Attr // innermost first
	for b := a.Parent.Parent; b != nil; b = b.Parent {
		if b.Type == "dynamic" && b.Attr("for_each") != nil {
			around = append(around, b.Attr("for_each"))
		}
	}

	// Turns are told apart only if that can make a difference.
	reads := func(root string) bool { return bytes.Contains(a.Text(), []byte(root)) }
	if forEach := refs.Iterated(in.Module, a, "each"); forEach != nil && (reads("each") || len(around) > 0) {
		scopes = scopes[0].Repeat(forEach, "each")
	}

	for _, forEach := range slices.Backward(around) {
		var inner []Scope
		for _, s := range scopes[:min(len(scopes), maxRepeats)] {
			inner = append(inner, s.Turns(forEach.Parent)...)
		}
		scopes = inner
	}

	if d := in.Module.Owner(a); d != nil && reads("self") {
		for i, s := range scopes {
			scopes[i] = s.bind("self", s.object(d))
		}
	}
	return scopes
}

// Repeat returns a scope for each known element of a for_each, with the element
// under name, and one more for all the elements that are not known.
func (s Scope) Repeat(forEach *syntax.Attr, name string) []Scope {
	if forEach == nil {
		return []Scope{s}
	}

	// Only the turns of a top-level block are asked for often enough to remember.
	if s.bindings != nil || s.Maybe || name != "each" {
		return s.repeat(forEach, name)
	}
	scopes, done := s.turns.get(forEach)
	if !done {
		scopes = s.repeat(forEach, name)
		s.turns.set(forEach, scopes)
	}
	return slices.Clone(scopes)
}

func (s Scope) repeat(forEach *syntax.Attr, name string) []Scope {
	collection := s.Once(forEach)
	limit := min(collection.count(), maxRepeats)
	if limit > 1 && !s.entry.draw(limit*stepsPerTurn) {
		limit = 0
	}
	turns, open := elements(collection, limit)
	if open {
		turns = append(turns, s.frame(forEach).otherElements(collection, limit))
	}
	scopes := make([]Scope, len(turns))
	for i, turn := range turns {
		each := turnValue(turn.key.marked(collection.marks&environmental), turn.value.marked(collection.ownMarks()))
		each.CutShort = collection.CutShort || (i == limit && limit < collection.count())
		scopes[i] = s.bind(name, each)
		scopes[i].Maybe = s.Maybe || turn.maybe
	}
	return scopes
}

// turnValue returns what each, or the iterator of a dynamic block, stands for.
func turnValue(key, value *Value) *Value {
	return &Value{Kind: Map, Entries: []Entry{{Key: "key", Value: key}, {Key: "value", Value: value}}}
}

// Turns returns a scope for each block that a nested block, static or dynamic, stands for.
func (s Scope) Turns(b *syntax.Block) []Scope {
	if b.Type != "dynamic" {
		return []Scope{s}
	}
	return s.Repeat(b.Attr("for_each"), syntax.Iterator(b))
}

// JSON returns the text of an argument that holds JSON, as jsonencode or a string.
// What is not known in it becomes null.
func (s Scope) JSON(a *syntax.Attr) []byte {
	if a == nil {
		return nil
	}
	if call, ok := syntax.Bare(a.Expr()).(*hclsyntax.FunctionCallExpr); ok && call.Name == "jsonencode" && len(call.Args) == 1 {
		f := s.frame(a)
		return shown(f.library("jsonencode", []*Value{f.nullify(f.eval(call.Args[0]), maxNesting)}, Place{}))
	}
	return shown(s.Eval(a))
}

// shown returns a known string, unless it is sensitive.
func shown(v *Value) []byte {
	text := v.Text()
	if v.Sensitive {
		return nil
	}
	return []byte(text)
}

// nullify returns a value with null in the place of all that is unknown or sensitive.
func (f *frame) nullify(v *Value, depth int) *Value {
	if depth == 0 || !f.spend(1+v.count()) || v.Kind == Unknown || v.Kind == failed || v.Sensitive {
		return &Value{Kind: Null}
	}
	known := &Value{Kind: v.Kind, scalar: v.scalar, number: v.number, text: v.text}
	for _, e := range v.Entries {
		known.Entries = append(known.Entries, Entry{Key: e.Key, Value: f.nullify(e.Value, depth-1)})
	}
	for _, item := range v.Items {
		known.Items = append(known.Items, f.nullify(item, depth-1))
	}
	return known
}

// Eval is [Scope.Eval] at the top level of the instance.
func (in *Instance) Eval(a *syntax.Attr) *Value { return in.Scope().Eval(a) }

// Each returns a scope for each turn of a top-level block's for_each, which may be nil.
func (in *Instance) Each(forEach *syntax.Attr) []Scope { return in.Scope().Repeat(forEach, "each") }
