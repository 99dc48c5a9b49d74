package verify

import (
	"bytes"
	"cmp"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/tags/table"
	"github.com/tagfix/tagfix/internal/terraform/load"
	"github.com/tagfix/tagfix/internal/terraform/module"
	"github.com/tagfix/tagfix/internal/terraform/refs"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// An argument is one argument of one module, before and after. It is nil on the side where it is not written.
type argument struct {
	before, after *syntax.Attr
	block         *module.Decl // that holds it; of the code as it stands, unless the block is new. nil for a local
	edited        bool
	readsFile     bool                // it may read the text of an edited file
	reads         []syntax.Ref        // if it is not edited: the names by which an edit may reach it
	newRefs       func() []syntax.Ref // if it is: the names that only the edit brings
}

func (a *argument) either() *syntax.Attr { return cmp.Or(a.before, a.after) }

// changes is what the edits may affect. It comes from the files alone, not from what the plan claims.
// Its modules are those of the code as it stands.
type changes struct {
	affected    map[*module.Module][]*argument // edited, or with a value that depends on one that is
	byAttr      map[moduleAttr]*argument       // by either side
	counterpart map[*syntax.Attr]*syntax.Attr  // in edited files: after, by before
	original    map[*syntax.Attr]*syntax.Attr  // and the other way round
	followed    map[refs.Name]bool
	inProviders bool        // some provider's defaults may change
	connects    func() bool // whether some edit adds an argument or a reference, which may bring a source to new places
}

// A moduleAttr tells apart the uses of an argument in a file that several modules share.
type moduleAttr struct {
	module *module.Module
	attr   *syntax.Attr
}

func findChanges(before *table.Table, after *load.Group, paths []string) *changes {
	c := &changes{
		affected: map[*module.Module][]*argument{}, byAttr: map[moduleAttr]*argument{},
		counterpart: map[*syntax.Attr]*syntax.Attr{}, original: map[*syntax.Attr]*syntax.Attr{}, followed: map[refs.Name]bool{},
	}

	// All edited arguments are recorded first, so that none is taken for a mere reader of another.
	edited := map[*module.Module][]*argument{}
	for _, now := range after.Modules {
		m := before.Module(now.Dir)
		for _, f := range now.AllFiles() {
			if before.File(f.File) == nil {
				was := cmp.Or(sameFile(m, now, f), &syntax.File{})
				edited[m] = c.match(edited[m], bodyIn(m, was), bodyIn(now, f.File))
			}
		}
		for _, a := range edited[m] {
			a.block = m.Owner(a.either())
			if a.before == nil {
				a.block = cmp.Or(m.Counterpart(now.Owner(a.after)), now.Owner(a.after))
			}
			a.newRefs = sync.OnceValue(func() []syntax.Ref { return newRefs(now, a) })
			c.record(m, a)
		}
	}

	for _, now := range after.Modules {
		m := before.Module(now.Dir)
		for _, a := range edited[m] {
			if inNewConfig := now.ConfigOf(a.either().File) != nil; inNewConfig {
				c.follow(refs.UnitNames(m))
			} else {
				c.follow(refs.Names(m, a.block, a.either()))
			}
		}
		c.followFiles(m, paths)
	}

	addsName := func(a *argument) bool { return a.edited && a.after != nil && (a.before == nil || len(a.newRefs()) > 0) }
	c.connects = sync.OnceValue(func() bool {
		return slices.ContainsFunc(before.Modules, func(m *module.Module) bool { return slices.ContainsFunc(c.affected[m], addsName) })
	})
	return c
}

// bodyIn returns as much of a file as bears on a module.
func bodyIn(m *module.Module, f *syntax.File) *syntax.Body {
	if config := m.ConfigOf(f); config != nil {
		return config.Relevant()
	}
	return &f.Body
}

// followFiles records the arguments of a module that may read one of some files as text.
func (c *changes) followFiles(m *module.Module, paths []string) {
	for _, extension := range ordered.Distinct(ordered.Map(paths, path.Ext)) {
		for _, attr := range refs.FileReaders(m, extension) {
			a, names := c.reach(m, attr)
			a.readsFile = true
			c.follow(names)
		}
	}
}

// reach records that an edit may reach an argument. If that is news, it also returns the names under which its value is read.
func (c *changes) reach(m *module.Module, attr *syntax.Attr) (*argument, []refs.Name) {
	if a := c.byAttr[moduleAttr{m, attr}]; a != nil {
		return a, nil
	}
	a := c.unedited(m, attr)
	c.record(m, a)
	return a, refs.Names(m, a.block, attr)
}

// match pairs the arguments of two bodies, and appends those that are edited. Blocks go by their labels, then by their order.
func (c *changes) match(edited []*argument, before, after *syntax.Body) []*argument {
	for _, a := range before.Attrs {
		now := after.Attr(a.Name)
		c.counterpart[a] = now
		c.original[now] = a
		if now == nil || !bytes.Equal(a.Text(), now.Text()) {
			edited = append(edited, &argument{before: a, after: now, edited: true})
		}
	}
	for _, a := range after.Attrs {
		if before.Attr(a.Name) == nil {
			edited = append(edited, &argument{after: a, edited: true})
		}
	}

	// Most bodies have the same blocks as before.
	sameHeader := func(a, b *syntax.Block) bool { return a.Type == b.Type && slices.Equal(a.Labels, b.Labels) }
	if slices.EqualFunc(before.Blocks, after.Blocks, sameHeader) {
		for n, b := range before.Blocks {
			edited = c.match(edited, &b.Body, &after.Blocks[n].Body)
		}
		return edited
	}

	header := func(b *syntax.Block) string { return b.Type + " " + strings.Join(b.Labels, " ") }
	unmatched := map[string][]*syntax.Block{}
	for _, b := range after.Blocks {
		unmatched[header(b)] = append(unmatched[header(b)], b)
	}
	for _, b := range before.Blocks {
		same := &syntax.Body{}
		if candidates := unmatched[header(b)]; len(candidates) > 0 {
			same = &candidates[0].Body
			unmatched[header(b)] = candidates[1:]
		}
		edited = c.match(edited, &b.Body, same)
	}
	for _, b := range after.Blocks {
		if slices.Contains(unmatched[header(b)], b) {
			edited = c.match(edited, &syntax.Body{}, &b.Body)
		}
	}
	return edited
}

func (c *changes) record(m *module.Module, a *argument) {
	c.affected[m] = append(c.affected[m], a)
	c.byAttr[moduleAttr{m, a.either()}] = a
	c.byAttr[moduleAttr{m, cmp.Or(a.after, a.before)}] = a
	c.inProviders = c.inProviders || (a.block != nil && a.block.Provider != nil)
}

// follow records the readers of some names, and the readers of those in turn.
func (c *changes) follow(names []refs.Name) {
	for ; len(names) > 0; names = names[1:] {
		name := names[0]
		if c.followed[name] {
			continue
		}
		c.followed[name] = true
		for _, attr := range name.Readers() {
			a, more := c.reach(name.Module, attr)
			names = append(names, more...)

			// Within its own block, a resource is called self.
			ref := name.Ref
			if a.block != nil && a.block.Resource != nil && a.block.Ref == ref {
				ref = syntax.Ref{Root: "self", Name: name.Attribute}
			}
			if !slices.Contains(a.reads, ref) {
				a.reads = append(a.reads, ref)
			}
		}
	}
}

// unedited pairs an argument of the code as it stands with itself, or with its copy in an edited file.
func (c *changes) unedited(m *module.Module, a *syntax.Attr) *argument {
	return &argument{before: a, after: cmp.Or(c.counterpart[a], a), block: m.Owner(a)}
}

// Argument is for [eval.Untouched].
func (c *changes) Argument(original *module.Module, edited *syntax.Attr) *syntax.Attr {
	// The arguments of a Terragrunt file are not told apart, so none counts as untouched.
	if c.byAttr[moduleAttr{original, edited}] != nil || original.Unit != nil {
		return nil
	}
	return cmp.Or(c.original[edited], edited)
}

// Variable is for [eval.Untouched].
func (c *changes) Variable(original *module.Module, ref syntax.Ref) bool {
	return original.Unit == nil && refs.Declares(original, ref) && !c.followed[refs.Name{Module: original, Ref: ref}]
}
