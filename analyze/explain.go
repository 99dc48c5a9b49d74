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
	// Route lists the references through which the source arrives, starting at the source.
	// It is empty if the source does not reach the resource.
	Route []string
	// Choice is what "auto" or "default_tags" chose for its entry module, if one of them was asked for.
	Choice Choice
	Tags   []Tag // by key
	Open   bool  // there may be more keys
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
	found, errors, err := onEachGroup(o, func(before *reach.Reach) explained {
		return explained{explain(before, address), resourceAddresses(before.Code)}
	})
	if err != nil {
		return nil, err
	}
	var all explained
	for _, one := range found {
		all.explanations, all.addresses = append(all.explanations, one.explanations...), append(all.addresses, one.addresses...)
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

func resourceAddresses(code *table.Code) (all []string) {
	for _, m := range code.Modules {
		for _, r := range m.Resources {
			if !r.Data {
				all = append(append(all, r.Address()), addresses(code.AddressesOf(r.Decl))...)
			}
		}
	}
	return ordered.Distinct(all)
}

func explain(before *reach.Reach, address string) []Explanation {
	var all, exact []Explanation
	plain := syntax.WithoutIndexes(address)
	for _, i := range before.Code.Instances {
		named, inPaths := plain == i.FullAddress() || plain == i.Address(), i.Module.Selected || i.In.Entry().Selected
		if !named || !inPaths || i.Follower != "" {
			continue
		}
		for _, set := range i.TagSets() {
			b := i.Base()
			e := Explanation{
				Address: i.In.KeyedAddress() + i.Address() + set.Index, Entry: i.In.Entry().Path, File: b.File.Path,
				Route: before.Route(i), Open: set.Final.Open,
			}
			e.Choice = choiceFor(before.Source(i.In.Entry(), i.Family), i.Kind.Cloud)
			e.Line, _ = b.File.Position(b.Start)
			for _, entry := range withLikelyKeys(before.Code, i, set) {
				e.Tags = append(e.Tags, explainTag(entry))
			}
			if all = append(all, e); plain != address && strings.HasSuffix(e.Address, address) {
				exact = append(exact, e)
			}
		}
	}
	if len(exact) > 0 {
		return exact
	}
	return all
}

// withLikelyKeys returns a set's entries, and as maybes those that it has when variables are left to their defaults or to a variable file.
func withLikelyKeys(code *table.Code, i table.Instance, set table.TagSet) []eval.Entry {
	entries := slices.Clone(set.Final.Entries)
	for _, in := range code.RunInstances(i.Module) {
		if !set.Final.Open || in.Entry() != i.In.Entry() || in.KeyedAddress() != i.In.KeyedAddress() {
			continue
		}
		for _, likely := range i.At(in).TagSets() {
			for _, e := range likely.Final.Entries {
				isListed := func(listed eval.Entry) bool { return listed.Key == e.Key }
				if e.Maybe = true; likely.Index == set.Index && !slices.ContainsFunc(entries, isListed) {
					entries = append(entries, e)
				}
			}
		}
	}
	slices.SortStableFunc(entries, func(a, b eval.Entry) int { return cmp.Compare(a.Key, b.Key) })
	return entries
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
