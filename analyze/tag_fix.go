package analyze

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/flow"
	"github.com/tagfix/tagfix/internal/project"
	"github.com/tagfix/tagfix/internal/splice"
	"github.com/tagfix/tagfix/internal/syntax"
)

func (t *target) describe() string {
	switch {
	case t.Call != nil:
		return t.argument() + " input"
	case t.kind.Form == catalog.TagBlocks:
		return "tag blocks"
	}
	return strings.Join(t.kind.Path, ".")
}

// tagFix returns the edit that gives a target its module's source, or why there must be none.
func (g *group) tagFix(t *target) (fix, *hold) {
	s := g.source(t.Module, t.family)
	if h := g.targetHold(t, s); h != nil {
		return fix{}, h
	}
	value := s.text
	if t.Call != nil && t.remote.Provider != "azurerm" { // Azure's own modules default to null
		value = g.neverNull(s, t.site)
	}
	switch {
	case t.kind.Form == catalog.TagBlocks:
		return g.tagBlocksFix(t, s, nil)
	case t.kind.Form == catalog.KeyValueList:
		return g.keyValueFix(t, s)
	case t.site.Attr != nil:
		return fix{maps: g.mergeInto(t.site, value)}, nil
	case t.newBlock != "":
		return fix{edits: splice.AddBlock(t.holder, fmt.Sprintf(t.newBlock, s.text))}, nil
	}
	return fix{edits: splice.AddArgument(t.holder, t.argument(), value)}, nil
}

func (g *group) targetHold(t *target, s *source) *hold {
	// Even an instance below a skipped call shares the code, and may be passed tags already.
	instances := g.tree.Instances(t.Module)
	for _, in := range instances {
		if h := g.hazard(placed{t, in}); h != nil {
			return h
		}
	}
	if t.refusal != nil {
		return t.refusal
	}
	for _, in := range instances {
		if h := g.breaks(placed{t, in}, arrival{keys: g.future(in, t.family)}); h != nil {
			return h
		}
	}
	return g.siteHold(t.Decl, t.site, t.holder, s)
}

// siteHold returns why a source must not be merged into an argument of d, which goes in holder if it is not written.
func (g *group) siteHold(d *project.Decl, site flow.Site, holder *syntax.Block, s *source) *hold {
	edited := anchor{holder.File, holder.Start}
	if site.Attr != nil {
		edited = anchor{site.Attr.File, site.Attr.Start}
	}
	for _, where := range []anchor{edited, atWinner(d, site.Attr).anchor} {
		if h := g.unwritable(MissingTags, where.file, where.offset); h != nil {
			return h
		}
	}
	switch t := g.targetOf[d]; {
	case g.feedsSource(d.Module, s.family, d.Ref):
		return &hold{HeldBack, fmt.Sprintf("%s depends on it, so that would be a cycle; give it the tags that do not, by hand", s.text)}
	case site.Attr != nil && (t == nil || t.kind.Form == catalog.Map) && !g.mayBeTags(d.Module, site.Attr):
		return &hold{HeldBack, fmt.Sprintf("its %s is not a plain map, so nothing can be merged into it", site.Attr.Name)}
	}
	delivery := g.merging(site, s.family)
	// The site's own target has been judged; what is left is whatever else reads it.
	uses := slices.DeleteFunc(slices.Clone(g.flow.Uses(site, "")), func(u flow.Use) bool { return u.Attr != nil && u.Attr == site.Attr && u.Module == site.Module })
	return g.firstObstacle(delivery, uses, map[*project.Provider]bool{})
}

func (g *group) mergeInto(site flow.Site, value string) []*mapEdit {
	edit := g.mapEdit(site.Module, site.Attr)
	edit.Merge, edit.MergeWin = value, g.SourceWins
	return []*mapEdit{edit}
}
