package analyze

import (
	"slices"
	"time"

	"github.com/tagfix/tagfix/internal/eval"
	"github.com/tagfix/tagfix/internal/flow"
	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/project"
	"github.com/tagfix/tagfix/internal/syntax"
)

// A group is a set of modules that calls and linked files join. It is analysed
// whole, whichever of its files were named, and on one goroutine.
type group struct {
	*run
	loaded  *project.Group
	modules []*project.Module // callers first
	flow    *flow.Graph
	tree    *eval.Tree

	targets      map[*project.Module][]*target
	targetOf     map[*project.Decl]*target
	uncertain    []*report                           // notes on what kept something from being a target
	triggers     map[*project.Decl]*project.Resource // by the resource that their replace_triggered_by names
	reachedFirst map[placed]bool                     // before any edit
	banned       map[ban]bool                        // edits to linked files on which their modules disagree

	created map[*syntax.File]*project.Module // files that do not exist yet
	owners  map[*File][]*project.Module      // of the files that edits are in

	answers
	attempt
}

// answers keeps what has been worked out about the code as it stands, each under the method that fills it.
type answers struct {
	values       map[placed][]tagSet             // tagSets
	dependencies map[node]map[node]bool          // feedsSource
	skippedCalls map[*eval.Instance]bool         // belowSkipped
	shapes       map[*project.Decl]string        // shapeProblem
	clouds       map[*project.Module][]string    // guessProvider
	hasTargets   map[moduleFamily]bool           // tagsBelow
	below        map[*project.Call]subtree       // instancesBelow
	secrets      map[*syntax.File][]*syntax.Attr // sensitiveValues
}

// An attempt is one pass over the group. It is made again if a linked file rules out an edit.
type attempt struct {
	reports  []*report
	notices  []string
	mapEdits map[moduleAttr]*mapEdit
	keys     map[string]KeyCoverage

	// The plan that brings the source to the targets.
	sourceOf   map[moduleFamily]*source
	planned    map[moduleRef]*report // the missing-tags report on each local, resource, call or provider
	edited     map[*target]bool
	heldFor    map[*target]bool
	heldFeeds  map[callFamily]bool
	seeds      map[moduleFamily]*seed
	futures    map[rooted]*eval.Value
	reachedNow map[placed]bool             // dropped whenever the plan changes
	outcomes   map[*eval.Value]*eval.Value // afterwards, by the tags before
	reach      reachMemo

	// Policy keys.
	providerIgnores map[*project.Provider]ignoreTags // what is to be added
	refused         map[moduleCloud]*report          // the one report on prefixes

	// CloudFormation.
	removed  map[anchor]bool     // reserved keys that have their finding
	dropped  map[moduleAttr]bool // arguments that go whole
	origin   map[*project.Decl][]stackOrigin
	imported []int // indexes of the stack's resources that were found
}

type moduleRef struct {
	module *project.Module
	ref    syntax.Ref
}

// placed is a target as one chain of calls sees it.
type placed struct {
	*target
	in *eval.Instance
}

// rooted is a family's source in one instance.
type rooted struct {
	in     *eval.Instance
	family family
}

type outcome struct {
	findings []Finding
	modules  []ModuleCoverage
	keys     map[string]KeyCoverage
	notices  []string
	files    int
	habits   habits
	imported []int // indexes of stack resources that have a counterpart
}

func newGroup(r *run, loaded *project.Group) *group {
	modules := loaded.Modules
	g := &group{
		run: r, loaded: loaded, modules: modules, flow: flow.New(), tree: eval.NewTree(modules, r.project.Root, r.Environ),
		targets: map[*project.Module][]*target{}, targetOf: map[*project.Decl]*target{}, triggers: map[*project.Decl]*project.Resource{},
		reachedFirst: map[placed]bool{}, banned: map[ban]bool{},
		created: map[*syntax.File]*project.Module{}, owners: map[*File][]*project.Module{},
		answers: answers{
			values: map[placed][]tagSet{}, dependencies: map[node]map[node]bool{}, skippedCalls: map[*eval.Instance]bool{},
			shapes: map[*project.Decl]string{}, clouds: map[*project.Module][]string{}, hasTargets: map[moduleFamily]bool{},
			below: map[*project.Call]subtree{},
		},
	}
	g.reset()
	for _, m := range modules {
		g.findTargets(m)
		g.findTriggers(m)
	}
	clear(g.shapes) // judged before all targets were known
	g.eachPlaced(func(p placed) { g.reachedFirst[p] = g.reachedIn(p) })
	return g
}

