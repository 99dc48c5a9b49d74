package verify

import (
	"github.com/tagfix/tagfix/internal/fix/edit"
	"github.com/tagfix/tagfix/internal/memo"
	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/tags/diag"
	"github.com/tagfix/tagfix/internal/tags/reach"
	"github.com/tagfix/tagfix/internal/tags/table"
	"github.com/tagfix/tagfix/internal/terraform/eval"
	"github.com/tagfix/tagfix/internal/terraform/load"
	"github.com/tagfix/tagfix/internal/terraform/module"
	"github.com/tagfix/tagfix/internal/terraform/refs"
	"github.com/tagfix/tagfix/internal/terraform/splice"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// A comparison is the code before and after some edits.
type comparison struct {
	plan          *edit.Plan
	before, after *table.Table
	reach         *reach.Reach // after
	changes       *changes
	triedIn       map[string][]spot // in a trial: all that is to be judged, by the directory of its entry module
	current       syntax.Ref        // the block whose values are being judged, if any
	roles         memo.Map[*argument, table.Role]
	definitions   memo.Map[question, [2][]refs.Definition] // before and after

	// These are about the entry module that is being compared.
	pairs   map[*eval.Instance]pair // by either side
	changed map[question]bool

	failures []failure
	seen     map[failureID]bool
	result   *Result
}

// A pair is one module instance, before and after.
type pair struct{ before, after *eval.Instance }

func compare(plan *edit.Plan, edits []splice.Patch) *comparison {
	c := newComparison(plan)
	c.run(edits)
	return c
}

func newComparison(plan *edit.Plan) *comparison {
	c := &comparison{
		plan: plan, before: plan.Before().Table,
		seen: map[failureID]bool{},
	}
	c.result = &Result{
		Before: c.before, retagged: map[diag.Affected]bool{}, edited: map[string]*editedFile{},
		Impact: Impact{Unknown: map[*table.Target]bool{}, Empty: map[string]bool{}},
	}
	return c
}

func (c *comparison) run(edits []splice.Patch) {
	edited := c.before.Group.Edited(c.contents(edits))
	c.checkLoads(edited)
	if len(c.failures) > 0 {
		return
	}

	c.changes = findChanges(c.before, edited, ordered.Keys(c.result.edited))
	c.after = c.before.Edited(edited, c.changes)
	c.result.After = c.after
	c.reach = reach.New(c.after)
	c.checkBlocks()
	for _, m := range c.before.Modules {
		if !m.Entry() || (c.triedIn != nil && c.triedIn[m.Dir] == nil) {
			continue
		}
		cycles := &cycleFinder{comparison: c, visits: map[node]visit{}, members: map[int32][]node{}}
		pairs := c.enter(m, c.before.Tree, c.after.Tree)
		for _, p := range pairs {
			if c.turnTo(p, nil) {
				c.checkReferences(p)
				cycles.check(p)
			}
			c.checkNeverCreated(p)
		}
		if m.Unit != nil && len(pairs) > 0 {
			c.checkUnit(pairs[0])
		}
		c.checkRun(pairs)

		// References are the same however a module is run, but values are not.
		for n := range m.Environments {
			c.checkRun(c.enter(m, c.before.Tree.Runs()[n], c.after.Tree.Runs()[n]))
		}

		// All is compared again after a failure, and one edit is often the only cause. So the first plan stops here.
		// A later one goes on, so that many causes take no more than one further round.
		if len(c.failures) > 0 && !c.plan.HasWithdrawn() {
			return
		}
	}
}

// contents makes the edits, without formatting them. Edits that clash are a failure.
func (c *comparison) contents(edits []splice.Patch) map[string][]byte {
	files := c.result.edited
	for _, e := range edits {
		if files[e.File.Path] == nil {
			files[e.File.Path] = &editedFile{original: e.File}
		}
		e.Layout = syntax.Span{}
		files[e.File.Path].patches = append(files[e.File.Path].patches, e)
	}

	contents := map[string][]byte{}
	for path, f := range files {
		var err error
		f.content, _, err = splice.Apply(f.original.Src, false, f.patches)
		if err != nil {
			c.failModule(c.plan.Owners(f.original)[0], "%s cannot be edited, since %v; "+isOurFault, path, err)
		} else {
			contents[path] = f.content
		}
	}
	return contents
}

const isOurFault = "this is a fault in tagfix: please report it"

// checkLoads fails the modules that could be read before the edits, and cannot after them.
func (c *comparison) checkLoads(edited *load.Group) {
	for _, m := range edited.Modules {
		if old := c.before.Module(m.Dir); m.Broken() && !old.Broken() {
			c.failModule(old, "the result would not load (%s); "+isOurFault, m.Errors[0].Message)
		}
	}
}

// checkRun judges the values in one way to run an entry module, given its instances.
func (c *comparison) checkRun(pairs []pair) {
	if len(pairs) == 0 {
		return
	}
	if e := pairs[0].after.Environment(); e != nil && e.MayBeCalled {
		return // it knows no more than the run with the defaults
	}
	for _, p := range pairs {
		c.checkValues(p)
	}
	if c.before.Settings.Dedupe && !c.superseded(pairs[0]) {
		c.checkSpareTags(pairs[0])
	}
}

// enter turns to an entry module. It returns its instances in two trees, callers first, less those that are never created.
func (c *comparison) enter(entry *module.Module, before, after *eval.Tree) []pair {
	top := pair{before.Top(entry), after.Top(c.after.Module(entry.Dir))}
	if top.before == nil || top.after == nil {
		return nil
	}

	// No value leads from one entry module to another, so what was noted of the last one can go.
	c.pairs = map[*eval.Instance]pair{}
	c.changed = map[question]bool{}

	return ordered.Closure([]pair{top}, func(p pair) (children []pair) {
		c.pairs[p.before] = p
		c.pairs[p.after] = p
		for _, call := range p.before.Module.Calls {
			if call.Child != nil && !p.before.NeverCreated(call.Decl) {
				children = append(children, p.children(call)...)
			}
		}
		return children
	})
}

// children pairs the instances that a call of the code as it stands makes.
func (p pair) children(call *module.Call) (children []pair) {
	same := p.after.Module.Call(call.Ref.Name)
	if same == nil {
		return nil
	}
	was := p.before.Children(call)
	now := p.after.Children(same)
	if len(was) == 0 || len(now) == 0 {
		return nil
	}

	// A limit may cut one list shorter than the other. Its last instance then stands for the rest.
	for i := range max(len(was), len(now)) {
		children = append(children, pair{was[min(i, len(was)-1)], now[min(i, len(now)-1)]})
	}
	return children
}

// checkValues judges all that the edits change in one module instance.
func (c *comparison) checkValues(p pair) {
	var blocks []*module.Decl
	touched := map[*module.Decl]bool{}
	for _, a := range c.changes.affected[p.before.Module] {
		if !c.turnTo(p, a.block) || !c.mayChange(p, a) {
			continue
		}
		if a.block != nil && a.block.Module == p.before.Module && !touched[a.block] {
			touched[a.block] = true
			blocks = append(blocks, a.block)
		}
		c.checkArgument(p, a)
		isOutput := a.after != nil && a.after.Name == "value" && a.block != nil && a.block.Ref.Root == "output"
		if isOutput && p.before.Parent == nil {
			c.checkOutput(p, a)
		} else if isOutput {
			c.checkHiddenOutput(p, a)
		}
	}
	for _, t := range c.before.Targets(p.before.Module) {
		if !c.turnTo(p, t.Decl) {
			continue
		}
		if touched[t.Decl] || c.defaultsChange(p, t) {
			c.checkTags(p, t)
		}
		c.noteSource(p, t)
	}
	for _, t := range ordered.Collect(blocks, c.before.OtherPlaces) {
		c.current = t.Ref
		c.checkTags(p, t)
	}
	c.current = syntax.Ref{}
}
