package splice

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// An Item is one key of an object literal.
type Item struct {
	Object *hclsyntax.ObjectConsExpr
	Index  int
}

// An Insertion is a new pair for one of the literals in an argument.
type Insertion struct {
	Object *hclsyntax.ObjectConsExpr // nil for the top level of the argument's file
	Around hclsyntax.Expression      // or else a part of the argument, to merge with a new literal that loses to it
	Under  string                    // the dotted names of new maps to put it in
	Pair
}

// A MapChange is all that is to be done to an argument that holds a map.
type MapChange struct {
	Merge     string   // an expression to merge in
	MergeWin  bool     // its values win
	Add       []Pair   // they lose to keys that are there, but not in sight
	Over      []Pair   // they win over all that is there
	Maps      []string // expressions to merge in before the first literal
	Elements  []string // for the end of a list
	Insert    []Insertion
	Filter    []Filter
	Remove    []Item
	Drop      []hclsyntax.Expression // arguments of a merge, elements of a list, or the whole value
	Replace   []Replacement
	Reads     bool // it changes how the argument refers to a map, which must leave its value as it is
	Optional  bool // the argument may go once it is empty
	WithBlock bool // and then its block goes too
}

// Include adds another change to c.
func (c *MapChange) Include(other MapChange) {
	c.Merge = cmp.Or(other.Merge, c.Merge)
	c.MergeWin = c.MergeWin || other.MergeWin
	c.Optional = c.Optional || other.Optional
	c.Reads = c.Reads || other.Reads
	c.WithBlock = c.WithBlock || other.WithBlock
	c.Over = ordered.Distinct(append(c.Over, other.Over...))
	c.Maps = ordered.Distinct(append(c.Maps, other.Maps...))
	c.Elements = ordered.Distinct(append(c.Elements, other.Elements...))

	// Each unit that shares an argument asks for the same change.
	c.Add = ordered.Distinct(append(c.Add, other.Add...))
	c.Insert = ordered.Distinct(append(c.Insert, other.Insert...))
	c.Remove = ordered.Distinct(append(c.Remove, other.Remove...))
	c.Replace = ordered.Distinct(append(c.Replace, other.Replace...))
	c.Drop = ordered.Distinct(append(c.Drop, other.Drop...))
	c.Filter = ordered.Distinct(append(c.Filter, other.Filter...))
}

// ChangeMap edits an argument that holds a map.
func ChangeMap(a *syntax.Attr, c MapChange) []Patch {
	m := mapEdit{
		text: text{a.File}, MapChange: c, attr: a,
		removed: map[*hclsyntax.ObjectConsExpr][]int{}, taken: map[hclsyntax.Expression]bool{},
	}

	// Sort the keys that go by their literals.
	var objects []*hclsyntax.ObjectConsExpr
	for _, item := range ordered.Distinct(slices.Clone(c.Remove)) {
		if m.removed[item.Object] == nil {
			objects = append(objects, item.Object)
		}
		m.removed[item.Object] = append(m.removed[item.Object], item.Index)
	}
	e := syntax.Bare(a.Expr())
	if m.nothingLeft(e) && len(c.Insert) == 0 {
		return m.replaceEmpty()
	}

	openers, edits := m.filters(c.Filter)
	edits = append(edits, m.replacements()...)

	// New pairs must lose to all that is there, so they join the first literal, or make a new one in front.
	var first, last []string
	if c.Merge != "" && c.MergeWin {
		last = append(last, c.Merge)
	} else if c.Merge != "" {
		first = append(first, c.Merge)
	}
	edits = append(edits, m.beforeFirstLiteral(e, &first, &last)...)
	if len(c.Over) > 0 {
		last = append(last, InlineObject(c.Over))
	}
	if list, isList := e.(*hclsyntax.TupleConsExpr); isList {
		edits = append(edits, tupleList(a.File, list).append(c.Elements)...)
	} else if len(c.Elements) > 0 {
		edits = append(edits, Surround(a, "concat(", ", ["+strings.Join(c.Elements, ", ")+"])")...)
	}
	if object := leadingObject(e); object == nil && len(c.Add) > 0 {
		first = append(first, InlineObject(c.Add))
	} else {
		for _, pair := range c.Add {
			c.Insert = append(slices.Clip(c.Insert), Insertion{Object: object, Pair: pair})
		}
	}

	edits = append(edits, m.insertions(c.Insert)...)
	edits = append(edits, m.changeMerge(mergeCall(e), first, last)...)
	edits = append(edits, m.within(e)...)

	// What is still in removed does not lie in something that goes as a whole.
	for _, object := range objects {
		if indexes := m.removed[object]; indexes != nil {
			edits = append(edits, objectList(a.File, object).remove(indexes)...)
		}
	}
	return append(edits, openers...)
}