func (g *group) reset() {
	g.flow.Reset()
	g.attempt = attempt{
		mapEdits: map[moduleAttr]*mapEdit{}, keys: map[string]KeyCoverage{},
		sourceOf: map[moduleFamily]*source{}, planned: map[moduleRef]*report{}, edited: map[*target]bool{}, heldFor: map[*target]bool{},
		heldFeeds: map[callFamily]bool{}, seeds: map[moduleFamily]*seed{}, futures: map[rooted]*eval.Value{}, outcomes: map[*eval.Value]*eval.Value{},
		providerIgnores: map[*project.Provider]ignoreTags{}, refused: map[moduleCloud]*report{},
		removed: map[anchor]bool{}, dropped: map[moduleAttr]bool{}, origin: map[*project.Decl][]stackOrigin{},
	}
}

func (g *group) analyse() outcome {
	out := g.coverage()
	for {
		g.missingTags()
		for _, r := range g.uncertain {
			g.add(r)
		}
		g.seedSources()
		g.stackTags()
		g.reservedKeys()
		g.policyKeys()
		g.requiredKeys()
		g.cloudLimits()
		g.explicitInISO()
		g.knockOns()
		g.checkDirectives()
		g.suggestPolicyKeys()
		if !g.banDisagreements() {
			break
		}
		g.reset()
	}
	out.findings = g.findings()
	out.keys, out.notices, out.imported = g.keys, g.notices, g.imported
	return out
}

// coverage counts what the paths name, before any edit.
func (g *group) coverage() outcome {
	out := outcome{habits: g.habits()}
	counted := map[*project.File]bool{}
	for _, m := range g.modules {
		for _, f := range m.Files {
			if f.Selected && !counted[f] {
				counted[f] = true
				out.files++
			}
		}
		c := ModuleCoverage{Module: m.Name}
		for _, t := range g.targets[m] {
			if g.counts(t) {
				c.Resources++
				if !slices.ContainsFunc(g.placements(t), func(p placed) bool { return !g.reachedFirst[p] }) {
					c.Reached++
				}
			}
		}
		if c.Resources > 0 {
			out.modules = append(out.modules, c)
		}
	}
	return out
}

// counts reports whether t is a resource of the paths that were named.
func (g *group) counts(t *target) bool {
	return t.Resource != nil && t.follower == "" && !t.skipped && t.Module.Selected && !t.Module.Broken() && g.file(t.Base().File).Selected
}

func (g *group) file(f *syntax.File) *project.File { return g.loaded.File(f) }

// placements returns t in each instance of its module that is not below a skipped call.
func (g *group) placements(t *target) []placed {
	var all []placed
	for _, in := range g.tree.Instances(t.Module) {
		if !g.belowSkipped(in) {
			all = append(all, placed{t, in})
		}
	}
	return all
}

// eachPlaced visits every target that is not left alone by request, in each of its placements.
func (g *group) eachPlaced(visit func(placed)) {
	for _, m := range g.modules {
		for _, t := range g.targets[m] {
			if !m.Broken() && !matchesSkip(g.Skip, t.Decl) {
				for _, p := range g.placements(t) {
					visit(p)
				}
			}
		}
	}
}

// withoutDefaults returns the target as if its provider had no default tags.
func (p placed) withoutDefaults() placed {
	direct := *p.target
	direct.provider = ""
	return placed{&direct, p.in}
}

func (p placed) address() string { return p.in.Address + p.Address() }

// addresses returns the full addresses of something whose address in m is local.
func (g *group) addresses(m *project.Module, local string) []string {
	var all []string
	for _, in := range g.tree.Instances(m) {
		all = append(all, in.Address+local)
	}
	return ordered.Distinct(all)
}

func (g *group) today() time.Time {
	year, month, day := g.Now.Date()
	return time.Date(year, month, day, 0, 0, 0, 0, time.UTC)
}
