package reach

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/tags/settings"
	"github.com/tagfix/tagfix/internal/tags/table"
	"github.com/tagfix/tagfix/internal/terraform/eval"
	"github.com/tagfix/tagfix/internal/terraform/flow"
	"github.com/tagfix/tagfix/internal/terraform/module"
	"github.com/tagfix/tagfix/internal/terraform/refs"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// A Choice is where an entry module already keeps the shared tags of one cloud.
type Choice struct {
	Cloud catalog.Cloud
	// Reference is what a target that lacks them is given. Its Text is empty for defaults that have no name.
	settings.Reference
	// Shared are the maps of which a target needs one. Unless they are defaults, there is one that keys are added to, and it comes first.
	Shared   []flow.Origin
	Provider *module.Provider // whose defaults they are, if they are
	Why      string
}

// ChoiceFor returns the choice for a cloud, or the zero Choice.
func (s *Source) ChoiceFor(cloud catalog.Cloud) Choice {
	for _, choice := range s.Choices {
		if choice.Cloud == cloud || cloud == "" {
			return choice
		}
	}
	return Choice{}
}

// follow makes an entry module's choices, and reports whether they give it a source for all its clouds.
func (c chooser) follow(s *Source) (found bool) {
	word := c.word(s)
	if word == "" {
		return false
	}
	clouds := c.usersByCloud(s)
	s.clouds = len(clouds)
	for _, users := range clouds {
		if choice, found := c.choose(s, users, word); found {
			s.Choices = append(s.Choices, choice)
		}
	}

	return s.takeChoices()
}

// takeChoices makes the first choice that has a name the source. Defaults without one will do only if every cloud has a choice.
func (s *Source) takeChoices() (taken bool) {
	named := slices.IndexFunc(s.Choices, func(choice Choice) bool { return choice.Text != "" })
	switch {
	case named >= 0:
		s.Reference = s.Choices[named].Reference
		s.Generated = !refs.Declares(s.Module, s.Ref)
	case len(s.Choices) > 0 && len(s.Choices) == s.clouds:
		s.Reference = settings.Reference{Origin: flow.Defaults(), Text: settings.Defaults}
		s.DefaultsOf = s.Choices[0].Provider.Name
	default:
		return false
	}
	return true
}

// cloudUsers are an entry module's blocks that are, or lead to, targets of one cloud, with what flows into those in its own terms.
// A call counts once, so that edits in the module that it calls do not change the choice.
type cloudUsers struct {
	cloud  catalog.Cloud
	all    []taggable
	index  map[*module.Decl]int
	rows   int
	rowsOf map[flow.Origin]int                 // how many of those each map reaches
	served map[*module.Provider][]*module.Decl // by aliased provider configuration
}

func (u *cloudUsers) add(block *module.Decl, origins []flow.Origin, provider *module.Provider) {
	u.rows++
	for _, o := range ordered.Distinct(ordered.Map(origins, func(o flow.Origin) flow.Origin { return flow.Origin{Ref: o.Ref, Path: o.Path} })) {
		u.rowsOf[o]++
	}
	n, listed := u.index[block]
	if !listed {
		n = len(u.all)
		u.all = append(u.all, taggable{Decl: block})
		u.index[block] = n
	}
	u.all[n].origins = ordered.Distinct(append(u.all[n].origins, origins...))
	if provider != nil && !slices.Contains(u.served[provider], block) {
		u.served[provider] = append(u.served[provider], block)
	}
}

// usersByCloud sorts all that an entry module tags by cloud, the cloud with most blocks first.
func (c chooser) usersByCloud(s *Source) []*cloudUsers {
	var clouds []*cloudUsers
	top := c.table.Instances(s.Module)[0]
	var last lifted
	for row := range c.table.RowsIn(chainsBelow(top)) {
		if row.Family != s.Family || row.Follower != "" {
			continue
		}

		// A remote module of no known cloud joins any.
		users := ordered.First(clouds, func(u *cloudUsers) bool { return u.cloud == row.Kind.Cloud || u.cloud == "" || row.Kind.Cloud == "" })
		if users == nil {
			users = &cloudUsers{
				index: map[*module.Decl]int{}, rowsOf: map[flow.Origin]int{}, served: map[*module.Provider][]*module.Decl{},
			}
			clouds = append(clouds, users)
		}

		// Go up to the entry module's own block. The targets of one instance mostly have the same origins.
		own := evidence(row.Target, row.Origins(c.table.Flow))
		if row.In != last.in || last.call == nil || !slices.Equal(own, last.own) {
			last = c.lift(row.In, top, own)
		}
		block := cmp.Or(last.call, row.Decl)
		provider, _ := row.In.Provider(row.DefaultsFrom)
		if provider != nil && !strings.Contains(provider.Name, ".") {
			provider = nil // only aliased ones are compared
		}
		users.cloud = cmp.Or(users.cloud, row.Kind.Cloud)
		users.add(block, last.origins, provider)
	}
	slices.SortStableFunc(clouds, func(a, b *cloudUsers) int { return len(b.all) - len(a.all) })
	return clouds
}

