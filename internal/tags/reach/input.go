package reach

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/tags/diag"
	"github.com/tagfix/tagfix/internal/tags/settings"
	"github.com/tagfix/tagfix/internal/tags/table"
	"github.com/tagfix/tagfix/internal/terraform/flow"
	"github.com/tagfix/tagfix/internal/terraform/module"
)

// A taggable is a resource or call that takes tags, with what flows into them.
type taggable struct {
	*module.Decl
	origins []flow.Origin
}

// chooseInput finds a called module's tags input: the variable that flows whole into most of its tags.
func (c chooser) chooseInput(s *Source) {
	all := c.taggables(s.Module, s.Family)
	reaches := byVariable(all, s.Family)
	rank := func(name string) table.Generality {
		if slices.Contains(c.preferred[s.Family], settings.Variable(name)) {
			return table.Preferred
		}
		return table.GeneralityOf(name, s.Family)
	}
	// No key can spread in a module that is not edited.
	frozen := s.Module.Files[0].Outside || s.Module.Files[0].Excluded

	// A candidate is a map that reaches some tags, and is meant for all of them by its name or by its reach.
	var candidates []string
	for _, v := range s.Module.Variables {
		name := v.Ref.Name
		if len(reaches[name]) == 0 || c.takenForTags(s, name) || c.table.InputShape(v) != "" {
			continue
		}
		if rank(name) > table.Specific || frozen || servesAll(name, reaches[name], len(all)) {
			candidates = append(candidates, name)
		}
	}
	if len(candidates) == 0 {
		c.useVariable(s)
		c.refuseForeignInput(s)
	} else {
		// A name such as tags or common_tags beats extra_tags, however little it reaches.
		general := func(name string) int { return int(min(rank(name)/table.Common, 1)) }
		s.Input = slices.MinFunc(candidates, func(a, b string) int {
			return cmp.Or(general(b)-general(a), len(reaches[b])-len(reaches[a]), cmp.Compare(rank(b), rank(a)))
		})
		s.Reference = settings.Variable(s.Input)
	}

	// Edits use the module's own value in the input's place, if the input flows into that.
	s.Wrapper, _ = c.computed(s)
	if c.word(s) == settings.Auto {
		s.Wrapper = cmp.Or(c.siblingsMap(s, all), s.Wrapper)
	}
	if s.wrapped(c.table.Flow) {
		s.Reference = s.Wrapper
	}
}

func (s *Source) wrapped(g *flow.Graph) bool {
	return s.Wrapper.Text != "" && s.Among(g.Expand(s.Module, s.Wrapper.Origin))
}

func (c chooser) taggables(m *module.Module, f catalog.Family) []taggable {
	var all []taggable
	for _, t := range c.table.Targets(m) {
		if t.Family != f || t.Follower != "" {
			continue
		}
		all = append(all, taggable{t.Decl, evidence(t, t.Origins(c.table.Flow))})
	}
	for _, call := range m.Calls {
		if call.Child != nil && c.table.TagsBelow(call.Child, f) {
			below := c.source(call.Child, f)
			origins := c.table.Flow.Origins(flow.ArgumentSite(call.Decl, below.Input))

			// The module may take its tags inside an object.
			if below.Wrapper.Ref.Root == "var" {
				origins = append(origins, c.table.Flow.Lift(call, []flow.Origin{below.Wrapper.Origin})...)
			}
			all = append(all, taggable{call.Decl, origins})
		}
	}
	return all
}

// evidence keeps those of a target's origins that are likely to be tags.
func evidence(t *table.Target, origins []flow.Origin) []flow.Origin {
	if inputKnown := t.Site.Name != ""; inputKnown {
		return origins
	}
	// That a map is handed to such a module says nothing. Only its name can speak for it.
	return slices.DeleteFunc(origins, func(o flow.Origin) bool { return table.GeneralityOf(o.Ref.Name, t.Family) < table.Extra })
}

// byVariable lists what each variable flows into whole.
func byVariable(all []taggable, f catalog.Family) map[string][]*module.Decl {
	reaches := map[string][]*module.Decl{}
	for _, t := range all {
		for _, o := range t.origins {
			name := o.Ref.Name
			// What is only made into labels, as by lower(k), is not fit to be written as labels.
			converted := f == catalog.Labels && o.Traits&flow.Mapped != 0 && table.GeneralityOf(name, f) == table.Specific
			listed := len(reaches[name]) > 0 && reaches[name][len(reaches[name])-1] == t.Decl
			if o.Ref.Root == "var" && o.Path == "" && !converted && !listed {
				reaches[name] = append(reaches[name], t.Decl)
			}
		}
	}
	return reaches
}

// takenForTags reports whether a variable cannot be the input for labels, since it is the one for tags.
func (c chooser) takenForTags(s *Source, name string) bool {
	return s.Family != catalog.Tags && c.table.TagsBelow(s.Module, catalog.Tags) && c.source(s.Module, catalog.Tags).Input == name
}

// servesAll tells a variable for the whole module from one such as bucket_tags or public_tags, whose keys
// must not spread: it reaches everything, or most things, of several kinds, that it is not named after.
func servesAll(name string, reached []*module.Decl, all int) bool {
	varied := slices.ContainsFunc(reached, func(d *module.Decl) bool { return kindOf(d) != kindOf(reached[0]) })
	return len(reached) == all || (2*len(reached) > all && varied && !namedAfter(name, reached))
}

func kindOf(d *module.Decl) string {
	if d.Call != nil {
		return d.Call.Source
	}
	return d.Resource.Type
}

// namedAfter reports whether a word of a name is in the address of each of some blocks.
func namedAfter(name string, blocks []*module.Decl) bool {
	return slices.ContainsFunc(strings.Split(name, "_"), func(word string) bool {
		inEveryAddress := ordered.All(blocks, func(d *module.Decl) bool {
			address := d.Address()
			if d.Resource != nil {
				_, address, _ = strings.Cut(address, "_") // the cloud's name speaks for all of its resources
			}
			return strings.Contains(address, word)
		})
		return inEveryAddress && len(word) > 1 && word != "tags" && word != "labels"
	})
}

// refuseForeignInput keeps a variable that only happens to have the usual name from being put on resources.
func (c chooser) refuseForeignInput(s *Source) {
	if s.Missing || s.Problem != nil {
		return
	}
	for u := range c.table.Uses(flow.NamedSite(s.Module, s.Ref), "") {
		if u.Kind == table.Otherwise && u.Traits&flow.OnlyEmptiness == 0 {
			s.Problem = diag.HeldBack.Blocks("%s is not used as %s here, but %s; give the module another input for them",
				s.Text, s.Family, u.Where())
			return
		}
	}
}
