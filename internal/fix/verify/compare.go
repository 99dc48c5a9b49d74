package verify

import (
	"cmp"
	"fmt"

	"github.com/tagfix/tagfix/internal/fix/edit"
	"github.com/tagfix/tagfix/internal/tags/diag"
	"github.com/tagfix/tagfix/internal/tags/reach"
	"github.com/tagfix/tagfix/internal/tags/table"
	"github.com/tagfix/tagfix/internal/terraform/eval"
	"github.com/tagfix/tagfix/internal/terraform/module"
	"github.com/tagfix/tagfix/internal/terraform/splice"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// A comparison is the code before and after some edits.
type comparison struct {
	plan          *edit.Plan
	before, after *table.Code
	reach         *reach.Reach                      // after
	modules       map[*module.Module]*module.Module // after, by before
	*changes

	roles map[moduleArgument]table.Role
	refs  map[*syntax.Attr][]syntax.Ref

	// Below the entry module that is being compared.
	instanceBefore map[*eval.Instance]*eval.Instance
	changed        map[question]bool

	failures []failure
	seen     map[failureID]bool
	impact   Impact
}

type moduleArgument struct {
	module *module.Module
	argument
}

// A pair is one module instance, before and after.
type pair struct{ before, after *eval.Instance }

func compare(plan *edit.Plan, edits []splice.Edit) *comparison {
	c := &comparison{
		plan: plan, before: plan.Before().Code, modules: map[*module.Module]*module.Module{}, roles: map[moduleArgument]table.Role{},
		refs: map[*syntax.Attr][]syntax.Ref{},
		seen: map[failureID]bool{}, impact: Impact{Unknown: map[*table.Target]bool{}, Empty: map[string]bool{}},
	}
	c.after = c.before.Edited(c.contents(edits))
	for _, m := range c.after.Modules {
		old := c.before.Module(m.Dir)
		if c.modules[old] = m; m.Broken() && !old.Broken() {
			c.failModule(old, "the result would not load (%s); this is a fault in tagfix: please report it", m.Errors[0].Message)
		}
	}
	if len(c.failures) > 0 {
		return c
	}
	c.changes = findChanges(c.before.Modules, c.modules)
	c.reach = reach.New(c.after)
	c.checkBlocks()
	for _, m := range c.before.Modules {
		cycles := newCycleFinder(c)
		for _, p := range c.enter(m, c.before.Tree, c.after.Tree) {
			c.checkReferences(p)
			cycles.check(p)
			c.checkValues(p)
			c.checkNeverCreated(p)
		}
	}
	for n, run := range c.after.Tree.Runs() {
		for _, m := range c.before.Modules {
			for _, p := range c.enter(m, c.runBefore(n), run) {
				c.checkValues(p)
			}
		}
	}
	return c
}

// contents makes the edits, without formatting them. Edits that clash are a failure.
func (c *comparison) contents(edits []splice.Edit) map[string][]byte {
	byFile := map[*syntax.File][]splice.Edit{}
	for _, e := range edits {
		e.Layout = syntax.Span{}
		byFile[e.File] = append(byFile[e.File], e)
	}
	edited := map[string][]byte{}
	for f, edits := range byFile {
		content, _, err := splice.Apply(f.Src, false, edits)
		if err != nil {
			c.failModule(c.plan.Owners(f)[0], "%s cannot be edited, since %v; this is a fault in tagfix: please report it", f.Path, err)
			continue
		}
		edited[f.Path] = content
	}
	return edited
}

// runBefore returns the nth way to run the code as it stands. A module that had no variables had only one.
func (c *comparison) runBefore(n int) *eval.Tree {
	if runs := c.before.Tree.Runs(); n < len(runs) {
		return runs[n]
	}
	return c.before.Tree
}

// enter turns to an entry module. It returns its instances in two trees, callers first, less those that are never created.
func (c *comparison) enter(entry *module.Module, before, after *eval.Tree) []pair {
	top := pair{cmp.Or(before.Top(entry), c.before.Tree.Top(entry)), after.Top(c.modules[entry])}
	if top.before == nil || top.after == nil {
		return nil
	}
	// No value leads from one entry module to another, so what was noted of the last one can go.
	c.instanceBefore, c.changed = map[*eval.Instance]*eval.Instance{}, map[question]bool{}
	all, seen := []pair{top}, map[*eval.Instance]bool{}
	for n := 0; n < len(all); n++ {
		p := all[n]
		c.instanceBefore[p.after] = p.before
		for _, call := range p.before.Module.Calls {
			same := p.after.Module.Call(call.Ref.Name)
			if call.Child == nil || same == nil || table.NeverCreated(call.Decl, p.before) {
				continue
			}
			was, now := p.before.Children(call), p.after.Children(same)
			for i := range min(len(was), len(now)) {
				if !seen[was[i]] {
					seen[was[i]], all = true, append(all, pair{was[i], now[i]})
				}
			}
		}
	}
	return all
}

func (c *comparison) checkValues(p pair) {
	touched := map[*module.Decl]bool{}
	for _, a := range c.affected[p.before.Module] {
		if a.after == nil || c.mayChange(definition{p.after, a.after}) {
			touched[a.block] = true
			c.checkArgument(p, a.argument)
			if a.block != nil && a.block.Ref.Root == "output" && a.after == p.after.Module.Counterpart(a.block).Attr("value") {
				c.checkHiddenOutput(p, a.block, a.argument)
			}
		}
	}
	for _, t := range c.before.Targets(p.before.Module) {
		if touched[t.Decl] || (t.DefaultsFrom != "" && c.defaultsChange(p, t)) {
			c.checkTags(p, t)
		}
		c.noteSource(p, t)
	}
}

// fail records a failure in a module instance. subject tells it from the others there.
func (c *comparison) fail(p pair, subject string, b *diag.Blocker, causes func() []block) {
	id := failureID{p.before.Entry().Dir, p.before.Address, subject}
	if c.seen[id] {
		return
	}
	if file, _ := p.after.Assumed(); file != nil {
		b = b.Rule.Blocks("with %s, %s", file.Path, b.Reason)
	}
	c.seen[id], c.failures = true, append(c.failures, failure{id, b, causes()})
}

// failArgument records a failure of an argument, which any edit that its value depends on may have caused.
func (c *comparison) failArgument(p pair, a argument, format string, args ...any) {
	either, in := a.either(), p.before
	if a.before == nil {
		in = p.after
	}
	m, repeats := in.Module, either.Name == "count" || either.Name == "for_each"
	// Terraform still resolves the references of a block that is never created, and those are in edited arguments.
	if d := m.Owner(either); d != nil && !repeats && !a.edited() && table.NeverCreated(d, in) {
		return
	}
	b := diag.HeldBack.Blocks(format, append([]any{table.Describe(m, either)}, args...)...)
	own := blockOf(m, either)
	c.fail(p, fmt.Sprint(own.address, syntax.AttrPath(either), a.line()), b, func() []block {
		return append(c.causes(p.after, a.after), own)
	})
}

// failModule records a failure that any edit in a module may have caused.
func (c *comparison) failModule(m *module.Module, format string, args ...any) {
	f := failure{id: failureID{entry: m.Dir}, blocker: diag.HeldBack.Blocks(format, args...)}
	for _, p := range c.plan.Fixes() {
		if at := p.At(); at.Module == m {
			f.blocks = append(f.blocks, block{m.Dir, at.Address})
		}
	}
	c.seen[f.id], c.failures = true, append(c.failures, f)
}

func (c *comparison) failed(id failureID) bool { return c.seen[id] }