// lifted are the origins of a target in an instance, in the terms of a module above it.
type lifted struct {
	in      *eval.Instance
	own     []flow.Origin
	call    *module.Decl // in the module above; nil if the two are one
	origins []flow.Origin
}

func (c chooser) lift(in, top *eval.Instance, own []flow.Origin) lifted {
	l := lifted{in: in, own: own, origins: own}
	for ; in != top && in.Parent != nil; in = in.Parent {
		l.call = in.Call.Decl
		l.origins = c.table.Flow.Lift(in.Call, l.origins)
	}
	return l
}

// choose takes the provider's defaults, else the map that the module's tags have, else one that the project's do.
func (c chooser) choose(s *Source, users *cloudUsers, word string) (choice Choice, ok bool) {
	// A call counts as one block, so a map may seem to be on all of them though it belongs to one thing in there.
	belongsToOne := func(m *candidate) bool {
		const few = 3
		isGeneral := m.Path == "" && table.GeneralityOf(m.Ref.Name, s.Family) >= table.Qualified
		return !isGeneral && m.Ref.Root == "var" && users.rowsOf[m.Origin] < few && 2*users.rowsOf[m.Origin] < users.rows
	}
	found := slices.DeleteFunc(c.tally(s, users.all), belongsToOne)
	var widest *candidate
	if word == settings.Auto {
		widest = found.widest()
	}
	// Defaults on one aliased configuration say less than a map on most resources.
	if provider := c.withDefaults(s.Module, users); provider != nil {
		if !strings.Contains(provider.Name, ".") || widest == nil || len(users.served[provider]) >= len(widest.users) {
			return c.defaultsChoice(users.cloud, provider), true
		}
	}
	choice.Cloud = users.cloud
	label, hasLabel := cloudPosseLabel(s.Module)
	switch {
	case word != settings.Auto:
	case hasLabel:
		choice.Reference = label
		choice.Shared = []flow.Origin{label.Origin}
		choice.Why = "it is the module's Cloud Posse label"
		if input := settings.Variable("tags"); flow.Holds(c.table.Flow.Expand(s.Module, label.Origin), input.Origin) {
			choice.Shared = append(choice.Shared, input.Origin)
		}
	case widest != nil:
		choice.Reference = found.outermostOver(widest).Reference
		choice.Shared = []flow.Origin{widest.Origin}
		choice.Why = fmt.Sprintf("it is in the tags of %d of %d blocks", len(found.outermostOver(widest).users), len(users.all))
	default:
		choice.Reference = c.usedElsewhere(s)
		choice.Why = "the rest of the project uses that name"
		choice.Shared = []flow.Origin{choice.Origin}
	}
	return choice, choice.Text != ""
}

// withDefaults returns the configuration whose defaults others should have: the unaliased one, else the one that serves most.
func (c chooser) withDefaults(m *module.Module, users *cloudUsers) (best *module.Provider) {
	for _, provider := range m.Providers {
		providerType := m.ProviderType(provider.Name)
		version, _ := c.table.Instances(m)[0].Version(providerType)
		honoured := catalog.CloudOf(providerType) == users.cloud && catalog.HasDefaults(providerType, version)
		switch {
		case !honoured || provider.Defaults() == nil || users.cloud.Provider().Defaults.GiveWay:
		case provider.Name == users.cloud.Provider().Type:
			return provider
		case best == nil || len(users.served[provider]) > len(users.served[best]):
			best = provider
		}
	}
	return best
}

func (c chooser) defaultsChoice(cloud catalog.Cloud, provider *module.Provider) Choice {
	choice := Choice{Cloud: cloud, Provider: provider, Reference: NameOfDefaults(provider), Why: provider.Address() + " has defaults"}
	for _, sibling := range provider.Module.Providers {
		if sibling.Defaults() != nil && sibling.Cloud().Cloud == cloud {
			choice.Shared = append(choice.Shared, namesOf(sibling)...)
		}
	}
	return choice
}

