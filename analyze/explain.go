package analyze

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/spell"
	"github.com/tagfix/tagfix/internal/tags/reach"
	"github.com/tagfix/tagfix/internal/tags/table"
	"github.com/tagfix/tagfix/internal/terraform/eval"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// An Explanation shows how tags reach one resource, as one chain of calls sees it.
type Explanation struct {
	Address string // from the entry module, such as "module.web.aws_instance.this"
	Entry   string // the entry module's directory
	File    string
	Line    int
	// Environments are those in which it has these tags. It is empty if they do not differ.
	Environments []string
	// Route lists the references through which the source arrives, starting at the source.
	// It is empty if the source does not reach the resource.
	Route []string
	// Choice is what "auto" or "default_tags" chose for its entry module, if one of them was asked for.
	Choice  Choice
	Tags    []Tag  // by key
	Open    bool   // there may be more keys
	WhyOpen string // what keeps those from being known, if tagfix can tell
}

// A Tag is one of a resource's final tags, and where it came from.
type Tag struct {
	Key        string
	Value      string // empty unless Known
	Known      bool
	Sensitive  bool   // the value is withheld, since it is sensitive or comes from the environment
	Maybe      bool   // the key is set only under a condition that cannot be known
	WhyUnknown string // what keeps the value from being known, if tagfix can tell
	File       string
	Line       int
}

// Explain returns the tags, as the code stands, of each resource in the paths
// that has an address: a full one, or one within its module.
func Explain(o Options, address string) ([]Explanation, error) {
	found, errors, err := onEachGroup(o, func(before *reach.Reach) explained {
		return explained{explain(before, address), resourceAddresses(before.Table)}
	})
	if err != nil {
		return nil, err
	}
	var all explained
	for _, one := range found {
		all.explanations = append(all.explanations, one.explanations...)
		all.addresses = append(all.addresses, one.addresses...)
	}
	switch {
	case len(all.explanations) > 0:
		return all.explanations, nil
	case len(errors) > 0:
		return nil, fmt.Errorf("%s was not found, and a file could not be read: %w", address, errors[0])
	case slices.Contains(all.addresses, syntax.WithoutIndexes(address)):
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

func resourceAddresses(tab *table.Table) (all []string) {
	for _, m := range tab.Modules {
		for _, r := range m.Resources {
			if !r.Data {
				all = append(append(all, r.Address()), addresses(tab.AddressesOf(r.Decl))...)
			}
		}
	}
	return ordered.Distinct(all)
}

func explain(before *reach.Reach, address string) []Explanation {
	var all, exact []Explanation
	plain := syntax.WithoutIndexes(address)
	for _, row := range before.Table.EnvironmentRows() {
		named := plain == row.FullAddress() || plain == row.Address()
		inPaths := row.Module.Selected || row.In.Entry().Selected
		if !named || !inPaths || row.Follower != "" {
			continue
		}
		for _, set := range row.TagSets() {
			e := explainSet(before, row, set)
			all = append(all, e)
			if plain != address && strings.HasSuffix(e.Address, address) {
				exact = append(exact, e)
			}
		}
	}
	if len(exact) > 0 {
		all = exact
	}
	return joinEnvironments(all)
}

func explainSet(before *reach.Reach, row table.Row, set table.TagSet) Explanation {
	b := row.Base()
	e := Explanation{
		Address: row.TurnAddress(set), Entry: row.In.Entry().Path, File: b.File.Path, Environments: []string{row.Environment()},
		Route: before.Route(row), Open: set.Final.Open,
		Choice: choiceFor(before.Source(row.In.Entry(), row.Family), row.Kind.Cloud),
	}
	e.Line, _ = b.File.Position(b.Start)
	if e.Open {
		e.WhyOpen = row.WhyUnknown(nil)
	}
	for _, entry := range withLikelyKeys(before.Table, row, set) {
		tag := explainTag(entry)
		if !tag.Known && !tag.Sensitive {
			tag.WhyUnknown = row.WhyUnknown(entry.Value)
		}
		e.Tags = append(e.Tags, tag)
	}
	return e
}

// joinEnvironments makes one explanation of those that differ only in their environment.
func joinEnvironments(all []Explanation) (joined []Explanation) {
	resources, byResource := ordered.Group(all, func(e Explanation) Resource { return Resource{e.Entry, e.Address} })
	for _, r := range resources {
		kinds, byKind := ordered.Group(byResource[r], func(e Explanation) string { return fmt.Sprint(e.Tags, e.Open) })
		for _, kind := range kinds {
			e := byKind[kind][0]
			e.Environments = nil
			if len(kinds) > 1 {
				e.Environments = ordered.Collect(byKind[kind], func(same Explanation) []string { return same.Environments })
			}
			joined = append(joined, e)
		}
	}
	return joined
}

// withLikelyKeys returns a set's entries. In a library, it adds as maybes those that its variables' defaults would give.
func withLikelyKeys(tab *table.Table, row table.Row, set table.TagSet) []eval.Entry {
	if !set.Final.Open || row.In.Environment() != nil || len(row.In.Entry().Environments) == 0 {
		return set.Final.Entries
	}
	var likely []eval.Entry
	if in := tab.Tree.Runs()[0].Same(row.In); in != nil {
		same, _ := ordered.Find(row.At(in).TagSets(), func(other table.TagSet) bool { return other.Index == set.Index })
		for _, e := range cmp.Or(same.Final, set.Final).Entries {
			e.Maybe = true
			likely = append(likely, e)
		}
	}
	return eval.MapOf(append(likely, set.Final.Entries...)).Entries
}

func explainTag(e eval.Entry) Tag {
	tag := Tag{Key: e.Key, Maybe: e.Maybe, Sensitive: e.Value.Withheld()}
	from := e.At
	if value, known := e.Value.String(); known && !tag.Sensitive {
		tag.Value = value
		tag.Known = true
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
