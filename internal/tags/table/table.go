// Package table holds the facts about one group of modules as its code stands: what takes tags,
// which tags it has, what a change to them would do, and what is to be left alone.
// No answer depends on a planned edit.
package table

import (
	"iter"
	"path"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/formats/require"
	"github.com/tagfix/tagfix/internal/memo"
	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/tags/diag"
	"github.com/tagfix/tagfix/internal/tags/settings"
	"github.com/tagfix/tagfix/internal/terraform/eval"
	"github.com/tagfix/tagfix/internal/terraform/flow"
	"github.com/tagfix/tagfix/internal/terraform/load"
	"github.com/tagfix/tagfix/internal/terraform/module"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// Table is the facts about one group. It is not safe for concurrent use.
type Table struct {
	Settings *settings.Settings
	Group    *load.Group
	Modules  []*module.Module // callers first
	Flow     *flow.Graph
	Tree     *eval.Tree
	// Rows holds every target that --skip does not name, once for each chain of calls that is not skipped.
	Rows []Row
	// Notes say what could not be known of the targets.
	Notes []*diag.Diagnostic
	// Unchecked are the resources of types that the catalog lacks, less those that are to be left alone.
	Unchecked []*module.Resource

	Picks Picks

	hasEnvironmentDefaults bool
	callsRemote            bool // some module that it calls is not at hand

	targets  map[*module.Module][]*Target
	targetOf map[*module.Decl]*Target
	triggers map[*module.Decl]*module.Resource // by the resource that their replace_triggered_by names

	// Answers that are worked out once.
	environmentRows []Row
	tagSets         memo.Map[Row, []TagSet]
	spare           memo.Map[*module.Module, bool]
	lastMerged      TagSet
	lastKind        kindAnswer
	rejected        memo.Map[factText, bool]
	belowSkipped    memo.Map[*eval.Instance, bool]
	shapes          memo.Map[shapeQuestion, string]
	clouds          memo.Map[*module.Module, []catalog.Cloud]
	tagsBelow       memo.Map[ModuleFamily, bool]
	subtrees        memo.Map[*module.Call, subtree]
	otherPlaces     memo.Map[*module.Decl, []*Target]
	risks           riskFinder
	secrets         map[*syntax.File][]*syntax.Attr
}

// A ModuleFamily is a module's tags, or its labels.
type ModuleFamily struct {
	Module *module.Module
	Family catalog.Family
}

// Load builds the table of a loaded group.
func Load(s *settings.Settings, group *load.Group) *Table {
	return build(s, group, flow.New(), eval.NewTree(group.Modules, group.Root(), s.Environ))
}

func build(s *settings.Settings, group *load.Group, graph *flow.Graph, tree *eval.Tree) *Table {
	tab := &Table{
		Settings: s, Group: group, Modules: group.Modules, Flow: graph, Tree: tree,
		targets: map[*module.Module][]*Target{}, targetOf: map[*module.Decl]*Target{}, triggers: map[*module.Decl]*module.Resource{},
	}
	tab.Picks.table = tab
	tab.risks = riskFinder{tab, map[blockIn][]Risk{}}
	tab.hasEnvironmentDefaults = slices.ContainsFunc(catalog.Providers(), func(p catalog.Provider) bool {
		return len(p.Defaults.FromEnvironment(s.Environ, catalog.Version{})) > 0
	})
	for _, m := range tab.Modules {
		tab.findTargets(m)
		tab.findTriggers(m)
		tab.findCoOwners(m)
	}
	if len(s.At) > 0 {
		tab.Picks.find()
	}
	for _, m := range tab.Modules {
		for _, t := range tab.targets[m] {
			if !m.Broken() && !named(s.Skip, t.Decl) {
				tab.Rows = append(tab.Rows, ordered.Filter(t.Rows(), Row.Picked)...)
			}
		}
	}
	return tab
}

// Edited returns the table of an edited copy of the group. A value that the edits leave untouched has its places in the original files.
func (tab *Table) Edited(group *load.Group, untouched eval.Untouched) *Table {
	return build(tab.Settings, group, tab.Flow.Edited(), tab.Tree.Edited(group.Modules, untouched))
}

// Afresh returns the table of an edited group with all its places in the edited files.
func (tab *Table) Afresh() *Table { return build(tab.Settings, tab.Group, tab.Flow, tab.Tree.Afresh()) }

// Module returns the module in a directory.
func (tab *Table) Module(dir string) *module.Module { return tab.Tree.Module(dir) }

// Required returns the requirements that hold for some of its entry modules.
func (tab *Table) Required() []require.Rule {
	entries := ordered.Filter(tab.Modules, (*module.Module).Entry)
	return tab.Settings.RequiredIn(ordered.Map(entries, func(m *module.Module) string { return m.Name })...)
}

// Instances returns a module's instances. It has at least one.
func (tab *Table) Instances(m *module.Module) []*eval.Instance { return tab.Tree.Instances(m) }

// File returns what the loader knows of a parsed file.
func (tab *Table) File(f *syntax.File) *module.File { return tab.Group.File(f) }

// Targets returns a module's targets.
func (tab *Table) Targets(m *module.Module) []*Target { return tab.targets[m] }

// Target returns a block's own target, or nil.
func (tab *Table) Target(d *module.Decl) *Target { return tab.targetOf[d] }

// TargetsOf returns a block's own target, then its followers.
func (tab *Table) TargetsOf(d *module.Decl) []*Target {
	if t := tab.targetOf[d]; t != nil {
		return t.places
	}
	return nil
}

// TagsBelow reports whether a module, or one that it calls, has a target of the family.
func (tab *Table) TagsBelow(m *module.Module, f catalog.Family) bool {
	return tab.tagsBelow.Of(ModuleFamily{m, f}, func() bool {
		return slices.ContainsFunc(tab.targets[m], func(t *Target) bool { return t.Family == f }) ||
			slices.ContainsFunc(m.Calls, func(call *module.Call) bool { return call.Child != nil && tab.TagsBelow(call.Child, f) })
	})
}

// Addresses returns the full addresses of something whose address in m is local.
func (tab *Table) Addresses(m *module.Module, local string) []diag.Affected {
	all := make([]diag.Affected, 0, len(tab.Instances(m)))
	for _, in := range tab.Instances(m) {
		all = append(all, diag.Affected{Entry: in.Entry().Name, Address: in.Address + local})
	}
	return ordered.Distinct(all)
}

// AddressesOf returns a block's full addresses.
func (tab *Table) AddressesOf(d *module.Decl) []diag.Affected {
	return tab.Addresses(d.Module, d.Address())
}

// Locate returns where users see a diagnostic on code: the file, the offset in it, and the module's directory in the project.
func (tab *Table) Locate(d *diag.Diagnostic) (file *syntax.File, offset int, module string) {
	file, offset = tab.File(d.File).Shown(d.Offset)
	if d.Module.Unit != nil && path.Dir(file.Path) != d.Module.Code().Path { // the same whichever unit reports it
		return file, offset, tab.File(file).DirName
	}
	return file, offset, d.Module.Code().Name
}

// Sample evaluates an argument in one instance of its module, for what is the same in all.
func (tab *Table) Sample(m *module.Module, a *syntax.Attr) *eval.Value {
	return tab.Instances(m)[0].Eval(a)
}

// ValueOf is Sample for a value that is asked for.
func (tab *Table) ValueOf(m *module.Module, v settings.Value) *eval.Value {
	if v.Expression {
		return tab.Sample(m, v.Attr)
	}
	return eval.Text(v.Text)
}

// AnyValue reports whether an argument's value passes a test in some instance of its module.
func (tab *Table) AnyValue(m *module.Module, a *syntax.Attr, test func(*eval.Value) bool) bool {
	// Others will ask for the same value. But what they get is less certain if the file may be missing.
	evaluate := eval.Scope.Once
	if a != nil && m.MayLack(a.File) {
		evaluate = eval.Scope.Eval
	}
	return slices.ContainsFunc(tab.Instances(m), func(in *eval.Instance) bool { return test(evaluate(in.Scope(), a)) })
}

// A subtree is the module instances that one call makes, at any depth.
type subtree struct {
	all      []*eval.Instance
	byModule map[*module.Module][]*eval.Instance
}

// Below returns the module instances that a call makes, at any depth.
func (tab *Table) Below(call *module.Call) []*eval.Instance { return tab.subtree(call).all }

func (tab *Table) subtree(call *module.Call) subtree {
	return tab.subtrees.Of(call, func() subtree {
		var children []*eval.Instance
		for _, in := range tab.Instances(call.Module) {
			children = append(children, in.Children(call)...)
		}
		below := subtree{eval.Below(ordered.Distinct(children)), map[*module.Module][]*eval.Instance{}}
		for _, in := range below.all {
			below.byModule[in.Module] = append(below.byModule[in.Module], in)
		}
		return below
	})
}

// RowsIn yields the targets of some module instances.
func (tab *Table) RowsIn(modules []*eval.Instance) iter.Seq[Row] {
	return func(yield func(Row) bool) {
		for _, in := range modules {
			for _, t := range tab.targets[in.Module] {
				if !yield(t.At(in)) {
					return
				}
			}
		}
	}
}

// Served returns the targets that take a provider configuration's defaults, below the given instances of its module.
func (tab *Table) Served(provider *module.Provider, holders []*eval.Instance) (served []Row) {
	for row := range tab.RowsIn(eval.Below(holders)) {
		if row.DefaultsFrom != "" && UsesProvider(row.In, row.DefaultsFrom, provider) {
			served = append(served, row)
		}
	}
	return served
}

// UsesProvider reports whether a provider name in a module instance stands for a configuration.
func UsesProvider(in *eval.Instance, name string, provider *module.Provider) bool {
	found, _ := in.Provider(name)
	return found == provider
}

// DefaultsReaders returns the sites at which data sources read a provider configuration's defaults back.
func DefaultsReaders(provider *module.Provider, holders []*eval.Instance) []flow.Site {
	var sites []flow.Site
	for _, in := range eval.Below(holders) {
		for _, r := range in.Module.Resources {
			if r.Data && catalog.ReadsDefaults(r.Type) && UsesProvider(in, r.ProviderName(), provider) {
				sites = append(sites, flow.ArgumentSite(r.Decl, "tags"))
			}
		}
	}
	return sites
}

// RunInstances returns a module's instances in each known way to run their entry module.
func (tab *Table) RunInstances(m *module.Module) []*eval.Instance {
	return tab.instancesIn(m, func(e *module.Environment) bool { return !e.MayBeCalled })
}

// instancesIn returns a module's instances in some environments. An entry module that has none of those is taken as it is.
func (tab *Table) instancesIn(m *module.Module, wanted func(*module.Environment) bool) (all []*eval.Instance) {
	for _, run := range tab.Tree.Runs() {
		all = append(all, ordered.Filter(run.Instances(m), func(in *eval.Instance) bool { return wanted(in.Environment()) })...)
	}
	for _, in := range tab.Instances(m) {
		if !slices.ContainsFunc(in.Entry().Environments, wanted) {
			all = append(all, in)
		}
	}
	return all
}

// Evaluations returns the value of a part of an argument in each of those, and in each turn of a for_each.
func (tab *Table) Evaluations(m *module.Module, a *syntax.Attr, e hclsyntax.Expression) (values []*eval.Value) {
	for _, in := range tab.RunInstances(m) {
		scopes := []eval.Scope{in.Scope()}
		if a.Parent != nil {
			scopes = in.ScopesOf(a)
		}
		for _, scope := range scopes {
			values = append(values, scope.EvalPart(a, e))
		}
	}
	return values
}

// Published reports whether a module instance lies in or below a module that code elsewhere may call, with any values and providers.
func Published(in *eval.Instance) bool {
	for ; in != nil; in = in.Parent {
		if m := in.Module; m.Entry() && !m.Root {
			return true
		}
	}
	return false
}