// A mapEdit is a change while it is being worded.
type mapEdit struct {
	text
	MapChange
	attr    *syntax.Attr
	removed map[*hclsyntax.ObjectConsExpr][]int // less the literals that go as a whole
	taken   map[hclsyntax.Expression]bool       // the calls and lists in something that goes
}

// beforeFirstLiteral places the new maps. They join those for either end of the merge, unless they belong in its middle.
func (m mapEdit) beforeFirstLiteral(e hclsyntax.Expression, first, last *[]string) []Patch {
	parts := syntax.MergedParts(e)
	n := slices.IndexFunc(parts, func(part hclsyntax.Expression) bool {
		_, isLiteral := syntax.Bare(part).(*hclsyntax.ObjectConsExpr)
		return isLiteral && !m.emptied(part)
	})
	switch {
	case len(m.Maps) == 0:
	case n < 0:
		*last = append(*last, m.Maps...)
	case n == 0:
		*first = append(*first, m.Maps...)
	default:
		at := syntax.SpanOf(parts[n]).Start
		separator := ", "
		if m.startsLine(at) {
			separator = ",\n" + m.indent(at)
		}
		return []Patch{m.insert(at, strings.Join(m.Maps, separator)+separator)}
	}
	return nil
}

func (m mapEdit) insertions(all []Insertion) (edits []Patch) {
	places, into := ordered.Group(all, func(i Insertion) Insertion { return Insertion{Object: i.Object, Around: i.Around} })
	for _, place := range places {
		object := place.Object
		pairs := nested(into[place])
		if place.Around != nil {
			edits = append(edits, m.mergeUnder(place.Around, InlineObject(pairs))...)
			continue
		}
		if object == nil {
			edits = append(edits, m.addTopLevel(into[place]))
			continue
		}
		span := syntax.SpanOf(object)
		emptyWithinLine := len(object.Items) == 0 && !m.hasComment(span.Start, span.End) && m.hasCode(span.End)
		switch {
		case m.emptied(object) || emptyWithinLine:
			delete(m.removed, object)
			edits = append(edits, m.setValue(syntax.SpanOf(object), InlineObject(pairs)))
		case m.removed[object] != nil || slices.ContainsFunc(object.Items, hasComputedKey):
			edits = append(edits, m.prependPairs(object, pairs))
		default:
			edits = append(edits, m.addPairs(object, pairs)...)
		}
	}
	return edits
}

// mergeUnder merges a literal in before a part of the argument.
func (m mapEdit) mergeUnder(part hclsyntax.Expression, literal string) []Patch {
	if merge := mergeCall(part); merge != nil && len(merge.Args) > 0 {
		return []Patch{callList(m.File, merge).prepend(literal)}
	}
	span := syntax.SpanOf(part)
	return []Patch{m.replace(span.Start, span.Start, "merge("+literal+", "), m.replace(span.End, span.End, ")")}
}

