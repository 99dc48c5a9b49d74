package analyze

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tagfix/tagfix/internal/eval"
	"github.com/tagfix/tagfix/internal/flow"
	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/project"
	"github.com/tagfix/tagfix/internal/spell"
)

// An Explanation shows how tags reach one resource, as one chain of calls sees it.
type Explanation struct {
	Address string // from the entry module, such as "module.web.aws_instance.this"
	Entry   string // the entry module's directory
	File    string
	Line    int
	// Route lists the references through which the source arrives, starting at the source.
	// It is empty if the source does not reach the resource.
	Route []string
	Tags  []Tag // by key
	Open  bool  // there may be more keys
}

// A Tag is one of a resource's final tags, and where it came from.
type Tag struct {
	Key       string
	Value     string // empty unless Known
	Known     bool
	Sensitive bool // the value is withheld
	Maybe     bool // the key is set only under a condition that cannot be known
	File      string
	Line      int
}

// Explain returns the tags, as the code stands, of each resource in the paths
// that has an address: a full one, or one within its module.
func Explain(o Options, address string) ([]Explanation, error) {
	r, err := start(o)
	if err != nil {
		return nil, err
	}
	found, errors := eachGroup(r, func(g *group) explained { return explained{g.explain(address), g.resourceAddresses()} })
	var all explained
	for _, one := range found {
		all.explanations, all.addresses = append(all.explanations, one.explanations...), append(all.addresses, one.addresses...)
	}
	switch {
	case len(all.explanations) > 0:
		return all.explanations, nil
	case len(errors) > 0:
		return nil, fmt.Errorf("%s was not found, and a file could not be read: %w", address, errors[0])
	case slices.Contains(all.addresses, withoutIndexes(address)):
		return nil, fmt.Errorf("%s has no tags to explain: its type takes none or is not known, it is skipped, or its for_each is empty", address)
	}
	if near := spell.Nearest(address, all.addresses); near != "" {
		return nil, fmt.Errorf("no resource here has the address %s; did you mean %s?", address, near)
	}
	return nil, fmt.Errorf("no resource here has the address %s; write it as TYPE.NAME or module.NAME.TYPE.NAME", address)
}

type explained struct {
	explanations []Explanation
	addresses    []string // all that could have been asked for
}

func (g *group) resourceAddresses() []string {
	var all []string
	for _, m := range g.modules {
		for _, r := range m.Resources {
			if !r.Data {
				all = append(append(all, r.Address()), g.addresses(m, r.Address())...)
			}
		}
	}
	return ordered.Distinct(all)
}

func (g *group) explain(address string) []Explanation {
	var all []Explanation
	plain := withoutIndexes(address)
	g.eachPlaced(func(p placed) {
		if p.follower != "" || plain != p.address() && plain != p.Address() || !p.Module.Selected && !p.in.Entry().Selected {
			return
		}
		for _, set := range g.tagSets(p) {
			e := Explanation{Address: p.in.KeyedAddress() + p.Address() + set.index, Entry: p.in.Entry().Path, File: p.Base().File.Path, Route: g.route(p), Open: set.final.Open}
			e.Line, _ = p.Base().File.Position(p.Base().Start)
			for _, entry := range set.final.Entries {
				e.Tags = append(e.Tags, explainTag(entry))
			}
			all = append(all, e)
		}
	})
	if exact := slices.DeleteFunc(slices.Clone(all), func(e Explanation) bool { return !strings.HasSuffix(e.Address, address) }); plain != address && len(exact) > 0 {
		return exact
	}
	return all
}

func withoutIndexes(address string) string {
	for {
		before, rest, opened := strings.Cut(address, "[")
		_, after, closed := strings.Cut(rest, "]")
		if !opened || !closed {
			return address
		}
		address = before + after
	}
}

func explainTag(e eval.Entry) Tag {
	tag := Tag{Key: e.Key, Maybe: e.Maybe, Sensitive: e.Value.Sensitive}
	from := e.At
	if value, known := e.Value.String(); known && !tag.Sensitive {
		tag.Value, tag.Known = value, true
		if e.Value.At.Attr != nil {
			from = e.Value.At
		}
	}
	if from.Attr != nil {
		tag.File = from.Attr.File.Path
		tag.Line, _ = from.Attr.File.Position(from.Offset)
	}
	return tag
}

// route returns the named values that lie between the source and a target.
func (g *group) route(p placed) []string {
	if !g.reachedIn(p) {
		return nil
	}
	var route []string
	// Its own tags are the more direct way, if they have the source as well as its provider's defaults do.
	if direct := p.withoutDefaults(); g.reachedIn(direct) {
		p = direct
	}
	origins := g.origins(p.target)
	for in := p.in; in != nil; in = in.Parent {
		for _, o := range origins {
			if g.carries(in, p.family, o) {
				route = append(route, in.Address+o.Ref.Root+"."+o.Ref.Name)
			}
		}
		if in.Parent != nil {
			origins = g.flow.Lift(in.Call, origins)
		}
	}
	slices.Reverse(route)
	return ordered.Distinct(route)
}

func (g *group) carries(in *eval.Instance, f family, o flow.Origin) bool {
	origins := g.flow.Expand(in.Module, o)
	var entry *project.Module
	for entry = in.Entry(); in.Parent != nil; in = in.Parent {
		origins = g.flow.Lift(in.Call, origins)
	}
	return flow.Holds(origins, g.source(entry, f).Origin)
}
