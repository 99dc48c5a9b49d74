package verify

import (
	"cmp"
	"fmt"

	"github.com/tagfix/tagfix/internal/tags/diag"
	"github.com/tagfix/tagfix/internal/tags/table"
	"github.com/tagfix/tagfix/internal/terraform/eval"
	"github.com/tagfix/tagfix/internal/terraform/module"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// fail records a failure in a module instance. subject tells it from the others there.
// The edits that may have caused it are looked for only if it is new.
func (c *comparison) fail(p pair, subject string, b *diag.Blocker, causes func() []block) {
	id := failureID{p.before.Entry().Dir, p.before.Address, subject}
	if c.seen[id] {
		return
	}
	c.seen[id] = true

	// A trial only asks which failures come back.
	if c.triedIn != nil {
		return
	}
	if e := p.after.Environment(); e != nil && e.Name != "" {
		b = b.After("with %s, ", e.Name)
	}
	c.failures = append(c.failures, failure{id, b, causes(), c.current})
}

// failArgument records a failure of an argument, which any edit that its value depends on may have caused.
// The first verb of the format is for the argument's name.
func (c *comparison) failArgument(p pair, a *argument, format string, args ...any) {
	c.failArgumentAs(diag.HeldBack, p, a, format, args...)
}

func (c *comparison) failArgumentAs(rule *diag.Rule, p pair, a *argument, format string, args ...any) {
	attr := a.either()
	in := p.before
	if a.before == nil {
		in = p.after
	}

	// Nothing can break in a block that is never created. But Terraform still resolves its references, which edited arguments bring.
	decidesInstances := attr.Name == "count" || attr.Name == "for_each"
	if a.block != nil && !decidesInstances && !a.edited && in.NeverCreated(a.block) {
		return
	}

	// The offset tells an argument from its namesakes in repeated blocks.
	own := blockOf(in.Module, attr)
	subject := fmt.Sprint(own.address, syntax.AttrPath(attr), cmp.Or(a.before, &syntax.Attr{}).Start)
	b := rule.Blocks(format, append([]any{table.Describe(in.Module, attr)}, args...)...)
	c.fail(p, subject, b, func() []block { return append(c.causes(p.arguments(a)), own) })
}

// failTags records a failure of a place's tags, or of one key there, unless its block is never created.
func (c *comparison) failTags(p pair, t *table.Target, key string, b *diag.Blocker) {
	if !p.before.NeverCreated(t.Decl) {
		c.fail(p, fmt.Sprint(t.Address(), t.Kind.Path, key), b, func() []block { return c.tagCauses(p, t) })
	}
}

// failModule records a failure that any edit in a module may have caused.
func (c *comparison) failModule(m *module.Module, format string, args ...any) {
	f := failure{id: failureID{entry: m.Dir}, blocker: diag.HeldBack.Blocks(format, args...)}
	for _, p := range c.plan.Fixes() {
		if at := p.At(); at.Module == m {
			f.blocks = append(f.blocks, block{m.Dir, at.Address})
		}
	}
	c.seen[f.id] = true
	c.failures = append(c.failures, f)
}

// arguments returns both sides of an argument. One that an edit removes shows only before, and one that it adds only after.
func (p pair) arguments(a *argument) []eval.Argument {
	return []eval.Argument{{In: p.before, Attr: a.before}, {In: p.after, Attr: a.after}}
}

// causes returns the blocks on which the values of some arguments depend, by way of arguments that the edits change.
func (c *comparison) causes(start []eval.Argument) (blocks []block) {
	changes := func(upstream eval.Argument) bool { return c.isAffected(upstream, c.mayChange) }
	for _, a := range eval.Upstream(start, changes) {
		blocks = append(blocks, blockOf(a.In.Module, a.Attr))
	}
	return blocks
}

// tagCauses returns the blocks on which a target's tags depend, its own among them.
func (c *comparison) tagCauses(p pair, t *table.Target) []block {
	var start []eval.Argument
	for _, a := range c.changes.affected[t.Module] {
		if a.block == t.Decl {
			start = append(start, p.arguments(a)...)
		}
	}
	for _, in := range []*eval.Instance{p.before, p.after} {
		if provider, holder := in.Provider(t.DefaultsFrom); provider != nil {
			start = append(start, eval.Argument{In: holder, Attr: provider.Defaults()})
		}
	}
	return append(c.causes(start), block{t.Module.Dir, t.Address()})
}