// emptied reports whether e goes or loses all that it has, and holds no comment.
func (m mapEdit) emptied(e hclsyntax.Expression) bool {
	if span := syntax.SpanOf(e); len(m.Remove)+len(m.Drop) == 0 || m.hasComment(span.Start, span.End) {
		return false
	}

	switch bare := syntax.Bare(e).(type) {
	case *hclsyntax.ObjectConsExpr:
		if len(bare.Items) > 0 && len(m.removed[bare]) == len(bare.Items) {
			return true
		}
	case *hclsyntax.TupleConsExpr:
		return len(bare.Exprs) > 0 && ordered.All(bare.Exprs, m.dropped)
	}
	merge := mergeCall(syntax.Bare(e))
	return m.dropped(e) || (merge != nil && len(merge.Args) > 0 && ordered.All(merge.Args, m.emptied))
}

func (m mapEdit) dropped(e hclsyntax.Expression) bool {
	return slices.ContainsFunc(m.Drop, func(gone hclsyntax.Expression) bool { return syntax.Bare(gone) == syntax.Bare(e) })
}

func (m mapEdit) nothingLeft(e hclsyntax.Expression) bool {
	_, isCall := e.(*hclsyntax.FunctionCallExpr)
	return !m.hasComment(m.attr.Value.Start, m.attr.Value.End) && ((!isCall && syntax.IsEmpty(e)) || m.emptied(e))
}

// within takes what goes out of the merges and lists inside the value. What lies in something that goes needs no edit.
func (m mapEdit) within(value hclsyntax.Expression) (edits []Patch) {
	if len(m.Remove)+len(m.Drop) == 0 {
		return nil
	}
	syntax.Visit(value, func(e hclsyntax.Expression) {
		tuple, isTuple := e.(*hclsyntax.TupleConsExpr)
		merge := mergeCall(e)
		switch {
		case (merge == nil && !isTuple) || m.taken[e]:
		case isTuple:
			edits = append(edits, tupleList(m.File, tuple).remove(m.take(tuple.Exprs, m.dropped))...)
		case e != value && m.emptied(e):
			m.take([]hclsyntax.Expression{e}, m.emptied)
			edits = append(edits, m.setValue(syntax.SpanOf(e), "{}"))
		case e != value:
			edits = append(edits, m.changeMerge(merge, nil, nil)...)
		}
	})
	return edits
}

// take returns the indexes of the parts that go, and notes that nothing in them needs an edit of its own.
func (m mapEdit) take(parts []hclsyntax.Expression, goes func(hclsyntax.Expression) bool) (indexes []int) {
	for i, part := range parts {
		if !goes(part) {
			continue
		}
		indexes = append(indexes, i)
		syntax.Visit(part, func(node hclsyntax.Expression) {
			switch e := node.(type) {
			case *hclsyntax.ObjectConsExpr:
				delete(m.removed, e)
			case *hclsyntax.FunctionCallExpr, *hclsyntax.TupleConsExpr:
				m.taken[e] = true
			}
		})
	}
	return indexes
}

// replaceEmpty words the change to a value that is empty, or is left so.
func (m mapEdit) replaceEmpty() []Patch {
	a := m.attr
	value := "{}"
	switch {
	case m.Merge != "", len(m.Maps)+len(m.Over)+len(m.Elements) > 0, len(m.Add) > 0 && a.Parent != nil && m.oneLine(a.Parent):
		value = m.alone()
	case len(m.Add) > 0:
		value = strings.TrimPrefix(m.indented(m.indent(a.Start), Object(m.Add)), "\n"+m.indent(a.Start))
	case m.WithBlock:
		return Remove(a.Parent.Parent, a.Parent.Span)
	case m.Optional:
		return Remove(a.Parent, a.Span)
	case a.File.Src[a.Value.Start] == '[':
		value = "[]"
	}
	return SetValue(a, value)
}