// namesOf returns the map that a provider's defaults start from, the one that this starts from, and so on.
func namesOf(provider *module.Provider) (names []flow.Origin) {
	for a := provider.Defaults(); a != nil && len(names) < maxChain; {
		base, found := firstNamed(a.Expr())
		if !found {
			break
		}
		names = append(names, base)
		if base.Path != "" {
			break
		}
		a = refs.Resolve(provider.Module, a, base.Ref).Local
	}
	return names
}

// maxChain is how many names of one map are followed. It ends cycles.
const maxChain = 16

// NameOfDefaults returns the reference that a provider's defaults consist of, or the zero Reference.
func NameOfDefaults(provider *module.Provider) (r settings.Reference) {
	if a := provider.Defaults(); a != nil && a.Parent.Type != "content" {
		r, _ = spelledIn(a, a.Expr())
	}
	return r
}

// cloudPosseLabel returns the tags of the label that Cloud Posse's context.tf declares.
func cloudPosseLabel(m *module.Module) (settings.Reference, bool) {
	r, _ := settings.ParseReference("module.this.tags")
	call := m.Call(r.Ref.Name)
	return r, call != nil && flow.TagModule(call) && call.Attr("context") != nil
}

// usedElsewhere returns the map of the module whose name other modules give most often as tags, or the zero Reference.
// A name that says nothing of being for all counts only where most blocks have it.
func (c chooser) usedElsewhere(s *Source) settings.Reference {
	counts := map[string]int{}
	for _, other := range c.table.Group.TagMaps(s.Family.String()) {
		most := slices.Max(append(slices.Collect(maps.Values(other.OnBlocks)), 0))
		for text, n := range other.Uses {
			r, ok := settings.ParseReference(text)
			isPart := r.Ref.Root == "var" && r.Path != ""
			isGeneral := !isPart && generality(r, s.Family) >= table.Qualified
			// A run spreads a module's commonest local to most of its blocks. If that counted only then, a second run would edit more.
			blocks := other.OnBlocks[text]
			isCommonest := blocks == most && r.Ref.Root == "local"
			isOnMost := blocks > 1 && (2*blocks > other.Blocks || isCommonest)
			if ok && other.Dir != s.Module.Code().Dir && (isGeneral || isOnMost) {
				counts[text] += n
			}
		}
	}
	commonest := func(a, b string) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) }
	for _, text := range slices.SortedFunc(maps.Keys(counts), commonest) {
		if r, _ := settings.ParseReference(text); refs.Declares(s.Module, r.Ref) && c.holdsTags(s.Module, r) && !c.onlyUsedOtherwise(s.Module, r) {
			return r
		}
	}
	return settings.Reference{}
}

// onlyUsedOtherwise reports whether a map has uses and none is as tags, as with the labels of Kubernetes objects.
func (c chooser) onlyUsedOtherwise(m *module.Module, r settings.Reference) bool {
	uses := slices.Collect(c.table.Uses(flow.NamedSite(m, r.Ref), r.Path))
	usedOtherwise := slices.ContainsFunc(uses, func(u table.Use) bool { return u.Kind == table.Otherwise })
	return usedOtherwise && !slices.ContainsFunc(uses, table.Use.SetsTags)
}

// siblingsMap returns the value that most of a called module's targets take their tags from, unless that is its input.
func (c chooser) siblingsMap(s *Source, all []taggable) settings.Reference {
	if label, found := cloudPosseLabel(s.Module); found {
		return label
	}
	found := c.tally(s, all)
	if widest := found.widest(); widest != nil {
		if r := found.outermostOver(widest).Reference; !r.IsVariable() && refs.Declares(s.Module, r.Ref) {
			return r
		}
	}
	return settings.Reference{}
}

// chainsBelow is eval.Below with one instance for all the turns of a call's for_each, since tags flow alike in each.
func chainsBelow(top *eval.Instance) []*eval.Instance {
	return ordered.Closure([]*eval.Instance{top}, func(in *eval.Instance) (firsts []*eval.Instance) {
		for _, call := range in.Module.Calls {
			if call.Child != nil {
				firsts = append(firsts, in.Children(call)[0])
			}
		}
		return firsts
	})
}

// firstNamed returns the map that an expression is another name for, or the first that it merges.
func firstNamed(e hclsyntax.Expression) (flow.Origin, bool) {
	for _, part := range syntax.MergedParts(e) {
		if o, found := flow.Named(part); found {
			return o, true
		}
	}
	return flow.Origin{}, false
}
