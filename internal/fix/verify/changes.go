package verify

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/terraform/module"
	"github.com/tagfix/tagfix/internal/terraform/refs"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// mergedNames are the attributes in which a resource has its own tags together with its provider's defaults.
var mergedNames = slices.Concat(catalog.Tags.Merged(), catalog.Labels.Merged())

// An argument is one argument before and after. It is nil on the side where it is not written.
type argument struct {
	before, after *syntax.Attr
}

func (a argument) either() *syntax.Attr { return cmp.Or(a.before, a.after) }

func (a argument) edited() bool {
	return a.before == nil || a.after == nil || !bytes.Equal(a.before.Text(), a.after.Text())
}

// line tells an argument from its namesakes in repeated blocks.
func (a argument) line() (line int) {
	if a.before != nil {
		line, _ = a.before.File.Position(a.before.Start)
	}
	return line
}

// changes is what the edits may affect. It comes from the files alone, not from what the plan claims.
// Modules and declarations are those of the code as it stands.
type changes struct {
	affected   map[*module.Module][]inBlock // edited, or with a value that depends on one that is
	isAffected map[*syntax.Attr]argument    // by either side

	modules     []*module.Module
	counterpart map[*syntax.Attr]*syntax.Attr // in edited files: after, by before
	spreadFrom  map[namedValue]bool
}

type inBlock struct {
	argument
	block *module.Decl // nil for a local or a new block
}

type namedValue struct {
	module *module.Module
	ref    syntax.Ref
	part   string // an attribute or output
}

func findChanges(modules []*module.Module, after map[*module.Module]*module.Module) *changes {
	c := &changes{
		affected: map[*module.Module][]inBlock{}, isAffected: map[*syntax.Attr]argument{},
		modules: modules, counterpart: map[*syntax.Attr]*syntax.Attr{}, spreadFrom: map[namedValue]bool{},
	}
	edited := map[*module.Module][]argument{}
	for _, m := range modules {
		// Generated code has the path of the file that it comes from, and a name of its own.
		old := map[[2]string]*syntax.File{}
		for _, f := range m.AllFiles() {
			old[[2]string{f.Path, m.Names[f]}] = f.File
		}
		for _, f := range after[m].AllFiles() {
			if was := old[[2]string{f.Path, after[m].Names[f]}]; was != f.File {
				edited[m] = c.match(edited[m], &cmp.Or(was, &syntax.File{}).Body, &f.Body)
			}
		}
	}
	for _, m := range modules {
		for _, a := range edited[m] {
			d := m.Owner(a.either())
			if a.before == nil {
				d = m.Counterpart(after[m].Owner(a.after))
			}
			if m.ConfigOf(a.either().File) != nil || after[m].ConfigOf(a.either().File) != nil {
				c.affectUnit(m, a)
			} else {
				c.affect(m, a, d)
			}
		}
	}
	return c
}

// match pairs the arguments of two bodies, and appends those that are edited. Blocks go by their labels, then by their order.
func (c *changes) match(edited []argument, before, after *syntax.Body) []argument {
	for _, a := range before.Attrs {
		c.counterpart[a] = after.Attr(a.Name)
		if both := (argument{a, c.counterpart[a]}); both.edited() {
			edited = append(edited, both)
		}
	}
	for _, a := range after.Attrs {
		if before.Attr(a.Name) == nil {
			edited = append(edited, argument{after: a})
		}
	}
	sameHeader := func(a, b *syntax.Block) bool { return a.Type == b.Type && slices.Equal(a.Labels, b.Labels) }
	if slices.EqualFunc(before.Blocks, after.Blocks, sameHeader) {
		for n, b := range before.Blocks {
			edited = c.match(edited, &b.Body, &after.Blocks[n].Body)
		}
		return edited
	}
	name := func(b *syntax.Block) string { return b.Type + " " + strings.Join(b.Labels, " ") }
	unmatched := map[string][]*syntax.Block{}
	for _, b := range after.Blocks {
		unmatched[name(b)] = append(unmatched[name(b)], b)
	}
	for _, b := range before.Blocks {
		same := &syntax.Body{}
		if key := name(b); len(unmatched[key]) > 0 {
			same, unmatched[key] = &unmatched[key][0].Body, unmatched[key][1:]
		}
		edited = c.match(edited, &b.Body, same)
	}
	for _, b := range after.Blocks {
		if slices.Contains(unmatched[name(b)], b) {
			edited = c.match(edited, &syntax.Body{}, &b.Body)
		}
	}
	return edited
}