func mergeCall(e hclsyntax.Expression) *hclsyntax.FunctionCallExpr {
	if call, ok := e.(*hclsyntax.FunctionCallExpr); ok && call.Name == "merge" {
		return call
	}
	return nil
}

// changeMerge puts arguments at either end of a merge, which it makes if there is none, and takes emptied literals out.
func (m mapEdit) changeMerge(merge *hclsyntax.FunctionCallExpr, first, last []string) []Patch {
	adds := len(first)+len(last) > 0
	if merge == nil || len(merge.Args) == 0 || (len(last) > 0 && merge.ExpandFinal) {
		if !adds {
			return nil
		}
		return Surround(m.attr, "merge("+strings.Join(append(first, ""), ", "), strings.Join(slices.Insert(last, 0, ""), ", ")+")")
	}
	args := callList(m.File, merge)
	// A merge keeps its last argument rather than lose them all.
	kept := ordered.Without(merge.Args, m.emptied)
	if len(kept) == 0 {
		kept = merge.Args[len(merge.Args)-1:]
	}
	gone := m.take(merge.Args, func(arg hclsyntax.Expression) bool { return !slices.Contains(kept, arg) })

	// A merge that is left with one argument gives way to it.
	whole := syntax.SpanOf(merge)
	isLeftWithOne := !adds && len(gone) > 0 && len(kept) == 1
	if isLeftWithOne && !merge.ExpandFinal && m.standsAlone(kept[0], whole) {
		only := syntax.SpanOf(kept[0])
		return []Patch{m.replace(whole.Start, only.Start, ""), m.replace(only.End, whole.End, "")}
	}
	var edits []Patch
	if len(first) > 0 {
		edits = append(edits, args.prepend(strings.Join(first, ", ")))
	}
	if slices.Contains(gone, len(args.items)-1) {
		return append(edits, args.change(ListChange{Remove: gone, Add: last})...)
	}
	return slices.Concat(edits, args.remove(gone), args.append(last))
}

// standsAlone reports whether an argument of a call could take its place: brackets of its own hold its lines together.
func (m mapEdit) standsAlone(part hclsyntax.Expression, call syntax.Span) bool {
	span := syntax.SpanOf(part)
	_, isObject := part.(*hclsyntax.ObjectConsExpr)
	_, isCall := part.(*hclsyntax.FunctionCallExpr)
	commented := m.hasComment(call.Start, span.Start) || m.hasComment(span.End, call.End)
	return !commented && (m.sameLine(span.Start, span.End) || isObject || isCall)
}

// leadingObject returns the literal whose keys lose to all others in e, if there is one.
func leadingObject(e hclsyntax.Expression) *hclsyntax.ObjectConsExpr {
	if merge := mergeCall(e); merge != nil && len(merge.Args) > 0 && (len(merge.Args) > 1 || !merge.ExpandFinal) {
		e = syntax.Bare(merge.Args[0])
	}
	object, _ := e.(*hclsyntax.ObjectConsExpr)
	return object
}

// Surround puts text before and after an argument's value.
func Surround(a *syntax.Attr, before, after string) []Patch {
	t := text{a.File}
	closer := t.insert(a.Value.End, after)
	if t.endsInHeredoc(a.Value) {
		// Taking in the marker's last byte puts this before any line that is added after the argument.
		closer = t.replace(a.Value.End-1, a.Value.End, string(t.Src[a.Value.End-1:a.Value.End])+"\n"+t.indent(a.Start)+after)
	}
	return []Patch{t.insert(a.Value.Start, before), closer}
}

// SetValue replaces an argument's value. Comments in it stay.
func SetValue(a *syntax.Attr, value string) []Patch {
	return []Patch{text{a.File}.setValue(a.Value, value)}
}

func (t text) setValue(span syntax.Span, value string) Patch {
	if kept := t.comments(span); kept != "" {
		value = "( " + kept + value + ")"
	}
	return t.replace(span.Start, span.End, value)
}
