package reach

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/tags/settings"
	"github.com/tagfix/tagfix/internal/tags/table"
	"github.com/tagfix/tagfix/internal/terraform/eval"
	"github.com/tagfix/tagfix/internal/terraform/flow"
	"github.com/tagfix/tagfix/internal/terraform/module"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// A candidate is a named map that flows whole into tags.
type candidate struct {
	settings.Reference
	users []*module.Decl
	holds []flow.Origin // itself, and all that flows whole into it
}

// A tally is the maps that may be a module's shared tags, in order: most users, outermost, most general name.
type tally []*candidate

func (c chooser) tally(s *Source, all []taggable) (fit tally) {
	// Count the users of each map that can be named.
	var candidates tally
	byOrigin := map[flow.Origin]*candidate{}
	tagged := 0
	for _, t := range all {
		named := false
		for _, o := range t.origins {
			// What is only made into labels, as by lower(k), is not fit to be written as labels.
			converted := s.Family == catalog.Labels && o.Traits&flow.Mapped != 0 && o.Traits&flow.Filtered == 0
			o.Traits = 0
			if converted || !nameable(o) {
				continue
			}
			if byOrigin[o] == nil {
				byOrigin[o] = &candidate{Reference: c.spelling(s.Module, o), holds: c.table.Flow.Expand(s.Module, o)}
				candidates = append(candidates, byOrigin[o])
			}
			if users := byOrigin[o].users; len(users) == 0 || users[len(users)-1] != t.Decl {
				byOrigin[o].users = append(users, t.Decl)
				named = true
			}
		}
		if named || t.Attr(s.Family.String()) != nil {
			tagged++
		}
	}

	for _, m := range candidates {
		if m.Text != "" && c.sharedByAll(s, m, tagged, len(all)) && c.holdsTags(s.Module, m.Reference) {
			fit = append(fit, m)
		}
	}
	slices.SortFunc(fit, func(a, b *candidate) int {
		return cmp.Or(len(b.users)-len(a.users), len(b.holds)-len(a.holds),
			cmp.Compare(generality(b.Reference, s.Family), generality(a.Reference, s.Family)), cmp.Compare(a.Text, b.Text))
	})
	return fit
}

func nameable(o flow.Origin) bool {
	return slices.Contains([]string{"var", "local", "module"}, o.Ref.Root) || strings.HasPrefix(o.Ref.Root, "data.")
}

// widest returns the map with most users, or nil.
func (t tally) widest() *candidate {
	if len(t) == 0 {
		return nil
	}
	return t[0]
}

// outermostOver returns the name by which most users of a map take it, such as the local.tags that wraps a var.tags.
func (t tally) outermostOver(inner *candidate) *candidate {
	outermost := inner
	for _, m := range t {
		if 2*len(m.users) > len(inner.users) && flow.Holds(m.holds, outermost.Origin) {
			outermost = m
		}
	}
	return outermost
}

// generality judges a map's name, which need not have the word "tags" in it: local.common and module.label.values are general too.
// The tags of a data source are those of one deployed object.
func generality(r settings.Reference, f catalog.Family) table.Generality {
	byOtherWords := max(table.GeneralityOf(r.Ref.Name+"_"+f.String(), f), table.GeneralityOf(r.Path.Last(), f))
	switch {
	case strings.HasPrefix(r.Ref.Root, "data."):
		return table.Specific
	case r.Ref.Root == "module" && catalog.Labels.NamedBy(r.Ref.Name):
		byOtherWords = table.Qualified
	}
	return max(table.GeneralityOf(r.Ref.Name, f), min(byOtherWords, table.Qualified))
}

// sharedByAll tells a map for the whole module from one such as bucket_tags or nightly_shutdown, whose keys must not spread.
// Of the module's blocks, so many have tags.
func (c chooser) sharedByAll(s *Source, m *candidate, tagged, blocks int) bool {
	// A general name is enough.
	if m.Path == "" && table.GeneralityOf(m.Ref.Name, s.Family) >= table.Qualified {
		return true
	}

	// Any other map must be on most of what has tags, and not be named after those blocks.
	if 2*len(m.users) <= tagged || namedAfter(strings.Join(append(m.Path.Steps(), m.Ref.Name), "_"), m.users) {
		return false
	}
	if generality(m.Reference, s.Family) >= table.Qualified || len(m.users) == blocks {
		return true
	}

	// Its users must also be of many kinds, or else most of the module with no Name from it.
	kinds := len(ordered.Distinct(ordered.Map(m.users, kindOf)))
	const manyKinds = 3
	_, namesItsUsers := c.table.Instances(s.Module)[0].Lookup(m.Text).Entry("Name")
	says := func(word string) bool { return strings.Contains(m.Text, word) }
	isOfPool := kinds == 1 && (says("node") || says("pool") || says("worker"))
	return kinds >= manyKinds || (2*len(m.users) > blocks && !namesItsUsers && !isOfPool)
}

// holdsTags reports whether nothing shows that a value is other than a map of strings which takes any key.
func (c chooser) holdsTags(m *module.Module, r settings.Reference) bool {
	if v := m.Variable(r.Ref.Name); r.IsVariable() && v != nil {
		return c.table.VariableShape(v) == ""
	} else if r.IsVariable() && r == settings.Variable(catalog.Tags.String()) {
		return false // a first use of it is not sure to be generated, so it is declared as without auto
	}
	return !slices.ContainsFunc(c.table.Instances(m), func(in *eval.Instance) bool { return table.NotTags(in.Lookup(r.Text)) != "" })
}

// spelling returns how to refer to an origin, or a Reference with no Text.
// One that is selected by a computed key is spelled as one of the module's targets spells it.
func (c chooser) spelling(m *module.Module, o flow.Origin) settings.Reference {
	d := m.Declared(o.Ref)
	if d != nil && (d.Repeated() || d.Lifecycle("enabled") != nil) {
		return settings.Reference{Origin: o} // it may not exist where another block does
	}
	if r, ok := settings.ParseReference(strings.Join(append([]string{o.Ref.Root, o.Ref.Name}, o.Path.Steps()...), ".")); ok {
		return r
	}
	for _, t := range c.table.Targets(m) {
		if t.Site.Attr == nil {
			continue
		}
		for _, e := range syntax.MergedParts(t.Site.Attr.Expr()) {
			if r, ok := spelledIn(t.Site.Attr, e); ok && r.Origin == o {
				return r
			}
		}
	}
	return settings.Reference{Origin: o}
}

// spelledIn returns a part of an argument as a reference, if it is one that means the same in any block.
func spelledIn(a *syntax.Attr, e hclsyntax.Expression) (settings.Reference, bool) {
	o, named := flow.Named(e)
	if !named || a.File.JSON {
		return settings.Reference{}, false
	}
	text := string(syntax.Bare(e).Range().SliceBytes(a.File.Src))
	ofThisBlock := func(t hcl.Traversal) bool {
		return !slices.Contains([]string{"var", "local", "module", "data", "terraform"}, t.RootName())
	}
	if !nameable(o) || strings.ContainsAny(text, "\n#") || slices.ContainsFunc(e.Variables(), ofThisBlock) {
		return settings.Reference{}, false
	}
	return settings.Reference{Origin: o, Text: text}, true
}