// affect records an argument of a block, and follows its value to its readers.
func (c *changes) affect(m *module.Module, a argument, d *module.Decl) {
	c.affected[m] = append(c.affected[m], inBlock{a, d})
	c.isAffected[a.either()], c.isAffected[cmp.Or(a.after, a.before)] = a, a
	attr := a.either()
	switch top, name := syntax.Top(attr), attr.Name; {
	case top == nil:
		c.spread(namedValue{module: m, ref: syntax.Ref{Root: "var", Name: name}})
	case top.Type == "locals":
		c.spread(namedValue{module: m, ref: syntax.Ref{Root: "local", Name: name}})
	case d == nil:
	case name == "for_each":
		c.affectReaders(d, func(reader *syntax.Attr, ref syntax.Ref) bool { return refs.Iterated(m, reader, ref.Root) == attr })
	case d.Provider != nil:
		c.spreadDefaults()
	case attr.Parent != top:
	case top.Type == "variable":
		c.spread(namedValue{module: m, ref: d.Ref})
	case top.Type == "output":
		for _, call := range m.Callers {
			c.spread(namedValue{call.Module, call.Ref, d.Ref.Name})
		}
	case d.Call != nil && d.Call.Child != nil:
		c.spread(namedValue{module: d.Call.Child, ref: syntax.Ref{Root: "var", Name: name}})
	case d.Resource != nil && (name == catalog.Tags.String() || name == catalog.Labels.String()): // no other can be evaluated
		c.spread(namedValue{m, d.Ref, name})
		c.affectReaders(d, func(_ *syntax.Attr, ref syntax.Ref) bool {
			return ref.Root == "self" && (ref.Name == name || slices.Contains(mergedNames, ref.Name))
		})
	}
}

// affectUnit records an argument of a Terragrunt file, which may bear on any variable and on all that is generated.
func (c *changes) affectUnit(m *module.Module, a argument) {
	c.isAffected[a.either()], c.isAffected[cmp.Or(a.after, a.before)] = a, a
	c.spread(namedValue{module: m, ref: module.HoleRef()})
	for _, v := range m.Variables {
		c.spread(namedValue{module: m, ref: v.Ref})
	}
}

// withCounterpart pairs an argument of the code as it stands with what the edits make of it.
func (c *changes) withCounterpart(a *syntax.Attr) argument {
	if after, inEditedFile := c.counterpart[a]; inEditedFile {
		return argument{a, after}
	}
	return argument{a, a}
}

func (c *changes) affectUnedited(m *module.Module, a *syntax.Attr) {
	// A linked file's argument is affected in each of its modules by itself.
	both := c.withCounterpart(a)
	seen := c.isAffected[a] == both && (!m.SharesFiles() || slices.Contains(c.affected[m], inBlock{both, m.Owner(a)}))
	if !seen && !both.edited() {
		c.affect(m, both, m.Owner(a))
	}
}

func (c *changes) spread(v namedValue) {
	if c.spreadFrom[v] {
		return
	}
	c.spreadFrom[v] = true
	for _, a := range v.module.Mentions(v.ref) {
		onlyOrders := a.Name == "depends_on" && v.module.Local(a.Name) != a
		if !onlyOrders && (v.part == "" || mayRead(v.module, a, v.ref, v.part)) {
			c.affectUnedited(v.module, a)
		}
	}
}

// spreadDefaults follows a change in a provider to the data sources and resources that read defaults back.
func (c *changes) spreadDefaults() {
	if c.spreadFrom[namedValue{}] {
		return
	}
	c.spreadFrom[namedValue{}] = true
	for _, m := range c.modules {
		for _, name := range mergedNames {
			c.spread(namedValue{module: m, ref: syntax.Ref{Root: "self", Name: name}})
		}
		for _, r := range m.Resources {
			if r.Data && catalog.ReadsDefaults(r.Type) {
				c.spread(namedValue{m, r.Ref, "tags"})
				c.affectReaders(r.Decl, func(_ *syntax.Attr, ref syntax.Ref) bool { return ref.Root == "self" })
			}
		}
	}
}

// affectReaders looks within one block, for names such as each and self.
func (c *changes) affectReaders(d *module.Decl, reads func(*syntax.Attr, syntax.Ref) bool) {
	for _, b := range d.Blocks {
		syntax.EachAttr(b, func(a *syntax.Attr) {
			if slices.ContainsFunc(references(a), func(ref syntax.Ref) bool { return reads(a, ref) }) {
				c.affectUnedited(d.Module, a)
			}
		})
	}
}

// references returns what an argument refers to. To use each as a whole is to read each.value.
func references(a *syntax.Attr) []syntax.Ref {
	isWholeEach := func(t hcl.Traversal) bool { return len(t) == 1 && t.RootName() == "each" }
	if bytes.Contains(a.Text(), []byte("each")) && slices.ContainsFunc(a.Expr().Variables(), isWholeEach) {
		return append(a.Refs(), syntax.Ref{Root: "each", Name: "value"})
	}
	return a.Refs()
}

func mayRead(m *module.Module, a *syntax.Attr, ref syntax.Ref, name string) bool {
	n, w := refs.Attributes(m, a, ref)
	return w || slices.Contains(n, name)
}
