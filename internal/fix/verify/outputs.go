package verify

import (
	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/tags/diag"
	"github.com/tagfix/tagfix/internal/terraform/eval"
	"github.com/tagfix/tagfix/internal/terraform/flow"
)

// checkOutput fails an output of an entry module, if another root module depends on a part of it that changes.
func (c *comparison) checkOutput(p pair, a *argument) {
	before := p.before.Scope().Once(a.before)
	after := p.after.Scope().Once(a.after)
	for _, path := range changedPaths(before, after, flow.PathOf(a.block.Ref.Name)) {
		c.checkReadersOfOutput(p, path, func() []block { return c.causes(p.arguments(a)) })
	}
}

// changedPaths returns the innermost parts in which two values differ. Either may be nil.
func changedPaths(before, after *eval.Value, path flow.Path) (paths []flow.Path) {
	const deepest = 6
	switch {
	case eval.Identical(before, after):
		return nil
	case before == nil || after == nil || len(path.Steps()) == deepest:
		return []flow.Path{path}
	}
	for _, key := range ordered.Distinct(append(before.Keys(), after.Keys()...)) {
		paths = append(paths, changedPaths(before.Get(key), after.Get(key), path+flow.PathOf(key))...)
	}
	for n := range min(len(before.Items), len(after.Items)) {
		paths = append(paths, changedPaths(before.Items[n], after.Items[n], path+flow.AnyElement())...)
	}
	if len(paths) == 0 {
		return []flow.Path{path}
	}
	return ordered.Distinct(paths)
}

func (c *comparison) checkReadersOfOutput(p pair, path flow.Path, causes func() []block) {
	find := c.before.Settings.ReaderOfOutput
	if find == nil || p.before.Entry().Library() || c.superseded(p) {
		return
	}
	if where := find(p.before.Entry(), path); where != "" {
		b := diag.HeldBack.Blocks("the output %s would change, and is read from this module's state %s; change both by hand", path.Steps()[0], where)
		c.fail(p, "output "+string(path), b, causes)
	}
}
